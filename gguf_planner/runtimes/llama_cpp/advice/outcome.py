"""A plan with what it is like to use, so that cells and trades are weighed alike."""

import math
from contextlib import suppress
from typing import NamedTuple

from gguf_planner.core.cancel import Cancel
from gguf_planner.core.errors import UsageError
from gguf_planner.core.purpose import Pace
from gguf_planner.core.quality import Quality
from gguf_planner.runtimes.base import Problem
from gguf_planner.runtimes.grid import Quant
from gguf_planner.runtimes.llama_cpp.advice.quants import with_quant
from gguf_planner.runtimes.llama_cpp.fit.tuning.quickest import quickest
from gguf_planner.runtimes.llama_cpp.quality.planned import planned_quality
from gguf_planner.runtimes.llama_cpp.speed.predict import at_once, context_of_each, speed_by
from gguf_planner.runtimes.llama_cpp.speed.timing import any_timing_of
from gguf_planner.runtimes.plan import Plan, Speed, Trade


class Outcome(NamedTuple):
    plan: Plan
    quality: Quality | None
    quant: Quant | None = None
    speed: Speed | None = None
    """None where it does not run, or a GPU's bandwidth is unknown."""
    turn: float = math.inf
    """Seconds, with usual figures for what is unknown."""
    pace: Pace = "slow"

    @property
    def loss(self) -> float:
        return self.quality.relative_loss if self.quality else 0.0

    @property
    def is_whole(self) -> bool:
        return self.plan.verdict.placement == "gpu"

    def is_placed_as(self, other: "Outcome") -> bool:
        return self.plan.verdict.placement == other.plan.verdict.placement

    def as_trade(self, kind: str, sentence: str, *, upward: bool = False) -> Trade:
        return Trade(
            kind=kind,
            sentence=sentence,
            plan=self.plan,
            quant=self.quant.name if self.quant else None,
            speed=self.speed,
            quality=self.quality,
            upward=upward,
        )


def outcome_of(problem: Problem, plan: Plan, quality: Quality | None, quant: Quant | None = None) -> Outcome:
    """`problem` holds the model that `plan` is for."""
    verdict, model = plan.verdict, problem.model_set.model
    timing = None if verdict.runs is False else any_timing_of(model, plan.estimate, problem.machine, plan.flags)
    if timing is None:
        return Outcome(plan, quality, quant)
    speed, depth = speed_by(timing, problem, plan), problem.purpose.turn.within(context_of_each(problem, plan)).filled
    felt = speed.generate and timing.generate(depth, at_once(problem, plan.flags))
    pace = "slow" if verdict.paged else problem.purpose.pace(felt, speed.when_full, speed.first_token or 0)
    return Outcome(plan, quality, quant, None if timing.guessed else speed, speed.turn or 0, pace)


def attempt(problem: Problem, cancel: Cancel, quant: Quant | None = None) -> Outcome | None:
    """The best plan, if it leaves the margin free and llama.cpp would not refuse it."""
    asked = with_quant(problem, quant) if quant else problem
    with suppress(UsageError):
        if (plan := quickest(asked, cancel)).verdict.comfortable:
            return outcome_of(asked, plan, planned_quality(problem, plan.flags, quant), quant)
    return None
