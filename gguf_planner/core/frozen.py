"""Frozen, keyword-only dataclasses that are cheap to define.

`dataclass` compiles six methods for each class, which came to a third of a command's whole run. These classes share
theirs, and are still dataclasses to `replace`, `fields`, `asdict` and the type checker.
"""

import dataclasses
from collections.abc import Callable
from dataclasses import MISSING, Field, FrozenInstanceError, dataclass, field, fields
from operator import attrgetter
from typing import TYPE_CHECKING, Any, NoReturn, TypeVar, dataclass_transform

T = TypeVar("T")
_PLAIN_FIELD_COUNTS: dict[type, int] = {}
"""Of the classes that check nothing when they are made."""


@dataclass_transform(frozen_default=True, kw_only_default=True, field_specifiers=(field,))
def frozen(cls: type[T]) -> type[T]:
    """A value: equal to, and hashed like, another with the same fields."""
    _define(cls, by_value=True)
    return cls


@dataclass_transform(eq_default=False, frozen_default=True, kw_only_default=True, field_specifiers=(field,))
def frozen_identity(cls: type[T]) -> type[T]:
    """Equal only to itself: for what is large, or keys a cache."""
    _define(cls, by_value=False)
    return cls


if TYPE_CHECKING:
    from dataclasses import replace as replace  # whose fields the type checker knows
else:

    def replace(old, /, **changes):
        """As `dataclasses.replace`, and several times as quick for these classes."""
        state = old.__dict__ | changes
        if len(state) != _PLAIN_FIELD_COUNTS.get(cls := type(old)):
            return dataclasses.replace(old, **changes)
        object.__setattr__(new := object.__new__(cls), "__dict__", state)
        return new


def _define(cls: Any, *, by_value: bool) -> None:
    cls.__doc__ = cls.__doc__ or cls.__name__  # or dataclass would work one out from the signature
    declared = fields(dataclass(cls, init=False, repr=False, eq=False, match_args=False, kw_only=True))
    cls.__init__ = _initialiser(cls, declared)
    if not hasattr(cls, "__post_init__"):
        _PLAIN_FIELD_COUNTS[cls] = len(declared)
    cls.__setattr__ = cls.__delattr__ = _refuse_change
    if "__repr__" not in vars(cls):
        cls.__repr__ = _represent
    if not by_value and "__eq__" not in vars(cls):  # whatever its base class does
        cls.__eq__, cls.__hash__ = object.__eq__, object.__hash__
    if by_value and "__eq__" not in vars(cls):
        key = attrgetter("__class__", *(each.name for each in declared if each.compare))
        cls.__eq__ = lambda self, other: key(self) == key(other) if type(other) is type(self) else NotImplemented
        cls.__hash__ = vars(cls).get("__hash__") or (lambda self: hash(key(self)))


def _initialiser(cls: type, declared: tuple[Field[Any], ...]) -> Callable[..., None]:
    defaults = {each.name: each.default for each in declared}
    required = {each.name for each in declared if each.default is each.default_factory is MISSING}
    factories = [(each.name, each.default_factory) for each in declared if each.default_factory is not MISSING]
    count, check = len(declared), getattr(cls, "__post_init__", None)

    def initialise(self: object, /, **given: object) -> None:
        state = defaults | given
        for name, make in factories:
            if name not in given:
                state[name] = make()
        if len(state) != count or (len(given) < count and not given.keys() >= required):
            wrong = (required - given.keys()) | (given.keys() - defaults.keys())
            raise TypeError(f"{cls.__name__}: missing or unknown fields {sorted(wrong)}")
        object.__setattr__(self, "__dict__", state)
        if check:
            check(self)

    return initialise


def _refuse_change(self: object, name: str, value: object = None) -> NoReturn:
    raise FrozenInstanceError(f"{type(self).__name__}.{name} cannot be changed")


def _represent(self: Any) -> str:
    shown = (f"{each.name}={getattr(self, each.name)!r}" for each in fields(self) if each.repr)
    return f"{type(self).__name__}({', '.join(shown)})"
