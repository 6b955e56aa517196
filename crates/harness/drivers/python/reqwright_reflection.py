"""Describes classes, functions and their annotations."""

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
from functools import partial, partialmethod, singledispatchmethod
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
DEEPEST_CLASS = 3
AWAITABLES = (abc.Awaitable, abc.Coroutine)
SCALAR_CLASSES = {
    "builtins": ("NoneType", "bool", "int", "float", "str"),
    "decimal": ("Decimal",),
    "fractions": ("Fraction",),
    "datetime": ("datetime", "timedelta"),
    "uuid": ("UUID",),
}
METHOD_WRAPPERS = (classmethod, staticmethod, partialmethod, singledispatchmethod)


class Reflection:
    def __init__(self) -> None:
        # The classes that hints have named, for building arguments later.
        self.classes: dict[str, Any] = {}
        self._opened: list[object] = []
        self._listeners: dict[object, object] = {}

    def describe(self, maker: Any) -> Json:
        """Describes a class, or a fixture by the class that it is annotated to return."""
        made = maker if isinstance(maker, type) else returned_by(maker)
        made = typing.get_origin(made) or made
        is_known = isinstance(made, type) and made not in (object, Any, type(None))
        return {
            **(self._members(made) if is_known else {"methods": {}}),
            "settable": self._parameters(maker, with_methods=True) or [],
            "is_fixture": not isinstance(maker, type),
            "needs_instance": not is_known,
        }

    def describe_instance(self, instance: object) -> Json:
        members = self._members(type(instance))
        for name, value in getattr(instance, "__dict__", {}).items():
            if inspect.isroutine(value) or isinstance(value, partial):
                members["methods"][name] = self._parameters(value)
            else:
                members["attributes"].append(name)
        members["attributes"] = sorted(set(members["attributes"]) - members["methods"].keys())
        return members

    def describe_listener(self, listener: Any) -> Json:
        is_function = inspect.isroutine(listener) or isinstance(listener, partial)
        code = getattr(listener, "__code__", None) if is_function else type(listener)
        key = (code, inspect.ismethod(listener))
        if code is None or key not in self._listeners:
            if is_function:
                methods = {"__call__": self._parameters(listener)}
            else:
                methods = self._members(type(listener))["methods"]
            self._listeners[key] = methods
        return {"name": getattr(listener, "__name__", ""), "methods": self._listeners[key]}

    def surroundings(self, modules: list[types.ModuleType], named: Json) -> Json:
        """The classes that the target's code has to hand, the nearest first."""
        values = [value for module in modules for value in list(vars(module).values())]
        classes = list({id(v): v for v in values if isinstance(v, type)}.values())
        hints = (self._hint(cls) for cls in classes if not is_exception(cls))
        times = sys.modules.get("datetime")
        return {
            "classes": [hint for hint in hints if hint and "class" in hint],
            "exceptions": [[c.__name__, self._register(c)] for c in classes if is_exception(c)],
            "named": {name: self._register(c) for name, c in named.items() if is_exception(c)},
            "uses_datetime": times is not None
            and any(v is times or v is times.datetime or v is times.timedelta for v in values),
        }

    def _members(self, cls: Any) -> Json:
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
        return {"methods": methods, "attributes": sorted(attributes - methods.keys())}

    def _method(self, function: Any, member: object) -> list[Json] | None:
        parameters = self._parameters(function)
        binds_self = hasattr(member, "__get__") and not isinstance(
            member, (*METHOD_WRAPPERS, types.ClassMethodDescriptorType)
        )
        if parameters and binds_self and parameters[0]["passing"] != "rest":
            return parameters[1:]
        return parameters

    def _parameters(self, function: Any, with_methods: bool = False) -> list[Json] | None:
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
                "hint": self._hint(evaluated(parameter.annotation, scope), with_methods),
                "default": parameter.default.__name__
                if inspect.isbuiltin(parameter.default)
                else None,
            }
            for parameter in signature.parameters.values()
            if parameter.kind in PASSING
        ]

    def _hint(self, annotation: Any, with_methods: bool = False) -> Json | None:
        if annotation in self._opened:
            return None
        self._opened.append(annotation)
        try:
            return self._new_hint(annotation, with_methods)
        except Exception:  # noqa: BLE001 - a class may do anything when it is inspected
            return None
        finally:
            self._opened.pop()

    def _new_hint(self, annotation: Any, with_methods: bool) -> Json | None:
        for wrapped in ("__supertype__", "__value__"):  # NewType, and the `type` statement
            annotation = getattr(annotation, wrapped, annotation)
        origin = typing.get_origin(annotation) or annotation
        args = typing.get_args(annotation)
        if origin is typing.Literal:
            return {"kind": "literal", "values": [arg for arg in args if type(arg) is str]}
        if origin is abc.Callable:
            given, returned = args or (..., None)
            listed = given if isinstance(given, list) else []
            parameters = [{"name": "", "hint": self._hint(each)} for each in listed]
            return {"kind": "callable", **self._signature(parameters, returned, with_methods)}
        hints = [self._hint(arg, with_methods) for arg in args]
        if origin in UNIONS:
            return {"kind": "union", "options": [hint for hint in hints if hint]}
        if not isinstance(origin, type) or origin in (object, Any, inspect.Parameter.empty):
            return None
        if origin.__name__ in SCALAR_CLASSES.get(origin.__module__, ()):
            return {"kind": "scalar", "name": origin.__name__}
        if issubclass(origin, Enum):
            values = {name: member.value for name, member in origin.__members__.items()}
            members = [[name, v if isinstance(v, str) else None] for name, v in values.items()]
            return {"kind": "enum", **self._named(origin), "members": members}
        if dataclasses.is_dataclass(origin) or hasattr(origin, "_fields"):
            return self._record(origin, with_methods)
        first, second, *_ = [*hints, None, None]
        if origin is tuple and args and args[-1] is not ...:
            return {"kind": "tuple", "items": hints}
        if origin is tuple:
            return {"kind": "collection", "container": "tuple", "item": first}
        if origin in CONTAINERS:
            return {"kind": "collection", "container": CONTAINERS[origin], "item": first}
        if issubclass(origin, abc.Mapping):
            return {"kind": "map", "key": first, "value": second}
        is_foreign = origin.__module__ in ("builtins", "typing", "abc", "collections.abc")
        # Services that take one another would be described without end.
        is_deep = sum(isinstance(opened, type) for opened in self._opened) > DEEPEST_CLASS
        return None if is_foreign or is_deep else self._record(origin, with_methods)

    def _signature(self, parameters: object, returned: Any, with_methods: bool = False) -> Json:
        is_async = (typing.get_origin(returned) or returned) in AWAITABLES
        if is_async:
            returned = (None, *typing.get_args(returned))[-1]
        returns = self._hint(returned, with_methods)
        return {"parameters": parameters or [], "returns": returns, "is_async": is_async}

    def _record(self, cls: type, with_methods: bool) -> Json:
        fields = [field for field in self._parameters(cls) or [] if field["passing"] != "rest"]
        methods = {}
        for name in dir(cls) if with_methods else []:
            member = inspect.getattr_static(cls, name, None)
            if inspect.isfunction(member) and (name == "__call__" or not name.startswith("_")):
                methods[name] = self._signature(self._method(member, member), returned_by(member))
                methods[name]["is_async"] |= inspect.iscoroutinefunction(member)
        return {"kind": "record", **self._named(cls), "fields": fields, "methods": methods}

    def _named(self, cls: type) -> Json:
        return {"class": self._register(cls), "name": cls.__name__}

    def _register(self, cls: type) -> str:
        name = f"{cls.__module__}.{cls.__qualname__}"
        while self.classes.setdefault(name, cls) is not cls:
            name += "'"
        return name


def is_exception(value: object) -> bool:
    return isinstance(value, type) and issubclass(value, BaseException)


def returned_by(function: Any) -> Any:
    with suppress(TypeError, ValueError, NameError):
        annotation = inspect.signature(function).return_annotation
        if annotation is not inspect.Signature.empty:
            return evaluated(annotation, scope_of(function))
    return None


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
