"""ggml/src/ggml-alloc.c - Runs a trace against one heap a device. The high-water marks are the compute buffers.

A layer that meets the same heap with the same sizes leaves the same heap. Outcomes are kept by those alone, so that
repeated layers, other placements and other quants all share them.
"""

from collections.abc import Callable, Sequence
from functools import lru_cache
from typing import NamedTuple

from gguf_planner.core.right_of_way import RIGHT_OF_WAY
from gguf_planner.ggml.alloc import Heap, Room, play
from gguf_planner.ggml.gallocr import Trace, trace
from gguf_planner.ggml.graph import Graph
from gguf_planner.ggml.node import Block
from gguf_planner.ggml.sched import Scheduler, schedule
from gguf_planner.ggml.segments import Borrowing, Routine, Segment, Segments

WeightSizes = Callable[[int, Borrowing, int], tuple[int, ...]]
"""The bytes of the weights that a layer copies, each padded to an alignment."""
Step = tuple[Segment, tuple[int, ...]]
"""A layer's segment, and the bytes of the weights that it copies."""
_Meeting = tuple[Heap, tuple[Room, ...]]
"""A heap, and the rooms in it that a layer is given."""

_KEPT_ROUTINES = 1024
_KEPT_OUTCOMES = 2048


class Fill(NamedTuple):
    size: int
    held: int
    """The most that its tensors took at one time: the size that it would have without holes."""


def compute_buffers(graph: Graph, scheduler: Scheduler) -> tuple[int, ...]:
    """The plain replay of any graph whose weights carry their sizes: bytes for each device."""
    return whole_replay(trace_of(graph, scheduler), scheduler).run()


def trace_of(graph: Graph, scheduler: Scheduler) -> Trace:
    """A graph reduced to its allocations. It holds no node, and no size of a named weight."""
    RIGHT_OF_WAY.give()
    scheduled = schedule(graph, scheduler)
    RIGHT_OF_WAY.give()
    return trace(scheduled, scheduler.devices)


def whole_replay(traced: Trace, scheduler: Scheduler) -> "Replay":
    return Replay(Segments(traced), tuple(range(len(traced.segments))), scheduler)


def forget_outcomes() -> None:
    for kept in (_sized, _interned, _outcome):
        kept.cache_clear()


class Replay:
    """A trace's segments, and the order in which they run. Many replays can share them."""

    def __init__(
        self, segments: Segments, script: tuple[int, ...], scheduler: Scheduler, values: Sequence[int] = ()
    ) -> None:
        """`values` are the tape's, if the trace has symbols."""
        self._layers, self._values = segments.scripted(script), values
        self._alignments = [kernels.alignment for kernels in scheduler.devices]

    def largest_tensor(self, device: int) -> int:
        segments = {segment for _, segment in self._layers[device]}
        return max((each.largest(tuple([self._values[at] for at in each.places])) for each in segments), default=0)

    def run(self, weight_sizes: WeightSizes = lambda layer, weights, _: (0,) * len(weights)) -> tuple[int, ...]:
        """The buffer on each device."""
        return tuple([self.fill(self.steps(device, weight_sizes)).size for device in range(len(self._layers))])

    def steps(self, device: int, weight_sizes: WeightSizes) -> list[Step]:
        alignment = self._alignments[device]
        return [
            (segment, weight_sizes(layer, segment.borrowing, alignment) if segment.borrowing else ())
            for layer, segment in self._layers[device]
        ]

    def fill(self, steps: list[Step], values: Sequence[int] = (), share: float = 1) -> Fill:
        """How well a device uses its buffer: with other `values` on the tape, and for a `share` of the batch."""
        RIGHT_OF_WAY.give()
        values, size, held = values or self._values, 0, 0
        meeting: _Meeting = (Heap(), ())
        lasting: dict[Block, Room] = {}
        for segment, copied in steps:
            if segment.taken:
                meeting = meeting[0], (*meeting[1], *[lasting[block] for block in segment.taken])
            varying = segment.places and tuple([values[place] for place in segment.places])
            meeting, peak, most, left = _outcome(_sized(segment, varying, copied, share), meeting)
            if left:
                lasting.update(zip(segment.left, left, strict=True))
            if peak > size:
                size = peak
            if most > held:
                held = most
        return Fill(size, held)


class _Known:
    """Stands for a routine, and is quicker to look up."""

    __slots__ = ("routine",)

    def __init__(self, routine: Routine) -> None:
        self.routine = routine


_interned = lru_cache(maxsize=_KEPT_ROUTINES)(_Known)


@lru_cache(maxsize=_KEPT_ROUTINES)
def _sized(segment: Segment, varying: tuple[int, ...], copied: tuple[int, ...], share: float) -> _Known:
    return _interned(segment.routine(varying, copied, share))


@lru_cache(maxsize=_KEPT_OUTCOMES)
def _outcome(known: _Known, meeting: _Meeting) -> tuple[_Meeting, int, int, tuple[Room, ...]]:
    (events, outgoing, left), rooms = known.routine, [*meeting[1]]
    heap, peak, held = play(meeting[0], events, rooms)
    room_of = rooms.__getitem__
    return (heap, tuple(map(room_of, outgoing))), peak, held, tuple(map(room_of, left))
