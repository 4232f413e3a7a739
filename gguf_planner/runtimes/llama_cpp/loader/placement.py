"""src/llama-model.cpp - A device for each layer and tensor.

A device here is a place in llama.cpp's own list: the GPUs in use, in order, and then the host.
"""

import struct
from bisect import bisect_right
from collections.abc import Iterator, Mapping, Sequence
from functools import lru_cache
from itertools import accumulate
from typing import NamedTuple, cast

from gguf_planner.core.frozen import frozen
from gguf_planner.core.machine import Backend, Machine
from gguf_planner.core.message import Message
from gguf_planner.core.model import Tensor
from gguf_planner.core.tensor_types import TENSOR_TYPES
from gguf_planner.flags.flags import Flags
from gguf_planner.ggml import builds
from gguf_planner.ggml.backends.table import TRAITS
from gguf_planner.runtimes.llama_cpp import args
from gguf_planner.runtimes.llama_cpp.args import meaning
from gguf_planner.runtimes.llama_cpp.args.patterns import searcher
from gguf_planner.runtimes.llama_cpp.loader.hparams import MOST_LAYERS
from gguf_planner.runtimes.llama_cpp.loader.inventory import Inventory
from gguf_planner.runtimes.llama_cpp.loader.skeleton import Skeleton
from gguf_planner.runtimes.llama_cpp.refusal import refusal

Moves = tuple[tuple[str, int], ...]
"""Roles that lie apart from their layer, and their devices."""
_Roles = tuple[tuple[str, ...], ...]

INPUT_ROLES = frozenset({"token_embd", "position_embd", "token_types", "per_layer_token_embd"})
FIRST_LAYER_ROLES = ("token_embd_norm", "per_layer_model_proj", "per_layer_proj_norm", "res_scale_in")
KEPT_PATTERNS = 64


@frozen
class Placement:
    gpus: tuple[int, ...]
    """For each device but the host, its index in the machine."""
    shares: tuple[float, ...]
    """Of one, for each GPU."""
    split_mode: str
    gpu_layers: int
    layers: tuple[int, ...]
    """The device of each block, nextn ones included, and then of the output layer."""
    moves: tuple[Moves, ...]
    """For each block."""
    oversized: _Roles
    """For each block, the roles that no GPU can hold, and so none can borrow for a batch either."""
    shared: Mapping[str, int]
    """The device of each tensor outside the blocks. A tied `output` is among them."""
    overridden: bool

    @property
    def host(self) -> int:
        return len(self.gpus)

    @property
    def full_offload(self) -> bool:
        return bool(self.gpus) and self.gpu_layers == len(self.layers)


class _Rule(NamedTuple):
    pattern: str
    device: int
    blocks: int = MOST_LAYERS
    """It applies to this many, from the first."""


def backend_of(machine: Machine, index: int) -> Backend:
    """An RPC device that does not name its backend is taken for the commonest."""
    gpu = machine.gpus[index]
    return gpu.backend or ("cuda" if gpu.kind == "rpc" and machine.backend == "cpu" else machine.backend)


def place(inventory: Inventory, flags: Flags, machine: Machine, build: int) -> Placement:
    gpus = _gpus_in_use(flags, machine)
    mode = flags.get(args.SPLIT_MODE, "layer") if gpus else "layer"
    _check_split_mode(mode, inventory, machine, build)
    shares = _shares(flags, machine, gpus)
    places = len(inventory.layers) + 1
    typed = flags.get(args.GPU_LAYERS, -1)
    count = (places if typed < 0 else min(typed, places)) if gpus else 0
    # Tensor parallelism makes one device of them all.
    layers = _layer_devices(places, count, (1.0,) if mode == "tensor" else shares, len(gpus), build)
    rules = tuple(_rules(flags, machine, gpus))
    limit = TRAITS[machine.backend].largest_tensor if gpus and build >= builds.VULKAN_DECLINES_LARGE else None
    limit = limit if limit and inventory.largest_tensor > limit else None
    total, oversized = sum(shares), _oversized(inventory, limit)
    stranded = _stranded(inventory, len(gpus), machine.backend, build)
    return Placement(
        gpus=gpus,
        shares=tuple(share / total for share in shares),
        split_mode=mode,
        gpu_layers=count,
        layers=layers,
        moves=_moves(inventory.skeleton, layers, (*rules, *stranded), oversized, len(gpus)),
        oversized=oversized,
        shared=_shared_devices(inventory, layers, rules, limit, len(gpus), build),
        overridden=bool(rules),
    )


