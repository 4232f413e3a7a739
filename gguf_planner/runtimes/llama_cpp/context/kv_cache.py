"""src/llama-kv-cache.cpp - What each layer keeps between tokens: llama.cpp's "context" column."""

from functools import lru_cache

from gguf_planner.core.frozen import replace
from gguf_planner.core.usage import CacheKind
from gguf_planner.ggml import builds
from gguf_planner.runtimes.llama_cpp.context.cparams import CParams
from gguf_planner.runtimes.llama_cpp.graph.text import Architecture
from gguf_planner.runtimes.llama_cpp.loader.hparams import HParams, LayerKind

ROTATION_BLOCK = 64
FLOAT_BYTES = 4


def cells_of(kind: LayerKind, cparams: CParams) -> int:
    return cparams.sliding_cells if kind.sliding else cparams.cells


def value_width(hparams: HParams, kind: LayerKind, cparams: CParams) -> int:
    """Where values are stored transposed, every layer's row is as wide as the widest."""
    if kind.cache == "latent":
        return 0
    return hparams.widest_values if cparams.transposed_values else kind.kv_heads * kind.value_length


def rotations(hparams: HParams, kind: LayerKind, cparams: CParams) -> tuple[int, int]:
    """The sides of the matrices that spread a quantized key's and value's outliers, or 0 for none."""
    if cparams.build < builds.ROTATED_CACHE or not (cparams.key_type.quantized or cparams.value_type.quantized):
        return 0, 0
    widths = {other.kv_heads * other.key_length for other in hparams.kinds}
    if len(widths) > 1 and cparams.build < builds.ROTATES_UNEVEN_LAYERS:
        return 0, 0
    peers = [other for other in hparams.cached_kinds if other.sliding == kind.sliding]
    first = hparams.kinds[0]
    keys = values = 0
    if cparams.key_type.quantized and first.key_length % ROTATION_BLOCK == 0:
        alike = all(other.key_length == kind.key_length for other in peers)
        keys = max(ROTATION_BLOCK, kind.key_length & -kind.key_length) if alike else 0
    if cparams.value_type.quantized and first.value_length % ROTATION_BLOCK == 0 and kind.cache != "latent":
        values = ROTATION_BLOCK if all(other.value_length == kind.value_length for other in peers) else 0
    return keys, values


def cell_bytes(hparams: HParams, kind: LayerKind, cparams: CParams) -> int:
    if kind.cache not in ("own", "latent"):
        return 0
    keys = cparams.key_type.row_bytes(kind.kv_heads * kind.key_length)
    return keys + cparams.value_type.row_bytes(value_width(hparams, kind, cparams))


def state_bytes(kind: LayerKind) -> int:
    """For one sequence."""
    return FLOAT_BYTES * sum(kind.state)


def _as_allocated(hparams: HParams, kind: LayerKind) -> LayerKind:
    """Unless the model is recurrent, llama.cpp gives every layer a cache, even one that does not attend."""
    idle = hparams.row.idle_cache if hparams.row.encoder else not any(any(other.state) for other in hparams.kinds)
    return replace(kind, cache="own") if idle else kind


def cache_bytes(row: Architecture, hparams: HParams, kind: LayerKind, cparams: CParams) -> int:
    kind = kind if kind.cache else _as_allocated(hparams, kind)
    total = cell_bytes(hparams, kind, cparams) * cells_of(kind, cparams) * cparams.streams
    if kind.cache in ("own", "latent") and cparams.build >= builds.ROTATION_IN_CACHE:
        total += FLOAT_BYTES * sum(side * side for side in rotations(hparams, kind, cparams))
    total += state_bytes(kind) * cparams.slots * (1 + cparams.rollback)
    return row.cache_bytes(hparams, kind, cparams, total) if row.cache_bytes else total


@lru_cache(maxsize=128)
def caches_by_layer(
    row: Architecture, hparams: HParams, cparams: CParams, places: int
) -> tuple[tuple[CacheKind, ...], tuple[int, ...]]:
    """Each place's kind, and its bytes. Nextn blocks and the output layer have none."""
    kinds: list[tuple[CacheKind, int]] = [
        (cache_kind(kind), cache_bytes(row, hparams, kind, cparams)) for kind in hparams.kinds
    ]
    caches = [kinds[number] for number in hparams.layers] + [("none", 0)] * (places - len(hparams.layers))
    return tuple([kind for kind, _ in caches]), tuple([size for _, size in caches])


def cache_kind(kind: LayerKind) -> CacheKind:
    if any(kind.state):
        return "hybrid" if kind.cache else "recurrent"
    if kind.cache == "own":
        return "sliding" if kind.sliding else "full"
    names: dict[str | None, CacheKind] = {"latent": "latent", "borrowed": "shared", None: "none"}
    return names[kind.cache]
