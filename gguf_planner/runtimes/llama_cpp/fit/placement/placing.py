"""The best plan at one context, whatever was typed and whether or not anything fits."""

from bisect import bisect_left

from gguf_planner.core.cancel import Cancel
from gguf_planner.flags.flags import Flags
from gguf_planner.runtimes.base import Problem
from gguf_planner.runtimes.llama_cpp import args
from gguf_planner.runtimes.llama_cpp.args.meaning import LOADING, OVERRIDING
from gguf_planner.runtimes.llama_cpp.fit.explicit import (
    gpus_in_use,
    sends_tensors_to_a_gpu,
    splits_layers,
    types_layers,
)
from gguf_planner.runtimes.llama_cpp.fit.placement.layouts import Aim, Style
from gguf_planner.runtimes.llama_cpp.fit.placement.search import Reserves, Search
from gguf_planner.runtimes.llama_cpp.fit.wishes import without_gpus
from gguf_planner.runtimes.llama_cpp.growth import loses_checkpoints
from gguf_planner.runtimes.llama_cpp.loader.weights import maps_span
from gguf_planner.runtimes.llama_cpp.speed.layer_reads import reads_of
from gguf_planner.runtimes.plan import Plan


def best_plan(problem: Problem, aim: Aim, cancel: Cancel, hint: Reserves | None = None, style: Style = "plain") -> Plan:
    """Where nothing leaves the margin free, the plan that comes nearest."""
    plan, flags = _best_plan(problem, aim, cancel, hint, style), problem.flags
    if (
        plan.verdict.placement == "gpu"
        or flags.only(*LOADING).entries
        or not maps_span(flags, problem.machine, problem.build)
    ):
        return plan
    # What is moved to the CPU would still count against the GPU, unless the file is read instead of mapped.
    unmapped = _best_plan(problem.with_flags(flags.set(args.MMAP, False)), aim, cancel, None, style)
    return unmapped if unmapped.verdict.comfortable and unmapped.verdict.placement != "cpu" else plan


def _best_plan(problem: Problem, aim: Aim, cancel: Cancel, hint: Reserves | None, style: Style) -> Plan:
    cancel.check()
    flags = problem.flags
    if not gpus_in_use(flags, problem.machine):
        return _on_cpu(problem)
    if not splits_layers(flags):
        return _by_ladder(problem, cancel)
    search = Search(problem, aim, cancel, style)
    plan = search.run(hint) or (_nearest_as_typed(problem, search) if _ties_to_gpus(flags) else _on_cpu(problem))
    if aim == "fastest" and plan.verdict.devices[-1].fits is False and leaves_a_gpu_out(problem, plan):
        plan = min(plan, best_plan(problem, "most", cancel), key=_badness)
    return plan


def cached_plan(problem: Problem, cancel: Cancel) -> Plan | None:
    """As `whole_plan`, but experts may stay in RAM."""
    return whole_plan(problem, cancel, "cached")


def whole_plan(problem: Problem, cancel: Cancel, aim: Aim = "whole") -> Plan | None:
    """A plan that leaves the margin free with no more in RAM than was typed, if there is one."""
    cancel.check()
    is_in_ram = not gpus_in_use(problem.flags, problem.machine) or problem.flags[args.GPU_LAYERS] == 0
    is_searched = not is_in_ram and splits_layers(problem.flags)
    plan = Search(problem, aim, cancel).run() if is_searched else problem.plan(problem.flags)
    return plan if plan and has_room(problem, plan) else None


def has_room(problem: Problem, plan: Plan) -> bool:
    """For what grows until it no longer fits: a context, or a number of users."""
    is_squeezed = loses_checkpoints(plan, problem.flags) or (plan.verdict.placement == "cpu" and plan.verdict.tight)
    return plan.verdict.comfortable and not is_squeezed


def _on_cpu(problem: Problem) -> Plan:
    flags = problem.flags
    if flags[args.DEVICES]:
        return problem.plan(flags.set(args.GPU_LAYERS, 0))
    return problem.plan(without_gpus(flags, problem) if problem.machine.gpus else flags)


def _ties_to_gpus(flags: Flags) -> bool:
    return types_layers(flags) or sends_tensors_to_a_gpu(flags)


def _nearest_as_typed(problem: Problem, search: Search) -> Plan:
    return min(problem.plan(problem.flags), problem.plan(search.least()), key=_badness)


def leaves_a_gpu_out(problem: Problem, plan: Plan) -> bool:
    return any(not plan.estimate.devices[gpu].weights for gpu in gpus_in_use(problem.flags, problem.machine))


def _badness(plan: Plan) -> tuple[int, ...]:
    return plan.verdict.badness


def _by_ladder(problem: Problem, cancel: Cancel) -> Plan:
    """Where GPUs share each layer, sums by layer say nothing: bisect over experts moved, then layers moved."""
    flags, reads = problem.flags, reads_of(problem.model_set.model)
    ladder, blocks = [flags], reads.blocks
    if reads.has_experts and not flags.only(*OVERRIDING).entries:
        ladder += [flags.set(args.N_CPU_MOE, count) for count in range(1, len(blocks))]
    if not types_layers(flags):
        ladder += [ladder[-1].set(args.GPU_LAYERS, count) for count in reversed(range(len(blocks)))]
        ladder += [] if args.DEVICES in flags else [without_gpus(flags, problem)]

    def keeps_margin(rung: Flags) -> bool:
        cancel.check()
        return not problem.plan(rung).verdict.crowded

    return problem.plan(ladder[min(bisect_left(ladder, True, key=keeps_margin), len(ladder) - 1)])
