"""What each device holds of a token's work, given where an estimate puts the layers."""

from collections import Counter
from collections.abc import Iterable
from functools import lru_cache
from itertools import chain
from typing import NamedTuple

from gguf_planner.core.model import Model
from gguf_planner.core.usage import CacheKind, Estimate
from gguf_planner.runtimes.llama_cpp.loader.inventory import inventory_of
from gguf_planner.runtimes.llama_cpp.speed.layer_reads import Attention, Mass, attentions_of, reads_of
from gguf_planner.runtimes.verdict import weights_moved_to_ram

Cells = tuple[float, float, float, float]
"""A device's work on one conversation's cache, in values: keys, values, products and scores."""


class Work(NamedTuple):
    """One device's. A block that runs twice counts twice."""

    dense_bytes: float = 0
    dense_weights: float = 0
    expert_bytes: float = 0
    """All routed experts, used or not."""
    expert_weights: float = 0
    output_bytes: float = 0
    output_weights: float = 0
    layers: int = 0
    routed_layers: int = 0
    attention: tuple[tuple[Attention, float], ...] = ()
    """How many layers there are of each shape."""

    def bytes_read(self, expert_share: float) -> float:
        return self.dense_bytes + self.output_bytes + self.expert_bytes * expert_share

    def cells(self, depth: float) -> Cells:
        all_keys = all_values = all_products = scores = 0.0
        for (keys, values, products, heads, window), layers in self.attention:
            count = layers * (window if window and window < depth else depth)
            all_keys += count * keys
            all_values += count * values
            all_products += count * products
            scores += count * heads
        return all_keys, all_values, all_products, scores


NO_WORK = Work()


def summed(works: Iterable[Work]) -> Work:
    *amounts, attentions = zip(NO_WORK, *works, strict=True)
    attention: dict[Attention, float] = {}
    for shape, layers in chain.from_iterable(attentions):
        attention[shape] = attention.get(shape, 0) + layers
    return Work._make((*map(sum, amounts), tuple(attention.items())))


def workload(model: Model, estimate: Estimate) -> list[Work]:
    """One for each of the estimate's devices."""
    reads, (*layers, output) = reads_of(model).blocks, estimate.layers
    shapes, blocks = attentions_of(model, layers), min(len(layers), len(reads) - 1)
    parts: list[list[Work]] = [[] for _ in estimate.devices]
    attending: list[list[Attention]] = [[] for _ in estimate.devices]
    spills, host = weights_moved_to_ram(estimate) > 0, len(parts) - 1
    for index, block in inventory_of(model).hparams.runs or enumerate(range(blocks)):
        if block >= blocks or not ((layer := layers[block]).weights or layer.moved_weights):
            continue  # a skipped next-token block has no weights
        moved = layer.moved_weights if spills and layer.device != host else 0
        kept, in_ram = _divided(reads[block].dense, reads[block].experts, moved, layer.cache)
        parts[layer.device].append(kept)
        if moved:
            parts[host].append(in_ram)
        if shape := shapes[block]:
            layer = layers[index if index < len(layers) else block]
            attending[layer.device if layer.cache_device is None else layer.cache_device].append(shape)
    device = host if spills and output.moved_weights > output.weights else output.device
    parts[device].append(Work(output_bytes=reads[-1].dense.bytes, output_weights=reads[-1].dense.elements))
    return [
        summed([*works, Work(attention=tuple(Counter(attends).items()))])
        for works, attends in zip(parts, attending, strict=True)
    ]


@lru_cache(maxsize=256)
def _divided(dense: Mass, experts: Mass, moved: int, cache: CacheKind) -> tuple[Work, Work]:
    """A layer's work on its device, and in RAM. Which tensors were moved is unknown: experts are taken to go first."""
    of_experts = min(1.0, moved / experts.bytes) if experts.bytes else 0.0
    of_dense = min(1.0, max(0, moved - experts.bytes) / max(1, dense.bytes))
    routed = bool(experts.bytes) + (cache in ("recurrent", "hybrid"))
    return (
        Work(*dense.part(1 - of_dense), *experts.part(1 - of_experts), layers=1, routed_layers=routed),
        Work(*dense.part(of_dense), *experts.part(of_experts), routed_layers=1),
    )
