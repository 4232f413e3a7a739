"""Traces of text graphs, kept so that other quants, placements and context lengths need not build their own."""

import gc
from collections import deque
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from functools import lru_cache
from itertools import chain
from typing import Any, NamedTuple

from gguf_planner.core.frozen import replace
from gguf_planner.ggml.calls import Call
from gguf_planner.ggml.fold import Fold
from gguf_planner.ggml.replay import Replay, trace_of
from gguf_planner.ggml.sched import Scheduler
from gguf_planner.ggml.segments import Segments
from gguf_planner.ggml.symbols import Symbol, Tape
from gguf_planner.runtimes.llama_cpp.companions.adapter_nodes import with_adapters
from gguf_planner.runtimes.llama_cpp.graph.stack import build_graph
from gguf_planner.runtimes.llama_cpp.graph.text import GraphParams

KEPT_GRAPHS = 128
KEPT_VARIANTS = 8
"""Of one graph. A context length needs its own if, say, a tensor has outgrown what the backend takes."""
_KEPT_LENGTHS = 16

Lengths = tuple[int, int, int, int]
"""The cells of the full cache and of the sliding one, the outputs, and the slots."""
ValuesAt = Callable[[Lengths], list[int] | None]
"""The values on a trace's tape at other lengths, unless those change its graph."""


class Replayed(NamedTuple):
    replay: Replay
    calls: frozenset[Call]
    values_at: ValuesAt
    guessed: bool = False


def replay_of(params: GraphParams, scheduler: Scheduler, layers: Fold) -> Replayed:
    """Placements that differ only in how often a layer repeats, such as most values of -ngl, share a graph."""
    cparams, kept = params.cparams, layers.kept
    lengths = cparams.cells, cparams.sliding_cells, cparams.outputs, cparams.slots
    params = _with_lengths(params, (0, 0, 0, 0))
    if not params.cparams.adapters:  # which are listed by the model's own layers
        params = replace(params, dev_layers=tuple([params.dev_layers[index] for index in kept]))
        kept = tuple(range(len(kept)))
    variants = _variants(params, kept, scheduler)
    for variant in tuple(variants):
        if values := variant.values_at(lengths):
            break
    else:
        with _collector_paused():
            variant = _Variant(params, kept, scheduler, lengths)
        variants.appendleft(variant)
        values = variant.values_at(lengths) or []
    replay = Replay(variant.segments, layers.script, scheduler, values)
    return Replayed(replay, variant.calls(values), variant.values_at)


def forget_traces() -> None:
    _variants.cache_clear()


class _Variant:
    """A trace whose sizes are formulas in the lengths."""

    def __init__(self, params: GraphParams, kept: tuple[int, ...], scheduler: Scheduler, lengths: Lengths) -> None:
        tape = Tape(lengths)
        graph = build_graph(_with_lengths(params, tape.inputs), kept)
        traced = trace_of(with_adapters(graph, params.cparams.adapters, kept), scheduler)
        self.segments, self.values_at = Segments(traced), lru_cache(maxsize=_KEPT_LENGTHS)(tape.rerun)
        fixed: list[Call] = []
        self._varying_calls: list[Call] = []
        for call in traced.calls:
            (self._varying_calls if Symbol in map(type, chain(*call.shapes)) else fixed).append(call)
        self._fixed_calls = frozenset(fixed)

    def calls(self, values: list[int]) -> frozenset[Call]:
        def known(shape: tuple[Any, ...]) -> Any:
            return tuple([values[length.place] if type(length) is Symbol else length for length in shape])

        varying = [call._replace(shapes=tuple(map(known, call.shapes))) for call in self._varying_calls]
        return self._fixed_calls.union(varying)


@lru_cache(maxsize=KEPT_GRAPHS)
def _variants(params: GraphParams, kept: tuple[int, ...], scheduler: Scheduler) -> deque[_Variant]:
    return deque(maxlen=KEPT_VARIANTS)


def _with_lengths(params: GraphParams, lengths: Sequence[int]) -> GraphParams:
    cells, sliding_cells, outputs, slots = lengths
    cparams = replace(params.cparams, cells=cells, sliding_cells=sliding_cells, outputs=outputs, slots=slots)
    return replace(params, cparams=cparams)


@contextmanager
def _collector_paused() -> Iterator[None]:
    """A graph is thousands of objects that all live to its end: collecting meanwhile takes time and frees nothing."""
    was_enabled = gc.isenabled()
    gc.disable()
    try:
        yield
    finally:
        if was_enabled:
            gc.enable()
