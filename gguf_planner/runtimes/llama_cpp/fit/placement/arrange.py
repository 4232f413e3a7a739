"""The quickest way to deal a model's layers to GPUs of given room, by arithmetic alone."""

import math
from bisect import bisect_left, bisect_right
from collections.abc import Sequence
from typing import NamedTuple

from gguf_planner.runtimes.llama_cpp.fit.placement.layer_sums import LayerSums
from gguf_planner.runtimes.llama_cpp.fit.placement.pieces import Spill

_EVENNESS = 1e-18
"""Seconds a byte: too little to outweigh any real gain, enough to load equal GPUs evenly."""


class Slot(NamedTuple):
    """A GPU as the search sees it."""

    gpu: int
    room: int
    seconds_per_byte: float
    visit_seconds: float
    """For a token to go there and back."""
    crowding: float = 0.0
    """Seconds for the square of the bytes that it holds, to spread the layers."""


class Layout(NamedTuple):
    spans: tuple[tuple[int, int, int], ...]
    """(GPU, first place, end) for each GPU that has layers. Places before the first are on the CPU."""
    spills: tuple[Spill, ...]
    """What each of those leaves in RAM."""

    @property
    def gpu_layers(self) -> int:
        return self.spans[-1][2] - self.spans[0][1] if self.spans else 0

    @property
    def last_spilled(self) -> int | None:
        """The last layer that has pieces in RAM."""
        for spill in reversed(self.spills):
            if spill.bytes:
                return spill.last_layer
        return None

    def held(self, sums: LayerSums) -> dict[int, int]:
        """Bytes of layers on each GPU."""
        runs = zip(self.spans, self.spills, strict=True)
        return {gpu: sums.whole(start, end) - spill.bytes for (gpu, start, end), spill in runs}


class Dealer:
    """Times a token over every way of cutting the places into one run for each GPU, in order."""

    def __init__(self, sums: LayerSums, slots: Sequence[Slot], ram_seconds_per_byte: float) -> None:
        self._ledger, self._slots, self._ram = sums, slots, ram_seconds_per_byte
        self._room_from = [0]
        for slot in reversed(slots):
            self._room_from.insert(0, self._room_from[0] + max(0, slot.room))
        self._dealt: dict[tuple[int, int], tuple[float, tuple[int, ...]]] = {}

    def quickest(self, starts: Sequence[int]) -> tuple[float, Layout] | None:
        """`starts` are the choices for the first place on a GPU, rising."""
        least, bounds = math.inf, None
        fixed, slots = self._ledger.fixed, self._slots
        # No whole layer leaves the GPUs while an expert could instead, or while one near and quick GPU could hold it.
        is_greedy = self._ledger.pieces.sums[-1] or (
            len(slots) == 1 and slots[0].seconds_per_byte < self._ram and slots[0].visit_seconds < 1e-3
        )
        for start in starts[bisect_left(starts, bisect_left(fixed, fixed[-1] - self._room_from[0])) :]:
            on_cpu = self._cpu_seconds(start)
            if on_cpu >= least:
                break
            seconds, ends = self._deal(0, start)
            if on_cpu + seconds < least:
                least, bounds = on_cpu + seconds, (start, *ends)
                if is_greedy:
                    break
        return (least, self._layout(bounds)) if bounds else None

    def given(self, bounds: tuple[int, ...]) -> tuple[float, Layout] | None:
        """With the cuts fixed: `bounds` are each GPU's first place, then the end."""
        seconds = self._cpu_seconds(bounds[0]) + sum(map(self._run_seconds, self._slots, bounds, bounds[1:]))
        return (seconds, self._layout(bounds)) if seconds < math.inf else None

    def _deal(self, index: int, start: int) -> tuple[float, tuple[int, ...]]:
        """The least time for the places from `start` on the GPUs from `index`, and where each GPU's run ends."""
        sums = self._ledger
        if index == len(self._slots) - 1:
            return self._run_seconds(self._slots[index], start, sums.places), (sums.places,)
        if index == len(self._slots):
            return 0.0 if start == sums.places else math.inf, ()
        best: tuple[float, tuple[int, ...]] = (math.inf, ())
        for end in self._ends(index, start):
            if (index, end) not in self._dealt:
                self._dealt[index, end] = self._deal(index + 1, end)
            later, ends = self._dealt[index, end]
            if later < best[0]:
                seconds = later + self._run_seconds(self._slots[index], start, end)
                if seconds < best[0]:
                    best = (seconds, (end, *ends))
        return best

    def _ends(self, index: int, start: int) -> range:
        """Longest run first, so that the first of equal GPUs is the one that is used."""
        fixed = self._ledger.fixed
        longest = max(start, bisect_right(fixed, fixed[start] + self._slots[index].room) - 1)
        return range(longest, bisect_left(fixed, fixed[-1] - self._room_from[index + 1], start) - 1, -1)

    def _run_seconds(self, slot: Slot, start: int, end: int) -> float:
        if start == end:
            return 0.0
        sums, (_, room, seconds_per_byte, visit_seconds, crowding) = self._ledger, slot
        fixed, pieces = sums.fixed[end] - sums.fixed[start], sums.pieces
        if fixed > room or room <= 0:
            return math.inf
        movable = pieces.sums[end] - pieces.sums[start]
        kept = movable if fixed + movable <= room else pieces.kept(start, end, room - fixed)
        return (
            (sums.read[end] - sums.read[start] + kept * sums.piece_share) * seconds_per_byte
            + (movable - kept) * sums.piece_share * self._ram
            + (1 + (movable - kept) / pieces.usual_bytes) * visit_seconds
            + (crowding + _EVENNESS / room) * (fixed + kept) ** 2
        )

    def _cpu_seconds(self, start: int) -> float:
        sums = self._ledger
        return (sums.read[start] + sums.pieces.sums[start] * sums.piece_share) * self._ram

    def _layout(self, bounds: tuple[int, ...]) -> Layout:
        sums, spans, spills = self._ledger, [], []
        for slot, start, end in zip(self._slots, bounds, bounds[1:], strict=False):
            if start < end:
                spans.append((slot.gpu, start, end))
                spills.append(sums.pieces.spill(start, end, sums.whole(start, end) - slot.room))
        return Layout(tuple(spans), tuple(spills))
