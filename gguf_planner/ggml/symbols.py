"""Numbers that remember how they were worked out, so that a graph built for one context length serves for others.

Code runs on Symbols as it would on integers. The tape lists each operation, and each answer that steered the code.
If other inputs give the same answers, the code would have run the same way, and the tape gives its new numbers.
"""

import operator
from collections.abc import Callable, Sequence
from typing import Any, cast

Operation = Callable[[Any, Any], Any]


class Tape:
    def __init__(self, inputs: Sequence[int]) -> None:
        self.inputs = [cast(int, Symbol(self, place, value)) for place, value in enumerate(inputs)]
        self._steps: list[tuple[Operation, Any, Any, bool | None]] = []
        """An operation, its operands, and the answer if it is a comparison."""
        self._results: dict[tuple[object, ...], Any] = {}

    def apply(self, operation: Operation, left: Any, right: Any) -> Any:
        if type(left) not in _NUMBERS or type(right) not in _NUMBERS:
            return NotImplemented
        key = (operation, identity_of(left), identity_of(right))
        result = self._results.get(key)
        if result is None:  # layers repeat the same sums
            result = operation(value_of(left), value_of(right))
            answer = result if isinstance(result, bool) else None
            if answer is None:
                result = Symbol(self, len(self.inputs) + len(self._steps), result)
            self._steps.append((operation, left, right, answer))
            self._results[key] = result
        return result

    def rerun(self, inputs: Sequence[int]) -> list[int] | None:
        """The value at each Symbol's place, or None if the code would take another turn with these inputs."""
        values = list(inputs)
        for operation, left, right, answer in self._steps:
            result = operation(
                values[left.place] if type(left) is Symbol else left,
                values[right.place] if type(right) is Symbol else right,
            )
            if answer is not None and result != answer:
                return None
            values.append(result)
        return values


def value_of(number: Any) -> Any:
    return number.value if type(number) is Symbol else number


def identity_of(number: Any) -> object:
    return number.place if type(number) is Symbol else (number, type(number))


def _forward(operation: Operation) -> Operation:
    return lambda symbol, other: symbol.tape.apply(operation, symbol, other)


def _both_ways(operation: Operation) -> tuple[Operation, Operation]:
    return _forward(operation), lambda symbol, other: symbol.tape.apply(operation, other, symbol)


class Symbol:
    """Not a subclass of int, so that nothing can read its value without the tape's knowledge."""

    __slots__ = ("place", "tape", "value")

    def __init__(self, tape: Tape, place: int, value: int) -> None:
        self.tape, self.place, self.value = tape, place, value

    __add__, __radd__ = _both_ways(operator.add)
    __sub__, __rsub__ = _both_ways(operator.sub)
    __mul__, __rmul__ = _both_ways(operator.mul)
    __floordiv__, __rfloordiv__ = _both_ways(operator.floordiv)
    __truediv__, __rtruediv__ = _both_ways(operator.truediv)
    __mod__, __rmod__ = _both_ways(operator.mod)
    __pow__, __rpow__ = _both_ways(operator.pow)
    __and__, __rand__ = _both_ways(operator.and_)
    __eq__, __ne__ = _forward(operator.eq), _forward(operator.ne)
    __lt__, __le__ = _forward(operator.lt), _forward(operator.le)
    __gt__, __ge__ = _forward(operator.gt), _forward(operator.ge)

    def __neg__(self) -> Any:
        return self.tape.apply(operator.sub, 0, self)

    def __abs__(self) -> Any:
        return self if self >= 0 else -self

    def __bool__(self) -> bool:
        return bool(self.tape.apply(operator.ne, self, 0))

    def __index__(self) -> int:
        """Giving the value away ties the tape to it."""
        self.tape.apply(operator.eq, self, self.value)
        return self.value

    def __hash__(self) -> int:
        return hash(self.__index__())


_NUMBERS = frozenset({Symbol, int, bool, float})
