"""Changes that would let more of a stack stay loaded, or run quicker."""

from collections.abc import Callable, Iterator
from contextlib import suppress
from dataclasses import replace
from typing import Any

from gguf_planner.core.cancel import NEVER, Cancel
from gguf_planner.core.errors import UsageError
from gguf_planner.core.frozen import frozen
from gguf_planner.core.message import Message, joined, listed
from gguf_planner.flags.flag import Flag
from gguf_planner.flags.flags import Flags
from gguf_planner.planner.advice.advice import advice_for
from gguf_planner.planner.stack.member import Member, Stack
from gguf_planner.planner.stack.planning import StackPlan, planned_again
from gguf_planner.planner.stack.process import Placed, beside
from gguf_planner.planner.stack.together import all_memory
from gguf_planner.runtimes import flag_text
from gguf_planner.runtimes.llama_cpp import args
from gguf_planner.runtimes.llama_cpp.args.meaning import RAM_LIMITS
from gguf_planner.runtimes.plan import Trade
from gguf_planner.sources import selection

Changes = dict[Flag[Any], Any]
"""None takes a flag out."""
_MOST_OFFERED, _MOST_ADVISED = 4, 3
_SHORTEST = 4096
_NARROW = "q8_0"
_GIVEN_UP: dict[str, tuple[Flag[Any], ...]] = {
    "cache": (args.CACHE_TYPE_K, args.CACHE_TYPE_V),
    "context": (args.CONTEXT,),
    "slots": (args.PARALLEL,),
    "image": (args.IMAGE_MAX_TOKENS,),
    "projector": (args.MMPROJ_OFFLOAD,),
    "quant": (),
}
"""By a trade's kind. Its other flags are a placement, which the stack makes anew."""


@frozen
class StackTrade:
    sentence: str
    stack: Stack
    """With the change made."""


def trades_for(plan: StackPlan, cancel: Cancel = NEVER) -> tuple[StackTrade, ...]:
    """The least given up first. A file that swaps its models on purpose is not urged to load them all."""
    is_short = plan.verdict.fits is False and not _has_wished_sets(plan)
    found = [*(_for_all(plan, cancel) if is_short and _holds_weights(plan) else ()), *_for_each(plan, is_short, cancel)]
    return tuple({trade.stack: trade for trade in reversed(found)}.values())[::-1][:_MOST_OFFERED]


def _holds_weights(plan: StackPlan) -> bool:
    """Otherwise no flag can help."""
    return sum((use.weights or 0) - use.on_demand for use in plan.total.devices) <= all_memory(plan.machine)


def _has_wished_sets(plan: StackPlan) -> bool:
    wished = plan.stack.sets
    return bool(wished) and all(any(set(names) <= set(each) for each in plan.sets) for names in wished)


def _for_all(plan: StackPlan, cancel: Cancel) -> Iterator[StackTrade]:
    """Each is tried by planning the whole stack with it."""
    unplaced = Message("the typed placements and RAM limits left to the planner")
    cache, half, quarter = Message("q8_0 caches"), Message("half the context"), Message("a quarter of the context")
    ladders: list[list[tuple[str, list[Callable[[Placed], Changes]]]]] = [
        [(unplaced, [_unplaced])],
        [(cache, [_narrow]), (listed((cache, half)), [_narrow, _shorter(2)])],
        [(half, [_shorter(2)]), (quarter, [_shorter(4)]), (listed((cache, quarter)), [_narrow, _shorter(4)])],
    ]
    for ladder in ladders:
        for change, levers in ladder:
            edits = {model: {f: v for lever in levers for f, v in lever(model).items()} for model in plan.models}
            stack, names = plan.stack, [model.name for model, changes in edits.items() if changes]
            for model, changes in edits.items():
                stack = stack.changed(model.name, _edited(model.process.member, changes))
            again = planned_again(plan, stack, cancel) if names else None
            if again and again.verdict.fits and not again.failures:
                sentence = Message("With {change} for {names}, all stay loaded.", change=change, names=listed(names))
                yield StackTrade(sentence=sentence, stack=stack)
                break


def _unplaced(model: Placed) -> Changes:
    typed = model.process.case.flags
    return dict.fromkeys((*typed.with_role("placement"), *typed.only(*RAM_LIMITS)))


def _narrow(model: Placed) -> Changes:
    """Never for a family that it harms."""
    case, flags = model.answer.case, model.answer.flags
    is_wide = {flags.get(each, "f16") for each in _GIVEN_UP["cache"]} <= {"f32", "f16", "bf16"}
    if not (is_wide and case.problem.purpose.turn.generated):
        return {}
    narrow = flags.set(args.CACHE_TYPE_K, _NARROW).set(args.CACHE_TYPE_V, _NARROW)
    quality = case.runtime.quality(case.problem, narrow)
    return {} if quality and quality.warning else dict.fromkeys(_GIVEN_UP["cache"], _NARROW)


def _shorter(times: int) -> Callable[[Placed], Changes]:
    def lever(model: Placed) -> Changes:
        context = (model.answer.estimate.context or 0) // times
        least = _SHORTEST if model.answer.case.problem.purpose.turn.generated else _SHORTEST // 2
        return {args.CONTEXT: context} if context >= least * (model.process.member.users or 1) else {}

    return lever


def _for_each(plan: StackPlan, is_short: bool, cancel: Cancel) -> Iterator[StackTrade]:
    """A single plan's best trade, in the room that the others leave."""
    cramped = [model for model in plan.models if model.answer.verdict.placement != "gpu" or model not in plan.loaded]
    for model in [each for each in cramped if (each not in plan.loaded) == is_short][:_MOST_ADVISED]:
        others, process = [each for each in plan.loaded if each is not model], model.process
        least = [each.process.plan(plan.machine, each.used, "as-typed", cancel, _chosen(each)) for each in others]
        with suppress(UsageError):
            answer = process.plan(beside(plan.machine, least), process.usable, "quickest", cancel).answer
            trades = advice_for(answer, cancel=cancel).trades
            if trade := next((each for each in trades if _is_offered(each)), None):
                said = Message("{name}: {sentence}", name=model.name, sentence=trade.sentence)
                where = Message("It then stays loaded beside {names}.", names=listed(each.name for each in others))
                stack = plan.stack.changed(model.name, _traded(model, trade))
                yield StackTrade(sentence=joined((said, where if is_short and others else "")), stack=stack)


def _chosen(model: Placed) -> Flags:
    return model.answer.flags.without(*model.process.case.flags, *RAM_LIMITS)


def _is_offered(trade: Trade) -> bool:
    return not trade.upward and set(trade.kind.split("+")) <= set(_GIVEN_UP) and bool(trade.plan.verdict.fits)


def _traded(model: Placed, trade: Trade) -> Member:
    flags = (flag for kind in trade.kind.split("+") for flag in _GIVEN_UP[kind])
    member, listing = (
        _edited(model.process.member, {f: trade.flags[f] for f in flags}),
        model.answer.case.subject.listing,
    )
    if trade.quant is None:
        return member
    return replace(member, source=selection.source_for(listing, selection.select(listing, trade.quant)))


def _edited(member: Member, changes: Changes) -> Member:
    text = member.flags
    for flag, value in changes.items():
        text = flag_text.edit(text, flag, value)
    return replace(member, flags=text)
