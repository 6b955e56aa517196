"""A round-robin process scheduler for one processor."""

from collections import deque
from enum import Enum, auto
from typing import NamedTuple

CAPACITY = 6


class SchedulerError(Exception):
    """The scheduler refused a request and changed nothing."""


class MemoryFull(SchedulerError):
    pass


class AlreadyExists(SchedulerError):
    pass


class UnknownProcess(SchedulerError):
    pass


class BusyProcess(SchedulerError):
    pass


class NoActiveProcess(SchedulerError):
    pass


class State(Enum):
    CREATED = auto()
    READY = auto()
    RUNNING = auto()
    WAITING = auto()


class Status(NamedTuple):
    created: set[str]
    ready: set[str]
    running: set[str]
    waiting: set[str]
    terminated: set[str]


class Scheduler:
    def __init__(self) -> None:
        self._states: dict[str, State] = {}
        self._queue: deque[str] = deque()
        self._terminated: set[str] = set()

    def create(self, pid: str) -> None:
        if len(self._states) == CAPACITY:
            raise MemoryFull
        if pid in self._states:
            raise AlreadyExists(pid)
        self._terminated.discard(pid)
        self._states[pid] = State.CREATED

    def delete(self, pid: str) -> None:
        if pid not in self._states:
            raise UnknownProcess(f"cannot delete {pid}")
        if self._states[pid] in (State.READY, State.RUNNING):
            raise BusyProcess(f"cannot delete {pid}")
        del self._states[pid]
        self._terminated.add(pid)

    def admit(self, pid: str) -> None:
        if pid not in self._states:
            raise UnknownProcess(f"cannot admit {pid}")
        if self._states[pid] in (State.READY, State.RUNNING):
            raise BusyProcess(f"cannot admit {pid}")
        self._enqueue(pid)
        self._dispatch()

    def swap(self) -> None:
        for pid in self._having(State.RUNNING):
            self._states[pid] = State.WAITING
        self._dispatch()

    def interrupt(self, pid: str) -> None:
        if pid not in self._states:
            raise UnknownProcess(f"cannot interrupt {pid}")
        if self._states[pid] is not State.RUNNING:
            raise NoActiveProcess(pid)
        self._enqueue(pid)
        self._dispatch()

    def status(self) -> Status:
        return Status(
            created=self._having(State.CREATED),
            ready=self._having(State.READY),
            running=self._having(State.RUNNING),
            waiting=self._having(State.WAITING),
            terminated=set(self._terminated),
        )

    def _having(self, state: State) -> set[str]:
        return {pid for pid, its_state in self._states.items() if its_state is state}

    def _enqueue(self, pid: str) -> None:
        self._states[pid] = State.READY
        self._queue.append(pid)

    def _dispatch(self) -> None:
        if self._queue and not self._having(State.RUNNING):
            self._states[self._queue.popleft()] = State.RUNNING
