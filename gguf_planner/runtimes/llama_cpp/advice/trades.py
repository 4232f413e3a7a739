"""Trades worth taking, best first: what costs nothing, what buys speed or room, and what spare room would buy."""

import math
from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from typing import NamedTuple

from gguf_planner.core.cancel import NEVER, Cancel
from gguf_planner.core.errors import UsageError
from gguf_planner.core.frozen import replace
from gguf_planner.core.message import Message, joined, template
from gguf_planner.core.purpose import Pace
from gguf_planner.core.quality import BANDS, band_rank
from gguf_planner.flags.flags import Flags
from gguf_planner.runtimes.base import Problem
from gguf_planner.runtimes.grid import Quant
from gguf_planner.runtimes.llama_cpp.advice import levers
from gguf_planner.runtimes.llama_cpp.advice.correction import correction
from gguf_planner.runtimes.llama_cpp.advice.dropping import in_the_way, said_without
from gguf_planner.runtimes.llama_cpp.advice.levers import Lever
from gguf_planner.runtimes.llama_cpp.advice.outcome import Outcome, attempt, outcome_of
from gguf_planner.runtimes.llama_cpp.advice.upward import upward
from gguf_planner.runtimes.llama_cpp.advice.wired_limit import wired_limit_trade
from gguf_planner.runtimes.llama_cpp.context.slot_length import slot_length
from gguf_planner.runtimes.llama_cpp.fit.tuning.quickest import Solver
from gguf_planner.runtimes.llama_cpp.fit.wishes import as_planned
from gguf_planner.runtimes.llama_cpp.quality.planned import planned_quality
from gguf_planner.runtimes.llama_cpp.speed.predict import context_of_each
from gguf_planner.runtimes.plan import Plan, Trade
from gguf_planner.runtimes.verdict import describe_placement

_MOST_OFFERED = 4
_LEAST_WORTH = 0.05
_LEAST_GAIN = 1.1
"""Below this, a difference is within the error of the speeds."""
_WORTH_A_DOWNLOAD = 1.3
_BECOMING_PLEASANT = 0.25
"""As a lever's cost is: about what going from good to reduced costs."""
_NEVER = 1e9
"""Seconds: the turn of a plan that does not fit."""
_SENTENCES = {  # by whether it is wholly on the GPUs, and whether that is sure
    (True, True): template("With {change} all of it fits {where}."),
    (True, False): template("With {change} all of it probably fits {where}."),
    (False, True): template("With {change} it fits {where}."),
    (False, False): template("With {change} it probably fits {where}."),
}


class _Offer(NamedTuple):
    worth: float
    lever: Lever
    outcome: Outcome


def trades(problem: Problem, plan: Plan, quants: Sequence[Quant] = (), cancel: Cancel = NEVER) -> tuple[Trade, ...]:
    """`plan` is any plan for `problem`, usually `fit`'s. Trades are weighed against the best with its flags."""
    problem = as_planned(problem, plan)
    free = correction(problem, plan, cancel)
    dropped = in_the_way(problem.flags, plan, free)
    problem = problem.with_flags(problem.flags.without(*dropped))
    solver = Solver(problem)
    best = solver.quickest(problem, cancel)
    now = outcome_of(problem, best, planned_quality(problem, best.flags))
    for_nothing = outcome_of(problem, free.plan, None).turn if free else math.inf
    found = [
        *([] if now.is_whole else _wired_limit(problem, now, cancel)),
        *_Market(solver, now, for_nothing, cancel).trades(quants),
        *filter(None, upward(solver, now, quants, cancel)),
    ]
    found = [said_without(problem, trade, dropped, is_corrected=free is not None) for trade in found]
    first_of_each: dict[object, Trade] = {}
    for trade in filter(None, (free, *found)):
        first_of_each.setdefault((frozenset(trade.flags.entries), trade.quant, trade.command), trade)
    return tuple(first_of_each.values())


