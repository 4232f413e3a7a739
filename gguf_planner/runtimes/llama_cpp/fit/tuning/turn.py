"""What plans are compared by."""

import math

from gguf_planner.runtimes.base import Problem
from gguf_planner.runtimes.llama_cpp.fit.wishes import turn_in
from gguf_planner.runtimes.llama_cpp.speed.predict import seconds_of
from gguf_planner.runtimes.llama_cpp.speed.timing import any_timing_of
from gguf_planner.runtimes.plan import Plan

DOES_NOT_FIT = 1e6
"""A factor on the turn, which puts what pages or lacks its margin after all that fits."""


def turn_of(problem: Problem, plan: Plan) -> float:
    """In seconds."""
    timing = any_timing_of(problem.model_set.model, plan.estimate, problem.machine, plan.flags)
    if timing is None or plan.verdict.runs is False:
        return math.inf
    seconds = seconds_of(timing, turn_in(problem.with_flags(plan.flags), plan.estimate.context), problem.users)
    return seconds if plan.verdict.comfortable else seconds * DOES_NOT_FIT
