"""src/llama-context.cpp - llama-server's defaults, padding and refusals for a context, applied once."""

from typing import NamedTuple

from gguf_planner.core.frozen import replace
from gguf_planner.core.machine import Machine
from gguf_planner.core.message import Message
from gguf_planner.core.tensor_types import TENSOR_TYPES_BY_NAME, TensorType
from gguf_planner.flags.flags import Flags
from gguf_planner.ggml import builds
from gguf_planner.runtimes.base import DEFAULT_CONTEXT
from gguf_planner.runtimes.llama_cpp import args
from gguf_planner.runtimes.llama_cpp.args.meaning import DEFAULT_SLOTS
from gguf_planner.runtimes.llama_cpp.companions import speculation
from gguf_planner.runtimes.llama_cpp.context import flash
from gguf_planner.runtimes.llama_cpp.context.cparams import CParams, padded
from gguf_planner.runtimes.llama_cpp.loader.hparams import HParams
from gguf_planner.runtimes.llama_cpp.loader.placement import Placement, backend_of
from gguf_planner.runtimes.llama_cpp.refusal import refusal

DEFAULT_BATCH = 2048
DEFAULT_UBATCH = 512
POOLINGS = ("none", "mean", "cls", "last", "rank")
"""In the order of the header's `pooling_type`."""


class Slots(NamedTuple):
    number: int
    unified: bool

    @property
    def streams(self) -> int:
        """Separate caches, each with its own share of -c."""
        return 1 if self.unified else self.number


def slots_of(flags: Flags) -> Slots:
    count = flags.get(args.PARALLEL, -1)
    return Slots(DEFAULT_SLOTS, True) if count < 0 else Slots(count, flags.get(args.KV_UNIFIED, False))


