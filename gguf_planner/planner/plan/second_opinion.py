"""gguf-parser's answer to a plan, and when it replaces ours."""

from dataclasses import replace
from pathlib import Path

from gguf_planner.core.cancel import Cancel
from gguf_planner.core.errors import PlannerError
from gguf_planner.core.message import Message
from gguf_planner.core.usage import DeviceUse, Estimate
from gguf_planner.flags.flags import Flags
from gguf_planner.planner.plan.case import Answer
from gguf_planner.planner.planner import Planner
from gguf_planner.runtimes.gguf_parser import program as gguf_parser
from gguf_planner.runtimes.llama_cpp import args
from gguf_planner.runtimes.llama_cpp.args.meaning import unbounded
from gguf_planner.runtimes.plan import Mode
from gguf_planner.sources.sources import Sources


def by_gguf_parser(planner: Planner, ours: Answer, cancel: Cancel, *, insisting: bool, most: bool) -> Answer:
    """Its answer, or ours with the reason. With `most`, it chooses the layer count itself."""
    if not insisting and not (_can_size(ours) and planner.gguf_parser):
        return ours
    try:
        return _ask(gguf_parser.require(planner.settings.gguf_parser), ours, planner.sources, cancel, most=most)
    except PlannerError as error:
        return replace(
            ours, engine_failure=Message("{cause} The built-in Python engine answered instead.", cause=error.message)
        )


def second_opinions(planner: Planner, answer: Answer, cancel: Cancel) -> dict[Mode, Estimate]:
    """Its totals for the modes that our engine answered. Raises PlannerError if it fails."""
    if not (program := _can_size(answer) and not answer.engine_failure and planner.gguf_parser):
        return {}
    ours = {mode: each for mode, each in answer.modes.items() if each.estimate.engine == "python"}
    return {mode: _ask(program, each, planner.sources, cancel).estimate for mode, each in ours.items()}


def _ask(program: Path, ours: Answer, sources: Sources, cancel: Cancel, *, most: bool = False) -> Answer:
    case, model = ours.case, ours.case.subject.model
    if not _can_size(ours):
        message = Message("gguf-parser sizes only GGUFs for llama.cpp and stable-diffusion.cpp.")
        raise PlannerError("gguf-parser-failed", message)
    files = case.companions.files(case.subject, sources, cancel)

    if not most or "gpu-layers" not in case.runtime.features:
        totals = gguf_parser.estimate(program, files, model, ours.flags, case.machine, cancel)
        return _in_use(ours, ours.flags, totals)
    steps = gguf_parser.estimates_by_layer(program, files, model, ours.flags, case.machine, cancel)
    roomy = (step for step in reversed(steps) if _leaves(case.margin, ours.judged(_completed(step, ours.estimate))))
    best = next(roomy, steps[0])
    return _in_use(ours, ours.flags.set(args.GPU_LAYERS, best.gpu_layers or 0), best)


def _in_use(ours: Answer, flags: Flags, totals: Estimate) -> Answer:
    """Judged on its peak, with the RAM's bounds chosen again for these totals."""
    problem = ours.case.problem
    flags = unbounded(flags, problem.flags)
    flags, bounded = problem.runtime.bounded(problem, flags, _completed(totals, problem.estimate(flags)))
    return replace(ours, flags=flags).judged(_completed(totals, bounded))


def _completed(totals: Estimate, ours: Estimate) -> Estimate:
    """gguf-parser sizes the load alone. What grows in use, what can page and what cannot load are our engine's."""

    def completed(use: DeviceUse, own: DeviceUse) -> DeviceUse:
        grown = replace(use, growth=own.growth if use.total else ())
        return replace(grown, mapped=own.mapped, on_demand=own.on_demand) if own.mapped <= use.total else grown

    devices = tuple(completed(*pair) for pair in zip(totals.devices, ours.devices, strict=True))
    return replace(totals, devices=devices, saved=ours.saved, refusal=ours.refusal, condition=ours.condition)


def _leaves(margin: int, answer: Answer) -> bool:
    return all(gpu.spare is None or not gpu.needed or gpu.spare >= margin for gpu in answer.verdict.devices[:-1])


def _can_size(answer: Answer) -> bool:
    return "gguf-parser" in answer.case.runtime.features and answer.case.subject.variant is not None
