"""Placements that hold more and still need less room, which no search by small steps would reach.

A cache in RAM is copied to the GPU for a prompt, and the copies leave holes. So the buffer drops as the last such
caches move to the GPU. A dense model's samples show that. A mixture's, with its experts in RAM too, do not.
"""

from collections.abc import Iterator

from gguf_planner.flags.flags import Flags
from gguf_planner.runtimes.base import Problem
from gguf_planner.runtimes.llama_cpp import args
from gguf_planner.runtimes.llama_cpp.speed.layer_reads import reads_of
from gguf_planner.runtimes.plan import Plan

_MOST_CACHES_LEFT = 2
"""A bound on the search, not a figure of llama.cpp's: each placement that is tried costs an estimate."""


def leaps(problem: Problem, plan: Plan) -> Iterator[Flags]:
    """The quickest first. `plan` is for `problem`, whose flags place nothing."""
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
