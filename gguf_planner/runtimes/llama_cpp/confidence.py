"""How far an estimate can be trusted, and the notes that say why."""

from collections.abc import Iterator

from gguf_planner.core.frozen import replace
from gguf_planner.core.machine import Machine
from gguf_planner.core.message import Message, first_few
from gguf_planner.core.model import Model
from gguf_planner.core.usage import Confidence, Estimate
from gguf_planner.ggml import builds
from gguf_planner.runtimes.llama_cpp.loader.hparams import HParams
from gguf_planner.runtimes.llama_cpp.loader.placement import Placement, backend_of
from gguf_planner.runtimes.llama_cpp.models.architectures import listed
from gguf_planner.runtimes.llama_cpp.models.coverage import NOT_MODELLED

NAMED_TENSORS = 6


def judge(hparams: HParams, placement: Placement, *, guessed: bool) -> tuple[Confidence, tuple[str, ...]]:
    doubts = []
    if hparams.unknown:
        names = first_few([name[:64] for name in hparams.unknown], NAMED_TENSORS)
        doubts.append(
            Message(
                "These tensors are not understood, so the context and compute figures are rough: {names}.", names=names
            )
        )
    if hparams.name in NOT_MODELLED:
        doubts.append(
            Message(
                "The {architecture} architecture is not modelled, so only its weights are exact.",
                architecture=hparams.name,
            )
        )
    if guessed:
        doubts.append(
            Message("The header fits no known layout, so compute is that of a plain transformer of the same size.")
        )
    if hparams.keys.count("block_count") != hparams.block_count:
        doubts.append(
            Message(
                "The header's block_count disagrees with its tensors, which make {count} layers.",
                count=hparams.block_count,
            )
        )
    if placement.split_mode in ("row", "tensor") and len(placement.gpus) > 1:
        doubts.append(
            Message(
                "-sm {mode} is planned by shares, and has not been checked against llama.cpp.",
                mode=placement.split_mode,
            )
        )
    if doubts:
        return "rough", tuple(doubts)
    if hparams.row.measured:
        return "measured", ()
    if listed(hparams.name):
        return "derived", ()
    notes = [
        Message(
            "The {architecture} architecture is not listed, but all its tensors belong to known blocks.",
            architecture=hparams.name[:64],
        )
    ]
    if hparams.keys.count("attention.sliding_window") and not hparams.window:
        notes.append(
            Message("Its header does not say which layers use the sliding window, so all are given a full cache.")
        )
    return "derived", tuple(notes)


def for_build(estimate: Estimate, model: Model, machine: Machine, build: int, *, in_range: bool) -> Estimate:
    """Lowered to what is known of this build, on the backends in use. `in_range`: an undated change moves a figure."""
    backends = {backend_of(machine, index) for index, use in enumerate(estimate.gpus) if use.total} or {"cpu"}
    recorded = all(build in builds.RECORDED.get(backend, ()) for backend in backends)
    level = "derived" if estimate.confidence == "measured" and not recorded else estimate.confidence
    notes = tuple(_build_notes(model.architecture, build, in_range))
    if level == estimate.confidence and not notes:
        return estimate
    return replace(estimate, confidence="rough" if build < builds.OLDEST else level, notes=(*estimate.notes, *notes))


def _build_notes(architecture: str, build: int, in_range: bool) -> Iterator[Message]:
    if build < builds.OLDEST:
        yield Message(
            "llama.cpp b{build} is older than b{oldest}, the first that is supported, so these figures and flags are "
            "for b{oldest}. Update llama.cpp.",
            build=build,
            oldest=builds.OLDEST,
        )
    if build > builds.NEWEST:
        yield Message("These figures are for b{newest}, the newest llama.cpp that is known.", newest=builds.NEWEST)
    if in_range:
        yield Message(
            "llama.cpp changed its use of memory at about b{build}, so each figure is the larger of before and after.",
            build=build,
        )
    if (added := builds.ARCHITECTURES.get(architecture)) and added.is_open(build):
        yield Message(
            "llama.cpp b{build} may not know the {architecture} architecture; b{first} does.",
            build=build,
            architecture=architecture,
            first=int(added),
        )
