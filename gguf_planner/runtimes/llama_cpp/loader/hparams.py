"""src/llama-hparams.h - A model without its tensor types. Every quant of a model has the same HParams, so they share
replays."""

from collections.abc import Mapping
from dataclasses import field
from functools import cached_property
from typing import Literal

from gguf_planner.core.frozen import frozen
from gguf_planner.runtimes.llama_cpp.loader.keys import Keys
from gguf_planner.runtimes.llama_cpp.loader.switches import Switches

MOST_LAYERS = 512
"""llama.cpp's own limit."""

Tensors = tuple[tuple[str, tuple[int, ...]], ...]
"""Role and dimensions. A role is a name without `blk.N.` and `.weight`: `attn_q`, `attn_q.bias`, `ssm_a`."""


@frozen
class LayerKind:
    """All that a block may know of a layer. Layers of one kind build the same nodes."""

    tensors: Tensors
    mixes: bool
    """Its tensors match a mixer."""
    loads_state_first: bool
    heads: int
    kv_heads: int
    key_length: int
    value_length: int
    cache: Literal["own", "latent", "borrowed"] | None
    """A latent cache has keys only."""
    sliding: bool
    state: tuple[int, int]
    experts_used: int
    traits: frozenset[str]
    """`no rope`, `deepstack`, `lends` (later layers borrow its cache), and any from the architecture's row."""

    @cached_property
    def shapes(self) -> Mapping[str, tuple[int, ...]]:
        return dict(self.tensors)


@frozen
class HParams:
    name: str
    """The architecture's."""
    row: Switches
    keys: Keys
    width: int
    vocabulary: int
    window: int
    """0 if no layer slides."""
    tensors: Tensors
    """Those outside the layers."""
    kinds: tuple[LayerKind, ...]
    layers: tuple[int, ...]
    """An index into `kinds` for each layer that runs. Nextn blocks come after them."""
    block_count: int
    runs: tuple[tuple[int, int], ...] = ()
    """Unless every layer runs once and in order: each run's layer, and the block whose weights it reads."""
    lenders: tuple[int, int] = (0, 0)
    """The layers whose caches are borrowed: the full one, then the sliding one."""
    unknown: tuple[str, ...] = field(default=(), compare=False)
    """Roles that no block knows."""

    def __hash__(self) -> int:
        return hash((self.name, self.keys, self.layers))

    @cached_property
    def shapes(self) -> Mapping[str, tuple[int, ...]]:
        return dict(self.tensors)

    @cached_property
    def cached_kinds(self) -> tuple[LayerKind, ...]:
        return tuple(kind for kind in self.kinds if kind.cache in ("own", "latent"))

    @cached_property
    def attending(self) -> tuple[int, ...]:
        """The layers that have a cache, or borrow one."""
        return tuple(index for index, number in enumerate(self.layers) if self.kinds[number].cache)

    @cached_property
    def cache_holders(self) -> tuple[int, ...]:
        """For each layer, the one whose cache it reads."""
        kinds = map(self.kinds.__getitem__, self.layers)
        own = (self.lenders[kind.sliding] if kind.cache == "borrowed" else index for index, kind in enumerate(kinds))
        return tuple(
            min(holder, self.keys.count("attention.kv_source_map", holder, layer=index))
            for index, holder in enumerate(own)
        )

    @cached_property
    def widest_values(self) -> int:
        return max((kind.kv_heads * kind.value_length for kind in self.kinds), default=0)
