"""Plans next to a contest's winner that its samples could not judge. The engine measures each."""

from contextlib import suppress

from gguf_planner.core.cancel import Cancel
from gguf_planner.core.errors import UsageError
from gguf_planner.runtimes.base import Problem
from gguf_planner.runtimes.llama_cpp import args
from gguf_planner.runtimes.llama_cpp.args.meaning import load_mode, unbounded
from gguf_planner.runtimes.llama_cpp.fit.tuning.candidates import Candidates
from gguf_planner.runtimes.llama_cpp.fit.tuning.leaps import leaps
from gguf_planner.runtimes.llama_cpp.fit.tuning.options import Option, may_stay_pinned, may_take_one_slot
from gguf_planner.runtimes.llama_cpp.fit.tuning.scales import Scales
from gguf_planner.runtimes.llama_cpp.fit.tuning.turn import turn_of
from gguf_planner.runtimes.llama_cpp.speed.placed import READ_INTO_RAM
from gguf_planner.runtimes.plan import Plan


def polished(problem: Problem, plan: Plan, scales: Scales, cancel: Cancel) -> Plan:
    candidates = scales.candidates(problem)
    for flags in leaps(problem, plan, scales.outline) if candidates.are_sampled else ():
        cancel.check()
        with suppress(UsageError):  # llama.cpp would refuse it
            leap = problem.plan(unbounded(flags, problem.flags))
            if _pins_hold(problem, leap, scales) and turn_of(problem, leap) < turn_of(problem, plan):
                plan = leap
    with suppress(UsageError):
        other = _with_other_slots(problem, plan, scales, candidates)
        if other and _pins_hold(problem, other, scales) and turn_of(problem, other) <= turn_of(problem, plan):
            return other
    return plan


def _with_other_slots(problem: Problem, plan: Plan, scales: Scales, candidates: Candidates) -> Plan | None:
    """One slot may have won on room that its plan then did not use. Or only it may leave RAM for a checkpoint."""
    if not may_take_one_slot(problem, scales.outline):
        return None
    flags = unbounded(plan.flags, problem.flags)
    if args.PARALLEL not in flags:
        one = None if _has_checkpoints(plan) else problem.plan(flags.set(args.PARALLEL, 1))
        return one if one and _has_checkpoints(one) else None
    saved = candidates.usual.caches.sums[-1] - candidates[Option(one_slot=True)].caches.sums[-1]
    if saved > sum(max(0, (gpu.spare or 0) - scales.margin) for gpu in plan.verdict.devices[:-1]):
        return None
    usual = problem.plan(flags.without(args.PARALLEL))
    return usual if usual.verdict.comfortable and _has_checkpoints(usual) >= _has_checkpoints(plan) else None


def _has_checkpoints(plan: Plan) -> bool:
    return plan.flags[args.CHECKPOINTS] != 0


def _pins_hold(problem: Problem, plan: Plan, scales: Scales) -> bool:
    return not (scales.may_pin and load_mode(plan.flags) in READ_INTO_RAM) or may_stay_pinned(problem, plan)
