"""The searches behind a correction, which most estimates do not need."""

from itertools import islice

from gguf_planner.core.cancel import Cancel
from gguf_planner.core.message import Message
from gguf_planner.runtimes.base import Problem
from gguf_planner.runtimes.llama_cpp import args
from gguf_planner.runtimes.llama_cpp.advice import dropping, levers
from gguf_planner.runtimes.llama_cpp.advice.outcome import Outcome, attempt, outcome_of
from gguf_planner.runtimes.llama_cpp.args.meaning import RAM_LIMITS
from gguf_planner.runtimes.llama_cpp.args.translate import render
from gguf_planner.runtimes.llama_cpp.fit.blockers import MUCH_SLOWER, PLACING, blocker_of
from gguf_planner.runtimes.llama_cpp.quality.planned import planned_quality
from gguf_planner.runtimes.plan import Plan, Trade
from gguf_planner.runtimes.verdict import describe_placement

_BATCHES = (args.UBATCH, args.BATCH)


def other_placement(problem: Problem, plan: Plan, cancel: Cancel) -> Trade | None:
    unplaced = problem.with_flags(problem.flags.without(*PLACING))
    now, best = outcome_of(problem, plan, None), attempt(unplaced, cancel)
    if best is None:
        return None
    if freed := _with_any_batch(unplaced, min(now.turn, best.turn), cancel):
        typed = render(problem.flags.only(*PLACING, *_BATCHES), problem.build)
        return dropping.without(freed.as_trade("unblock", _slower(problem, now, freed)), typed)
    if now.turn <= MUCH_SLOWER * best.turn:
        return None
    sentence, has_fewer = _slower(problem, now, best), _layers(best.plan) < _layers(plan)
    if unplaced.flags == problem.flags and has_fewer and now.speed:
        sentence = Message(  # `--context max` keeps every layer's cache there, whatever that costs
            "With fewer layers on the GPU a turn is {factor:.1f} times as quick, at no cost in quality.",
            factor=now.turn / best.turn,
        )
    return best.as_trade("placement", sentence)


def _layers(plan: Plan) -> int:
    return plan.estimate.gpu_layers or 0


def _with_any_batch(problem: Problem, to_beat: float, cancel: Cancel) -> Outcome | None:
    """Where a typed micro-batch costs much. One for embeddings sets the longest input, so it stays."""
    if not (problem.flags.only(*_BATCHES).entries and problem.purpose.turn.generated):
        return None
    freed = attempt(problem.with_flags(problem.flags.without(*_BATCHES)), cancel)
    return freed if freed and to_beat > MUCH_SLOWER * freed.turn else None


def attention_on_gpus(problem: Problem, cancel: Cancel) -> Trade | None:
    """An f16 cache, unless a q8_0 one is much quicker."""
    typed = problem.flags.only(args.CACHE_TYPE_K, args.CACHE_TYPE_V, args.FLASH_ATTENTION)
    plain = problem.with_flags(problem.flags.without(*typed))
    best = attempt(plain, cancel)
    change: str = Message("an f16 cache")
    for lever in islice(levers.caches(plain), 1):
        narrow = attempt(lever.applied(plain), cancel)
        if narrow and not narrow.plan.estimate.flash_fallback and (not best or best.turn > MUCH_SLOWER * narrow.turn):
            best, change = narrow, lever.change
    sentence = Message("With {change} and -fa at auto, attention runs on the GPU.", change=change)
    return best and best.as_trade("unblock", sentence)


def that_fits(problem: Problem, cancel: Cancel) -> Trade | None:
    if best := attempt(problem, cancel):
        where = describe_placement(best.plan.estimate)
        return best.as_trade("placement", Message("With the best flags it fits {where}.", where=where))
    if blocker := blocker_of(problem, cancel):
        best = outcome_of(problem, blocker.plan, planned_quality(problem, blocker.plan.flags))
        where = describe_placement(best.plan.estimate)
        return best.as_trade("unblock", Message("Without {flags} it fits {where}.", flags=blocker.text, where=where))
    bounds = problem.flags.only(*RAM_LIMITS)
    if bounds.entries and (best := attempt(problem.with_flags(problem.flags.without(*bounds)), cancel)):
        text, where = render(bounds, problem.build), describe_placement(best.plan.estimate)
        return best.as_trade("unblock", Message("Without {flags} it fits {where}.", flags=text, where=where))
    return None


def _slower(problem: Problem, now: Outcome, best: Outcome) -> str:
    if not (now.speed and best.speed):
        return Message("Other flags would be much quicker, at no cost in quality.")
    if problem.depth == 0 and (depth := problem.purpose.turn.depth):  # the speeds shown may not differ at all
        return Message(
            "With {depth:,} tokens cached, a turn takes {factor:.1f} times as long as with the best flags, "
            "which cost no quality.",
            depth=depth,
            factor=now.turn / best.turn,
        )
    return Message(
        "A turn takes {factor:.1f} times as long as with the best flags, which cost no quality.",
        factor=now.turn / best.turn,
    )