def _gpus_in_use(flags: Flags, machine: Machine) -> tuple[int, ...]:
    named = flags[args.DEVICES]
    if named is None:
        gpus = [index for index, gpu in enumerate(machine.gpus) if gpu.kind == "rpc" or machine.backend != "cpu"]
        # Integrated GPUs are used only when there is no discrete one.
        if any(machine.gpus[index].kind == "gpu" and not machine.gpus[index].unified for index in gpus):
            gpus = [index for index in gpus if machine.gpus[index].kind == "rpc" or not machine.gpus[index].unified]
    else:
        gpus = list(dict.fromkeys(_index_of(name, "-dev", machine) for name in named))
    if flags[args.SPLIT_MODE] != "none" or not gpus:
        return tuple(gpus)
    main = flags.get(args.MAIN_GPU, 0)
    if main >= len(gpus):
        message = Message("-mg {main} names no GPU: they count from 0 to {last}.", main=main, last=len(gpus) - 1)
        raise refusal(message, Message("Choose one of those."))
    return (gpus[main],) if main >= 0 else ()


def _index_of(name: str, flag: str, machine: Machine) -> int:
    names = machine.device_names
    if name not in names:
        known = (
            Message("This machine has {names}.", names=", ".join(names))
            if names
            else Message("This machine has no GPU.")
        )
        raise refusal(Message("{flag} names {name}, which is not here.", flag=flag, name=name), known)
    return names.index(name)


def _check_split_mode(mode: str, inventory: Inventory, machine: Machine, build: int) -> None:
    if mode == "row" and build >= builds.NO_ROW_SPLIT:
        message = Message("Build {build} has no -sm row on {backend}.", build=build, backend=machine.backend)
        raise refusal(message, Message("Use -sm layer or -sm tensor."))
    if mode == "tensor" and not inventory.hparams.row.tensor_split:
        raise refusal(
            Message("-sm tensor does not take the {architecture} architecture.", architecture=inventory.hparams.name),
            Message("Use -sm layer."),
        )


def _shares(flags: Flags, machine: Machine, gpus: tuple[int, ...]) -> tuple[float, ...]:
    if len(gpus) == 1:
        return (1.0,)
    typed = (*flags.get(args.TENSOR_SPLIT, ()), *[0.0] * len(gpus))[: len(gpus)]
    if sum(map(_single, typed)):
        return typed
    free = [machine.gpus[index].free for index in gpus]
    known = [amount for amount in free if amount]
    if not known or flags[args.SPLIT_MODE] == "tensor":
        return (1.0,) * len(gpus)
    # A device that did not answer is given an average share.
    return tuple(sum(known) / len(known) if amount is None else float(amount) for amount in free)


def _single(value: float) -> float:
    """llama.cpp splits in float32, and a layer on a boundary goes the way that it rounds."""
    return cast(float, struct.unpack("f", struct.pack("f", value))[0])


def _layer_devices(places: int, count: int, shares: Sequence[float], host: int, build: int) -> tuple[int, ...]:
    if len(shares) > 1:
        sums = list(accumulate(map(_single, shares), lambda a, b: _single(a + b)))
        bounds = [_single(running / sums[-1]) for running in sums]
        offloaded = [bisect_right(bounds, _single(index / count)) for index in range(count)]
    else:
        offloaded = [0] * count
    if build < builds.OUTPUT_LAYER_FIRST and count < places:
        return (*[host] * (places - count - 1), *offloaded, host)
    return (*[host] * (places - count), *offloaded)


def _rules(flags: Flags, machine: Machine, gpus: tuple[int, ...]) -> Iterator[_Rule]:
    host = len(gpus)
    for entry in flags.entries:
        if entry.flag is args.OVERRIDE_TENSOR:
            yield from (_Rule(pattern, _buffer_device(name, machine, gpus)) for pattern, name in entry.value)
        elif entry.flag is args.CPU_MOE and entry.value:
            yield _Rule(meaning.EXPERTS, host)
        elif entry.flag is args.N_CPU_MOE and entry.value:
            yield _Rule(r"blk\.\d+" + meaning.EXPERTS, host, entry.value)
        elif entry.flag is args.N_CPU_FFN and entry.value:
            yield _Rule(r"blk\.\d+" + meaning.FEED_FORWARD, host, entry.value)


