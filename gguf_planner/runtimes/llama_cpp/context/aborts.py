"""ggml's fixed limits, past which llama.cpp aborts however much memory is free."""

from collections.abc import Sequence
from functools import lru_cache

from gguf_planner.core.frozen import replace
from gguf_planner.core.machine import Machine
from gguf_planner.core.message import Message, joined, template
from gguf_planner.core.model import Model
from gguf_planner.core.units import format_size
from gguf_planner.ggml import builds
from gguf_planner.ggml.backends.table import TRAITS
from gguf_planner.ggml.sched import Scheduler, overfills_a_split
from gguf_planner.runtimes.llama_cpp.context import kv_cache
from gguf_planner.runtimes.llama_cpp.context.compute import graph_params, replay_for, scheduler_for
from gguf_planner.runtimes.llama_cpp.context.cparams import CELL_PADDING
from gguf_planner.runtimes.llama_cpp.context.graph_budget import outgrown_graph
from gguf_planner.runtimes.llama_cpp.graph.stack import build_graph
from gguf_planner.runtimes.llama_cpp.graph.text import GraphParams
from gguf_planner.runtimes.llama_cpp.loader.load import Load
from gguf_planner.runtimes.llama_cpp.loader.misshapen import HEADER_FAULTS
from gguf_planner.runtimes.llama_cpp.loader.placement import backend_of, shared_tensors

MOST_BACKENDS = 16
"""The scheduler's, the CPU among them."""
BAD_SPLIT = Message(
    "This build of llama.cpp aborts on this split of the layers: too many tensors cross to one GPU at once. "
    "Change -ts or -ngl, or update llama.cpp."
)
LARGE_ACTIVATION = Message(
    "This build of llama.cpp fails to load: one compute buffer is larger than Vulkan allows. "
    "Lower -ub or -c, use -fa on, or update llama.cpp."
)
ROTATED_VIEW = Message(
    "This build of llama.cpp aborts on this model with a quantized cache. Use -ctk f16 -ctv f16, or update llama.cpp."
)
_LARGE_TENSOR = template("llama.cpp fails to load: {what} needs one buffer of {size}, more than Vulkan allows. {step}")


def abort_of(load: Load, machine: Machine, *, graphs: bool) -> str | None:
    """Without `graphs`, only what needs no graph of this placement."""
    found = outgrown_graph(load, machine) or _too_many_gpus(load) or _oversized_tensor(load, machine)
    found = found or (ROTATED_VIEW if _rotates_a_view(load, machine) else None)
    if found or not graphs:
        return found
    if _has_large_activation(load, machine):
        return LARGE_ACTIVATION
    return BAD_SPLIT if _splits_badly(load, machine) else None


def of_draft(cause: str) -> str:
    return joined((Message("The draft model is the obstacle."), cause))


def may_abort_unseen(split: Sequence[Model], machine: Machine, build: int) -> bool:
    """Whether a placement may abort in a way that only its own graph shows. `split` may lie on several devices."""
    oldest = min(builds.readings(build))
    if oldest < builds.VULKAN_DECLINES_LARGE and any(
        TRAITS[backend_of(machine, gpu)].largest_tensor for gpu in range(len(machine.gpus))
    ):
        return True
    return oldest < builds.UNLIMITED_SPLIT_INPUTS and any(
        "per_layer_model_proj.weight" in model.tensors or model.get("attention.shared_kv_layers") for model in split
    )


def _too_many_gpus(load: Load) -> Message | None:
    count = len(load.placement.gpus)
    most = MOST_BACKENDS if load.placement.split_mode == "tensor" else MOST_BACKENDS - 1
    if count <= most:
        return None
    return Message("llama.cpp aborts with {count} GPUs. Name {most} at most with -dev.", count=count, most=most)


def _limits(load: Load, machine: Machine) -> dict[int, int]:
    """The largest buffer of each device that has such a limit."""
    limits = (TRAITS[backend_of(machine, gpu)].largest_tensor for gpu in load.placement.gpus)
    return {device: limit for device, limit in enumerate(limits) if limit}


