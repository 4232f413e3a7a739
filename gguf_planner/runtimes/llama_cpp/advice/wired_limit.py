"""Letting a Mac's GPU have more of the RAM."""

from gguf_planner.core.cancel import Cancel
from gguf_planner.core.frozen import replace
from gguf_planner.core.message import Message
from gguf_planner.core.units import GIB, MIB, format_size
from gguf_planner.runtimes.base import Problem
from gguf_planner.runtimes.llama_cpp.advice.outcome import attempt
from gguf_planner.runtimes.llama_cpp.fit.placement.placing import whole_plan
from gguf_planner.runtimes.plan import Trade
from gguf_planner.runtimes.verdict import margin_for

_LEAST_FOR_MACOS = 3 * GIB


def wired_limit_trade(problem: Problem, cancel: Cancel) -> Trade | None:
    """The least whole GiB that the quickest plan needs with all of the model on the GPU."""
    machine = problem.machine
    ram, gpu = machine.host.total, machine.gpus[-1] if machine.gpus else None
    if machine.backend != "metal" or not (ram and gpu and gpu.unified and gpu.total):
        return None
    most = (ram - max(_LEAST_FOR_MACOS, ram // 16)) // GIB * GIB
    raised = replace(machine, gpus=(*machine.gpus[:-1], replace(gpu, total=most, free=most)))
    asked = replace(problem, machine=raised)
    plan = whole_plan(asked, cancel) if most > gpu.total else None
    if plan is None or plan.verdict.placement != "gpu":
        return None
    if (tuned := attempt(asked, cancel)) and tuned.is_whole:
        plan = tuned.plan
    needed = plan.verdict.devices[-2].needed + margin_for(plan.estimate, problem.margin)
    limit = needed + -needed % GIB
    command = f"sudo sysctl iogpu.wired_limit_mb={limit // MIB}"
    sentence = Message(
        "All of it fits on the GPU if macOS lets that have {size}, until the next restart: {command}",
        size=format_size(limit),
        command=command,
    )
    return Trade(kind="wired-limit", sentence=sentence, plan=plan, command=command) if limit > gpu.total else None
