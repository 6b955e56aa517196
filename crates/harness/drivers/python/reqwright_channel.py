"""The pipes to Reqwright. Any thread may call out, one at a time, while a message is open."""

from __future__ import annotations

import json
import os
import sys
import threading
from collections.abc import Callable
from typing import Any

Message = dict[str, Any]


class Aborted(BaseException):
    """Unwinds the system, past its `except Exception`, once the test is over."""


class Channel:
    def __init__(self) -> None:
        """Keeps the pipes for the protocol. The target reads nothing, and prints to stderr."""
        self._input, self._output = os.fdopen(os.dup(0), "rb"), os.fdopen(os.dup(1), "wb")
        with open(os.devnull, "rb") as nothing:
            os.dup2(nothing.fileno(), 0)
        os.dup2(2, 1)
        # Ends any line that the interpreter printed while it started.
        self._output.write(b"\n")
        self._decode = json.JSONDecoder().raw_decode
        self._encode = json.JSONEncoder(separators=(",", ":"), check_circular=False).encode
        # The main thread has the turn whenever no message is open. Waiting for it in a queue
        # keeps a busy thread from taking it again and again.
        self._turn, self._queue = threading.Lock(), threading.Lock()
        self._holder: int | None = None
        self._last_id = 0
        # Counts the resets.
        self.test = 0
        self._take_turn()

    def open(self) -> Message | None:
        """Waits for the next message."""
        message = self._receive()
        if message is not None:
            self.test += message["type"] == "reset"
            self._yield_turn()
        return message

    def close(self, reply: Message) -> None:
        self._take_turn()
        self._send(reply)

    def call_out(self, message: Message, test: int) -> Message:
        # A finaliser or a signal's handler may interrupt the thread that has the turn.
        if self._holder == threading.get_ident():
            raise Aborted("a stand-in was used while no call was open")
        self._take_turn()
        try:
            if test != self.test:
                raise Aborted("a stand-in from an earlier test was used")
            self._last_id = message["id"] = self._last_id + 1
            self._send(message)
            answer = self._receive()
        finally:
            self._yield_turn()
        if answer is None or "abort" in answer:
            raise Aborted("the test is over")
        return answer

    def _take_turn(self) -> None:
        with self._queue:
            self._turn.acquire()
        self._holder = threading.get_ident()

    def _yield_turn(self) -> None:
        self._holder = None
        self._turn.release()

    def _send(self, message: Message) -> None:
        self._output.write(with_long_integers(self._encode, message).encode() + b"\n")
        self._output.flush()

    def _receive(self) -> Message | None:
        line = self._input.readline()
        return with_long_integers(self._decode, line.decode())[0] if line else None


def with_long_integers(convert: Callable[[Any], Any], value: object) -> Any:
    """Lifts Python's limit on digits for the protocol, and leaves it for the target."""
    try:
        return convert(value)
    except ValueError:
        if not hasattr(sys, "set_int_max_str_digits"):
            raise
    limit = sys.get_int_max_str_digits()
    sys.set_int_max_str_digits(0)
    try:
        return convert(value)
    finally:
        sys.set_int_max_str_digits(limit)