def _oversized_tensor(load: Load, machine: Machine) -> Message | None:
    """A buffer holds whole tensors. Only a weight that nothing forces onto the GPU can stay in RAM instead."""
    if not (limits := _limits(load, machine)):
        return None
    inventory, placement, cparams = load.inventory, load.placement, load.cparams
    hparams = inventory.hparams
    for number, device in sorted(set(zip(hparams.layers, placement.layers, strict=False))):
        kind = hparams.kinds[number]
        if kind.cache in ("own", "latent") and cparams.kv_offload and device in limits:
            values = cparams.value_type.row_bytes(kv_cache.value_width(hparams, kind, cparams))
            row = max(values, kv_cache.cell_bytes(hparams, kind, cparams) - values)
            if (size := row * kv_cache.cells_of(kind, cparams) * cparams.streams) > limits[device]:
                step = Message("Lower -c, or use a smaller cache type.")
                return _LARGE_TENSOR(what=Message("a layer's cache"), size=format_size(size), step=step)
    if inventory.largest_tensor <= min(limits.values()):
        return None
    placed = [(tensor, placement.shared[role]) for role, tensor in shared_tensors(inventory).items()]
    for layer, device, moves in zip(
        inventory.layers[: len(hparams.layers)], placement.layers, placement.moves, strict=False
    ):
        placed += [(tensor, dict(moves).get(role, device)) for role, tensor in layer.items()]
    for tensor, device in placed:
        if tensor.bytes > limits.get(device, tensor.bytes):
            step = Message("Keep that tensor in RAM with -ot.")
            return _LARGE_TENSOR(what=tensor.name, size=format_size(tensor.bytes), step=step)
    return None


def _rotates_a_view(load: Load, machine: Machine) -> bool:
    hparams, cparams = load.inventory.hparams, load.cparams
    rotations = (side for kind in hparams.cached_kinds for side in kv_cache.rotations(hparams, kind, cparams))
    if cparams.build >= builds.ROTATES_VIEWS or not any(rotations):
        return False
    params = graph_params(load.inventory, load.placement, cparams, machine)
    first_of_each = {layer.kind: index for index, layer in reversed(list(enumerate(params.dev_layers)))}
    try:
        return build_graph(params, sorted(first_of_each.values())).rotates_view
    except HEADER_FAULTS:
        return False


def _has_large_activation(load: Load, machine: Machine) -> bool:
    if load.cparams.build >= builds.VULKAN_DECLINES_LARGE or not (limits := _limits(load, machine)):
        return False
    params = graph_params(load.inventory, load.placement, load.cparams, machine)
    replay = replay_for(params, scheduler_for(load.placement, load.cparams, machine), True).replay
    return any(replay.largest_tensor(device) > limit for device, limit in limits.items())


def _splits_badly(load: Load, machine: Machine) -> bool:
    """Only layers that each read something more from another device can fill a split."""
    hparams, placement = load.inventory.hparams, load.placement
    reads_afar = "per_layer_model_proj" in hparams.shapes or any(kind.cache == "borrowed" for kind in hparams.kinds)
    if load.cparams.build >= builds.UNLIMITED_SPLIT_INPUTS or not reads_afar or len(set(placement.layers)) < 2:
        return False
    prompt = replace(load.cparams, cells=CELL_PADDING, sliding_cells=CELL_PADDING)
    batches = [replace(prompt, tokens=prompt.slots, outputs=prompt.slots)]
    if not placement.full_offload or placement.overridden:  # a prompt borrows weights from RAM, and is cut otherwise
        batches.append(prompt)
    scheduler = scheduler_for(placement, load.cparams, machine)
    # The load keeps nodes pinned to their layers, and the dry run before it does not.
    return any(
        _overfills(replace(graph_params(load.inventory, placement, batch, machine), pins=pins), scheduler)
        for batch in batches
        for pins in (True, False)
    )


@lru_cache(maxsize=256)
def _overfills(params: GraphParams, scheduler: Scheduler) -> bool:
    try:
        return overfills_a_split(build_graph(params, range(len(params.dev_layers))), scheduler)
    except HEADER_FAULTS:
        return False  # the estimate will be rough, and say so
