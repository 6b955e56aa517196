"""Python's values to and from the protocol's tagged JSON."""

from __future__ import annotations

import dataclasses
import inspect
import math
import numbers
import reprlib
from collections import abc, deque, namedtuple
from collections.abc import Callable, Iterable
from enum import Enum
from functools import cached_property
from types import MemberDescriptorType
from typing import Any

MOST_ITEMS = 1_000_000
SCALARS = frozenset({type(None), bool, int, str})
COLLECTIONS: dict[str, Callable[[Any], object]] = {
    "$set": set,
    "$frozenset": frozenset,
    "$tuple": tuple,
    "$deque": deque,
    "$map": dict,
}


def build(json: Any, classes: dict[str, Any]) -> Any:
    """Makes the argument that Reqwright asked for."""
    if isinstance(json, list):
        return [build(item, classes) for item in json]
    if not isinstance(json, dict):
        return json
    fields = {key: build(value, classes) for key, value in json.items()}
    tag, content = next(iter(fields.items()), ("", None))
    if not tag.startswith("$"):
        return fields
    assert content is not None
    if tag == "$member":
        return classes[content[0]][content[1]]
    if tag == "$new":
        return classes[content[0]](**content[1])
    if tag == "$namedtuple":
        record: Any = namedtuple  # its fields are known only now
        return record("Record", content, rename=True)(*content.values())
    return COLLECTIONS[tag](content)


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
        if depth <= 1 or isinstance(value, (numbers.Number, bytes, bytearray, type)):
            return opaque(value)
        return self._compound(value, depth)

    def _compound(self, value: Any, depth: int) -> object:
        if isinstance(value, tuple) and hasattr(value, "_fields"):
            return {"$namedtuple": dict(zip(value._fields, self._items(value, depth)))}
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
        return {"$object": {name: self._field(value, name, depth) for name in fields_of(value)}}

    def _items(self, items: Iterable[object], depth: int) -> list[Any]:
        return [self.export(item, depth - 1) for item in items]

    def _field(self, owner: object, name: str, depth: int) -> object:
        try:
            return self.export(getattr(owner, name), depth - 1)
        except Exception as error:  # noqa: BLE001 - the model may not even ask for this field
            return {"$opaque": f"a field that raised {type(error).__name__}"}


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
