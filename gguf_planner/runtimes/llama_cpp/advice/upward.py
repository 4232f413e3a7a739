"""What spare memory or speed would buy: quality, context, or quicker reading of long prompts."""

import math
from collections.abc import Iterator, Sequence
from contextlib import suppress

from gguf_planner.core.cancel import Cancel
from gguf_planner.core.errors import UsageError
from gguf_planner.core.message import Message
from gguf_planner.runtimes.base import Problem
from gguf_planner.runtimes.grid import Quant
from gguf_planner.runtimes.llama_cpp import args
from gguf_planner.runtimes.llama_cpp.advice import levers
from gguf_planner.runtimes.llama_cpp.advice.better_quant import better_quants, has_spare_memory
from gguf_planner.runtimes.llama_cpp.advice.levers import Lever
from gguf_planner.runtimes.llama_cpp.advice.outcome import Outcome, attempt
from gguf_planner.runtimes.llama_cpp.context.resolve import DEFAULT_UBATCH
from gguf_planner.runtimes.llama_cpp.fit.tuning.options import MICRO_BATCHES, Option
from gguf_planner.runtimes.llama_cpp.fit.tuning.quickest import Solver
from gguf_planner.runtimes.llama_cpp.quality.cache import cache_quality
from gguf_planner.runtimes.llama_cpp.speed.predict import context_of_each
from gguf_planner.runtimes.plan import Trade

_BARELY_SLOWER = 1.05
_MUCH_QUICKER_READING, _LITTLE_SLOWER_WRITING = 2.0, 0.85


def upward(solver: Solver, now: Outcome, quants: Sequence[Quant], cancel: Cancel) -> Iterator[Trade | None]:
    problem = solver.problem
    if not now.plan.verdict.comfortable:
        return
    if now.quality and now.quality.warning:  # no other offer may keep a cache that harms
        yield _wider_cache(problem, now, cancel)
        return
    has_room = has_spare_memory(problem, now)
    yield _larger_batch(problem, now, cancel)
    yield _wider_cache(problem, now, cancel)
    yield from better_quants(problem, now, quants, lambda asked, quant: attempt(asked, cancel, quant))
    yield _longer_context(solver, now, cancel) if has_room and now.pace == "pleasant" else None


def _micro_batch(outcome: Outcome) -> int:
    return outcome.plan.flags.get(args.UBATCH, DEFAULT_UBATCH)


def _wider_cache(problem: Problem, now: Outcome, cancel: Cancel) -> Trade | None:
    """Where the typed one harms the family, whatever that costs."""
    model, typed = problem.model_set.model, problem.flags.only(args.CACHE_TYPE_K, args.CACHE_TYPE_V)
    own = cache_quality(model, typed[args.CACHE_TYPE_K], typed[args.CACHE_TYPE_V])
    if not own.warning and own.band == "lossless":
        return None
    wider = [Lever("cache", Message("an f16 cache"), drops=typed)]
    if not cache_quality(model, "q8_0", "q8_0").warning:
        wider.append(Lever("cache", Message("a {type} cache", type="q8_0"), levers.cache_flags("q8_0")))
    found = [(lever, outcome) for lever in wider if (outcome := attempt(lever.applied(problem), cancel))]
    as_quick = [pair for pair in found if pair[1].turn <= _BARELY_SLOWER**2 * now.turn]
    for lever, outcome in as_quick[:1] or (found[-1:] if own.warning else []):
        sentence: str = Message("With {change} the quality is better.", change=lever.change)
        if own.warning:
            sentence = Message("This cache type harms this model. Use {change}.", change=lever.change)
        return outcome.as_trade(lever.kind, sentence, upward=True)
    return None


def _larger_batch(problem: Problem, now: Outcome, cancel: Cancel) -> Trade | None:
    """A purpose with short prompts has no use for it, but the next thing pasted may be long."""
    flags, before = problem.flags, now.speed
    is_free = not flags.only(args.UBATCH, args.BATCH).entries and problem.purpose.turn.prompt <= DEFAULT_UBATCH
    if not (is_free and before and before.generate and now.plan.verdict.placement == "partial"):
        return None
    for size in (size for size in MICRO_BATCHES[:-3:-1] if size <= (now.plan.estimate.context or 0)):
        outcome = attempt(problem.with_flags(Option(size).flags(problem)), cancel)
        after = outcome.speed if outcome else None
        if outcome and after and (after.generate or 0) >= _LITTLE_SLOWER_WRITING * before.generate:
            factor = after.prompt / before.prompt
            sentence = Message(
                "With -ub {size} long prompts are read {factor:.1f} times as fast.", size=size, factor=factor
            )
            return outcome.as_trade("batch", sentence, upward=True) if factor >= _MUCH_QUICKER_READING else None
    return None


def _longer_context(solver: Solver, now: Outcome, cancel: Cancel) -> Trade | None:
    """Twice as long, or else half as long again with a q8_0 cache."""
    problem = solver.problem
    each, trained = context_of_each(problem, now.plan) or 0, problem.model_set.model.trained_context or 0
    if not trained > each > 0:
        return None
    doubled = {length for length in levers.round_contexts(2 * each, trained) if length.bit_count() == 1}
    if found := _first_with_room(sorted(doubled | {trained}, reverse=True), solver, solver, now, cancel):
        return found[1].as_trade("context", Message("There is room for {change}.", change=found[0]), upward=True)
    if now.is_whole and (cache := levers.harmless_cache(problem)):
        lengths = levers.round_contexts(each * 3 // 2, min(4 * each, trained))[::-1]
        with suppress(UsageError):  # llama.cpp would refuse that cache
            if found := _first_with_room(lengths, Solver(cache.applied(problem)), solver, now, cancel):
                sentence = Message("With {cache} there is room for {change}.", cache=cache.change, change=found[0])
                return found[1].as_trade("cache+context", sentence, upward=True)
    return None


def _first_with_room(
    lengths: list[int], solver: Solver, own: Solver, now: Outcome, cancel: Cancel
) -> tuple[str, Outcome] | None:
    """With the context in words. `own` is for the flags as they are now."""
    turn = own.problem.purpose.turn
    is_cut = turn.within(context_of_each(own.problem, now.plan)) != turn
    longest = math.inf if is_cut and now.is_whole else _BARELY_SLOWER * now.turn  # a longer context holds more of it
    for lever in (levers.context_lever(solver.problem, length) for length in lengths):
        problem = lever.applied(solver.problem)
        outcome = attempt(problem, cancel) if solver.at_best(own, problem) <= longest else None
        if not (outcome and outcome.is_placed_as(now) and outcome.turn <= longest):
            continue
        if outcome.pace == "pleasant" and _micro_batch(outcome) >= min(_micro_batch(now), DEFAULT_UBATCH):
            return lever.change, outcome
    return None
