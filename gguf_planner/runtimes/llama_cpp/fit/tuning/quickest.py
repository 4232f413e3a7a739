"""The settings and the placement for the shortest turn, with no flag spent on a small gain.

Each option is timed with a guess at its buffers, then with a sample of its twin's, then of its own, and last by a
search with the engine, each step only while it might still matter. The engine measures the winner, unless the problem
is a `Sketch`.
"""

import math
from contextlib import suppress
from dataclasses import dataclass, field
from functools import cached_property
from typing import NamedTuple

from gguf_planner.core.cancel import NEVER, Cancel
from gguf_planner.core.errors import UsageError
from gguf_planner.core.frozen import replace
from gguf_planner.runtimes.base import Problem
from gguf_planner.runtimes.llama_cpp.fit.explicit import splits_layers
from gguf_planner.runtimes.llama_cpp.fit.placement.layouts import Aim
from gguf_planner.runtimes.llama_cpp.fit.placement.placing import best_plan, leaves_a_gpu_out
from gguf_planner.runtimes.llama_cpp.fit.placement.spelling import in_order
from gguf_planner.runtimes.llama_cpp.fit.tuning.options import (
    Extra,
    Option,
    Room,
    may_stay_pinned,
)
from gguf_planner.runtimes.llama_cpp.fit.tuning.polish import polished
from gguf_planner.runtimes.llama_cpp.fit.tuning.rough import Rough
from gguf_planner.runtimes.llama_cpp.fit.tuning.scales import Scales
from gguf_planner.runtimes.llama_cpp.fit.tuning.turn import turn_of
from gguf_planner.runtimes.llama_cpp.fit.wishes import without_gpus
from gguf_planner.runtimes.llama_cpp.growth import loses_checkpoints
from gguf_planner.runtimes.plan import Plan

WORTH_A_FLAG = 1.02
CLOSE_ENOUGH = 1.025
"""To the least that any option might take. The rest of 3% is for the error of a layout's clock."""
_A_LAYER = 1.08
"""About the most that a turn gains from the room that a smaller micro-batch leaves."""
_BARELY = 4
"""Layers on the GPUs."""
_MOST_MEASURED = 8
"""After these, an option counts for its safe forecast."""


class _Choice(NamedTuple):
    trial: "_Trial"
    extra: Extra
    least: float

    @property
    def rank(self) -> tuple[int, bool, float]:
        option = self.trial.option
        return option.cost + self.extra.cost, len(option.gpus) != 1, self.least


@dataclass
class _Trial:
    option: Option
    rough: Rough | None
    """None while `least` is that of the same option with one slot, which is never slower."""
    least: dict[Extra, float]
    """Seconds for a turn, at best."""
    is_sampled: bool = False
    plans: dict[Extra, Plan] = field(default_factory=dict)
    """From the engine."""


class Solver:
    """For one quant, at any context."""

    def __init__(self, problem: Problem, aim: Aim = "fastest") -> None:
        self.problem = problem
        self._scales, self._aim = Scales(problem, aim), aim

    def quickest(self, problem: Problem, cancel: Cancel) -> Plan:
        """`problem` is the solver's but for its context."""
        cancel.check()
        if not (splits_layers(problem.flags) and self._scales.clock.works) or self._never_loads:
            return best_plan(problem, self._aim, cancel)
        plan = _Contest(problem, self._scales, self._aim, cancel).winner()
        return replace(plan, flags=in_order(plan.flags, problem.flags))

    def at_best(self, like: "Solver", problem: Problem) -> float:
        """Seconds for a turn if the buffers were as they are for `like`. It builds no graph of its own."""
        if not (splits_layers(problem.flags) and self._scales.clock.works):
            return 0.0
        return _Contest(problem, self._scales, self._aim, NEVER).floor(like._usual)

    @cached_property
    def _never_loads(self) -> bool:
        """The fault is the file's, so no option would be quicker than another."""
        if not self._scales.outline.refusal:
            return False
        on_cpu = without_gpus(self.problem.flags.without_role("placement"), self.problem)
        return bool(self.problem.outline(on_cpu).refusal)

    @cached_property
    def _usual(self) -> Rough:
        return Rough(self.problem, self._scales.candidates(self.problem).usual, self._scales)


def quickest(problem: Problem, cancel: Cancel, aim: Aim = "fastest") -> Plan:
    return Solver(problem, aim).quickest(problem, cancel)


