"""src/llama-adapter.cpp - LoRA adapters and control vectors. Each piece lies on the device of what it changes."""

from collections import Counter
from collections.abc import Sequence
from typing import NamedTuple
from weakref import WeakKeyDictionary

from gguf_planner.core.frozen import replace
from gguf_planner.core.machine import Machine
from gguf_planner.core.message import Message
from gguf_planner.core.model import Model, ModelSet
from gguf_planner.core.usage import Part
from gguf_planner.flags.flags import Flags
from gguf_planner.ggml import builds
from gguf_planner.ggml.node import SHARED
from gguf_planner.runtimes.llama_cpp import args
from gguf_planner.runtimes.llama_cpp.companions.adapter_nodes import STEERED
from gguf_planner.runtimes.llama_cpp.companions.use import CompanionUse
from gguf_planner.runtimes.llama_cpp.context.kv_cache import FLOAT_BYTES
from gguf_planner.runtimes.llama_cpp.loader.inventory import Inventory
from gguf_planner.runtimes.llama_cpp.loader.load import Load
from gguf_planner.runtimes.llama_cpp.refusal import refusal


class Pair(NamedTuple):
    """The two thin matrices that change one tensor."""

    layer: int
    role: str
    rank: int
    bytes: int


_pairs: WeakKeyDictionary[Model, tuple[Inventory, tuple[Pair, ...]]] = WeakKeyDictionary()


def adapted(load: Load, model_set: ModelSet, flags: Flags) -> Load:
    """With what adapters and control vectors do to its graph."""
    if not (model_set.adapters or model_set.control_vectors):
        return load
    layers = len(load.inventory.hparams.layers)
    first, last = flags.get(args.CONTROL_VECTOR_LAYERS, (1, layers))
    steered = range(max(first, 1), min(last + 1, layers)) if model_set.control_vectors else ()
    ranks = {index: [STEERED] for index in steered}
    for adapter in model_set.adapters:
        for pair in pairs_of(adapter, load.inventory):
            ranks.setdefault(pair.layer, []).append((pair.role, pair.rank))
    adapters = tuple(tuple(ranks.get(place, ())) for place in (*range(layers), SHARED))
    every_expert = _reserves_in_warm_up(flags, load.cparams.build)
    return replace(load, cparams=replace(load.cparams, adapters=adapters, every_expert=every_expert))


def _reserves_in_warm_up(flags: Flags, build: int) -> bool:
    """Applying one makes the next batch reserve again, and that batch is the warm-up."""
    warms_up = [entry.value for entry in flags.entries if "--warmup" in entry.flag.names]
    return build < builds.ORDINARY_WARM_UP and (not warms_up or bool(warms_up[-1]))


def adapter_use(adapters: Sequence[Model], load: Load, machine: Machine) -> CompanionUse:
    placement = load.placement
    moves = [dict(moved) for moved in placement.moves]
    sizes: Counter[int] = Counter()
    for adapter in adapters:
        for layer, role, _, size in pairs_of(adapter, load.inventory):
            sizes[placement.shared[role] if layer == SHARED else moves[layer].get(role, placement.layers[layer])] += (
                size
            )
    return _use(Message("Adapters"), sizes, load, machine)


def control_vector_use(load: Load, machine: Machine) -> CompanionUse:
    """However many there are, they are summed into one row for each layer but the first."""
    hparams = load.inventory.hparams
    rows = Counter(load.placement.layers[1 : len(hparams.layers)])
    return _use(
        Message("Control vectors"), {d: count * hparams.width * FLOAT_BYTES for d, count in rows.items()}, load, machine
    )


def _use(name: str, sizes: dict[int, int], load: Load, machine: Machine) -> CompanionUse:
    indexes = (*load.placement.gpus, len(machine.gpus))
    return CompanionUse(parts={indexes[device]: Part(name=name, weights=size) for device, size in sizes.items()})


def pairs_of(adapter: Model, base: Inventory) -> tuple[Pair, ...]:
    known = _pairs.get(adapter)
    if known is None or known[0] is not base:
        known = _pairs[adapter] = base, _read_pairs(adapter, base)
    return known[1]


def _read_pairs(adapter: Model, base: Inventory) -> tuple[Pair, ...]:
    next_step = Message("Give --lora an adapter that was made for this model.")
    if adapter.text("adapter.type") != "lora":
        raise refusal(Message("The file is not a LoRA adapter."), next_step)
    if adapter.architecture != base.hparams.name:
        message = Message("The adapter is for the {architecture} architecture.", architecture=adapter.architecture[:64])
        raise refusal(message, next_step)
    places = {tensor.name: (SHARED, role, tensor) for role, tensor in base.shared.items()}
    for index, block in enumerate(base.layers):
        places |= {tensor.name: (index, role, tensor) for role, tensor in block.items()}
    pairs = []
    for name in sorted({name[:-7] for name in adapter.tensors if name.endswith((".lora_a", ".lora_b"))}):
        down, up = adapter.tensors.get(name + ".lora_a"), adapter.tensors.get(name + ".lora_b")
        if not (down and up and name in places):
            message = Message("The adapter's {name} is half a pair, or is not in the model.", name=name[:64])
            raise refusal(message, next_step)
        layer, role, tensor = places[name]
        # A lookup table's pair is stored the other way round.
        sides = (up.shape[1:2], down.shape[1:2]) if role == "token_embd" else (down.shape[:1], up.shape[1:2])
        if any(side and side != tensor.shape[axis : axis + 1] for axis, side in enumerate(sides)):
            message = Message("The adapter's {name} has another shape than the model's.", name=name[:64])
            raise refusal(message, next_step)
        pairs.append(Pair(layer, role, (*up.shape, 1)[0], down.bytes + up.bytes))
    return tuple(pairs)
