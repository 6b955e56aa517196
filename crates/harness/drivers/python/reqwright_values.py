"""Python's values to and from the protocol's tagged JSON."""

from __future__ import annotations

import dataclasses
import inspect
import math
import numbers
import reprlib
import sys
from collections import abc, deque, namedtuple
from collections.abc import Callable, Iterable
from contextlib import suppress
from enum import Enum
from functools import cached_property
from types import MemberDescriptorType
from typing import Any

MOST_ITEMS = 1_000_000
SCALARS = frozenset({type(None), bool, int, str})


def standard(module: str) -> Any:
    """Imports on first use, since most targets need none of these."""
    return sys.modules.get(module) or __import__(module)


def is_standard(value: object, module: str, name: str) -> bool:
    return isinstance(value, getattr(sys.modules.get(module), name, ()))


def duration(milliseconds: int) -> Any:
    return standard("datetime").timedelta(milliseconds=milliseconds)


def instant(milliseconds: int) -> Any:
    times = standard("datetime")
    return times.datetime(1970, 1, 1, tzinfo=times.timezone.utc) + duration(milliseconds)


def decimal(text: str) -> object:
    above, _, below = text.partition("/")
    number = standard("decimal").Decimal(above)
    return number / int(below) if below else number


def record(fields: dict[str, object]) -> object:
    make: Any = namedtuple  # its fields are known only now
    return make("Record", fields, rename=True)(*fields.values())


class Builder:
    """Makes the values that Reqwright asks for."""

    def __init__(self, classes: dict[str, Any]) -> None:
        self.classes = classes
        self.tags: dict[str, Callable[[Any], object]] = {
            "$set": set,
            "$frozenset": frozenset,
            "$tuple": tuple,
            "$deque": deque,
            "$map": dict,
            "$namedtuple": record,
            "$member": lambda content: classes[content[0]][content[1]],
            "$new": lambda content: classes[content[0]](**content[1]),
            "$decimal": decimal,
            "$fraction": lambda text: standard("fractions").Fraction(text),
            "$float": lambda text: float(standard("fractions").Fraction(text)),
            "$duration": duration,
            "$instant": instant,
            "$uuid": lambda text: standard("uuid").UUID(text),
        }

    def build(self, json: Any) -> Any:
        if type(json) in SCALARS:
            return json
        if isinstance(json, list):
            return [self.build(item) for item in json]
        if not isinstance(json, dict):
            return json
        fields = {key: self.build(value) for key, value in json.items()}
        tag, content = next(iter(fields.items()), ("", None))
        return self.tags[tag](content) if tag.startswith("$") else fields

    def exception(self, name: str, class_name: str | None) -> Any:
        if class_name is None and name not in self.classes:
            self.classes[name] = type(name, (Exception,), {})
        cls = self.classes[class_name or name]
        # What its constructor takes is not known, and the model has nothing to give it.
        for arguments in ((name,), (), (name, None), (name, None, None)):
            with suppress(Exception):
                return cls(*arguments)
        return cls.__new__(cls)


def export(value: object, depth: int) -> object:
    """Writes down so many levels of a result."""
    try:
        return Exporter().export(value, depth)
    except TooManyItemsError:
        return {"$opaque": f"more than {MOST_ITEMS} items"}


class TooManyItemsError(BaseException):
    """Passes the handlers that catch what the target raises."""


class Exporter:
    def __init__(self) -> None:
        self._items_left = MOST_ITEMS

    def export(self, value: Any, depth: int) -> object:
        self._items_left -= 1
        if self._items_left < 0:
            raise TooManyItemsError
        kind = type(value)
        if kind in SCALARS:
            return value
        if depth > 1:
            # The usual containers, ahead of the slow tests for abstract classes.
            if kind is list or kind is tuple:
                return self._items(value, depth)
            if kind is set or kind is frozenset:
                return {"$set": self._items(value, depth)}
        if isinstance(value, Enum):
            is_plain = isinstance(value, int) or isinstance(value.value, str)
            return {"$enum": [value.name, self.export(value.value, 1) if is_plain else None]}
        if isinstance(value, str):
            return str.__str__(value)
        if isinstance(value, numbers.Integral):
            return int(value)
        if isinstance(value, float) and math.isfinite(value):
            return float(value)
        if tagged := quantity(value):
            return tagged
        if depth <= 1 or isinstance(value, (numbers.Number, bytes, bytearray, type)):
            return opaque(value)
        return self._compound(value, depth)

    def _compound(self, value: Any, depth: int) -> object:
        named = {"$class": type(value).__name__}
        if isinstance(value, tuple) and hasattr(value, "_fields"):
            return {"$namedtuple": {**named, **dict(zip(value._fields, self._items(value, depth)))}}
        if isinstance(value, abc.Mapping):
            entries = [self._items(entry, depth) for entry in value.items()]
            if all(type(key) is str and not key.startswith("$") for key, _ in entries):
                return dict(entries)
            return {"$map": entries}
        # A dictionary's views keep its order.
        if isinstance(value, abc.Set) and not isinstance(value, (abc.MappingView, abc.Sequence)):
            return {"$set": self._items(value, depth)}
        if isinstance(value, abc.Iterable):
            return self._items(value, depth)
        if inspect.isroutine(value):
            return opaque(value)
        fields = {name: self._field(value, name, depth) for name in fields_of(value)}
        return {"$object": {**named, **fields}}

    def _items(self, items: Iterable[object], depth: int) -> list[Any]:
        return [self.export(item, depth - 1) for item in items]

    def _field(self, owner: object, name: str, depth: int) -> object:
        try:
            return self.export(getattr(owner, name), depth - 1)
        except Exception as error:  # noqa: BLE001 - the model may not even ask for this field
            return {"$opaque": f"a field that raised {type(error).__name__}"}


def quantity(value: Any) -> object:
    """The tag for an exact number, a time or a UUID."""
    if is_standard(value, "decimal", "Decimal") and value.is_finite():
        return {"$decimal": str(value)}
    if isinstance(value, numbers.Rational):
        return {"$fraction": f"{value.numerator}/{value.denominator}"}
    if is_standard(value, "uuid", "UUID"):
        return {"$uuid": str(value)}
    if is_standard(value, "datetime", "timedelta"):
        return {"$duration": value / duration(1)}
    if is_standard(value, "datetime", "datetime"):
        epoch = instant(0) if value.tzinfo else instant(0).replace(tzinfo=None)
        return {"$instant": (value - epoch) / duration(1)}
    return None


def fields_of(value: Any) -> list[str]:
    if dataclasses.is_dataclass(value):
        names = [field.name for field in dataclasses.fields(value)]
    else:
        names = list(getattr(value, "__dict__", ()))
    computed = (property, cached_property, MemberDescriptorType)
    for cls in type(value).__mro__:
        names += [name for name, member in vars(cls).items() if isinstance(member, computed)]
    return [name for name in names if not name.startswith("_")]


def opaque(value: object) -> object:
    """Describes a value that no model has, with no address that would differ between runs."""
    kind, shown = type(value).__name__, reprlib.repr(value)
    is_telling = not shown.startswith("<")
    return {"$opaque": f"the {kind} `{shown}`" if is_telling else f"an object of type `{kind}`"}
