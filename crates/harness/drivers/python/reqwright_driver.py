"""Serves one Python class over Reqwright's protocol. It reflects, calls and converts.

Usage: reqwright_driver.py FILE CLASS PROJECT_FOLDER
"""

from __future__ import annotations

import json
import os
import sys
import traceback
from collections.abc import AsyncIterable, Awaitable, Callable
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Any, BinaryIO

# Python leaves a script's folder off the path when PYTHONSAFEPATH is set.
sys.path.insert(0, os.path.dirname(__file__))

from reqwright_loading import NoSuchClassError, load_class
from reqwright_reflection import Reflection
from reqwright_values import MOST_ITEMS, SCALARS, build, export

if TYPE_CHECKING:
    from asyncio import AbstractEventLoop

Message = dict[str, Any]


class Driver:
    """Holds the objects under test, and answers one message at a time."""

    def __init__(self, file: Path, class_name: str, project: Path) -> None:
        self._source = (file, class_name, project)
        self._class: type = object
        self._reflection = Reflection()
        self._objects: dict[int, object] = {}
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
        try:
            return {"id": message["id"], "return": self._handlers[message["type"]](message)}
        except SystemExit:
            raise
        except BaseException as error:  # noqa: BLE001 - whatever the target raises is its answer
            return {"id": message["id"], **thrown(error)}

    def _describe(self, _: Message) -> object:
        self._class = load_class(*self._source)
        return {"protocol": 1, **self._reflection.describe(self._class)}

    def _reset(self, message: Message) -> None:
        self._objects.clear()
        self._cancel_tasks()
        try:
            made = self._invoke(self._class, message)
        except RuntimeError as error:
            if self._needs_loop or "no running event loop" not in str(error):
                raise
            self._needs_loop = True
            made = self._invoke(self._class, message)
        self._objects[message["object"]] = made

    def _call(self, message: Message) -> object:
        method = getattr(self._objects[message["object"]], message["method"])
        return self._result(self._invoke(method, message), message["depth"])

    def _get(self, message: Message) -> object:
        value = getattr(self._objects[message["object"]], message["attribute"])
        return self._result(value, message["depth"])

    def _invoke(self, function: Callable[..., object], message: Message) -> object:
        classes = self._reflection.classes
        args = [a if type(a) in SCALARS else build(a, classes) for a in message["args"]]
        if "named" in message:
            named = {name: build(a, classes) for name, a in message["named"].items()}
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


def take_standard_streams() -> tuple[BinaryIO, BinaryIO]:
    """Keeps the pipes for the protocol. The target reads nothing, and prints to stderr."""
    requests, replies = os.fdopen(os.dup(0), "rb"), os.fdopen(os.dup(1), "wb")
    with open(os.devnull, "rb") as nothing:
        os.dup2(nothing.fileno(), 0)
    os.dup2(2, 1)
    # Ends any line that the interpreter printed while it started.
    replies.write(b"\n")
    return requests, replies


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


def main() -> None:
    file, class_name, project = sys.argv[1:]
    sys.argv = [file]
    requests, replies = take_standard_streams()
    driver = Driver(Path(file), class_name, Path(project))
    decode = json.JSONDecoder().raw_decode
    encode = json.JSONEncoder(separators=(",", ":"), check_circular=False).encode
    for line in requests:
        message, _ = with_long_integers(decode, line.decode())
        try:
            reply = driver.answer(message)
        except SystemExit as stop:
            # An orderly exit would wait for the target's threads, and look like a hang.
            if not isinstance(stop.code, (int, type(None))):
                print(stop.code, file=sys.stderr)
            os._exit(stop.code if isinstance(stop.code, int) else int(stop.code is not None))
        replies.write(with_long_integers(encode, reply).encode() + b"\n")
        replies.flush()


if __name__ == "__main__":
    main()
