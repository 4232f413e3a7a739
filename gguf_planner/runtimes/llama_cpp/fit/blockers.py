"""The typed flags that keep a model from fitting."""

from contextlib import suppress
from typing import NamedTuple

from gguf_planner.core.cancel import Cancel
from gguf_planner.core.errors import UsageError
from gguf_planner.flags.flags import Flags
from gguf_planner.runtimes.base import Problem
from gguf_planner.runtimes.llama_cpp import args
from gguf_planner.runtimes.llama_cpp.args.meaning import LOADING, OVERRIDING
from gguf_planner.runtimes.llama_cpp.args.translate import render
from gguf_planner.runtimes.llama_cpp.fit.tuning.quickest import quickest
from gguf_planner.runtimes.llama_cpp.fit.tuning.turn import turn_of
from gguf_planner.runtimes.plan import Plan

PLACING = (
    args.GPU_LAYERS, args.TENSOR_SPLIT, *OVERRIDING, args.DEVICES, args.SPLIT_MODE, args.MAIN_GPU, args.KV_OFFLOAD,
    args.OP_OFFLOAD, args.MOE_CACHE,
)  # fmt: skip
TUNING = (args.UBATCH, args.BATCH, args.FLASH_ATTENTION, args.SWA_FULL, *LOADING)
"""Like those that place, these bear on neither quality nor context."""
MUCH_SLOWER = 1.15


class Blocker(NamedTuple):
    text: str
    plan: Plan
    """The best without it."""


def blocker_of(problem: Problem, cancel: Cancel) -> Blocker | None:
    """The fewest flags whose loss lets it fit, and run about as well as it would with none."""
    blocking = problem.flags.only(*PLACING, *TUNING)
    plan = _without(problem, blocking, cancel) if blocking.entries else None
    if plan is None:
        return None
    slowest = MUCH_SLOWER * turn_of(problem, plan)
    for flag in reversed((*PLACING, *TUNING)):  # the least suspect first
        rest = blocking.without(flag)
        keeping = _without(problem, rest, cancel) if rest.entries and rest != blocking else None
        if keeping and turn_of(problem, keeping) <= slowest:
            blocking, plan = rest, keeping
    return Blocker(render(blocking, problem.build), plan)


def keeps_from_paging(problem: Problem, cancel: Cancel) -> str | None:
    """A typed load mode, if weights that outgrow the RAM would run without it."""
    typed = problem.flags.only(*LOADING)
    if typed.entries and quickest(problem.with_flags(problem.flags.without(*LOADING)), cancel).verdict.runs:
        return render(typed, problem.build)
    return None


def adds_to_paging(problem: Problem, plan: Plan, cancel: Cancel) -> str | None:
    """A typed placement, if a model that pages either way would be much quicker without it."""
    if (typed := problem.flags.only(*PLACING)).entries:
        with suppress(UsageError):
            other = quickest(problem.with_flags(problem.flags.without(*PLACING)), cancel)
            if turn_of(problem, plan) > MUCH_SLOWER * turn_of(problem, other):
                return render(typed, problem.build)
    return None


def _without(problem: Problem, dropped: Flags, cancel: Cancel) -> Plan | None:
    with suppress(UsageError):
        plan = quickest(problem.with_flags(problem.flags.without(*dropped)), cancel)
        return plan if plan.verdict.comfortable else None
    return None
