"""The tensors that may stay in RAM while their layers are on a GPU, and the least of them that frees some room."""

from bisect import bisect_left, bisect_right
from collections.abc import Iterable
from functools import lru_cache
from itertools import accumulate, chain, combinations
from operator import itemgetter
from typing import NamedTuple

from gguf_planner.runtimes.llama_cpp.speed.layer_reads import Piece


class Spill(NamedTuple):
    """All the pieces of some places in a row, and a part of one more place's."""

    bytes: int = 0
    whole: tuple[int, ...] = ()
    part: tuple[Piece, ...] = ()

    @property
    def layers(self) -> int:
        return len(self.whole) + bool(self.part)

    @property
    def last_layer(self) -> int:
        return max(self.whole[-1] if self.whole else -1, self.part[0].layer if self.part else -1)


NO_SPILL = Spill()


class Pieces:
    def __init__(self, by_place: list[tuple[Piece, ...]]) -> None:
        self.by_place = by_place
        self._sizes = [tuple([piece.bytes for piece in pieces]) for pieces in by_place]
        self.sums = [0, *accumulate(map(sum, self._sizes))]
        """Over the places before each."""
        self._piece_sums = [0, *accumulate(chain.from_iterable(self._sizes))]
        self._holders = tuple([place for place, pieces in enumerate(by_place) if pieces])
        self._holders_before = [0, *accumulate(map(bool, by_place))]
        self.usual_bytes = max(1, self.sums[-1] // max(1, len(self._holders)))
        """Of a place that has any."""
        self._alike: dict[tuple[int, ...], list[int]] = {}
        for place in self._holders:
            self._alike.setdefault(self._sizes[place], []).append(place)

    def kept(self, start: int, end: int, room: int) -> int:
        """Bytes of the last pieces of these places that fit in `room`."""
        top, sums = self.sums[end], self._piece_sums
        return top - sums[bisect_left(sums, max(top - room, self.sums[start]))]

    def of(self, spill: Spill) -> list[Piece]:
        return [*chain.from_iterable([self.by_place[place] for place in spill.whole]), *spill.part]

    def all_of(self, start: int, end: int) -> Spill:
        whole = self._holders[self._holders_before[start] : self._holders_before[end]]
        return Spill(self.sums[end] - self.sums[start], whole)

    def leading(self, start: int, least: int) -> Spill:
        """Whole places' from `start`, of at least `least` bytes."""
        return self.all_of(start, min(bisect_left(self.sums, self.sums[start] + least, start), len(self.by_place)))

    def spill(self, start: int, end: int, excess: int) -> Spill:
        """Of at least `excess` bytes. The first places' win a tie, since --n-cpu-moe can name them."""
        sums = self.sums
        if excess <= 0:
            return NO_SPILL
        if excess > sums[end] - sums[start]:
            return self.all_of(start, end)
        following = bisect_left(sums, sums[start] + excess) - 1
        nearest = [
            places[at] for places in self._alike.values() if (at := bisect_left(places, following)) < len(places)
        ]
        size, part = self._part([place for place in nearest if place < end], excess - sums[following] + sums[start])
        first = self._with_part(start, following, size, part) if part else self.all_of(start, following + 1)
        preceding = bisect_right(sums, sums[end] - excess) - 1
        size, part = self._part([preceding], excess - sums[end] + sums[preceding + 1])
        if first.bytes <= sums[end] - sums[preceding + 1] + size:
            return first
        return self._with_part(preceding + 1, end, size, part) if part else self.all_of(preceding, end)

    def _with_part(self, start: int, end: int, size: int, part: tuple[Piece, ...]) -> Spill:
        whole = self.all_of(start, end)
        return Spill(whole.bytes + size, whole.whole, part)

    def _part(self, places: list[int], excess: int) -> tuple[int, tuple[Piece, ...]]:
        """The least that is enough from one of these places. No pieces if that is all of them, which needs no -ot."""
        found = []
        for place in places:
            subsets = _subsets(self._sizes[place])
            if (at := bisect_left(subsets, (excess,))) < len(subsets):
                found.append((subsets[at][0], place, subsets[at][1]))
        size, place, chosen = min(found)
        pieces = self.by_place[place]
        return size, tuple([pieces[index] for index in chosen]) if len(chosen) < len(pieces) else ()


def total_bytes(pieces: Iterable[Piece]) -> int:
    return sum([piece.bytes for piece in pieces])


@lru_cache(maxsize=256)
def _subsets(sizes: tuple[int, ...]) -> list[tuple[int, tuple[int, ...]]]:
    """Their bytes and indexes, smallest first."""
    subsets = (each for count in range(1, len(sizes) + 1) for each in combinations(range(len(sizes)), count))
    return sorted(((sum(sizes[index] for index in each), each) for each in subsets), key=itemgetter(0))
