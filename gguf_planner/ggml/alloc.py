"""ggml/src/ggml-alloc.c - One compute buffer, as ggml's dynamic allocator fills it."""

from collections.abc import Iterable
from typing import NamedTuple

Event = int
"""The bytes to allocate, or `~number` to free the room of that number."""
Room = tuple[int, int]
"""A block's start and end."""
ENDLESS = 1 << 200


class Heap(NamedTuple):
    starts: tuple[int, ...] = (0,)
    ends: tuple[int, ...] = (ENDLESS,)
    """Of the holes, in order of offset until an empty one is overtaken. The last is the top."""
    used: int = 0


def play(heap: Heap, events: Iterable[Event], rooms: list[Room]) -> tuple[Heap, int, int]:
    """The heap afterwards, the highest end of any block, and the most that blocks took at one time.

    Each block's place is appended to `rooms`. One loop with no calls, since a search spends much of its time here.
    """
    starts, ends, used, peak, held = [*heap.starts], [*heap.ends], heap.used, 0, 0
    for size in events:
        if size >= 0:  # the smallest hole that fits, the later on a tie, or else the top
            best, least = -1, ENDLESS
            for index in range(len(starts) - 1):  # the last is taken for the top, even if it is empty
                if size <= (room := ends[index] - starts[index]) <= least:
                    best, least = index, room
            start = starts[best]
            end = start + size
            if end == ends[best]:
                del starts[best], ends[best]
            else:
                starts[best] = end
            rooms.append((start, end))
            used += size
            if end > peak:
                peak = end
            if used > held:
                held = used
            continue
        start, end = rooms[~size]  # joins the first hole that touches; an empty hole keeps others apart
        used -= end - start
        index = 0
        for hole_end in ends:
            if hole_end == start:
                ends[index] = end
                break
            if starts[index] == end:
                starts[index] = start
                index -= 1
                break
            index += 1
        else:
            index = 0
            while index < len(starts) and starts[index] < start:
                index += 1
            starts.insert(index, start)
            ends.insert(index, end)
            continue
        if 0 <= index < len(starts) - 1 and ends[index] == starts[index + 1]:
            del ends[index], starts[index + 1]
    return Heap(tuple(starts), tuple(ends), used), peak, held
