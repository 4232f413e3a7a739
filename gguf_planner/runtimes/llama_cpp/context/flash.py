"""src/llama-context.cpp - Whether `-fa auto` and row lists come out on: llama.cpp checks that a small graph's attention
stays on its layer."""

from functools import lru_cache

from gguf_planner.core.machine import Backend, Machine
from gguf_planner.core.tensor_types import TensorType
from gguf_planner.core.usage import FlashFallback
from gguf_planner.ggml import builds
from gguf_planner.ggml.backends.table import OFFLOAD_MIN_BATCH, TRAITS, reads_cache_rows
from gguf_planner.runtimes.llama_cpp.context.cparams import CParams
from gguf_planner.runtimes.llama_cpp.context.kv_cache import rotations
from gguf_planner.runtimes.llama_cpp.loader.hparams import HParams
from gguf_planner.runtimes.llama_cpp.loader.placement import Placement, backend_of


def has_kernels(hparams: HParams, backend: Backend, build: int, keys: TensorType, values: TensorType) -> bool:
    traits = TRAITS[backend]
    if hparams.cached_kinds and not traits.flash_types(keys, values, build):
        return False
    return all(
        traits.flash_heads(kind.key_length, kind.value_length, kind.heads // kind.kv_heads)
        for kind in hparams.kinds
        if kind.kv_heads and (kind.cache or hparams.row.encoder)
    )


def fallback(hparams: HParams, placement: Placement, cparams: CParams, machine: Machine) -> FlashFallback | None:
    """Forced on where a GPU has no kernel, it loads all the same, and the scheduler gives each node to the CPU."""
    if not cparams.flash_attention:
        return "off" if hparams.cached_kinds or hparams.row.encoder else None
    backends = {backend_of(machine, placement.gpus[device]) for device in set(placement.layers) - {placement.host}}
    able = all(has_kernels(hparams, each, cparams.build, cparams.key_type, cparams.value_type) for each in backends)
    return None if able else "cpu"


def strays(
    hparams: HParams, placement: Placement, build: int, *, slots: int, op_offload: bool, kv_offload: bool
) -> bool:
    """Whether the scheduler would pull the trial's attention off some layer's device. The trial has a token a slot."""
    host = placement.host
    for index, block in hparams.runs:
        # A bias is worked out after the store into the cache, so attention follows the weights that a repeat reads.
        if (
            "biased" in hparams.kinds[hparams.layers[index]].traits
            and placement.layers[index] != placement.layers[block]
        ):
            return True
    for index in hparams.attending:
        device, moves = placement.layers[index], placement.moves[index]
        if device != host and kv_offload and not moves:
            continue
        kind = hparams.kinds[hparams.layers[index]]
        if (device == host or not kv_offload) and (loader := _next_to_load_state(hparams, index)) is not None:
            # Attention lies between a store on the host and that load, and follows the load.
            if device != (placement.layers[loader] if kv_offload else host):
                return True
        elif device == host and op_offload:
            # With no store into the cache between them, attention follows the queries' norm to the GPU.
            follows_norm = kind.cache == "borrowed" and "attn_q_norm" in kind.shapes
            if slots * (kind.heads if follows_norm else 1) >= OFFLOAD_MIN_BATCH:
                return True
        elif device != host and moves:
            if not kv_offload and ("attn_output", host) in moves and slots < OFFLOAD_MIN_BATCH:
                return True
            if build < builds.SINKS_PLACE_NOTHING and any(role == "attn_sinks" for role, _ in moves):
                return True
    return False


@lru_cache(maxsize=16)
def straying_cuts(hparams: HParams) -> frozenset[int]:
    """The layers that make the trial stray if they are the first on a GPU: they part an attention from that load."""
    loaders = {index: _next_to_load_state(hparams, index) or index for index in hparams.attending}
    return frozenset(cut for index, loader in loaders.items() for cut in range(index + 1, loader + 1))


def keeps_rows(hparams: HParams, placement: Placement, cparams: CParams, machine: Machine, *, op_offload: bool) -> bool:
    """The same trial for row lists, which is made under `-fa on` too."""

    def able(device: int) -> bool:
        gpu = placement.gpus[device]
        backend = backend_of(machine, gpu)
        return all(
            reads_cache_rows(backend, machine.gpus[gpu].chip, kind.key_length) for kind in hparams.cached_kinds
        ) and has_kernels(hparams, backend, cparams.build, cparams.key_type, cparams.value_type)

    placed = set(zip(hparams.layers, placement.layers, strict=False))
    attending = [(hparams.kinds[number], device) for number, device in placed if hparams.kinds[number].cache]
    gpus = {device for _, device in attending} - {placement.host}
    if not all(map(able, gpus)):
        return False
    if not gpus and not (placement.gpus and able(0)):
        return True  # nothing can pull it off the host
    for kind, device in attending:
        if op_offload and device != 0 and (device == placement.host or not cparams.kv_offload) and able(0):
            # A rotation in RAM has many rows for each token, so the first GPU takes it over, and attention with it.
            keys, values = rotations(hparams, kind, cparams)
            side, length = (values, kind.value_length) if kind.cache == "own" else (values or keys, kind.key_length)
            if side and kind.cache != "latent" and cparams.slots * kind.heads * length >= OFFLOAD_MIN_BATCH * side:
                return False
    return not strays(
        hparams, placement, cparams.build, slots=cparams.slots, op_offload=op_offload, kv_offload=cparams.kv_offload
    )


def _next_to_load_state(hparams: HParams, attending: int) -> int | None:
    """The layer whose state is loaded straight after this layer's attention, before its output projection."""
    for index in range(attending, len(hparams.layers)):
        kind = hparams.kinds[hparams.layers[index]]
        if kind.loads_state_first:
            return index
        if "ffn_down_exps" in kind.shapes or (index > attending and kind.mixes):
            break
    return None
