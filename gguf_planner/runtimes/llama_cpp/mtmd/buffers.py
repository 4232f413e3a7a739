"""tools/mtmd/mtmd-subcontext.cpp - An encoder's compute buffers: its graph, replayed through the scheduler and the
allocator."""

from collections.abc import Callable
from dataclasses import replace
from functools import lru_cache

from gguf_planner.core.frozen import frozen
from gguf_planner.ggml.calls import Call
from gguf_planner.ggml.node import Node
from gguf_planner.ggml.replay import trace_of, whole_replay
from gguf_planner.ggml.sched import Scheduler
from gguf_planner.runtimes.llama_cpp.loader.misshapen import HEADER_FAULTS, log_stand_in
from gguf_planner.runtimes.llama_cpp.mtmd.canvas import DEVICE, MtmdGraph, Sample
from gguf_planner.runtimes.llama_cpp.mtmd.families import projector_type
from gguf_planner.runtimes.llama_cpp.mtmd.generic import generic
from gguf_planner.runtimes.llama_cpp.mtmd.tower import Tower

KEPT_GRAPHS = 64


@frozen
class Buffers:
    devices: tuple[int, ...]
    """In the scheduler's order: the projector's GPU if it has one, then the host."""
    calls: frozenset[Call]
    guessed: bool = False

    def times(self, count: float) -> "Buffers":
        """For a batch of images, each of which attends only to itself."""
        if count == 1:
            return self
        calls = frozenset(call.times(count) for call in self.calls)
        return replace(self, devices=tuple(int(size * count) for size in self.devices), calls=calls)


@lru_cache(maxsize=KEPT_GRAPHS)
def buffers_for(tower: Tower, sample: Sample, scheduler: Scheduler, flash_attention: str) -> Buffers:
    if graph := projector_type(tower.type, scheduler.build).graph:
        try:
            return _replay(graph, tower, sample, scheduler, flash_attention)
        except (*HEADER_FAULTS, RecursionError):  # a tower of hundreds of blocks is too deep to walk
            log_stand_in(tower.type)
    return replace(_replay(generic, tower, sample, scheduler, flash_attention), guessed=True)


def _replay(
    graph: Callable[[MtmdGraph], Node], tower: Tower, sample: Sample, scheduler: Scheduler, flash_attention: str
) -> Buffers:
    g = MtmdGraph(tower, sample, scheduler.build, flash_attention=flash_attention != "off")
    result = graph(g)
    g.expand(*map(g.output, g.late_outputs), result)
    runs = scheduler.devices[DEVICE].runs
    strays = flash_attention == "auto" and not all(runs(n) for n in g.nodes if n.op == "FLASH_ATTN_EXT")
    traced = trace_of(g, scheduler)
    sizes = whole_replay(traced, scheduler).run()
    if not strays:
        return Buffers(devices=sizes, calls=frozenset(traced.calls))
    # `auto` reserves for flash attention first, and a buffer never shrinks.
    without = _replay(graph, tower, sample, scheduler, "off")
    return replace(without, devices=tuple(map(max, sizes, without.devices)))
