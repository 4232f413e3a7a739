"""ggml/src/ggml-*/ - How the backends differ, in one table. Vulkan is measured; the others are read from llama.cpp's
source."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import lru_cache, partial

from gguf_planner.core.frozen import frozen
from gguf_planner.core.machine import Backend, Chip
from gguf_planner.core.tensor_types import TensorType
from gguf_planner.core.units import GIB, MIB
from gguf_planner.ggml import builds
from gguf_planner.ggml.alloc import ENDLESS
from gguf_planner.ggml.backends import cuda_chips, cuda_fusion, cuda_pool, metal_order, vulkan_order, vulkan_scratch
from gguf_planner.ggml.calls import Call, has_values_in_keys
from gguf_planner.ggml.kernels import HOST, Kernels
from gguf_planner.ggml.node import F16, I32, WEIGHT, Node, OversizedWeight

OFFLOAD_MIN_BATCH = 32
VULKAN_LARGEST_TENSOR = 4 * GIB - 1

_CUDA_HEADS = {40, 64, 72, 80, 96, 112, 128, 256}
_CUDA_GROUPED_HEADS = {(192, 128): 8, (320, 256): 32, (512, 512): 1, (576, 512): 1}
"""Sizes that need grouped queries, and the multiple that a group must be."""
_METAL_KEYS = {32, 40, 48, 64, 72, 80, 96, 112, 128, 192, 256, 320, 512, 576}
_X86_REPACKED = frozenset({"Q4_0", "Q4_K", "IQ4_NL", "MXFP4"})
_ARM_REPACKED = _X86_REPACKED | {"Q5_K", "Q6_K", "Q8_0", "Q1_0"}


@frozen
class Traits:
    kernels: Callable[[int], Kernels]
    """For a build."""
    device_overhead: int
    """The driver's context and scratch space on each GPU in use, which no buffer of llama.cpp's holds."""
    host_overhead: int
    """The program, its libraries and its vocabulary."""
    flash_heads: Callable[[int, int, int], bool] = lambda keys, values, group: True
    """Whether flash attention has a kernel for these head sizes, and this many queries to a key."""
    flash_types: Callable[[TensorType, TensorType, int], bool] = lambda keys, values, build: True
    cache_rows: bool = False
    pins_host_memory: bool = True
    """Host weights then go to its pinned buffer, ahead of the CPU's repacking."""
    maps_weights: bool = False
    row_split: bool = False
    pool: Callable[[Sequence[Call], Chip | None, int], int] | None = None
    """For these calls, a chip and a build: the scratch memory that it keeps outside the buffers."""
    fuses_by_type: bool = False
    as_dry_run: bool = False
    """Follow llama.cpp's dry run, which is what can be measured without a card, where it differs from a load.

    The dry run resets the scheduler after the graph is built, and so forgets the nodes that were pinned to a device.
    """
    largest_tensor: int | None = None
    repacked: frozenset[str] = _X86_REPACKED


def _is_large_batch(node: Node) -> bool:
    if node.op == "GET_ROWS":
        return False
    _, rows, planes, volumes = node.shape
    batch = {"MUL_MAT": rows, "MUL_MAT_ID": planes}.get(node.op, rows * planes * volumes)
    return batch >= OFFLOAD_MIN_BATCH


def _is_large_product(node: Node) -> bool:
    return node.op in ("MUL_MAT", "MUL_MAT_ID") and _is_large_batch(node)


