"""What follows an answer: trades, the most users, and how the other quants would run."""

from contextlib import suppress
from dataclasses import replace

from gguf_planner.core.cancel import NEVER, Cancel
from gguf_planner.core.errors import PlannerError
from gguf_planner.core.frozen import frozen_identity
from gguf_planner.flags.flags import Flags
from gguf_planner.planner.advice.drafts import drafting_trade
from gguf_planner.planner.advice.quants import quants_of, siblings
from gguf_planner.planner.advice.trades import trades_for
from gguf_planner.planner.plan.case import Answer
from gguf_planner.planner.planner import Planner
from gguf_planner.runtimes.base import Problem
from gguf_planner.runtimes.grid import Cell
from gguf_planner.runtimes.plan import Crowd, Plan, Trade
from gguf_planner.sources.sources import Sources


@frozen_identity
class Advice:
    answer: Answer | None = None
    """What it was worked out for."""
    trades: tuple[Trade, ...] = ()
    """Best first. A trade's `quant` is a selector in the subject's listing."""
    as_pasted: Plan | None = None
    """What the program would choose for a pasted command."""
    crowd: Crowd | None = None
    """Where several users were asked for."""

    @property
    def lead(self) -> Trade | None:
        """The first trade, unless it only spends what is spare."""
        return next((trade for trade in self.trades[:1] if not trade.upward and trade.kind != "draft"), None)


def advice_for(
    answer: Answer,
    own: Flags | None = None,
    *,
    planner: Planner | None = None,
    sources: Sources | None = None,
    cancel: Cancel = NEVER,
) -> Advice:
    """`own` is the typed flags, less what the planner wrote there. A `planner` may fetch a draft's header.

    Without `sources`, another quant is judged by its size.
    """
    case = answer.case
    if case.unjoined:  # no flags would help
        return Advice(answer=answer)
    runtime, typed = case.runtime, case.flags if own is None else own
    problem = case.problem.with_flags(runtime.own_flags(typed))
    trades = (
        *trades_for(problem, answer, sources, cancel),
        *filter(None, [drafting_trade(planner, answer, typed, cancel) if planner else None]),
        *_ways_out(problem, answer, cancel),
    )
    return Advice(
        answer=answer,
        trades=tuple(sorted(trades, key=lambda trade: (not trade.is_free, trade.kind != "usable", trade.upward))),
        as_pasted=case.as_typed(cancel),
        crowd=_crowd(problem, answer, cancel),
    )


def unasked(answer: Answer, cancel: Cancel = NEVER) -> Advice:
    """Only what an estimate should not keep quiet about."""
    if answer.case.unjoined:
        return Advice(answer=answer)
    problem = answer.case.problem
    found = (problem.runtime.correction(problem, answer, cancel), *_ways_out(problem, answer, cancel))
    return Advice(answer=answer, trades=tuple(filter(None, found)), crowd=_crowd(problem, answer, cancel))


def _ways_out(problem: Problem, answer: Answer, cancel: Cancel) -> list[Trade]:
    runtime = problem.runtime
    return [
        replace(trade, speed=runtime.speed(problem, trade.plan), quality=runtime.quality(problem, trade.flags))
        for trade in runtime.ways_out(problem, answer, cancel)
    ]


def _crowd(problem: Problem, answer: Answer, cancel: Cancel) -> Crowd | None:
    return problem.runtime.most_users(problem, answer, cancel) if (problem.users or 1) > 1 else None


def marks_for(
    answer: Answer, cancel: Cancel, own: Flags | None = None, sources: Sources | None = None
) -> dict[str, Cell]:
    """The best that each quant could do at this context. Another model's size would tell nothing, so it gets none."""
    case = answer.case
    if "grid" not in case.runtime.features:
        return {}
    flags = case.problem.flags if own is None else case.runtime.own_flags(own)
    unplaced = case.problem.with_flags(flags.without_role("placement"))
    grid, marks = case.runtime.grid(unplaced, [(answer.estimate.context or 0) // (unplaced.users or 1)]), {}
    for variant, quant in quants_of(case, siblings(case), sources, cancel).items():
        with suppress(PlannerError):
            marks[variant.files[0].path] = grid.row(quant, cancel).cells[0]
    return marks
