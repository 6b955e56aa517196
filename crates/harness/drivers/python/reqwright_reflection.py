"""Describes a class without making an instance of it."""

from __future__ import annotations

import dataclasses
import dis
import inspect
import sys
import types
import typing
from collections import abc, deque
from collections.abc import Iterator
from contextlib import suppress
from enum import Enum
from functools import partialmethod, singledispatchmethod
from typing import Any

Json = dict[str, Any]

PASSING = {
    inspect.Parameter.POSITIONAL_ONLY: "position",
    inspect.Parameter.POSITIONAL_OR_KEYWORD: "either",
    inspect.Parameter.KEYWORD_ONLY: "name",
    inspect.Parameter.VAR_POSITIONAL: "rest",
}
CONTAINERS: dict[object, str] = {
    list: "list",
    abc.Sequence: "list",
    abc.MutableSequence: "list",
    deque: "deque",
    set: "set",
    abc.Set: "set",
    abc.MutableSet: "set",
    frozenset: "frozenset",
    abc.Iterable: "any",
    abc.Collection: "any",
}
UNIONS = (typing.Union, getattr(types, "UnionType", typing.Union))
METHOD_WRAPPERS = (classmethod, staticmethod, partialmethod, singledispatchmethod)


class Reflection:
    def __init__(self) -> None:
        # The classes that hints have named, for building arguments later.
        self.classes: dict[str, Any] = {}
        self._opened: list[type] = []

    def describe(self, cls: type) -> Json:
        methods: dict[str, list[Json] | None] = {}
        attributes = set(instance_attributes(cls))
        for name in dir(cls):
            member = inspect.getattr_static(cls, name, None)
            if isinstance(member, (partialmethod, singledispatchmethod)):
                methods[name] = None
            elif callable(member) or isinstance(member, METHOD_WRAPPERS):
                if not isinstance(member, type) and member is not vars(object).get(name):
                    methods[name] = self._method(getattr(cls, name), member)
            else:
                attributes.add(name)
        return {
            "methods": methods,
            "attributes": sorted(attributes - methods.keys()),
            "settable": self._parameters(cls) or [],
        }

    def _method(self, function: Any, member: object) -> list[Json] | None:
        parameters = self._parameters(function)
        binds_self = hasattr(member, "__get__") and not isinstance(
            member, (*METHOD_WRAPPERS, types.ClassMethodDescriptorType)
        )
        if parameters and binds_self and parameters[0]["passing"] != "rest":
            return parameters[1:]
        return parameters

    def _parameters(self, function: Any) -> list[Json] | None:
        try:
            signature = inspect.signature(function)
        except (TypeError, ValueError, NameError):
            return None
        scope = scope_of(function)
        return [
            {
                "name": parameter.name,
                "optional": parameter.default is not parameter.empty,
                "passing": PASSING[parameter.kind],
                "hint": self._hint(evaluated(parameter.annotation, scope)),
            }
            for parameter in signature.parameters.values()
            if parameter.kind in PASSING
        ]

    def _hint(self, annotation: Any) -> Json | None:
        for wrapped in ("__supertype__", "__value__"):  # NewType, and the `type` statement
            annotation = getattr(annotation, wrapped, annotation)
        origin = typing.get_origin(annotation) or annotation
        args = typing.get_args(annotation)
        if origin is typing.Literal:
            return {"kind": "literal", "values": [arg for arg in args if type(arg) is str]}
        if origin in UNIONS:
            return next(filter(None, map(self._hint, args)), None)
        if not isinstance(origin, type):
            return None
        if issubclass(origin, Enum):
            values = {name: member.value for name, member in origin.__members__.items()}
            members = [[name, v if isinstance(v, str) else None] for name, v in values.items()]
            return {"kind": "enum", "class": self._register(origin), "members": members}
        if dataclasses.is_dataclass(origin) or hasattr(origin, "_fields"):
            return self._record(origin)
        hints = [self._hint(arg) for arg in args]
        first, second, *_ = [*hints, None, None]
        if origin is tuple and args and args[-1] is not ...:
            return {"kind": "tuple", "items": hints}
        if origin is tuple:
            return {"kind": "collection", "container": "tuple", "item": first}
        if origin in CONTAINERS:
            return {"kind": "collection", "container": CONTAINERS[origin], "item": first}
        if issubclass(origin, abc.Mapping):
            return {"kind": "map", "key": first, "value": second}
        return None

    def _record(self, cls: type) -> Json | None:
        if cls in self._opened:
            return None
        self._opened.append(cls)
        fields = self._parameters(cls) or []
        self._opened.pop()
        return {"kind": "record", "class": self._register(cls), "fields": fields}

    def _register(self, cls: type) -> str:
        name = f"{cls.__module__}.{cls.__qualname__}"
        while self.classes.setdefault(name, cls) is not cls:
            name += "'"
        return name


def scope_of(function: Any) -> Json:
    """The names that a function's or a constructor's annotations can use."""
    module = sys.modules.get(getattr(function, "__module__", ""))
    scope = dict(vars(module)) if module else {}
    if isinstance(function, type):
        inherited = getattr(inspect.unwrap(function.__init__), "__globals__", {})  # type: ignore[misc]
        return {**inherited, **scope, **nested_classes(function)}
    owner = scope.get(getattr(function, "__qualname__", "").partition(".")[0])
    return {**scope, **nested_classes(owner)}


def nested_classes(owner: object) -> Json:
    members = getattr(owner, "__dict__", {})
    return {name: member for name, member in members.items() if isinstance(member, type)}


def evaluated(annotation: object, scope: Json) -> object:
    """Resolves one annotation, so that one which names the unknown spoils no other."""
    holder = types.SimpleNamespace(__annotations__={"it": annotation})
    with suppress(Exception):
        return typing.get_type_hints(holder, scope)["it"]
    return None


def instance_attributes(cls: type) -> Iterator[str]:
    """The attributes that the class declares, or that its methods assign to."""
    for base in cls.__mro__:
        with suppress(NameError):
            yield from getattr(base, "__annotations__", {})
        for member in vars(base).values():
            if inspect.isfunction(member):
                yield from assigned_to_self(getattr(inspect.unwrap(member), "__code__", None))


def assigned_to_self(code: types.CodeType | None) -> Iterator[str]:
    if code is None or not code.co_argcount:
        return
    loaded = None
    for instruction in dis.get_instructions(code):
        if instruction.opname == "STORE_ATTR" and loaded == code.co_varnames[0]:
            yield instruction.argval
        if instruction.opname != "EXTENDED_ARG":
            # Newer interpreters load two names in one instruction.
            operand = instruction.argval
            loaded = operand[-1] if isinstance(operand, tuple) and operand else operand
