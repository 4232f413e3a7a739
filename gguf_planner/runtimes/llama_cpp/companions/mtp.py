"""common/speculative.cpp - Multi-token prediction: the model's nextn blocks draft for it, in a second context that
shares its weights."""

from functools import lru_cache
from weakref import WeakKeyDictionary

from gguf_planner.core.frozen import replace
from gguf_planner.core.machine import Machine
from gguf_planner.core.model import Model, Value
from gguf_planner.flags.flags import Flags
from gguf_planner.ggml import builds
from gguf_planner.ggml.node import I32, Node
from gguf_planner.runtimes.llama_cpp import args
from gguf_planner.runtimes.llama_cpp.companions.use import CompanionUse
from gguf_planner.runtimes.llama_cpp.context.kv_cache import FLOAT_BYTES
from gguf_planner.runtimes.llama_cpp.context.resolve import DEFAULT_BATCH, resolve
from gguf_planner.runtimes.llama_cpp.graph import layers
from gguf_planner.runtimes.llama_cpp.graph.text import Architecture, Layer, TextGraph
from gguf_planner.runtimes.llama_cpp.loader.inventory import Inventory, inventory_of
from gguf_planner.runtimes.llama_cpp.loader.load import Load

_TRUNK_KEYS = ("nextn_predict_layers", "n_deepstack_layers", "attention.shared_kv_layers")

_inventories: WeakKeyDictionary[Model, Inventory] = WeakKeyDictionary()


def has_nextn(load: Load) -> bool:
    nextn = load.inventory.layers[len(load.inventory.hparams.layers) :]
    return bool(nextn) and "nextn.eh_proj" in nextn[0]


def nextn_load(model: Model, load: Load, flags: Flags, machine: Machine) -> Load:
    """The nextn blocks as a model of their own, on the devices where they already are."""
    first, whole = len(load.inventory.hparams.layers), load.placement
    inventory = _inventories.get(model) or _inventories.setdefault(model, _nextn_inventory(model, load.inventory))
    places = whole.layers[first:]
    placement = replace(whole, layers=places, moves=whole.moves[first:], gpu_layers=len(places) * whole.full_offload)
    cparams = resolve(inventory.hparams, placement, flags, machine, load.cparams.build)
    return Load(inventory=inventory, placement=placement, cparams=cparams)


def _nextn_inventory(model: Model, whole: Inventory) -> Inventory:
    first, count = len(whole.hparams.layers), len(whole.layers)
    metadata: dict[str, Value] = {
        key: value[first:] if isinstance(value, tuple) and len(value) == count else value
        for key, value in model.metadata.items()
        if not key.endswith(_TRUNK_KEYS)
    }
    metadata[f"{model.architecture}.block_count"] = count - first
    tensors = dict(whole.shared)
    for index, block in enumerate(whole.layers[first:]):
        tensors |= {f"blk.{index}.{role}": tensor for role, tensor in block.items()}
    inventory = inventory_of(replace(model, metadata=metadata, tensors=tensors))
    # An architecture that arranges its layers in its own way joins its nextn block in its own way too.
    usual = not inventory.row.after_layers
    unknown = tuple(role for role in inventory.hparams.unknown if not (usual and role.startswith("nextn.")))
    row = _nextn_row(inventory.row)
    return replace(inventory, row=row, hparams=replace(inventory.hparams, row=row, unknown=unknown))


@lru_cache(maxsize=64)
def _nextn_row(row: Architecture) -> Architecture:
    """One for each architecture, so that its quants share replays."""

    def block(g: TextGraph, layer: Layer, x: Node) -> Node:
        layer.last = False  # so that it keeps every row
        state = g.shared("hidden state", lambda: g.input(g.hparams.width, g.tokens))
        both = g.concat(g.norm(x, layer, "nextn.enorm"), g.norm(state, layer, "nextn.hnorm"), 0)
        return (row.layer or layers.layer_block)(g, layer, g.linear(both, layer, "nextn.eh_proj"))

    return replace(
        row, embed=_embed, layer=block, after_layers=_keep_state, crops_after_layers=False, crops_after_layers_until=0
    )


def _embed(g: TextGraph) -> Node:
    return g.get_rows(g.model["token_embd"], g.input(g.tokens, type=I32))


def _keep_state(g: TextGraph, x: Node) -> Node:
    """The next step of the draft reads it."""
    x.output = True
    return g.pick_outputs(x) if g.build >= builds.LOGITS_FOR_SLOTS else x


def with_hidden_states(companion: CompanionUse, load: Load, flags: Flags, machine: Machine) -> CompanionUse:
    """The model leaves a whole batch's hidden states on its output device, for the nextn blocks to read."""
    placement, cparams = load.placement, load.cparams
    if cparams.build < builds.HIDDEN_STATES_ON_DEVICE:
        return companion
    device = (*placement.gpus, len(machine.gpus))[placement.layers[-1]]
    size = FLOAT_BYTES * load.inventory.hparams.width * min(flags.get(args.BATCH, DEFAULT_BATCH), cparams.context)
    part = companion.parts[device]
    return replace(companion, parts={**companion.parts, device: replace(part, context=part.context + size)})
