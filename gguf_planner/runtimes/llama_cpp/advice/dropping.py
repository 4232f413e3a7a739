"""Typed flags that trades leave out, and the words that say so."""

from gguf_planner.core.frozen import replace
from gguf_planner.core.message import Message, joined
from gguf_planner.flags.flags import Flags
from gguf_planner.runtimes.base import Problem
from gguf_planner.runtimes.llama_cpp import args
from gguf_planner.runtimes.llama_cpp.fit.blockers import PLACING
from gguf_planner.runtimes.plan import Plan, Trade


def in_the_way(typed: Flags, plan: Plan, free: Trade | None) -> Flags:
    """What a correction drops would spoil the other trades too. So would a placement for a model that fits nowhere."""
    if free:
        return typed.only(*(flag for flag in typed if free.flags[flag] != typed[flag]))
    return typed.only(*PLACING) if plan.verdict.fits is False else Flags()


def said_without(problem: Problem, trade: Trade, dropped: Flags, *, is_corrected: bool) -> Trade:
    """After a correction, a trade's gain is told against that. A typed -ngl that the trade meets anyway stays."""
    layers, estimate = dropped[args.GPU_LAYERS], trade.plan.estimate
    places = len(estimate.layers)
    if layers is not None and estimate.gpu_layers == (places if layers == args.ALL_LAYERS else min(layers, places)):
        trade = replace(trade, plan=replace(trade.plan, flags=trade.flags.set(args.GPU_LAYERS, layers)))
        dropped = dropped.without(args.GPU_LAYERS)
    if not dropped.entries:
        return trade
    flags = problem.runtime.flags_text(dropped, problem.build)
    if is_corrected:
        return _with(trade, Message("That is on top of dropping {flags}.", flags=flags))
    return without(trade, flags)


def without(trade: Trade, flags: str) -> Trade:
    return _with(trade, Message("That is without {flags}.", flags=flags))


def _with(trade: Trade, sentence: str) -> Trade:
    return replace(trade, sentence=joined((trade.sentence, sentence)))
