"""Serves one Python class or fixture over Reqwright's protocol. It reflects, calls and converts.

Usage: reqwright_driver.py FILE NAME PROJECT_FOLDER
"""

from __future__ import annotations

import os
import sys
import traceback
from collections.abc import AsyncIterable, Awaitable, Callable
from enum import Enum
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Any

# Python leaves a script's folder off the path when PYTHONSAFEPATH is set.
sys.path.insert(0, os.path.dirname(__file__))

from reqwright_channel import Channel, Message
from reqwright_loading import NoSuchClassError, find_class, find_maker, load_module, own_modules
from reqwright_reflection import Reflection
from reqwright_standins import Actor, Clock
from reqwright_values import MOST_ITEMS, SCALARS, Builder, export

if TYPE_CHECKING:
    from asyncio import AbstractEventLoop

# A task that never waits for anything must not keep a call from returning.
MOST_LOOP_TURNS = 10_000


class Driver:
    """Holds the objects under test, and answers one message at a time."""

    def __init__(self, file: Path, name: str, project: Path, channel: Channel) -> None:
        self._file, self._name, self._project, self._channel = file, name, project, channel
        self._maker: Any = object
        self._reflection = Reflection()
        self._builder = Builder(self._reflection.classes)
        self._builder.tags["$standin"] = self._stand_in
        self._builder.tags["$clock"] = self._clock
        self._objects: dict[int, object] = {}
        self._now = 0
        self._has_stand_ins = False
        self._needs_instance = False
        self._loop: AbstractEventLoop | None = None
        # A class that can only be made inside an event loop is also called inside it.
        self._needs_loop = False
        self._handlers: dict[str, Callable[[Message], object]] = {
            "describe": self._describe,
            "reset": self._reset,
            "call": self._call,
            "get": self._get,
        }

    def answer(self, message: Message) -> Message:
        self._now = message.get("now", 0)
        try:
            result = self._handlers[message["type"]](message)
            if self._loop is not None and self._has_stand_ins:
                self._run_ready_tasks(self._loop)
            return {"id": message["id"], "return": result}
        except SystemExit:
            raise
        except BaseException as error:  # noqa: BLE001 - whatever the target raises is its answer
            return {"id": message["id"], **thrown(error)}

    def _describe(self, message: Message) -> object:
        module = load_module(self._file.parent.resolve() / self._file.name, self._project)
        self._maker = find_maker(module, self._name)
        description = {"protocol": 1, **self._reflection.describe(self._maker)}
        self._needs_instance = description["needs_instance"]
        if "surroundings" in message:
            modules = own_modules(module, self._project)
            named = {name: find_class(name, modules) for name in message["surroundings"]}
            description["surroundings"] = self._reflection.surroundings(modules, named)
        return description

    def _reset(self, message: Message) -> object:
        self._objects.clear()
        self._cancel_tasks()
        try:
            made = self._invoke(self._maker, message)
        except RuntimeError as error:
            if self._needs_loop or "no running event loop" not in str(error):
                raise
            self._needs_loop = True
            made = self._invoke(self._maker, message)
        if isinstance(made, Awaitable) and not isinstance(self._maker, type):
            made = self._wait(made)
        self._objects[message["object"]] = made
        if not self._needs_instance:
            return None
        # Also in a process that nobody asks, since it makes the hinted classes known.
        self._needs_instance = False
        return self._reflection.describe_instance(made)

    def _stand_in(self, spec: Message) -> object:
        self._has_stand_ins = True
        return Actor(spec, self._channel, self._builder, self._offer).make()

    def _clock(self, units: dict[str, str]) -> object:
        self._has_stand_ins = True
        return Clock(units, lambda: self._now)

    def _offer(self, value: object) -> object:
        """Writes down an argument of a method that the model does not have."""
        if type(value) in SCALARS or isinstance(value, (Enum, float)):
            return export(value, 1)
        known = (number for number, held in self._objects.items() if number and held == value)
        number = next(known, max(self._objects, default=0) + 1)
        self._objects[number] = value
        return {"$listener": {"object": number, **self._reflection.describe_listener(value)}}

    def _call(self, message: Message) -> object:
        method = getattr(self._objects[message["object"]], message["method"])
        return self._result(self._invoke(method, message), message["depth"])

    def _get(self, message: Message) -> object:
        value = getattr(self._objects[message["object"]], message["attribute"])
        return self._result(value, message["depth"])

    def _invoke(self, function: Callable[..., object], message: Message) -> object:
        build = self._builder.build
        args = [a if type(a) in SCALARS else build(a) for a in message["args"]]
        if "named" in message:
            named = {name: build(a) for name, a in message["named"].items()}
            function = partial(function, **named)
        if self._needs_loop:
            return self._wait(within_loop(partial(function, *args)))
        return function(*args)

    def _result(self, value: object, depth: int) -> object:
        if type(value) in SCALARS:
            return value if depth else None
        while isinstance(value, Awaitable):
            value = self._wait(value)
        if not depth:
            return None
        if isinstance(value, AsyncIterable):
            value = self._wait(drain(value))
        return export(value, depth)

    def _wait(self, awaitable: Awaitable[object]) -> object:
        # Importing asyncio would double the start-up time of every other target.
        import asyncio

        if self._loop is None:
            self._loop = getattr(awaitable, "_loop", None) or asyncio.new_event_loop()
            asyncio.set_event_loop(self._loop)
        return self._loop.run_until_complete(awaitable)

    def _run_ready_tasks(self, loop: AbstractEventLoop) -> None:
        """What a task does before it next waits is part of the call that woke it."""
        for _ in range(MOST_LOOP_TURNS):
            if not getattr(loop, "_ready", None):
                break
            loop.call_soon(loop.stop)
            loop.run_forever()

    def _cancel_tasks(self) -> None:
        if self._loop is not None:
            import asyncio

            if tasks := asyncio.all_tasks(self._loop):
                for task in tasks:
                    task.cancel()
                self._loop.run_until_complete(asyncio.wait(tasks))