def _supports_op(backend: Backend, build: int, *, cache_rows: bool = True) -> Callable[[Node], bool]:
    traits = TRAITS[backend]

    def supports_op(node: Node) -> bool:
        if node.op != "FLASH_ATTN_EXT":
            return True
        query, keys, values = node.sources[:3]
        return (
            traits.flash_heads(keys.shape[0], values.shape[0], query.shape[2] // keys.shape[2])
            and traits.flash_types(keys.type, values.type, build)
            and ((cache_rows and traits.cache_rows) or node.sources[-1].type is not I32)
        )

    return supports_op


def _vulkan_supports_op(build: int) -> Callable[[Node], bool]:
    supports_attention = _supports_op("vulkan", build)
    largest = VULKAN_LARGEST_TENSOR if build >= builds.VULKAN_DECLINES_LARGE else ENDLESS

    def supports_op(node: Node) -> bool:
        for source in node.sources:
            if source.size > largest and (source.op != WEIGHT or isinstance(source, OversizedWeight)):
                return False
        if node.size > largest:
            return False
        if node.op == "DSV4_HC_PRE":
            return node.sources[0].shape[1] == 4
        if node.op == "SSM_SCAN":
            state_size, head_length, _, _ = node.sources[0].shape
            return state_size in (128, 256) and head_length % 16 == 0  # rules out the first Mamba
        if node.op == "MUL_MAT":
            matrix = node.sources[0]
            if matrix.type.quantized and not matrix.contiguous and matrix.shape[2] * matrix.shape[3] > 1:
                return False  # quantized keys without flash attention: their heads are interleaved
            return node.shape[3] == matrix.shape[3] or build >= builds.VULKAN_BROADCASTS
        return node.op != "FLASH_ATTN_EXT" or supports_attention(node)

    return supports_op


def _cuda_supports_op(supports_attention: Callable[[Node], bool]) -> Callable[[Node], bool]:
    rules = {**_CUDA_SHAPES, "FLASH_ATTN_EXT": supports_attention}
    return lambda node: node.op not in rules or rules[node.op](node)


def _cuda_scans(scan: Node) -> bool:
    state_size, head_length, heads, _ = scan.sources[0].shape
    if head_length == 1:  # the first Mamba
        return state_size == 16 and heads % 128 == 0
    return state_size in (64, 96, 128, 256) and head_length % 16 == 0


_CUDA_SHAPES: dict[str, Callable[[Node], bool]] = {
    "LIGHTNING_INDEXER": lambda node: node.sources[0].shape[0] == 128 and node.sources[0].shape[1] in (4, 32, 64),
    "SSM_CONV": lambda node: node.sources[0].shape[1] % 128 == 0,
    "SSM_SCAN": _cuda_scans,
}
"""Operations that have kernels for some shapes only."""


def _cuda_flash_types(keys: TensorType, values: TensorType, build: int) -> bool:
    if build >= builds.CUDA_MIXED_CACHE:
        return "IQ4_NL" not in (keys.name, values.name)
    if keys.name == "BF16":
        return keys is values and build >= builds.CUDA_BF16_ATTENTION
    return keys is values and keys.name in ("F32", "F16", "Q4_0", "Q8_0")


def _metal_flash_types(keys: TensorType, values: TensorType, build: int) -> bool:
    return keys is values and keys.name not in ("IQ4_NL", "F8_E4M3")


def _vulkan_flash_types(keys: TensorType, values: TensorType, build: int) -> bool:
    since = {"IQ4_NL": builds.VULKAN_IQ4_NL_CACHE, "BF16": builds.VULKAN_BF16_CACHE}
    if any(build < since.get(type.name, 0) for type in (keys, values)):
        return False
    return "F8_E4M3" not in (keys.name, values.name) and (keys.name == "BF16") == (values.name == "BF16")


def _half_cache_bytes(attention: Node, *, even_if_half: bool) -> int:
    _, keys, values = attention.sources[:3]
    parts = (keys,) if has_values_in_keys(attention) else (keys, values)
    return sum(2 * part.elements for part in parts if even_if_half or part.type is not F16)


def _cuda_flash_heads(keys: int, values: int, group: int) -> bool:
    if multiple := _CUDA_GROUPED_HEADS.get((keys, values)):
        return group > 1 and group % multiple == 0
    return keys == values and keys in _CUDA_HEADS


def _cuda_extra(node: Node) -> int:
    """The batch kernels read f16 only, so they convert one layer's cache first."""
    return _half_cache_bytes(node, even_if_half=False) if node.sources[0].shape[1] > 2 else 0


def _metal_extra(node: Node) -> int:
    if node.op == "MUL_MAT_ID":
        return 4 * (node.sources[2].elements + node.sources[0].shape[2])
    if node.op != "FLASH_ATTN_EXT":
        return node.size
    query, keys, values = node.sources[:3]
    _, tokens, heads, streams = query.shape
    groups, tile = 32, 64
    partial_results = 4 * min(tokens, 32) * heads * streams * groups * (values.shape[0] + 2)
    last_tile = tile * streams * (keys.shape[2] ** 2 * 2 * (keys.shape[0] + values.shape[0]) + 2 * tokens)
    return partial_results + last_tile


def _metal_extra_with_copy(node: Node) -> int:
    """One f16 copy of the layer's cache, and with row lists one more for each slot's gathered rows."""
    if node.op != "FLASH_ATTN_EXT":
        return _metal_extra(node)
    rows = node.sources[-1]
    copies = 1 + (rows.shape[1] if rows.type is I32 else 0)
    return _metal_extra(node) + copies * _half_cache_bytes(node, even_if_half=True)


def _cuda(build: int, backend: Backend = "cuda", *, turing_mma: bool = True) -> Kernels:
    fuses = build >= builds.FUSION_KEEPS_SOURCES
    return Kernels(
        alignment=128,
        offload_op=_is_large_batch,
        supports_op=_cuda_supports_op(_supports_op(backend, build, cache_rows=turing_mma)),
        extra_bytes=_cuda_extra,
        padded=frozenset({"FLASH_ATTN_EXT"} if build >= builds.CUDA_CACHE_COPY else ()),
        pooled=cuda_pool.POOLED,
        optimize=partial(cuda_fusion.optimize, turing_mma=turing_mma) if fuses else None,
    )


def _metal(build: int) -> Kernels:
    return Kernels(
        offload_op=_is_large_product,
        supports_op=_supports_op("metal", build),
        extra_bytes=_metal_extra_with_copy if build >= builds.METAL_CACHE_COPY else _metal_extra,
        padded=frozenset({"FLASH_ATTN_EXT", "MUL_MAT_ID", "ARGSORT", "CUMSUM"}),
        optimize=metal_order.reorder,
        reorders=True,
    )


def _vulkan(build: int) -> Kernels:
    return Kernels(
        alignment=16,
        offload_op=_is_large_batch,
        supports_op=_vulkan_supports_op(build),
        largest_tensor=VULKAN_LARGEST_TENSOR,
        pooled=vulkan_scratch.POOLED,
        optimize=vulkan_order.reorder,
        reorders=True,
    )


# Overheads are typical values, not sums: see docs/accuracy.md.
TRAITS: dict[Backend, Traits] = {
    "cuda": Traits(
        kernels=_cuda,
        device_overhead=320 * MIB,
        host_overhead=400 * MIB,
        flash_heads=_cuda_flash_heads,
        flash_types=_cuda_flash_types,
        cache_rows=True,
        row_split=True,
        pool=lambda calls, chip, build: cuda_pool.pool_bytes(calls, cuda_chips.nvidia(chip), build),
        fuses_by_type=True,
    ),
    "rocm": Traits(
        kernels=lambda build: _cuda(build, "rocm", turing_mma=False),
        device_overhead=320 * MIB,
        host_overhead=400 * MIB,
        flash_heads=_cuda_flash_heads,
        flash_types=_cuda_flash_types,
        row_split=True,
        pool=lambda calls, chip, build: cuda_pool.pool_bytes(calls, (cuda_chips.AMD,), build),
        fuses_by_type=True,
    ),
    "metal": Traits(
        kernels=_metal,
        device_overhead=0,
        host_overhead=200 * MIB,
        flash_heads=lambda keys, values, group: keys in _METAL_KEYS,
        flash_types=_metal_flash_types,
        pins_host_memory=False,
        cache_rows=True,
        maps_weights=True,
        repacked=_ARM_REPACKED,
    ),
    "vulkan": Traits(
        kernels=_vulkan,
        device_overhead=128 * MIB,
        host_overhead=250 * MIB,
        flash_heads=lambda keys, values, group: keys % 8 == 0 and values % 8 == 0,
        flash_types=_vulkan_flash_types,
        pool=vulkan_scratch.scratch_bytes,
        as_dry_run=True,
        largest_tensor=VULKAN_LARGEST_TENSOR,
    ),
    "cpu": Traits(
        kernels=lambda build: HOST, device_overhead=0, host_overhead=150 * MIB, cache_rows=True, pins_host_memory=False
    ),
}


def kernels_for(backend: Backend, build: int, *, remote: bool, chip: Chip | None = None) -> Kernels:
    """An RPC device takes no operations over from the host, and sees its graph only after allocation."""
    return _kernels(backend, build, remote, backend == "cuda" and not cuda_chips.has_turing_mma(chip))


def reads_cache_rows(backend: Backend, chip: Chip | None, key_length: int) -> bool:
    """Whether flash attention can read a unified cache through row lists. Of CUDA's kernels, only Turing's can."""
    if backend == "cuda":
        return cuda_chips.has_turing_mma(chip) and key_length not in (40, 72)
    return TRAITS[backend].cache_rows


@lru_cache(maxsize=32)
def _kernels(backend: Backend, build: int, remote: bool, before_turing: bool) -> Kernels:
    local = _cuda(build, turing_mma=False) if before_turing else TRAITS[backend].kernels(build)
    return replace(local, offload_op=None, optimize=None) if remote else local
