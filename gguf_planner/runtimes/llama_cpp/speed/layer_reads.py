"""What a token reads in each layer of a model, and which tensors can be kept in RAM on their own."""

import math
from collections import defaultdict
from collections.abc import Mapping, Sequence
from functools import lru_cache
from typing import NamedTuple
from weakref import WeakKeyDictionary

from gguf_planner.core.frozen import frozen
from gguf_planner.core.lazy_pattern import lazy_pattern
from gguf_planner.core.model import Model, Tensor
from gguf_planner.core.purpose import generates
from gguf_planner.core.usage import CacheKind, LayerUse
from gguf_planner.runtimes.llama_cpp.loader.inventory import inventory_of
from gguf_planner.runtimes.llama_cpp.loader.keys import Keys

_EXPERTS = lazy_pattern(r"ffn_(up|down|gate|gate_up)_(ch|)exps")
_FEED_FORWARD = frozenset({"ffn_up", "ffn_gate", "ffn_down"})
_Stems = list[tuple[str, list[str]]]
"""Each with its roles."""


class Piece(NamedTuple):
    """A tensor, with its bias and scale, that `-ot` can name: `blk.{layer}.{stem}`."""

    layer: int
    stem: str
    bytes: int


class Mass(NamedTuple):
    bytes: int = 0
    elements: int = 0

    def part(self, share: float) -> tuple[float, float]:
        return self.bytes * share, self.elements * share


class LayerReads(NamedTuple):
    dense: Mass
    """Read whole for every token."""
    experts: Mass = Mass()
    """All routed experts, of which a token reads `ModelReads.active_share`."""
    expert_pieces: tuple[Piece, ...] = ()
    feed_forward_pieces: tuple[Piece, ...] = ()


class Attention(NamedTuple):
    """One layer's work for each token in its cache, in values."""

    keys: int
    values: int
    products: int
    heads: int
    window: int | None
    """The most tokens that it looks back."""


@frozen
class ModelReads:
    blocks: tuple[LayerReads, ...]
    """The output layer comes last."""
    has_experts: bool
    active_share: float
    expert_weights: float
    """In one expert of one layer; 1 where there is none."""
    generates: bool
    """False for embedding and reranking models."""


_anatomies: WeakKeyDictionary[Model, ModelReads] = WeakKeyDictionary()


def reads_of(model: Model) -> ModelReads:
    reads = _anatomies.get(model)
    if reads is None:
        reads = _anatomies[model] = _dissect(model)
    return reads


def attentions_of(model: Model, layers: Sequence[LayerUse]) -> list[Attention | None]:
    caches = tuple([layer.cache for layer in layers])
    return _attentions(inventory_of(model).hparams.keys, caches, reads_of(model).generates)


@lru_cache(maxsize=16)
def _attentions(keys: Keys, caches: tuple[CacheKind, ...], writes: bool) -> list[Attention | None]:
    idle = ("recurrent", "none") if writes else ("recurrent",)  # an encoder attends with no cache
    return [None if cache in idle else _attention(keys, layer, cache) for layer, cache in enumerate(caches)]


def _attention(keys: Keys, layer: int, cache: CacheKind) -> Attention:
    window = keys.count("attention.sliding_window") or keys.count("attention.chunk_size") or None
    # Most layers that borrow another's cache borrow a sliding one.
    sliding = cache == "sliding" or (cache == "shared" and window is not None)
    heads = keys.count("attention.head_count", layer=layer)
    kv_heads = keys.count("attention.head_count_kv", layer=layer) or heads
    usual = keys.count("embedding_length") // max(heads, 1)
    key, value = (
        (sliding and keys.count(f"attention.{side}_length_swa")) or keys.count(f"attention.{side}_length") or usual
        for side in ("key", "value")
    )
    values = 0 if cache == "latent" else kv_heads * value
    return Attention(kv_heads * key, values, heads * (key + value), heads, window if sliding else None)


def _dissect(model: Model) -> ModelReads:
    output = model.tensors.get("output.weight") or model.tensors.get("token_embd.weight")
    layers = inventory_of(model).layers
    blocks = [_block(layer, layers[layer] if layer < len(layers) else {}) for layer in range(model.layers or 0)]
    used, count = model.integer("expert_used_count"), model.integer("expert_count")
    return ModelReads(
        blocks=(*blocks, LayerReads(dense=_mass([output] if output and generates(model) else []))),
        has_experts=any(block.expert_pieces for block in blocks),
        active_share=min(1.0, used / count) if used and count and used > 0 < count else 1.0,
        expert_weights=max([1.0, *(block.experts.elements / max(1, count or 1) for block in blocks)]),
        generates=generates(model),
    )


def _block(layer: int, tensors: Mapping[str, Tensor]) -> LayerReads:
    def pieces(stems: _Stems) -> tuple[Piece, ...]:
        return tuple([Piece(layer, stem, sum([tensors[role].bytes for role in roles])) for stem, roles in stems])

    routed, feed_forward, dense = _sorted_roles(tuple(tensors))
    experts = _mass([tensors[role] for _, roles in routed for role in roles])
    return LayerReads(_mass([tensors[role] for role in dense]), experts, pieces(routed), pieces(feed_forward))


@lru_cache(maxsize=64)
def _sorted_roles(roles: tuple[str, ...]) -> tuple[_Stems, _Stems, list[str]]:
    """The experts' stems, the feed-forward's, and every role that is no expert's."""
    stems = defaultdict(list)
    for role in sorted(roles):
        stems[role.partition(".")[0]].append(role)
    return (
        sorted(pair for pair in stems.items() if _EXPERTS.fullmatch(pair[0])),
        sorted(pair for pair in stems.items() if pair[0] in _FEED_FORWARD),
        [role for stem, its in stems.items() if not _EXPERTS.fullmatch(stem) for role in its],
    )


def _mass(tensors: list[Tensor]) -> Mass:
    return Mass(sum([tensor.bytes for tensor in tensors]), sum([math.prod(tensor.shape) for tensor in tensors]))