def _wired_limit(problem: Problem, now: Outcome, cancel: Cancel) -> Iterator[Trade]:
    if trade := wired_limit_trade(problem, cancel):
        outcome = outcome_of(problem, trade.plan, None)
        if not now.plan.verdict.comfortable or now.turn > _LEAST_GAIN * outcome.turn:
            yield replace(trade, speed=outcome.speed, quality=now.quality)


class _Market:
    def __init__(self, solver: Solver, now: Outcome, for_nothing: float, cancel: Cancel) -> None:
        """`for_nothing` is the turn that a correction gives. What costs something must beat that too."""
        self._solver, self._problem, self._now, self._cancel = solver, solver.problem, now, cancel
        self._fits = now.plan.verdict.comfortable
        self._turn = now.turn if self._fits else _NEVER
        self._rival = min(self._turn, for_nothing)
        purpose = self._problem.purpose
        self._unfelt = (purpose.most_wait + purpose.turn.generated / (purpose.least_generate or 1)) / 3
        """Added to every turn, so that a gain counts for less the quicker the model already is."""
        self._floors: dict[Flags, float] = {}

    def trades(self, quants: Sequence[Quant]) -> Iterator[Trade]:
        problem = self._problem
        groups = [[lever] for lever in (*levers.typed_settings(problem), *levers.projectors(problem))]
        groups += [self._contexts(), self._smaller(quants)]
        caches, alone = list(levers.caches(problem)), [self._best(group) for group in groups]
        narrowed = [self._best([cache]) for cache in caches]
        offers = list(filter(None, (*alone, *_each_better(narrowed))))
        for cache, its_own in zip(caches[:1], narrowed, strict=False):
            for group, single in zip(groups, alone, strict=True):
                both = self._best([cache.with_lever(lever) for lever in group if lever.kind != "cache"])
                if both and all(both.worth > part.worth + _LEAST_WORTH for part in (its_own, single) if part):
                    offers.append(both)
        for _, lever, outcome in sorted(offers, key=lambda offer: -offer.worth)[:_MOST_OFFERED]:
            yield outcome.as_trade(lever.kind, self._sentence(lever.change, outcome))

    def _best(self, group: Sequence[Lever]) -> _Offer | None:
        """The levers come cheapest first, so the search ends once all of the model is on the GPUs."""
        best, pleasant = None, self._now if self._fits and self._now.pace == "pleasant" else None
        if group[1:] and not self._is_felt(group[-1], self._least_turn(group[-1])):
            return None
        for lever in group:
            if not self._may_be_worth(lever, self._to_beat(best, "pleasant"), pleasant):
                continue
            if outcome := attempt(lever.applied(self._problem), self._cancel, lever.quant):
                worth = self._worth(lever, self._full_turn(outcome), outcome.loss)
                if (
                    worth > self._to_beat(best, outcome.pace)
                    and self._is_felt(lever, outcome.turn)
                    and self._pays(outcome)
                ):
                    best = _Offer(worth, lever, outcome)
                if outcome.is_whole or ("context" in lever.kind and not self._fits):
                    break
                pleasant = pleasant or (outcome if outcome.pace == "pleasant" else None)
        return best

    def _to_beat(self, best: _Offer | None, pace: Pace) -> float:
        """What makes a model pleasant is offered at a higher price, but ranks no higher for it."""
        return best.worth if best else _LEAST_WORTH - _BECOMING_PLEASANT * (pace == "pleasant" != self._now.pace)

    def _full_turn(self, outcome: Outcome) -> float:
        """A turn that a short context has cut down is no quicker for that."""
        turn = self._problem.purpose.turn
        before, after = (turn.within(context_of_each(self._problem, each.plan)) for each in (self._now, outcome))
        return outcome.turn * sum(before) / sum(after)

    def _pays(self, outcome: Outcome) -> bool:
        """A model that runs is not made poor only to be slow still."""
        turns_poor = outcome.quant and outcome.quality and outcome.quality.band == "poor"
        return not (self._fits and turns_poor) or outcome.pace == "pleasant"

    def _is_felt(self, lever: Lever, turn: float) -> bool:
        return self._rival > (_WORTH_A_DOWNLOAD if lever.quant else _LEAST_GAIN) * turn

    def _worth(self, lever: Lever, turn: float, loss: float) -> float:
        gain = math.log((self._turn + self._unfelt) / (turn + self._unfelt))
        gain = gain if self._fits else gain / 4  # what matters first is to fit with the least given up
        return gain - lever.cost - levers.cost_of_loss(self._now.loss, loss)

    def _may_be_worth(self, lever: Lever, least: float, pleasant: Outcome | None) -> bool:
        """Without building a graph. Once there is a `pleasant` plan, no band is given up below good."""
        problem = lever.applied(self._problem)
        quality, kept = planned_quality(problem, problem.flags, lever.quant), pleasant and pleasant.quality
        if quality and kept and band_rank(quality) > max(BANDS.index("good"), band_rank(kept)):
            return False
        turn, loss = self._least_turn(lever), quality.relative_loss if quality else 0.0
        return self._worth(lever, turn, loss) > least and self._is_felt(lever, turn)

    def _least_turn(self, lever: Lever) -> float:
        if not (self._fits and set(lever.kind.split("+")) <= {"cache", "context"}):
            return 0.0
        problem = lever.applied(self._problem)
        if problem.flags not in self._floors:
            self._floors[problem.flags] = 0.0
            with suppress(UsageError):
                solver = self._solver if lever.kind == "context" else Solver(problem)
                if (floor := solver.at_best(self._solver, problem)) < math.inf:  # the CPU has no floor
                    self._floors[problem.flags] = floor
        return self._floors[problem.flags]

    def _contexts(self) -> list[Lever]:
        """Only where nothing fits may the context be too short for the purpose's turn."""
        each = context_of_each(self._problem, self._now.plan) or 0
        usable = slot_length(self._problem.model_set.model, self._now.plan.flags, self._problem.build).usable
        shortest = sum(self._problem.purpose.turn) if self._fits else 0
        lengths = [] if self._now.is_whole and self._fits else levers.round_contexts(shortest, min(each - 1, usable))
        return [levers.context_lever(self._problem, length) for length in reversed(lengths)]

    def _smaller(self, quants: Sequence[Quant]) -> list[Lever]:
        if self._now.is_whole and self._now.pace == "pleasant":
            return []
        smaller = [quant for quant in quants if quant.bytes < self._problem.model_set.model.file_bytes]
        return [levers.quant_lever(quant) for quant, _ in reversed(levers.worthy_quants(self._problem, smaller))]

    def _sentence(self, change: str, outcome: Outcome) -> str:
        plan, now = outcome.plan, self._now
        is_read = outcome.quant is None or outcome.quant.model is not None
        is_sure = is_read and plan.estimate.confidence != "rough" and bool(plan.verdict.fits)
        fits = _SENTENCES[outcome.is_whole, is_sure](change=change, where=describe_placement(plan.estimate))
        if not (self._fits and now.speed and outcome.speed):
            return joined((fits, Message("It is tight."))) if plan.verdict.tight else fits
        factor = now.turn / outcome.turn
        if outcome.is_whole and not now.is_whole:
            return joined((fits, Message("A turn is {factor:.1f} times as quick.", factor=factor)))
        return Message("With {change} a turn is {factor:.1f} times as quick.", change=change, factor=factor)


def _each_better(offers: Iterable[_Offer | None]) -> Iterator[_Offer]:
    """A narrower cache must be worth more than the one before it."""
    least = -math.inf
    for offer in offers:
        if offer and offer.worth > least:
            least = offer.worth + _LEAST_WORTH
            yield offer