class _Contest:
    def __init__(self, problem: Problem, scales: Scales, aim: Aim, cancel: Cancel) -> None:
        self._problem, self._scales, self._aim, self._cancel = problem, scales, aim, cancel
        self._candidates = scales.candidates(problem)
        self._usual = Rough(problem, self._candidates.usual, scales)

    def winner(self) -> Plan:
        """No flag is spent on a plan that would not run, and no GPU is idle while weights page."""
        usual = _Trial(Option(), self._usual, {})
        self._sample(usual, self._usual)
        plan = self._best_of([usual, *self._others(usual, self._usual, self._usual.room)])
        if not plan or plan.verdict.runs is False or (plan.verdict.paged and leaves_a_gpu_out(self._problem, plan)):
            plan = usual.plans.get(Extra()) or best_plan(self._problem, self._aim, self._cancel, self._usual.reserves)
        return polished(self._problem, plan, self._scales, self._cancel)

    def floor(self, guide: Rough) -> float:
        usual = _Trial(Option(), self._usual, self._usual.guessed(guide))
        return _floor([usual, *self._others(usual, guide, "short")])

    def _best_of(self, trials: list[_Trial]) -> Plan | None:
        while choice := self._leader(trials):
            self._cancel.check()
            trial, extra, _ = choice
            if (rough := trial.rough) is None:
                trial.rough, trial.least = self._guess(trial.option, self._usual)
            elif not trial.is_sampled:
                self._sample(trial, rough)
            elif extra in trial.plans:
                return trial.plans[extra]
            elif plan := self._try(trial, rough, extra, trials):
                return plan
        return None

    def _try(self, trial: _Trial, rough: Rough, extra: Extra, trials: list[_Trial]) -> Plan | None:
        """The plan that was forecast, if it stands. Otherwise the trial's figures get one step nearer the truth."""
        has_samples, close = self._candidates.are_sampled, CLOSE_ENOUGH * _floor(trials)
        forecasts = rough.forecasts() if has_samples else ()
        if forecast := next((each for each in forecasts if each.seconds.get(extra, math.inf) <= close), None):
            plan = rough.planned(forecast, extra)
            if not trial.plans and rough.is_corrected_by(forecast.kind, plan):
                self._sample(trial, rough)
                return None
            is_otherwise = plan.verdict.crowded or plan.estimate.refusal or loses_checkpoints(plan, self._problem.flags)
            if not is_otherwise and self._holds(plan, extra):
                return plan
        if has_samples and not trial.plans and rough.sharpen():
            self._sample(trial, rough)
        elif sum(len(each.plans) for each in trials) < _MOST_MEASURED:
            self._measure(trial, rough, extra)
        elif not trial.plans and rough.safe and trial.least != rough.safe.seconds:
            trial.least = dict(rough.safe.seconds)
        else:
            trial.least = {measured: trial.least[measured] for measured in trial.plans}
        return None

    def _others(self, usual: _Trial, guide: Rough, room: Room) -> list[_Trial]:
        """A smaller micro-batch only saves memory, so it is tried on the quickest alone, and while it costs little."""

        def guessed(option: Option) -> _Trial:
            return usual if option == Option() else _Trial(option, *self._guess(option, guide))

        trials = list(map(guessed, self._candidates.options(room)))
        parents = [trial for trial in trials if not trial.option.ubatch]
        # Buffers that fit nowhere, or barely, say little of the others'.
        is_blind = guide.at_best is None or 0 < guide.at_best.layout.gpu_layers <= _BARELY
        near = math.inf if is_blind else _A_LAYER * _floor(parents)
        parents = [trial for trial in parents if _floor([trial]) <= near or trial.option.style == "spread"]
        for size in self._candidates.smaller_micro_batches if room != "ample" else ():
            pairs = [(parent, guessed(parent.option._replace(ubatch=size))) for parent in parents]
            trials += [child for _, child in pairs]
            parents = [new for old, new in pairs if is_blind or _floor([new]) < WORTH_A_FLAG * _floor([old])]
        with_slots = [_Trial(t.option._replace(one_slot=False), None, t.least) for t in trials if t.option.one_slot]
        return [trial for trial in (*with_slots, *trials) if trial.option != Option()]

    def _guess(self, option: Option, guide: Rough) -> tuple[Rough | None, dict[Extra, float]]:
        with suppress(UsageError):  # llama.cpp would refuse it
            rough = Rough(self._problem, self._candidates[option], self._scales)
            return rough, rough.guessed(guide)
        return None, {}

    def _leader(self, trials: list[_Trial]) -> _Choice | None:
        """The simplest of the quickest. Flags are spent only against a floor that a sample has borne out."""
        choices = [_Choice(trial, extra, least) for trial in trials for extra, least in trial.least.items()]
        lowest = min(choices, key=lambda choice: choice.least, default=None)
        if lowest is None or lowest.least == math.inf:
            return None
        near = (choice for choice in choices if choice.least <= WORTH_A_FLAG * lowest.least)
        leader = min(near, key=lambda choice: choice.rank)
        return lowest if leader.trial.is_sampled and leader.rank[0] and not lowest.trial.is_sampled else leader

    def _sample(self, trial: _Trial, rough: Rough) -> None:
        trial.is_sampled = True
        try:
            best = rough.at_best
        except UsageError:
            if trial.option == Option():
                raise
            best = None
        trial.least = dict(best.seconds) if best else {}

    def _measure(self, trial: _Trial, rough: Rough, extra: Extra) -> None:
        option = trial.option
        problem = self._problem.with_flags(extra.added_to(option.flags(self._problem), self._problem.build))
        try:
            plan = best_plan(problem, self._aim, self._cancel, rough.reserves, option.style)
        except UsageError:  # llama.cpp would refuse it
            del trial.least[extra]
            return
        keeps_cache = self._aim != "cached" or (plan.estimate.gpu_layers or 0) >= rough.least_layers
        seconds = turn_of(problem, plan) if keeps_cache and self._holds(plan, extra) else math.inf
        drift, left_the_gpus = seconds / trial.least[extra], plan.verdict.placement == "cpu" and seconds < math.inf
        if drift < 2 or left_the_gpus:  # the option's other extras were as far out
            trial.least |= {other: least * drift for other, least in trial.least.items() if other not in trial.plans}
        trial.least[extra], trial.plans[extra] = seconds, plan

    def _holds(self, plan: Plan, extra: Extra) -> bool:
        return not extra.pinned or may_stay_pinned(self._problem, plan)


def _floor(trials: list[_Trial]) -> float:
    return min((least for trial in trials for least in trial.least.values()), default=math.inf)
