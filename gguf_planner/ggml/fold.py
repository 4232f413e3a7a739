"""Layers repeat, so a short graph can stand for a long one.

What a layer allocates depends on its own kind and devices, on the ends of its neighbours that it meets, and on
whether it is the first or last to read an input that layers share. One layer for each such context is enough.
"""

from bisect import bisect_left
from collections.abc import Hashable, Sequence
from itertools import pairwise
from typing import NamedTuple

from gguf_planner.core.frozen import frozen


@frozen
class Fold:
    kept: tuple[int, ...]
    """The layers to build, in order."""
    script: tuple[int, ...]
    """For each layer of the model, the index into `kept` of the one that stands for it."""

    @classmethod
    def none(cls, layers: int) -> "Fold":
        return cls(kept=tuple(range(layers)), script=tuple(range(layers)))


class Likeness(NamedTuple):
    """In each of these respects, a layer is like those with an equal value."""

    own: Hashable
    """It builds the same nodes on the same devices."""
    reader: Hashable
    """It reads the same shared inputs."""
    front: Hashable
    """It has the same effect on the layer before it."""
    back: Hashable
    """And on the layer after it."""
    loads_state: bool = False
    """It may read an input for that before the layer ahead of it is done."""
    splits: bool = False
    """It works on several devices, so the inputs of the layers after it may be copied during its turn."""


def fold(layers: Sequence[Likeness], *, reads_early: bool = False) -> Fold:
    """`reads_early` is for models in which any first or last read of an input may fall a layer or two sooner."""
    count, owns, readers = len(layers), [each.own for each in layers], _numbered([each.reader for each in layers])
    last = {reader: index for index, reader in enumerate(readers)}
    first = {reader: readers.index(reader) for reader in last}
    # A joint is what lies between a layer and the one before it. Equal joints can be glued together.
    joints = _numbered([None, *((before.back, after.front) for before, after in pairwise(layers)), None])
    for index in first.values():
        joints[index] = ~index
    single = {*last.values(), *(index - 1 for index in last.values() if reads_early or layers[index].loads_state)}
    splitting = [index for index, layer in enumerate(layers) if layer.splits]
    single.update(splitting[at - 1] for index in first.values() if (at := bisect_left(splitting, index)))
    if reads_early:
        single |= {index - 2 for index in first.values()}
    contexts: list[Hashable] = [*zip(joints, _numbered(owns), joints[1:], strict=False)]
    for index in single & {*range(count)}:
        contexts[index] = index

    kept: list[int] = []
    script: list[int] = []
    built: dict[Hashable, int] = {}
    index = 0
    while index < count:
        resume = ahead = index
        while ahead < count and contexts[ahead] in built:
            ahead += 1
            if joints[ahead] == joints[index]:
                resume = ahead
        script += [built[context] for context in contexts[index:resume]]
        built.setdefault(contexts[resume], len(kept))
        script.append(len(kept))
        kept.append(resume)
        index = resume + 1
    return Fold(kept=tuple(kept), script=tuple(script))


def _numbered(values: Sequence[Hashable]) -> list[int]:
    numbers = {value: number for number, value in enumerate(values)}
    return [*map(numbers.__getitem__, values)]
