"""The modes, and the best plan among the few that the program can express."""

import math
from bisect import bisect_left
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import replace
from functools import cache, partial

from gguf_planner.core.cancel import Cancel
from gguf_planner.core.errors import UsageError
from gguf_planner.core.message import Message
from gguf_planner.flags.flags import Flags
from gguf_planner.runtimes.base import ContextWish, Problem
from gguf_planner.runtimes.llama_cpp import args
from gguf_planner.runtimes.llama_cpp.fit import wishes
from gguf_planner.runtimes.llama_cpp.fit.explicit import gpus_in_use, types_layers
from gguf_planner.runtimes.llama_cpp.fit.longest import longest_context
from gguf_planner.runtimes.llama_cpp.fit.placement.placing import has_room
from gguf_planner.runtimes.llama_cpp.fit.tuning.options import pinnable
from gguf_planner.runtimes.llama_cpp.fit.tuning.quickest import WORTH_A_FLAG
from gguf_planner.runtimes.llama_cpp.fit.tuning.turn import turn_of
from gguf_planner.runtimes.plan import Mode, Plan
from gguf_planner.runtimes.wrapper.engine import Quick, as_served, quick
from gguf_planner.runtimes.wrapper.program import HOW_MUCH, Program

_MICRO_BATCHES = (512, 1024, 2048, 4096)


def wished(program: Program, problem: Problem) -> Problem:
    """With the users' slots and the purpose's context, as far as the program has them."""
    asked = wishes.wished(problem).flags.only(args.CONTEXT, args.PARALLEL).without(*problem.flags)
    return problem.with_flags(program.own_flags(Flags(problem.flags.entries + asked.entries)))


def with_context(program: Program, problem: Problem, context: int) -> Problem:
    return wishes.with_context(wished(program, problem), context)


def plan_mode(program: Program, problem: Problem, mode: Mode | None, cancel: Cancel) -> Plan:
    cancel.check()
    problem = wished(program, problem)
    if mode is None:
        return problem.plan(problem.flags)
    flags = problem.flags.without(*HOW_MUCH)
    flags = flags if gpus_in_use(flags, problem.machine) else flags.without(args.DEVICES)
    if mode == "partial":
        return program.partial(problem.with_flags(flags), cancel)
    return problem.plan(flags.set(args.GPU_LAYERS, args.ALL_LAYERS if mode == "full" else 0))


def fit(program: Program, problem: Problem, context: ContextWish, cancel: Cancel) -> Plan:
    problem = wished(program, problem)
    notes: tuple[str, ...] = ()
    if context == "max":
        longest = _longest(program, problem, cancel)
        if longest:
            return longest
        notes = (Message("No context lets this model stay wholly on the GPUs."),)
    elif context is not None:
        problem = with_context(program, problem, context)
    elif args.CONTEXT not in problem.flags:
        return _at_usual_context(program, problem, cancel)
    return replace(best(program, problem, cancel), notes=notes)


def _at_usual_context(program: Program, problem: Problem, cancel: Cancel) -> Plan:
    """The program's own default stays, unless it is too short for the purpose or crowds out layers."""
    asked = with_context(program, problem, problem.purpose.context_for(problem.model_set.model))
    plan, default = best(program, asked, cancel), program.settled(problem, problem.flags).get(args.CONTEXT, 0)
    if plan.verdict.placement != "gpu" or default <= plan.flags.get(args.CONTEXT, 0):
        return plan
    longer = wishes.with_total_context(problem, default)
    other = best(program, longer, cancel)
    is_cut = wishes.turn_in(asked, plan.estimate.context) != problem.purpose.turn  # and so only seems quick
    is_as_quick = is_cut or seconds(program, longer, other) <= WORTH_A_FLAG * seconds(program, asked, plan)
    return other if is_as_quick and other.verdict.placement == "gpu" else plan


def best(program: Program, problem: Problem, cancel: Cancel) -> Plan:
    """The settings are chosen on sampled buffers. Unless the problem is `Quick`, the engine then places the model."""
    tuned, plan = _tuned(program, quick(wished(program, problem)), cancel)
    return plan if isinstance(problem, Quick) else placed(program, problem.with_flags(tuned.flags), cancel)


