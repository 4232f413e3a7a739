"""A trace cut into its layers, each of which can be replayed wherever the model repeats it."""

from collections import Counter
from itertools import pairwise
from typing import NamedTuple

from gguf_planner.ggml.alloc import Event
from gguf_planner.ggml.gallocr import Trace
from gguf_planner.ggml.node import SHARED, Block
from gguf_planner.ggml.symbols import Symbol, identity_of, value_of

Borrowing = tuple[tuple[int | None, str], ...]
"""For each weight that is copied, its layer's distance from the segment's (None if shared), and its name."""


class Unfoldable(Exception):
    """Some tensor ties layers together that are not neighbours, so they cannot be repeated."""


class Routine(NamedTuple):
    """What a segment does to a heap. Its rooms are numbered: those handed to it, those that it takes, then its own."""

    events: tuple[Event, ...]
    outgoing: tuple[int, ...]
    """The rooms that it hands to the next layer, in an order that does not depend on the layer."""
    left: tuple[int, ...]
    """The rooms that a later layer takes."""


class _Ties:
    """A segment's blocks that it shares with another."""

    def __init__(self) -> None:
        self.incoming: list[Block] = []
        self.outgoing: list[Block] = []
        self.taken: list[Block] = []
        self.left: list[Block] = []
        self.heirs: dict[Block, Block] = {}


class Segment:
    """One device's part in a layer."""

    __slots__ = ("_fixed", "_routine", "_symbols", "_weights", "borrowing", "left", "places", "taken")

    def __init__(self, number: int, events: list[Block], ties: _Ties) -> None:
        self.taken, self.left = tuple(ties.taken), tuple(ties.left)
        rooms = {block: room for room, block in enumerate((*ties.incoming, *ties.taken))}
        count, played = len(rooms), []
        rooms |= {heir: rooms[block] for heir, block in ties.heirs.items()}
        self._fixed: list[int] = []
        self._weights: list[int] = []
        self._symbols: list[int] = []
        places: list[int] = []
        for at, block in enumerate(events):
            if block in rooms:
                played.append(~rooms[block])
                continue
            rooms[block], size = count, block.size
            count += 1
            if block.lasting:
                self._fixed.append(at)
            if block.weight:
                self._weights.append(at)
            symbol: object = size
            if type(symbol) is Symbol:
                self._symbols.append(at)
                places.append(symbol.place)
                size = symbol.value
            played.append(size)
        weights = [events[at] for at in self._weights]
        self.borrowing = tuple(
            [(None if each.layer == SHARED else each.layer - number, each.weight) for each in weights]
        )
        self.places = tuple(places)
        """On the tape, of the sizes that vary."""
        outgoing, left = (tuple([rooms[block] for block in blocks]) for blocks in (ties.outgoing, ties.left))
        self._routine = Routine(tuple(played), outgoing, left)

    def routine(self, varying: tuple[int, ...], copied: tuple[int, ...], share: float) -> Routine:
        """With these sizes for `places` and `borrowing`, and for a `share` of the batch."""
        events, outgoing, left = self._routine
        whole = [*events]
        for at, size in zip(self._symbols, varying, strict=True):
            whole[at] = size
        sized = whole if share == 1 else [event if event < 0 else int(event * share) for event in whole]
        for at in self._fixed:
            sized[at] = whole[at]
        for at, size in zip(self._weights, copied, strict=True):
            sized[at] = size
        return Routine(tuple(sized), outgoing, left)

    def largest(self, varying: tuple[int, ...]) -> int:
        """Its largest block. A weight counts as f32."""
        events = self._routine.events
        return max(self.routine(varying, tuple([events[at] for at in self._weights]), 1).events, default=0)


class Segments:
    def __init__(self, traced: Trace) -> None:
        ties = [[_Ties() for _ in each] for each in traced.segments]
        self._single: set[int] = set()
        self._adjacent: set[tuple[int, int]] = set()
        for block in traced.blocks:
            if block.died != block.born or block.layer != block.born:
                self._tie(block, ties)
        for heir, block in traced.heirs.items():
            ties[heir.born][heir.device].heirs[heir] = block
        self._joints = [(_joint([t.incoming for t in each]), _joint([t.outgoing for t in each])) for each in ties]
        self._segments = [
            [Segment(number, *pair) if pair[0] or pair[1].heirs else None for pair in zip(*both, strict=True)]
            for number, both in enumerate(zip(traced.segments, ties, strict=True))
        ]

    def scripted(self, script: tuple[int, ...]) -> list[list[tuple[int, Segment]]]:
        """For each device, the layers in which it has a part. `script` names the segment that stands for each layer."""
        runs = Counter(script)
        if (
            len(runs) != len(self._segments)
            or any(runs[number] > 1 for number in self._single)
            or any(script.index(layer) - script.index(born) != layer - born for born, layer in self._adjacent)
            or any(self._joints[before][1] != self._joints[after][0] for before, after in set(pairwise(script)))
        ):
            raise Unfoldable
        return [
            [(layer, segment) for layer, number in enumerate(script) if (segment := segments[number])]
            for segments in zip(*self._segments, strict=True)
        ]

    def _tie(self, block: Block, ties: list[list[_Ties]]) -> None:
        born, died, layer, shared = block.born, block.died, block.layer, block.layer == SHARED
        if not shared and abs(layer - born) > 1:
            # Allocated far ahead of its layer: a skipped layer would have one too, or would lie in between.
            self._single.add(layer)
            if block.weight:
                self._adjacent.add((born, layer))
        if died is None or died == born:
            return
        if not shared and died == born + 1:
            ties[born][block.device].outgoing.append(block)
            ties[died][block.device].incoming.append(block)
        else:
            self._single |= {born, died}
            ties[born][block.device].left.append(block)
            ties[died][block.device].taken.append(block)


def _joint(handed: list[list[Block]]) -> list[list[object]]:
    """Sorts each device's blocks by their roles, and gives their sizes."""
    for blocks in handed:
        blocks.sort(key=lambda block: (block.layer - block.born, value_of(block.size)))
    return [[identity_of(block.size) for block in blocks] for blocks in handed]
