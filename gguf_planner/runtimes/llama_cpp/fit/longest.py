"""The longest context whose whole cache stays on the GPUs. Only experts may go to RAM for it."""

from collections.abc import Callable

from gguf_planner.core.cancel import Cancel
from gguf_planner.runtimes.base import Problem
from gguf_planner.runtimes.llama_cpp import args
from gguf_planner.runtimes.llama_cpp.fit.placement.placing import cached_plan
from gguf_planner.runtimes.llama_cpp.fit.tuning.options import may_take_one_slot
from gguf_planner.runtimes.llama_cpp.fit.tuning.quickest import quickest
from gguf_planner.runtimes.llama_cpp.fit.tuning.turn import turn_of
from gguf_planner.runtimes.llama_cpp.fit.wishes import CONTEXT_STEP, shares, with_total_context
from gguf_planner.runtimes.plan import Plan


def longest_cached(problem: Problem, cancel: Cancel) -> Plan | None:
    """Up to the trained length for each user."""
    unset = problem.outline(problem.flags.without(args.CONTEXT))
    limit = (max(0, problem.model_set.model.trained_context or 0) or unset.context or CONTEXT_STEP) * shares(problem)
    plan = cached_plan(with_total_context(problem, limit), cancel)
    if plan is None:
        if may_take_one_slot(problem, unset):
            problem = problem.with_flags(problem.flags.set(args.PARALLEL, 1))
        plan = longest_context(problem, limit, lambda tried: cached_plan(tried, cancel))
    if plan is None:
        return None
    problem = with_total_context(problem, plan.flags.get(args.CONTEXT, limit))
    tuned = quickest(problem, cancel, "cached")
    is_as_good = tuned.verdict.comfortable and tuned.estimate.gpu_layers == plan.estimate.gpu_layers
    return tuned if is_as_good and turn_of(problem, tuned) < turn_of(problem, plan) else plan


def longest_context(problem: Problem, limit: int, attempt: Callable[[Problem], Plan | None]) -> Plan | None:
    """The plan at the longest context up to `limit` for which `attempt` finds one."""
    if plan := attempt(with_total_context(problem, limit)):
        return plan
    step = CONTEXT_STEP * shares(problem)
    works, fails = 0, -(-limit // step)
    while fails - works > 1:
        middle = (works + fails) // 2 if works else 1  # the shortest first: if that fails, nothing else is tried
        if found := attempt(with_total_context(problem, middle * step)):
            works, plan = middle, found
        else:
            fails = middle
    return plan