async def within_loop(function: Callable[[], object]) -> object:
    return function()


async def drain(source: AsyncIterable[object]) -> list[object]:
    """Takes the items, stopping once there are too many to export."""
    items = []
    async for item in source:
        items.append(item)
        if len(items) > MOST_ITEMS:
            break
    return items


def thrown(error: BaseException) -> Message:
    name, *bases = (cls.__name__ for cls in type(error).__mro__ if cls is not object)
    if isinstance(error, NoSuchClassError):
        return {"throw": name, "known": error.known}
    report = traceback.TracebackException.from_exception(error, lookup_lines=False)
    ours = (os.path.dirname(__file__) + os.sep + "reqwright_", "<frozen importlib")
    report.stack[:] = [frame for frame in report.stack if not frame.filename.startswith(ours)]
    trace = "".join(report.format())
    return {
        "throw": name,
        "bases": bases,
        "message": legible(str(report)[:1000]),
        "trace": legible(trace[-16000:]),
    }


def legible(text: str) -> str:
    """Escapes the lone surrogates that JSON's readers refuse."""
    return text.encode(errors="backslashreplace").decode()


def main() -> None:
    file, name, project = sys.argv[1:]
    sys.argv = [file]
    channel = Channel()
    driver = Driver(Path(file), name, Path(project), channel)
    while message := channel.open():
        try:
            reply = driver.answer(message)
        except SystemExit as stop:
            # An orderly exit would wait for the target's threads, and look like a hang.
            if not isinstance(stop.code, (int, type(None))):
                print(stop.code, file=sys.stderr)
            os._exit(stop.code if isinstance(stop.code, int) else int(stop.code is not None))
        channel.close(reply)


if __name__ == "__main__":
    main()
