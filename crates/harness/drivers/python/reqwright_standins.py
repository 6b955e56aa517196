"""What the system gets in place of its actors and its clock, built as Reqwright specifies."""

from __future__ import annotations

from collections import abc
from collections.abc import Callable, Iterator
from enum import Enum
from functools import partial
from typing import Any

from reqwright_channel import Channel, Message
from reqwright_values import SCALARS, Builder, export, instant

Keys = tuple[Any, ...]
CALL = "__call__"


def fold(name: str) -> str:
    return name.replace("_", "").lower()


def label(key: object) -> object:
    """What all the spellings of one key share."""
    name = key.name if isinstance(key, Enum) and not isinstance(key, int) else key
    return fold(name) if isinstance(name, str) else name


class Actor:
    """All that the stand-ins for one parameter of the constructor share."""

    def __init__(
        self, spec: Message, channel: Channel, builder: Builder, offer: Callable[[Any], object]
    ) -> None:
        self.spec, self.levels = spec, spec["levels"]
        self.hinted = builder.classes.get(spec["class"])
        self._channel, self._test = channel, channel.test
        self._builder, self._offer = builder, offer

    def make(self, keys: Keys = (), depth: int = 0) -> object:
        if depth == len(self.levels):
            only = self.spec["method"]
            return self.method(keys, only) if only else StandIn(self, keys)
        level = self.levels[depth]
        if level["container"] == "any":
            return Keyed(self, keys, depth)
        parts = [key if level["is_spread"] else (key,) for key in level["keys"]]
        items = [self.make(keys + part, depth + 1) for part in parts]
        if level["container"] == "dict":
            return dict(zip(level["keys"], items))
        return tuple(items) if level["container"] == "tuple" else items

    def method(self, keys: Keys, name: str) -> Callable[..., object]:
        is_declared = fold(name) in self.spec["methods"]
        write = partial(export, depth=self.spec["depth"]) if is_declared else self._offer
        exported = [export(key, self.spec["depth"]) for key in keys]
        head = {"type": "request", "actor": self.spec["actor"], "keys": exported, "method": name}

        def call(*args: object, **named: object) -> object:
            message = {**head, "args": [a if type(a) in SCALARS else write(a) for a in args]}
            if named:
                message["named"] = {key: write(value) for key, value in named.items()}
            answer = self._channel.call_out(message, self._test)
            if "throw" in answer:
                raise self._builder.exception(answer["throw"], answer.get("class"))
            return self._builder.build(answer["return"])

        async def call_async(*args: object, **named: object) -> object:
            return call(*args, **named)

        return call_async if fold(name) in self.spec["async"] else call


class StandIn:
    """Has every public method. Reqwright says whether the model has it too."""

    _actor: Actor
    _keys: Keys

    def __init__(self, actor: Actor, keys: Keys) -> None:
        vars(self).update(zip(actor.spec["keys"], keys), _actor=actor, _keys=keys)
        # A mapping's own `get` or `items` must not hide a request of that name.
        for name in actor.spec["methods"]:
            if name in vars(abc.Mapping):
                vars(self)[name] = actor.method(keys, name)

    def __getattr__(self, name: str) -> Any:
        if name.startswith("_"):
            raise AttributeError(name)
        method = vars(self)[name] = self._actor.method(self._keys, name)
        return method

    def __setattr__(self, name: str, value: object) -> None:
        if callable(value):
            self._actor.method(self._keys, name)(value)
        else:
            vars(self)[name] = value

    def __call__(self, *args: object, **named: object) -> object:
        return self._actor.method(self._keys, CALL)(*args, **named)

    @property  # type: ignore[misc]
    def __class__(self) -> Any:
        return self._actor.hinted or type(self)

    def __deepcopy__(self, _: object) -> StandIn:
        return self

    def __repr__(self) -> str:
        keys = "".join(f"[{key!r}]" for key in self._keys)
        return f"<stand-in for {self._actor.spec['actor']}{keys}>"


class Keyed(StandIn, abc.Mapping[Any, Any]):
    """Stands for several. It takes further keys by index, by a call, or as leading arguments."""

    _depth: int
    _made: dict[object, object]
    __hash__ = object.__hash__
    __eq__ = object.__eq__

    def __init__(self, actor: Actor, keys: Keys, depth: int) -> None:
        super().__init__(actor, keys)
        vars(self).update(_depth=depth, _made={})

    def _missing(self) -> int:
        return len(self._actor.levels) - self._depth

    def _child(self, key: object) -> Any:
        # Of keys that can be any string, `ann` is not `Ann`; nor is `True` ever 1.
        known = (type(key), key)
        if known not in self._made:
            self._made[known] = self._actor.make((*self._keys, key), self._depth + 1)
        return self._made[known]

    def _descend(self, keys: Keys) -> Any:
        found = self
        for key in keys:
            found = found._child(key)
        return found

    def __getitem__(self, key: Any) -> Any:
        is_several = type(key) is tuple and 1 < len(key) <= self._missing()
        return self._descend(key) if is_several else self._child(key)

    def __call__(self, *args: object, **named: object) -> object:
        names = self._actor.spec["keys"][len(self._keys) + len(args) :][: len(named)]
        if len(args) > self._missing() or named.keys() != set(names):
            return super().__call__(*args, **named)
        return self._descend((*args, *(named[name] for name in names)))

    def _all_keys(self) -> list[Any]:
        keys: list[Any] | None = self._actor.levels[self._depth]["keys"]
        if keys is None:
            raise TypeError(f"the keys of {self!r} cannot be listed")
        return keys

    def __iter__(self) -> Iterator[Any]:
        return iter(self._all_keys())

    def __len__(self) -> int:
        return len(self._all_keys())

    def __bool__(self) -> bool:
        return True

    def __contains__(self, key: object) -> bool:
        if type(key) is tuple and 1 < len(key) <= self._missing():
            return key[0] in self and (key[1] if len(key) == 2 else key[1:]) in self[key[0]]
        keys = self._actor.levels[self._depth]["keys"]
        return keys is None or label(key) in map(label, keys)

    def get(self, key: Any, default: Any = None) -> Any:
        return self[key] if key in self else default  # noqa: SIM401 - this is `get`


class Clock:
    """Tells the virtual time, in the unit that Reqwright chose for each method."""

    def __init__(self, units: dict[str, str], now: Callable[[], int]) -> None:
        self._read = {name: partial(tell, now, unit) for name, unit in units.items()}
        vars(self).update(self._read)

    def __call__(self, *_: object, **__: object) -> object:
        return self._read[CALL]()


def tell(now: Callable[[], int], unit: str, *_: object, **__: object) -> object:
    if unit == "datetime":
        return instant(now())
    return now() / 1000 if unit == "seconds" else now() * (1 if unit == "milliseconds" else 10**6)
