"""common/speculative.cpp - A draft model: a second model and context, which inherit most of the first one's flags."""

from typing import Any

from gguf_planner.core.frozen import replace
from gguf_planner.core.machine import Machine
from gguf_planner.core.message import Message
from gguf_planner.core.usage import Estimate, Part
from gguf_planner.flags.flag import Flag
from gguf_planner.flags.flags import Entry, Flags
from gguf_planner.ggml import builds
from gguf_planner.runtimes.llama_cpp import args
from gguf_planner.runtimes.llama_cpp.companions import speculation
from gguf_planner.runtimes.llama_cpp.companions.use import CompanionUse
from gguf_planner.runtimes.llama_cpp.context.cparams import CParams

GROWTH = Message("Draft's scratch pool")

Twins = dict[Flag[Any], Flag[Any]]
"""The draft's own flag, and the model's flag that it stands for."""

_CACHE_TWINS: Twins = {args.DRAFT_CACHE_TYPE_K: args.CACHE_TYPE_K, args.DRAFT_CACHE_TYPE_V: args.CACHE_TYPE_V}
_PLACEMENT_TWINS: Twins = {
    args.DRAFT_GPU_LAYERS: args.GPU_LAYERS,
    args.DRAFT_DEVICES: args.DEVICES,
    args.DRAFT_OVERRIDE_TENSOR: args.OVERRIDE_TENSOR,
    args.DRAFT_CPU_MOE: args.CPU_MOE,
    args.DRAFT_N_CPU_MOE: args.N_CPU_MOE,
}


def context_flags(flags: Flags, target: CParams) -> Flags:
    """For a second context, of the first one's length."""
    build = target.build
    own = _swapped(flags, _CACHE_TWINS) if build >= builds.MTP_CACHE_TYPES else flags
    own = own.without(args.SPEC_TYPE, args.MOE_CACHE).set(args.CONTEXT, target.context)
    if build >= builds.DRAFT_NEVER_EMBEDS:
        own = own.without(args.EMBEDDINGS, args.RERANKING, args.POOLING)
    if speculation.kinds(flags) & speculation.BLOCK_DRAFTS:
        own = own.set(args.SPEC_TYPE, ("draft-simple",))  # a row of logits for each drafted token
    ubatch = flags[args.DRAFT_UBATCH]
    return own.set(args.UBATCH, ubatch) if ubatch else own


def model_flags(flags: Flags, target: CParams) -> Flags:
    """For a draft with a file of its own."""
    own = _swapped(context_flags(flags, target).without(*_CACHE_TWINS.values()), _PLACEMENT_TWINS)
    own = Flags((*own.without(args.N_CPU_FFN).entries, *_swapped(flags.only(*_CACHE_TWINS), _CACHE_TWINS).entries))
    named = flags[args.DRAFT_DEVICES]
    if target.build < builds.DRAFT_FOLLOWS_MODEL:
        return own
    if named is None and (inherited := flags[args.DEVICES]) is not None:
        return own.set(args.DEVICES, inherited)
    return own.without(args.SPLIT_MODE) if named and len(named) == 1 else own


def _swapped(flags: Flags, twins: Twins) -> Flags:
    by_name = {own.name: twin for own, twin in twins.items()}
    return Flags(
        tuple(
            Entry(flag=by_name[entry.flag.name], value=entry.value) if entry.flag.name in by_name else entry
            for entry in flags.without(*twins.values()).entries
        )
    )


def left_by(machine: Machine, estimate: Estimate) -> Machine:
    """Without -ts, a draft is dealt by the memory that the model leaves free."""
    if len(machine.gpus) < 2:
        return machine
    gpus = [
        gpu if gpu.free is None else replace(gpu, free=max(1, gpu.free - use.total))
        for gpu, use in zip(machine.gpus, estimate.gpus, strict=True)
    ]
    return replace(machine, gpus=tuple(gpus))


def use_from(name: str, estimate: Estimate, *, own_weights: bool) -> CompanionUse:
    uses = dict(enumerate(estimate.devices))
    rough = estimate.confidence == "rough"
    return CompanionUse(
        parts={
            index: Part(
                name=name, weights=(use.weights or 0) * own_weights, context=use.context or 0, compute=use.compute or 0
            )
            for index, use in uses.items()
        },
        mapped={index: use.mapped for index, use in uses.items() if own_weights},
        growth={
            index: (Part(name=GROWTH, compute=use.peak - use.total),)
            for index, use in enumerate(estimate.gpus)
            if use.growth
        },
        saved=estimate.saved,
        notes=tuple(Message("{name}: {message}", name=name, message=note) for note in estimate.notes if rough),
        rough=rough,
    )
