"""The speeds and waits of a plan, as they are shown."""

from collections.abc import Sequence

from gguf_planner.core.frozen import replace
from gguf_planner.core.machine import Machine
from gguf_planner.core.model import Model
from gguf_planner.core.purpose import Turn
from gguf_planner.core.usage import Estimate
from gguf_planner.flags.flags import Flags
from gguf_planner.runtimes.base import Problem
from gguf_planner.runtimes.llama_cpp import args
from gguf_planner.runtimes.llama_cpp.args.meaning import DEFAULT_SLOTS
from gguf_planner.runtimes.llama_cpp.fit.wishes import shares
from gguf_planner.runtimes.llama_cpp.speed.timing import Timing, timing_of
from gguf_planner.runtimes.plan import Plan, Speed


def predict(model: Model, estimate: Estimate, machine: Machine, flags: Flags, depth: int = 0) -> Speed | None:
    """Tokens a second alone, for one conversation. None where there is no `timing_of`."""
    timing = timing_of(model, estimate, machine, flags)
    return _rates(timing, depth, 1) if timing else None


def speed_of(problem: Problem, plan: Plan) -> Speed | None:
    """For the problem's purpose and users."""
    placed = plan.estimate if plan.estimate.layers else problem.outline(plan.flags)  # gguf-parser places no layer
    timing = timing_of(problem.model_set.model, placed, problem.machine, plan.flags)
    return speed_by(timing, problem, plan) if timing else None


def speed_by(timing: Timing, problem: Problem, plan: Plan) -> Speed:
    each = context_of_each(problem, plan)
    turn, users = problem.purpose.turn.within(each), at_once(problem, plan.flags)
    depth = turn.filled if problem.depth is None else problem.depth
    speed = replace(
        _rates(timing, depth, users),
        first_token=timing.first_token(turn),
        turn=seconds_of(timing, turn, problem.users),
        when_full=timing.generate(each, users) if timing.generates and each else None,
    )
    return _with_drafting(speed, problem, timing, users)


def context_of_each(problem: Problem, plan: Plan) -> int | None:
    context = plan.estimate.context
    return context and context // shares(problem.with_flags(plan.flags))


def slots_of(flags: Flags) -> int:
    slots = flags.get(args.PARALLEL, -1)
    return slots if slots > 0 else DEFAULT_SLOTS


def at_once(problem: Problem, flags: Flags) -> int:
    """Users beyond the slots wait their turn."""
    return min(problem.users or 1, slots_of(flags))


def seconds_of(timing: Timing, turn: Turn, users: int | None) -> float:
    """What `fit` minimises: until every user has an answer, or one input's share of a busy embedding server."""
    return seconds_of_each([timing], turn, users)[0]


def seconds_of_each(timings: Sequence[Timing], turn: Turn, users: int | None) -> list[float]:
    """For timings that differ only in how they read a prompt."""
    slots, users = slots_of(timings[0].flags), users or 1
    if not timings[0].generates:
        return [1 / timing.embeddings(turn.prompt, slots) for timing in timings]
    together = min(users, slots)
    writing = timings[0].writing_seconds(turn, together)
    return [timing.turn_seconds(turn, together, writing) * users / together for timing in timings]


def _rates(timing: Timing, depth: int, users: int) -> Speed:
    return Speed(
        generate=timing.generate(depth, users) if timing.generates else None,
        prompt=timing.prompt(depth),
        depth=depth,
        assumptions=timing.assumptions,
    )


def _with_drafting(speed: Speed, problem: Problem, timing: Timing, users: int) -> Speed:
    if not speed.generate or not (problem.model_set.draft or args.SPEC_TYPE in timing.flags):
        return speed
    from gguf_planner.runtimes.llama_cpp.speed.drafting import drafting_gain

    gain = drafting_gain(timing, problem.model_set, speed.depth, users, problem.build)
    return replace(speed, drafted=gain and (speed.generate * gain.low, speed.generate * gain.high))
