"""What one quant brings to every option and context."""

from functools import cache

from gguf_planner.core.frozen import replace
from gguf_planner.runtimes.base import Problem
from gguf_planner.runtimes.llama_cpp import args
from gguf_planner.runtimes.llama_cpp.fit.explicit import gpus_in_use
from gguf_planner.runtimes.llama_cpp.fit.placement.arrange import Layout
from gguf_planner.runtimes.llama_cpp.fit.placement.layer_sums import Caches, LayerSums
from gguf_planner.runtimes.llama_cpp.fit.placement.layouts import Aim, Style, ledger_of
from gguf_planner.runtimes.llama_cpp.fit.placement.pace import Clock
from gguf_planner.runtimes.llama_cpp.fit.tuning.candidates import Candidates, Pacing, candidates_for
from gguf_planner.runtimes.llama_cpp.fit.tuning.options import LONG_BATCH, Extra, may_pin, pinnable
from gguf_planner.runtimes.llama_cpp.fit.tuning.sketch import gauge_for, largest_piece, own_weights_in_ram
from gguf_planner.runtimes.llama_cpp.fit.tuning.turn import DOES_NOT_FIT
from gguf_planner.runtimes.verdict import margin_for

_PLAIN, _PINNED, _LONG = Extra(), Extra(pinned=True), Extra(long_batch=True)
Times = tuple[dict[Extra, float], bool]
"""Seconds for a turn, and whether it is cramped: a GPU is in use and some weights are in RAM, or the RAM is short."""


class Scales:
    def __init__(self, problem: Problem, aim: Aim) -> None:
        self._problem, self.aim = problem, aim
        self.outline = problem.outline(problem.flags.set(args.GPU_LAYERS, args.ALL_LAYERS))
        self.gauge, self.clock = gauge_for(problem), Clock(problem, self.outline)
        self.margin = margin_for(self.outline, problem.margin)
        self.piece = largest_piece(self.gauge.twin.model_set.model)
        self.larger_by = largest_piece(problem.model_set.model) - self.piece
        self.unsampled = self.piece + self.larger_by - largest_piece(problem.model_set.model, sampled=True)
        self.always_in_ram = own_weights_in_ram(self.outline) - self.outline.host.on_demand
        if not gpus_in_use(problem.flags, problem.machine):
            self.always_in_ram -= sum(layer.weights for layer in self.outline.layers)
        self.may_pin, self.pinnable = may_pin(problem), pinnable(problem) - self.outline.host.on_demand
        self.paces = cache(self.clock.paces)
        self._ledgers: dict[Style, LayerSums] = {}
        self._times: dict[tuple[object, ...], Times] = {}

    def candidates(self, problem: Problem) -> Candidates:
        return candidates_for(self.gauge, problem.flags, problem.purpose, problem.users, self.margin, self.aim)

    def ledger(self, style: Style, caches: Caches) -> LayerSums:
        key = "plain" if style == "spread" else style
        if key not in self._ledgers:
            self._ledgers[key] = ledger_of(self._problem, self.outline, self.aim, style)
        return self._ledgers[key].with_caches(caches)

    def times(self, layout: Layout, sums: LayerSums, pacing: Pacing, needed: int, paged: int, *, whole: bool) -> Times:
        """The RAM has `needed` bytes, and lacks `paged`. `whole` is for a layout whose GPUs may pipeline."""
        key = layout, sums.pieces, pacing, paged, whole, (pins := self.may_pin and needed <= self.pinnable)
        if (times := self._times.get(key)) is None:
            times = self._times[key] = self._timed(layout, sums, pacing, paged, whole=whole, pins=pins)
        return times

    def _timed(self, layout: Layout, sums: LayerSums, pacing: Pacing, paged: int, *, whole: bool, pins: bool) -> Times:
        cards, used = self._problem.machine.gpus, [gpu for gpu, _, _ in layout.spans]
        local = [gpu for gpu in (pacing.gpus if used[1:] else used) if cards[gpu].kind == "gpu"]
        first = local[0] if local and pacing.op_offload else None
        run = self.clock.run_of(
            layout,
            sums,
            paged,
            batch=pacing.batch,
            micro_batch=pacing.ubatch,
            offloads_to=first,
            pinned=first is not None and (cards[first].unified or pacing.reads_into_ram),
            pipelined=whole and not pacing.overrides and len(used) > 1 and set(used) <= set(local),
        )
        runs, is_split = {_PLAIN: run}, bool(used) and len(cards) in run.busy
        if pins and is_split:
            runs[_PINNED] = replace(run, pinned=True)
        if run.pipelined and pacing.may_lengthen:
            runs[_LONG] = replace(run, batch=LONG_BATCH)
        seconds = self.clock.seconds([*runs.values()], pacing.turn)
        if paged:
            seconds = [DOES_NOT_FIT * each for each in seconds]
        return dict(zip(runs, seconds, strict=True)), is_split or bool(paged)
