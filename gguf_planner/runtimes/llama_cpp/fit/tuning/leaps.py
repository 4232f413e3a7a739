"""Placements whose buffers are far smaller than their neighbours', which no search by small steps would reach."""

from collections.abc import Iterator

from gguf_planner.core.usage import Estimate
from gguf_planner.flags.flags import Flags
from gguf_planner.runtimes.base import Problem
from gguf_planner.runtimes.llama_cpp import args
from gguf_planner.runtimes.llama_cpp.context.resolve import DEFAULT_BATCH
from gguf_planner.runtimes.llama_cpp.fit.placement.spelling import NO_PIPELINE
from gguf_planner.runtimes.llama_cpp.fit.tuning.options import Extra, Option, micro_batches
from gguf_planner.runtimes.llama_cpp.fit.wishes import turn_in
from gguf_planner.runtimes.llama_cpp.speed.layer_reads import reads_of
from gguf_planner.runtimes.plan import Plan

_MOST_CACHES_LEFT = 2
"""A bound on the search, not a figure of llama.cpp's: each placement that is tried costs an estimate."""


def leaps(problem: Problem, plan: Plan, outline: Estimate) -> Iterator[Flags]:
    """`plan` is for `problem`, whose flags place nothing. `outline` has every layer on a GPU."""
    yield from _last_caches_on_the_gpu(problem, plan)
    if plan.flags[args.OVERRIDE_TENSOR] == ((NO_PIPELINE, "CPU"),):
        yield _pipelined(problem, plan)
    is_auto = problem.flags.get(args.FLASH_ATTENTION, "auto") == "auto"
    if is_auto and outline.flash_fallback == "off" and (plan.estimate.gpu_layers or 0) <= 1:
        yield from _output_alone(problem, plan.estimate.context or 0)


def _pipelined(problem: Problem, plan: Plan) -> Flags:
    """The copies that a pipeline keeps depend on where the layers are cut, so its sample may overstate them."""
    batch = plan.flags.get(args.BATCH, DEFAULT_BATCH)
    lengthens = args.BATCH not in problem.flags and problem.purpose.turn.prompt > batch
    return Extra(long_batch=lengthens).added_to(plan.flags.without(args.OVERRIDE_TENSOR), problem.build)


def _output_alone(problem: Problem, context: int) -> Iterator[Flags]:
    """With no block on a GPU that lacks the kernel, `-fa auto` comes out on, and no scores need room."""
    for size in micro_batches(problem, turn_in(problem, context), context):
        yield Option(size).flags(problem).set(args.GPU_LAYERS, 1)


def _last_caches_on_the_gpu(problem: Problem, plan: Plan) -> Iterator[Flags]:
    """A cache in RAM is copied to the GPU for a prompt, and the copies leave holes. So the buffer drops as the last
    such caches move to the GPU. A dense model's samples show that. A mixture's, with its experts in RAM too, do not."""
    reads, layers, host = reads_of(problem.model_set.model), plan.estimate.layers, len(plan.estimate.gpus)
    in_ram, gpus = [layer for layer in layers if layer.device == host], {layer.device for layer in layers} - {host}
    if not (reads.has_experts and in_ram and len(gpus) == 1) or args.TENSOR_SPLIT in plan.flags:
        return
    (gpu,), largest, blocks = gpus, max(layer.cache_bytes for layer in layers), len(layers) - 1
    use = plan.estimate.gpus[gpu]
    room = (plan.verdict.devices[gpu].spare or 0) + use.peak - use.total + (use.compute or 0)
    for start in [layer.index for layer in in_ram if layer.cache_bytes == largest][: _MOST_CACHES_LEFT + 1]:
        pairs = zip(in_ram[start:], reads.blocks[start:], strict=False)
        if sum(layer.cache_bytes + block.dense.bytes for layer, block in pairs) < room:
            flags = plan.flags.without(args.OVERRIDE_TENSOR).set(args.GPU_LAYERS, len(layers) - start)
            yield flags.set(args.N_CPU_MOE, blocks)
