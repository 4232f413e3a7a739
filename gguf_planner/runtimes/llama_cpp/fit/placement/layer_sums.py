"""Running sums of what each layer brings to a GPU, so that the search is arithmetic."""

from itertools import accumulate
from operator import add
from typing import NamedTuple

from gguf_planner.core.frozen import frozen_identity, replace
from gguf_planner.core.model import Model
from gguf_planner.core.usage import Estimate, LayerUse
from gguf_planner.runtimes.llama_cpp.args.patterns import Search, searcher
from gguf_planner.runtimes.llama_cpp.fit.placement.pieces import Pieces, total_bytes
from gguf_planner.runtimes.llama_cpp.speed.layer_reads import LayerReads, Piece, reads_of


class Caches(NamedTuple):
    sums: list[int]
    """Of those that go wherever their layers go."""
    in_ram: int
    largest: int

    @classmethod
    def of(cls, outline: Estimate) -> "Caches":
        host, sizes = len(outline.gpus), [layer.cache_bytes for layer in outline.layers]
        following = [each.cache_bytes * (each.cache_device != host or each.device == host) for each in outline.layers]
        return cls([0, *accumulate(following)], sum(sizes) - sum(following), max(sizes, default=0))


@frozen_identity
class LayerSums:
    """Each list has one entry for each place, and one more: the sum over the places before it."""

    places: int
    fixed: list[int]
    """Weights and cache that go wherever the layer goes."""
    weights: list[int]
    """Of `fixed`."""
    cached_in_ram: int
    """Not a sum: the caches that stay in RAM wherever their layers go."""
    read: list[float]
    """Bytes that a token reads of the fixed weights."""
    pieces: Pieces
    piece_share: float
    """The share of a piece that a token reads."""

    def whole(self, start: int, end: int) -> int:
        movable = self.pieces.sums
        return self.fixed[end] - self.fixed[start] + movable[end] - movable[start]

    def with_caches(self, caches: Caches) -> "LayerSums":
        return replace(self, fixed=list(map(add, self.weights, caches.sums)), cached_in_ram=caches.in_ram)


def sums_of(
    model: Model, outline: Estimate, overrides: tuple[tuple[str, str], ...], *, experts: bool, feed_forward: bool
) -> LayerSums:
    """`outline` has every layer on a GPU. `experts` and `feed_forward` say which tensors may stay in RAM."""
    reads = reads_of(model)
    patterns = _compiled(overrides)
    pieces, fixed, read = [], [], []
    for layer in outline.layers:
        block = reads.blocks[-1 if layer is outline.layers[-1] else min(layer.index, len(reads.blocks) - 1)]
        offered = block.expert_pieces if reads.has_experts else block.feed_forward_pieces
        allowed = (experts if reads.has_experts else feed_forward) and layer.weights > 0
        free = _on_its_device(_not_overridden(offered, layer, patterns), layer) if allowed else ()
        weights = max(0, layer.weights - total_bytes(free)) if free else layer.weights
        pieces.append(free)
        fixed.append(weights)
        read.append(_read_of(weights, block, reads.active_share))
    return LayerSums(
        places=len(pieces),
        fixed=[],
        weights=[0, *accumulate(fixed)],
        cached_in_ram=0,
        read=[0, *accumulate(read)],
        pieces=Pieces(pieces),
        piece_share=reads.active_share if reads.has_experts else 1.0,
    ).with_caches(Caches.of(outline))


def _read_of(weights: int, block: LayerReads, active_share: float) -> float:
    experts = min(block.experts.bytes, max(0, weights - block.dense.bytes))
    return weights - experts * (1 - active_share)


def _compiled(overrides: tuple[tuple[str, str], ...]) -> list[Search]:
    """The engine has already refused any pattern that does not compile."""
    return [searcher(pattern) for pattern, _ in overrides]


def _on_its_device(pieces: tuple[Piece, ...], layer: LayerUse) -> tuple[Piece, ...]:
    """What is too large for the backend is in RAM already."""
    while layer.moved_weights and total_bytes(pieces) > layer.weights:
        largest = max(piece.bytes for piece in pieces)
        pieces = tuple(piece for piece in pieces if piece.bytes < largest)
    return pieces


def _not_overridden(pieces: tuple[Piece, ...], layer: LayerUse, patterns: list[Search]) -> tuple[Piece, ...]:
    if not patterns:
        return pieces
    names = {piece: f"blk.{layer.index}.{piece.stem}.weight" for piece in pieces}
    return tuple(piece for piece, name in names.items() if not any(search(name) for search in patterns))
