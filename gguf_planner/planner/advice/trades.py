"""Trades, with each quant that is offered planned from its own header."""

from dataclasses import replace

from gguf_planner.core.cancel import Cancel
from gguf_planner.core.errors import PlannerError
from gguf_planner.planner.advice.quants import quants_of, siblings
from gguf_planner.planner.plan.case import Answer
from gguf_planner.runtimes.base import Problem
from gguf_planner.runtimes.plan import Trade
from gguf_planner.sources.sources import UNREACHABLE, Sources
from gguf_planner.sources.traits import role_of


def trades_for(problem: Problem, answer: Answer, sources: Sources | None, cancel: Cancel) -> tuple[Trade, ...]:
    """Sizes choose which headers to read. A size does not tell what stays on a GPU, so flags from it may overflow."""
    subject = answer.case.subject
    quants = quants_of(answer.case, siblings(answer.case), sources, cancel)
    while True:
        trades = problem.runtime.trades(problem, answer, tuple(quants.values()), cancel)
        offered = {trade.quant for trade in trades}
        unread = [variant for variant, quant in quants.items() if quant.name in offered and not quant.model]
        if not (unread and sources) or subject.listing.cached:
            return trades
        for variant, loaded in zip(unread, sources.load_each(subject.listing, unread, cancel=cancel), strict=True):
            if isinstance(loaded, PlannerError) and loaded.code in UNREACHABLE:
                return trades
            if isinstance(loaded, PlannerError) or role_of(loaded) != role_of(subject.model):
                del quants[variant]
            else:
                quants[variant] = replace(quants[variant], model=loaded)
