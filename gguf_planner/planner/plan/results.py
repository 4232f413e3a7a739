"""A request's public result, for the command line and the Python functions."""

from dataclasses import replace

from gguf_planner.planner.advice.advice import advice_for, unasked
from gguf_planner.planner.plan.answering import prepare, solve
from gguf_planner.planner.plan.case import Case
from gguf_planner.planner.plan.reporting import quality_result, result_of, result_without_estimate, speed_result
from gguf_planner.planner.plan.request import Request
from gguf_planner.planner.planner import Planner
from gguf_planner.planner.result import Result, Suggestion
from gguf_planner.runtimes.plan import Trade


def result_for(request: Request) -> Result:
    planner = Planner(llama_build=request.llama_build)
    case = prepare(planner, request)
    if reason := case.subject.why_no_estimate:
        return result_without_estimate(case.subject, reason)
    answer = solve(planner, case)
    advice = advice_for(answer, planner=planner, sources=planner.sources) if request.goal == "fit" else unasked(answer)
    result = result_of(answer, (_suggestion(case, trade) for trade in advice.trades))
    if crowd := advice.crowd:
        result = replace(
            result, most_users=crowd.users, most_users_on_gpus=crowd.on_gpus, most_users_generate=crowd.generate
        )
    return replace(result, conversions=_conversions(planner, case))


def _suggestion(case: Case, trade: Trade) -> Suggestion:
    return Suggestion(
        sentence=trade.sentence,
        flags=case.runtime.flags_text(trade.flags, case.build),
        quant=trade.quant,
        kind=trade.kind,
        speed=speed_result(trade.speed),
        quality=quality_result(trade.quality),
    )


def _conversions(planner: Planner, case: Case) -> tuple[str, ...]:
    """As sources, on the hub that has the model. A hub that has just failed to answer is not asked again."""
    listing = case.subject.listing
    if case.subject.variant or listing.cached:
        return ()
    return tuple(f"{card.hub}://{card.id}" for card in planner.sources.conversions(listing.source))
