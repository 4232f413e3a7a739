"""src/llama-model-loader.cpp - The weights on each device, and how many of the host's are only pages of the file."""

from collections.abc import Iterable
from typing import cast

from gguf_planner.core.frozen import frozen
from gguf_planner.core.machine import Machine
from gguf_planner.core.model import Tensor
from gguf_planner.core.tensor_types import TENSOR_TYPES_BY_NAME
from gguf_planner.core.units import GIB
from gguf_planner.flags.flags import Flags
from gguf_planner.ggml import builds
from gguf_planner.ggml.backends.table import TRAITS
from gguf_planner.runtimes.llama_cpp import args
from gguf_planner.runtimes.llama_cpp.args import meaning
from gguf_planner.runtimes.llama_cpp.companions.speculation import uses_mtp
from gguf_planner.runtimes.llama_cpp.loader.inventory import Inventory
from gguf_planner.runtimes.llama_cpp.loader.placement import INPUT_ROLES, Placement, shared_tensors

REPACKED_ROWS = 8
"""The CPU backend interleaves this many rows, and leaves a tensor alone if they do not divide it."""
LAZY_FROM = 4 * GIB


@frozen
class LoadedWeights:
    devices: tuple[int, ...]
    mapped: tuple[int, ...]
    on_demand: int
    """Of the host's mapped weights."""
    kept: list[int]
    moved: list[int]
    """For each block and the output layer: the bytes on its device, and those moved elsewhere."""


def weigh(inventory: Inventory, placement: Placement, flags: Flags, machine: Machine, build: int) -> LoadedWeights:
    host = placement.host
    repacked = _repacked_types(placement, flags, machine)
    devices = [0] * (host + 1)
    resident = 0
    with_nextn = build < inventory.hparams.row.loads_nextn_until or uses_mtp(flags)
    loaded = len(inventory.layers if with_nextn else inventory.hparams.layers)
    moved = [0] * (len(inventory.layers) + 1)
    kept = [*inventory.layer_bytes[:loaded], *moved[loaded:]]
    for index, device, moves in zip(range(loaded), placement.layers, placement.moves, strict=False):
        if moves:
            tensors = inventory.layers[index]
            for role, target in moves:
                devices[target] += (size := tensors[role].bytes)
                moved[index] += size
            kept[index] -= moved[index]
            if repacked:
                targets = dict(moves)
                resident += _repacked((t for role, t in tensors.items() if targets.get(role, device) == host), repacked)
        elif repacked and device == host:
            resident += _repacked_by_layer(inventory, repacked)[index]
        devices[device] += kept[index]

    for role, tensor in shared_tensors(inventory).items():
        device = placement.shared[role]
        copied = _repacked([tensor], repacked) if device == host and role not in INPUT_ROLES else 0
        tied = role not in inventory.shared and build >= inventory.hparams.row.ties_twice_until
        if tied and device == placement.shared["token_embd"] and not copied:
            continue  # one buffer holds a tensor once
        devices[device] += tensor.bytes
        resident += copied
        if role.startswith("output"):
            (kept if device == placement.layers[-1] else moved)[-1] += tensor.bytes
    mapped = _mapped(inventory, placement, flags, machine, build, devices, resident)
    on_demand = min(mapped[-1], _lazy_bytes(inventory, flags, build))
    if maps_span(flags, machine, build) and placement.gpus and machine.gpus[placement.gpus[-1]].kind == "gpu":
        between = max(0, _span(inventory, placement, host - 1, loaded) - devices[-2])
        devices[-2] += between
        mapped = (*mapped[:-2], mapped[-2] and devices[-2], mapped[-1])
        on_demand = min(mapped[-1], max(on_demand, between))
    return LoadedWeights(devices=tuple(devices), mapped=mapped, on_demand=on_demand, kept=kept, moved=moved)


def maps_span(flags: Flags, machine: Machine, build: int) -> bool:
    """Whether the GPU's buffer takes in, and so holds in RAM, all that lies between its tensors in the file."""
    is_mapped = meaning.load_mode(flags) in ("auto", "mmap", "mmap+mlock")
    return TRAITS[machine.backend].maps_weights and is_mapped and build < builds.METAL_MAPS_RANGES


def _span(inventory: Inventory, placement: Placement, device: int, loaded: int) -> int:
    own = [tensor for role, tensor in shared_tensors(inventory).items() if placement.shared[role] == device]
    for tensors, usual, moves in zip(inventory.layers[:loaded], placement.layers, placement.moves, strict=False):
        targets = dict(moves)
        own += [tensor for role, tensor in tensors.items() if targets.get(role, usual) == device]
    files = ([tensor for tensor in own if tensor.shard == shard] for shard in {tensor.shard for tensor in own})
    return sum(max(t.offset + t.bytes for t in file) - min(t.offset for t in file) for file in files)


def _repacked_types(placement: Placement, flags: Flags, machine: Machine) -> frozenset[int]:
    """The CPU rearranges matrices into ordinary RAM, unless a GPU's pinned buffer takes them first."""
    traits = TRAITS[machine.backend]
    local = any(machine.gpus[index].kind == "gpu" for index in placement.gpus)
    if not flags.get(args.REPACK, True) or (local and traits.pins_host_memory and not flags[args.NO_HOST]):
        return frozenset()
    return frozenset(TENSOR_TYPES_BY_NAME[name].id for name in traits.repacked)


def _repacked(tensors: Iterable[Tensor], types: frozenset[int]) -> int:
    return sum(t.bytes for t in tensors if t.type in types and len(t.shape) > 1 and t.shape[1] % REPACKED_ROWS == 0)


def _repacked_by_layer(inventory: Inventory, types: frozenset[int]) -> list[int]:
    if types not in inventory.derived:
        inventory.derived[types] = [_repacked(layer.values(), types) for layer in inventory.layers]
    return cast(list[int], inventory.derived[types])


def _mapped(
    inventory: Inventory,
    placement: Placement,
    flags: Flags,
    machine: Machine,
    build: int,
    devices: list[int],
    resident: int,
) -> tuple[int, ...]:
    gpus = [machine.gpus[index] for index in placement.gpus]
    maps_on_gpu = TRAITS[machine.backend].maps_weights
    mode = meaning.load_mode(flags)
    if mode == "auto":
        integrated = not maps_on_gpu and any(gpu.unified for gpu in gpus)
        is_direct = build >= builds.DIRECT_IO_BY_DEFAULT and build < builds.MAPS_BY_DEFAULT_AGAIN
        mode = "none" if is_direct or (integrated and build >= builds.AUTO_LOAD_MODE) else "mmap"
    if mode != "mmap":
        return (*[0] * len(gpus), _lazy_bytes(inventory, flags, build))
    on_gpus = [weights if maps_on_gpu and gpu.kind == "gpu" else 0 for gpu, weights in zip(gpus, devices, strict=False)]
    return (*on_gpus, devices[-1] - resident)


def _lazy_bytes(inventory: Inventory, flags: Flags, build: int) -> int:
    lookup = inventory.shared.get("per_layer_token_embd")
    mode = flags.get(args.LAZY_MODE, "auto")
    if lookup is None or build < builds.LAZY_TABLES or mode == "off" or not inventory.hparams.row.lazy_table:
        return 0
    return lookup.bytes if mode == "on" or lookup.bytes > LAZY_FROM else 0