def cells_of(trained: int, flags: Flags) -> int:
    """In each stream of the full cache."""
    return padded(padded(_asked_context(trained, flags)) // slots_of(flags).streams)


def resolve(hparams: HParams, placement: Placement, flags: Flags, machine: Machine, build: int) -> CParams:
    slots, unified = slots_of(flags)
    streams, trained = slots_of(flags).streams, hparams.keys.count("context_length")
    asked, cells = _asked_context(trained, flags), cells_of(trained, flags)
    pooling = _pooling(hparams, flags)
    batch, ubatch = _batches(hparams, flags, asked, embeddings=pooling is not None)
    tokens = min(ubatch, cells * streams)
    whole = tokens + -tokens % slots
    if pooling == "mean" and whole != tokens and build >= builds.POOLING_DROPS_LOGITS:
        message = Message(
            "Mean pooling needs {slots} slots to divide a micro-batch of {tokens}.", slots=slots, tokens=tokens
        )
        raise refusal(message, Message("Change -np or -ub."))
    every_token = pooling is not None or flags.get(args.POOLING, "none") != "none"
    rows = slots * (1 + speculation.draft_length(flags, build))
    sliding = padded(
        min(cells, hparams.window * (slots if unified and not hparams.row.compressed_cache else 1) + ubatch)
    )
    key_type = TENSOR_TYPES_BY_NAME[flags.get(args.CACHE_TYPE_K, "f16").upper()]
    value_type = TENSOR_TYPES_BY_NAME[flags.get(args.CACHE_TYPE_V, "f16").upper()]
    last = placement.layers[hparams.attending[-1] if hparams.attending else len(hparams.layers) - 1]
    backend = "cpu" if last == placement.host else backend_of(machine, placement.gpus[last])
    kv_offload, op_offload = flags.get(args.KV_OFFLOAD, True), flags.get(args.OP_OFFLOAD, True)
    choice = flash_choice(hparams, flags, build)
    offloads = op_offload and any(machine.gpus[index].kind == "gpu" for index in placement.gpus)
    flash_attention = choice == "on" or (
        choice == "auto"
        and flash.has_kernels(hparams, backend, build, key_type, value_type)
        and not flash.strays(hparams, placement, build, slots=slots, op_offload=offloads, kv_offload=kv_offload)
    )
    _check_cache_types(hparams, build, flash_attention, key_type, value_type)
    hybrid = hparams.cached_kinds and any(any(kind.state) for kind in hparams.kinds)
    surplus = streams if hybrid and build < builds.HYBRID_CACHE_SHARED_OUT else 1
    cparams = CParams(
        build=build,
        cells=cells * surplus,
        sliding_cells=cells * surplus if flags[args.SWA_FULL] or not hparams.window else sliding,
        streams=streams,
        slots=slots,
        tokens=whole,
        outputs=whole if build < builds.LOGITS_FOR_SLOTS else min(tokens, batch if every_token else rows),
        flash_attention=flash_attention,
        transposed_values=choice == "off",
        cache_rows=unified and flash_attention and build >= builds.CACHE_ROWS,
        key_type=key_type,
        value_type=value_type,
        kv_offload=kv_offload,
        op_offload=op_offload,
        pooling=pooling,
        rollback=speculation.rollback(hparams.name, flags, build),
        surplus=surplus,
    )
    if cparams.cache_rows and not flash.keeps_rows(hparams, placement, cparams, machine, op_offload=offloads):
        return replace(cparams, cache_rows=False)
    return cparams


def _asked_context(trained: int, flags: Flags) -> int:
    typed = flags[args.CONTEXT]
    if typed:
        return typed
    if per_slot := flags[args.KV_PER_SLOT]:
        return per_slot * slots_of(flags).number
    if typed is None:
        return min(DEFAULT_CONTEXT, trained or DEFAULT_CONTEXT)
    if not trained:
        message = Message("-c 0 asks for the trained length, and this header gives none.")
        raise refusal(message, Message("Give -c a number of tokens."))
    return trained


def _pooling(hparams: HParams, flags: Flags) -> str | None:
    if flags[args.RERANKING]:
        return flags.get(args.POOLING, "rank")
    if not flags[args.EMBEDDINGS]:
        return None
    trained = hparams.keys.count("pooling_type")
    return flags.get(args.POOLING, POOLINGS[trained] if trained < len(POOLINGS) else "none")


def _batches(hparams: HParams, flags: Flags, context: int, *, embeddings: bool) -> tuple[int, int]:
    batch = flags.get(args.BATCH, DEFAULT_BATCH)
    ubatch = flags.get(args.UBATCH, DEFAULT_UBATCH) or batch
    if embeddings:
        batch = min(batch, ubatch)  # an embedding's tokens must all be in one micro-batch
    if not hparams.row.encoder:
        batch = min(batch, context)
    return batch, min(batch, ubatch)


def flash_choice(hparams: HParams, flags: Flags, build: int) -> str:
    """`on`, `off`, or `auto` where a trial is left to decide."""
    values = TENSOR_TYPES_BY_NAME[flags.get(args.CACHE_TYPE_V, "f16").upper()]
    choice = flags.get(args.FLASH_ATTENTION, "auto") if hparams.row.flash_attention else "off"
    if flags[args.SPLIT_MODE] == "tensor":
        if choice == "off":
            raise refusal(Message("-sm tensor needs flash attention."), Message("Use -fa on, or -sm layer."))
        return "on"
    return "on" if choice == "auto" and values.quantized and build >= builds.QUANTIZED_VALUES_FORCE_FLASH else choice


def _check_cache_types(
    hparams: HParams, build: int, flash_attention: bool, keys: TensorType, values: TensorType
) -> None:
    if values.quantized and not flash_attention:
        raise refusal(
            Message(
                "A {type} V cache needs flash attention, which is off or has no kernel for it here.",
                type=values.name.lower(),
            ),
            Message("Use -ctv f16, or -fa on with q8_0 for both -ctk and -ctv."),
        )
    for kind in hparams.cached_kinds:
        if kind.cache == "latent" and keys is not values and build >= builds.LATENT_TYPES_MUST_MATCH:
            message = Message("Latent attention keeps K and V in one cache.")
            raise refusal(message, Message("Give -ctk and -ctv the same type."))
        if kind.cache == "latent" and keys.name == "F8_E4M3":
            raise refusal(Message("Latent attention cannot use an f8_e4m3 cache."), Message("Use q8_0 or f16."))
        for flag, type, length in (("-ctk", keys, kind.key_length), ("-ctv", values, kind.value_length)):
            if length % type.block_elements:
                raise refusal(
                    Message(
                        "{type} packs {count} values a block, which does not divide this model's head "
                        "size of {length}.",
                        type=type.name.lower(),
                        count=type.block_elements,
                        length=length,
                    ),
                    Message("Use {flag} f16.", flag=flag),
                )