def placed(program: Program, problem: Problem, cancel: Cancel) -> Plan:
    cancel.check()
    flags = problem.flags
    if not gpus_in_use(flags, problem.machine) or flags[args.GPU_LAYERS] == 0:
        return problem.plan(flags)
    most = problem.plan(flags if types_layers(flags) else flags.set(args.GPU_LAYERS, args.ALL_LAYERS))
    if not most.verdict.crowded:
        return most
    return min(program.partial(problem, cancel), most, key=lambda plan: plan.verdict.badness)


def first_with_margin(problem: Problem, ladder: Sequence[Flags], cancel: Cancel) -> Plan:
    """Each rung puts less on the GPUs. The search is made on sketches, and the engine has the last word."""

    def keeps_margin(asked: Problem, rung: int) -> bool:
        cancel.check()
        return not asked.plan(ladder[rung]).verdict.crowded

    sketch, last = quick(problem), len(ladder) - 1
    rung = bisect_left(range(last), True, key=partial(keeps_margin, sketch))
    if problem != sketch:
        exact = cache(partial(keeps_margin, problem))
        if (rung and exact(rung - 1)) or (rung < last and not exact(rung)):
            rung = bisect_left(range(last), True, key=exact)
    return problem.plan(ladder[rung])


def micro_batches(problem: Problem, plan: Plan) -> list[int]:
    """Those worth trying. A model that only embeds takes a whole input at once."""
    if problem.flags.only(args.BATCH, args.UBATCH).entries or not problem.purpose.turn.generated:
        return []
    sizes = (size for size in _MICRO_BATCHES if size < 2 * max(problem.purpose.turn.prompt, _MICRO_BATCHES[0]))
    return [size for size in sizes if size != plan.flags[args.UBATCH]]


def seconds(program: Program, problem: Problem, plan: Plan) -> float:
    return turn_of(*as_served(program, problem, plan))


def _tuned(program: Program, problem: Problem, cancel: Cancel) -> tuple[Problem, Plan]:
    """One setting at a time, each kept only for a clear gain."""
    plan = placed(program, problem, cancel)
    rank = _rank(program, problem, plan)
    for alternatives in (program.gpu_choices(problem), *program.alternatives(problem, plan)):
        start = problem
        for addition in alternatives:
            with suppress(UsageError):
                other = start.with_flags(Flags(start.flags.entries + addition.entries))
                found = placed(program, other, cancel)
                *level, turn = _rank(program, other, found)
                if (*level, turn * WORTH_A_FLAG) < rank and _may_pin(other, addition, found):
                    problem, plan, rank = other, found, (*level, turn)
    return problem, plan


def _rank(program: Program, problem: Problem, plan: Plan) -> tuple[float, ...]:
    verdict = plan.verdict
    if verdict.runs is False:
        return math.inf, bool(plan.estimate.refusal), verdict.shortfall
    return verdict.fits is False, not verdict.comfortable, seconds(program, problem, plan)


def _may_pin(problem: Problem, addition: Flags, plan: Plan) -> bool:
    return addition[args.LOAD_MODE] != "none" or plan.estimate.host.total <= pinnable(problem)


def keeps_cache(problem: Problem, plan: Plan) -> bool:
    """It fits with every layer on the GPUs, but for experts and for what was typed otherwise."""
    is_open = gpus_in_use(problem.flags, problem.machine) and not types_layers(problem.flags)
    return has_room(problem, plan) and (not is_open or plan.estimate.gpu_layers == len(plan.estimate.layers))


def cached(program: Program, problem: Problem, cancel: Cancel) -> Plan | None:
    flags = problem.flags
    if problem.model_set.model.integer("expert_count") or types_layers(flags):
        plan = placed(program, problem, cancel)
    else:
        plan = problem.plan(flags.set(args.GPU_LAYERS, args.ALL_LAYERS) if problem.machine.gpus else flags)
    return plan if keeps_cache(problem, plan) else None


def _longest(program: Program, problem: Problem, cancel: Cancel) -> Plan | None:
    if not problem.flags.only(args.BATCH, args.UBATCH).entries and problem.purpose.turn.generated:
        problem = problem.with_flags(problem.flags.set(args.UBATCH, _MICRO_BATCHES[0]))
    limit = (max(0, problem.model_set.model.trained_context or 0) or problem.purpose.context) * wishes.shares(problem)
    choices = (Flags(problem.flags.entries + each.entries) for each in (Flags(), *program.gpu_choices(problem)))
    plans = (
        longest_context(problem.with_flags(each), limit, partial(cached, program, cancel=cancel)) for each in choices
    )
    return max(filter(None, plans), key=lambda plan: plan.flags.get(args.CONTEXT, 0), default=None)