def _buffer_device(name: str, machine: Machine, gpus: tuple[int, ...]) -> int:
    if name == "CPU":
        return len(gpus)
    index = _index_of(name, "-ot", machine)
    if index not in gpus:
        message = Message("-ot sends tensors to {name}, which -dev or -sm none leaves out.", name=name)
        raise refusal(message, Message("Use one or the other."))
    return gpus.index(index)


def _matches(skeleton: Skeleton, pattern: str) -> list[list[str]]:
    known = skeleton.matches
    if (found := known.get(pattern)) is None:
        if len(known) >= KEPT_PATTERNS:
            known.clear()
        search = searcher(pattern)
        found = known[pattern] = [[role for role, name in layer.items() if search(name)] for layer in skeleton.layers]
    return found


def _stranded(inventory: Inventory, host: int, backend: Backend, build: int) -> tuple[_Rule, ...]:
    """Weights that stay on the host because the GPU lacks the operation that llama.cpp tries them with."""
    keys, patterns = inventory.hparams.keys, []
    if build < builds.LATENT_EXPERTS_ON_GPU and keys.count("moe_latent_size"):
        types = (layer["ffn_latent_down"].type for layer in inventory.layers if "ffn_latent_down" in layer)
        if any(type in TENSOR_TYPES and TENSOR_TYPES[type].quantized for type in types):
            patterns.append(r"\.ffn_latent_(up|down)\.weight")
    first_mamba = backend == "vulkan" and any("ssm_x" in kind.shapes for kind in inventory.hparams.kinds)
    if first_mamba or (build < builds.DECAY_WITHOUT_SCAN and "kda.head_dim" in keys):
        patterns.append(r"\.ssm_a$")
    return tuple(_Rule(pattern, host) for pattern in patterns)


@lru_cache(maxsize=16)
def _moves(
    skeleton: Skeleton, layers: tuple[int, ...], rules: tuple[_Rule, ...], oversized: _Roles, host: int
) -> tuple[Moves, ...]:
    if not rules and not any(oversized):
        return ((),) * len(oversized)
    matches = [(rule, _matches(skeleton, rule.pattern)) for rule in reversed(rules)]  # the first match wins
    moves = []
    for index, too_large in enumerate(oversized):
        devices = dict.fromkeys(too_large, host)
        for rule, roles in matches:
            if index < rule.blocks and roles[index]:
                devices.update(dict.fromkeys(roles[index], rule.device))
        moved = [move for move in devices.items() if move[1] != layers[index]] if devices else ()
        moves.append(tuple(sorted(moved)))
    return tuple(moves)


def _oversized(inventory: Inventory, limit: int | None) -> _Roles:
    if not limit:
        return ((),) * len(inventory.layers)
    return tuple(tuple(sorted(role for role, t in layer.items() if t.bytes > limit)) for layer in inventory.layers)


def shared_tensors(inventory: Inventory) -> Mapping[str, Tensor]:
    """With no `output`, llama.cpp loads `token_embd` again under its own name, so -ot moves both."""
    row, shared = inventory.hparams.row, inventory.shared
    tied = not row.encoder if row.ties_output is None else row.ties_output
    return {"output": shared["token_embd"], **shared} if tied and "token_embd" in shared else shared


def _shared_devices(
    inventory: Inventory, layers: tuple[int, ...], rules: tuple[_Rule, ...], limit: int | None, host: int, build: int
) -> dict[str, int]:
    devices = {}
    # LFM2 gives its last norm the name of the first.
    last_norm = None if "output_norm" in inventory.shared or inventory.hparams.row.encoder else "token_embd_norm"
    for role, tensor in shared_tensors(inventory).items():
        usual = layers[0] if role.startswith(FIRST_LAYER_ROLES) and role != last_norm else layers[-1]
        if role.startswith("per_layer_") and build < builds.LAYER_TABLE_IS_INPUT:
            usual = layers[-1]
        elif role in INPUT_ROLES:
            usual = host
        if limit and tensor.bytes > limit:
            usual = host
        devices[role] = next((rule.device for rule in rules if searcher(rule.pattern)(tensor.name)), usual)
    return devices
