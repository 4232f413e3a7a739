"""What llama-server's own --fit would make of the flags as typed."""

from gguf_planner.core.cancel import NEVER, Cancel
from gguf_planner.core.frozen import replace
from gguf_planner.core.message import Message
from gguf_planner.core.model import ModelSet
from gguf_planner.core.units import MIB
from gguf_planner.flags.flags import Flags
from gguf_planner.ggml import builds
from gguf_planner.runtimes.base import Problem
from gguf_planner.runtimes.llama_cpp import args
from gguf_planner.runtimes.llama_cpp.args.meaning import overrides
from gguf_planner.runtimes.llama_cpp.fit.explicit import gpus_in_use, types_layers, types_split
from gguf_planner.runtimes.llama_cpp.fit.server_layers import LayerFitter
from gguf_planner.runtimes.llama_cpp.fit.wishes import CONTEXT_STEP, streams
from gguf_planner.runtimes.plan import Plan
from gguf_planner.runtimes.verdict import describe_placement, gpu_capacity

_DEFAULT_TARGET_MIB = 1024
_DEFAULT_LEAST_CONTEXT = _CONTEXT_BEFORE_FIT = 4096


def server_fit(problem: Problem, cancel: Cancel = NEVER) -> Plan:
    """Older builds budget for the model alone, and none does for adapters; the plan shows all that then loads."""
    model_set = problem.model_set
    counted = ModelSet(
        model=model_set.model,
        projector=model_set.projector if problem.build >= builds.FIT_COUNTS_PROJECTOR else None,
        draft=model_set.draft if problem.build >= builds.FIT_COUNTS_DRAFT else None,
    )
    return _result(problem, *_chosen(replace(problem, model_set=counted), cancel))


def _chosen(problem: Problem, cancel: Cancel) -> tuple[Flags, str]:
    """It lowers an unwritten context first, as far as --fit-ctx, and only then moves experts and layers."""
    typed = problem.flags
    if not args.FIT.accepted_by(problem.build):
        return (typed if args.CONTEXT in typed else typed.set(args.CONTEXT, _CONTEXT_BEFORE_FIT)), ""
    fits_itself = typed[args.FIT] is not False and typed[args.SPLIT_MODE] != "tensor"
    stream_count = streams(typed) if fits_itself and problem.build >= builds.FIT_COUNTS_STREAMS.earliest else 1
    flags = _with_trained_context(problem, stream_count)
    if not fits_itself:
        return flags, ""
    targets = _targets(problem)
    used = _used(problem, flags, targets)
    if all(used[device] <= target for device, target in targets.items()):
        return flags, ""
    if args.CONTEXT not in typed and args.KV_PER_SLOT not in typed and sum(used.values()) > sum(targets.values()):
        flags, enough = _with_lower_context(problem, flags, targets, stream_count)
        if enough and len(targets) == 1:
            return flags, ""
    if obstacle := _obstacle(problem):
        return flags, obstacle
    return LayerFitter(problem.with_flags(flags), targets, cancel).fitted(), ""


def _with_trained_context(problem: Problem, stream_count: int) -> Flags:
    flags, trained = problem.flags, problem.model_set.model.trained_context
    written = flags[args.CONTEXT] or (args.KV_PER_SLOT in flags and args.CONTEXT not in flags)
    return flags if written or not trained else flags.set(args.CONTEXT, trained * stream_count)


def _targets(problem: Problem) -> dict[int, int]:
    """The most that each device in use may hold. With no GPU, llama.cpp goes by all the RAM, free or not."""
    machine = problem.machine
    margins = problem.flags[args.FIT_TARGET] or (_DEFAULT_TARGET_MIB,)
    gpus = gpus_in_use(problem.flags, machine)
    free = {gpu: gpu_capacity(machine.gpus[gpu], machine.host) for gpu in gpus}
    free = free or {len(machine.gpus): machine.host.total or machine.host.free}
    padded = margins * len(free) if len(margins) == 1 else (*margins, *[_DEFAULT_TARGET_MIB] * len(free))
    return {device: (size or 0) - margin * MIB for (device, size), margin in zip(free.items(), padded, strict=False)}


def _used(problem: Problem, flags: Flags, targets: dict[int, int]) -> dict[int, int]:
    """With the overhead, which llama.cpp meets as memory that is no longer free."""
    devices = problem.estimate(flags).devices
    return {device: devices[device].total for device in targets}


def _with_lower_context(
    problem: Problem, flags: Flags, targets: dict[int, int], stream_count: int
) -> tuple[Flags, bool]:
    """A straight line between the shortest context and the longest, and whether it meets the target."""
    longest = flags[args.CONTEXT] or 0
    shortest = max(1, problem.flags.get(args.FIT_CONTEXT, _DEFAULT_LEAST_CONTEXT)) * stream_count
    if longest <= shortest:
        return flags, False
    most = sum(_used(problem, flags, targets).values())
    least = sum(_used(problem, flags.set(args.CONTEXT, shortest), targets).values())
    allowed = sum(targets.values()) - _held_back(problem, flags, targets)
    if allowed <= least:
        return flags.set(args.CONTEXT, shortest), False
    context = shortest + (longest - shortest) * (allowed - least) // (most - least)
    return flags.set(args.CONTEXT, max(shortest, context - context % (CONTEXT_STEP * stream_count))), True


def _held_back(problem: Problem, flags: Flags, targets: dict[int, int]) -> int:
    """Room for what whole layers, or for a mixture of experts whole tensors, waste on several GPUs."""
    if len(targets) < 2:
        return 0
    outline, model = problem.outline(flags), problem.model_set.model
    weights = sum(outline.devices[gpu].weights or 0 for gpu in targets)
    layer = weights // max(1, min(outline.gpu_layers or 0, model.layers or 0))
    return (len(targets) + 1) * layer // (6 if model.integer("expert_count") else 2)


def _obstacle(problem: Problem) -> str:
    """Why --fit would move no layer."""
    flags = problem.flags
    gpus = len(gpus_in_use(flags, problem.machine))
    reasons = (
        (gpus == 0, Message("there is no GPU")),
        (types_layers(flags), Message("-ngl is set")),
        (gpus > 1 and types_split(flags), Message("-ts is set")),
        (gpus > 1 and flags[args.SPLIT_MODE] == "row", Message("-sm is row")),
        (bool(overrides(flags)), Message("tensors are placed by hand")),
    )
    return next((reason for applies, reason in reasons if applies), "")


def _result(problem: Problem, flags: Flags, obstacle: str) -> Plan:
    plan = problem.plan(flags)
    outcome = ""
    if plan.verdict.fits is False:
        stuck = Message(", which does not fit: its --fit moves no layer when {obstacle}", obstacle=obstacle)
        outcome = stuck if obstacle else Message(", which does not fit")
    where, context = describe_placement(plan.estimate), plan.estimate.context
    sentence = Message(
        "As typed, llama-server would take a context of {context:,} tokens and run {where}{outcome}.",
        context=context,
        where=where,
        outcome=outcome,
    )
    return replace(plan, notes=(sentence,))
