"""tools/server/server-context.cpp - What each companion of a model takes on the devices."""

from collections.abc import Callable

from gguf_planner.core.errors import UsageError
from gguf_planner.core.frozen import replace
from gguf_planner.core.machine import Machine
from gguf_planner.core.message import Message, joined
from gguf_planner.core.model import Model, ModelSet
from gguf_planner.core.usage import Estimate
from gguf_planner.flags.flags import Flags
from gguf_planner.runtimes.llama_cpp import args
from gguf_planner.runtimes.llama_cpp.companions import adapters, draft, mtp, speculation
from gguf_planner.runtimes.llama_cpp.companions.use import CompanionUse
from gguf_planner.runtimes.llama_cpp.context.aborts import abort_of, of_draft
from gguf_planner.runtimes.llama_cpp.loader.load import Load, load_of
from gguf_planner.runtimes.llama_cpp.loader.weights import weigh
from gguf_planner.runtimes.llama_cpp.refusal import refusal

Report = Callable[[Load, Flags], Estimate]
"""The figures of one model and its context."""

DRAFT, MTP = Message("Draft model"), "MTP"
CACHE_BORROWERS = ("gemma4-assistant",)
"""Drafts that read the model's own cache."""


def companion_uses_of(
    model_set: ModelSet, load: Load, own: Estimate, flags: Flags, machine: Machine, report: Report, *, graphs: bool
) -> list[CompanionUse]:
    companion_uses = []
    if model_set.draft:
        companion_uses.append(_draft(model_set.draft, load, flags, draft.left_by(machine, own), report, graphs=graphs))
    elif speculation.uses_mtp(flags):
        companion_uses.append(_own_mtp(model_set.model, load, flags, machine, report))
    if companion_uses and speculation.uses_mtp(flags):
        companion_uses = [mtp.with_hidden_states(companion_uses[0], load, flags, machine)]
    if model_set.projector:
        from gguf_planner.runtimes.llama_cpp.companions.projector import projector_use  # most models have none

        companion_uses.append(projector_use(model_set.projector, load.cparams, flags, machine, graphs=graphs))
    if model_set.adapters:
        companion_uses.append(adapters.adapter_use(model_set.adapters, load, machine))
    if model_set.control_vectors:
        companion_uses.append(adapters.control_vector_use(load, machine))
    return companion_uses


def _own_mtp(model: Model, load: Load, flags: Flags, machine: Machine, report: Report) -> CompanionUse:
    """Its blocks' weights are counted with the model's, since -ngl and -ts deal them as they do the others."""
    if not mtp.has_nextn(load):
        message = Message("--spec-type draft-mtp needs nextn layers, and this file has none.")
        raise refusal(message, Message("Use a GGUF that kept them, or name an mtp- file with -md."))
    its_flags = draft.context_flags(flags, load.cparams)
    return draft.use_from(MTP, report(mtp.nextn_load(model, load, its_flags, machine), its_flags), own_weights=False)


def _draft(model: Model, target: Load, flags: Flags, machine: Machine, report: Report, *, graphs: bool) -> CompanionUse:
    its_flags, build = draft.model_flags(flags, target.cparams), target.cparams.build
    try:
        load = load_of(model, its_flags, machine, build)
    except UsageError as error:
        own_flags = Message("A draft has flags of its own: -ctkd, -ctvd, -devd, -otd.")
        message = Message("For the draft model: {cause}", cause=error.message)
        raise UsageError(error.code, message, joined((error.next_step, own_flags))) from error
    if not (mtp.has_nextn(load) and speculation.runs_nextn(flags, build)):
        companion = draft.use_from(DRAFT, report(load, its_flags), own_weights=True)
        if model.architecture in CACHE_BORROWERS:
            parts = {index: replace(part, context=0) for index, part in companion.parts.items()}
            return replace(companion, parts=parts, saved=None)
        abort = abort_of(load, machine, graphs=graphs)
        return replace(companion, refusal=abort and of_draft(abort))
    companion = draft.use_from(
        MTP, report(mtp.nextn_load(model, load, its_flags, machine), its_flags), own_weights=False
    )
    weights = weigh(load.inventory, load.placement, its_flags.set(args.SPEC_TYPE, (speculation.MTP,)), machine, build)
    indexes = (*load.placement.gpus, len(machine.gpus))
    return replace(
        companion,
        parts={**companion.parts}
        | {
            index: replace(companion.parts[index], weights=size)
            for index, size in zip(indexes, weights.devices, strict=True)
        },
        mapped=dict(zip(indexes, weights.mapped, strict=True)),
    )
