"""ggml/src/ggml-alloc.c - How far a compute buffer grows in use.

ggml plans the buffer afresh whenever a graph differs from the one before, as a prompt's does from a token's when
weights are in RAM, and then again as the cache fills. A smaller batch holds less, but may leave larger holes, and the
buffer never shrinks. So it can reach the most that any batch holds, plus the most room that any batch wastes.
"""

from collections.abc import Callable, Iterator, Sequence

from gguf_planner.core.frozen import replace
from gguf_planner.core.units import MIB
from gguf_planner.ggml import builds
from gguf_planner.ggml.backends.table import OFFLOAD_MIN_BATCH
from gguf_planner.ggml.replay import Fill, WeightSizes
from gguf_planner.ggml.sched import Scheduler
from gguf_planner.runtimes.llama_cpp.context.cparams import CELL_PADDING, CParams, padded
from gguf_planner.runtimes.llama_cpp.context.kv_cache import FLOAT_BYTES
from gguf_planner.runtimes.llama_cpp.context.resolve import DEFAULT_UBATCH
from gguf_planner.runtimes.llama_cpp.context.traces import Replayed
from gguf_planner.runtimes.llama_cpp.graph.text import GraphParams

DEPTHS = 4
SHORT_BY = 64
"""A prompt's last batch is seldom whole, and its tensors then no longer fit each other's holes exactly."""
STEP = 1 / 16
SHORTER = (1 - STEP, 1 - 2 * STEP, 1 - 3 * STEP)
"""Shares of a large batch. A hole that held a borrowed weight may be just too small for it in one of these."""
UNSAMPLED = 32 * MIB
"""For the batches between those that are tried. See docs/accuracy.md."""


def replans(params: GraphParams, scheduler: Scheduler) -> bool:
    images = params.host and params.cparams.image_tokens and _images_differ(params)
    outgrows = params.host and _fills_later(params)
    return bool(_offloads(params, scheduler) or images or outgrows or _last_depth_on_gpu(params, scheduler))


def regrowth(
    params: GraphParams,
    scheduler: Scheduler,
    reserved: Sequence[Fill],
    replayed: Callable[[CParams], Replayed],
    weight_sizes: WeightSizes,
) -> tuple[int, ...]:
    """The bytes that each GPU's buffer may add. Each kind of batch is replayed at a few depths of the cache."""
    reaches = [fill.size for fill in reserved]
    for batch in _batches(params):
        replay, _, values_at, _ = replayed(batch)
        share = max(batch.tokens - SHORT_BY, min(batch.tokens, OFFLOAD_MIN_BATCH)) / batch.tokens
        depths = {padded(batch.cells * depth // DEPTHS) for depth in range(1, DEPTHS + 1)}
        lengths = ((cells, min(cells, batch.sliding_cells), batch.outputs, batch.slots) for cells in depths)
        tapes = list(filter(None, map(values_at, lengths)))
        for gpu, at_load in enumerate(reserved):
            steps = replay.steps(gpu, weight_sizes)
            if fills := [replay.fill(steps, values, share) for values in tapes]:
                whole = replay.fill(steps) if batch.embedded or batch.filled else at_load
                held = min(whole.held, int(max(fill.held for fill in fills) / share))
                reaches[gpu] = max(reaches[gpu], held + max(fill.size - fill.held for fill in fills), whole.size)
            for part in SHORTER if batch.tokens > DEFAULT_UBATCH else ():
                fill = replay.fill(steps, share=part)
                reaches[gpu] = max(reaches[gpu], fill.size + int(fill.held * STEP))
    if cells := _last_depth_on_gpu(params, scheduler):
        # Vulkan's buffer is in chunks that each keep their largest size, and the scores can move to another.
        shallow = replace(params.cparams, cells=cells, sliding_cells=min(cells, params.cparams.sliding_cells))
        sizes_there = replayed(shallow).replay.run(weight_sizes)
        reaches = [max(reach, 2 * size) for reach, size in zip(reaches, sizes_there, strict=False)]
    return tuple(reach - fill.size + min(UNSAMPLED, fill.size) for reach, fill in zip(reaches, reserved, strict=False))


def _offloads(params: GraphParams, scheduler: Scheduler) -> bool:
    """Whether a GPU takes over work on weights in RAM, which it does for a prompt and not for a token."""
    cparams, host = params.cparams, params.host
    if not (cparams.op_offload and cparams.tokens >= OFFLOAD_MIN_BATCH):
        return False
    return any(kernels.offload_op for kernels in scheduler.devices) and any(
        host in (layer.device, layer.cache_device) or any(device == host for _, device in layer.moves)
        for layer in params.dev_layers
    )


def _last_depth_on_gpu(params: GraphParams, scheduler: Scheduler) -> int:
    """Scores that outgrow a backend's largest tensor are on the host at load, but on the GPU until this many cells."""
    cparams, limits = params.cparams, [kernels.largest_tensor for kernels in scheduler.devices]
    if cparams.flash_attention or not any(limits) or not params.hparams.cached_kinds:
        return 0
    heads = max(1, *(kind.heads for kind in params.hparams.cached_kinds))
    cells = min(filter(None, limits)) // (FLOAT_BYTES * cparams.tokens * heads) // CELL_PADDING * CELL_PADDING
    return cells if cells < cparams.cells else 0


def _fills_later(params: GraphParams) -> bool:
    """Such an indexer runs only under flash attention, and only where each slot has a stream."""
    cparams = params.cparams
    return params.row.reserves_for_empty_cache and cparams.flash_attention and cparams.streams == cparams.slots


def _images_differ(params: GraphParams) -> bool:
    """Layers that each read a part of the input read it from RAM when it is an image's."""
    return bool(params.hparams.keys.count("n_deepstack_layers")) or "per_layer_model_proj" in params.hparams.shapes


def _batches(params: GraphParams) -> Iterator[CParams]:
    """The load reserves for a batch that all slots share. With streams or states in RAM, one slot's differs."""
    cparams = params.cparams
    states_in_ram = not params.full_offload and any(any(kind.state) for kind in params.hparams.kinds)
    alone = replace(cparams, slots=1, streams=1)
    if cparams.build < builds.LOGITS_FOR_SLOTS and cparams.pooling is None:
        yield replace(alone, outputs=1)
    else:
        yield alone if cparams.streams > 1 or states_in_ram else cparams
    if _fills_later(params):
        yield replace(alone, outputs=1, filled=True)
    if cparams.image_tokens and params.hparams.keys.count("n_deepstack_layers"):
        yield replace(alone, tokens=min(cparams.tokens, cparams.image_tokens), outputs=1, embedded=True)
