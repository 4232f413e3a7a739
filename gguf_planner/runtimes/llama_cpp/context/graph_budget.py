"""src/llama-context.cpp - llama.cpp sizes its graph by the number of tensors in the file, and aborts if the graph
outgrows that."""

from functools import lru_cache

from gguf_planner.core.frozen import replace
from gguf_planner.core.machine import Machine
from gguf_planner.core.message import Message, joined
from gguf_planner.core.tensor_types import TENSOR_TYPES_BY_NAME
from gguf_planner.runtimes.llama_cpp.context.compute import graph_params
from gguf_planner.runtimes.llama_cpp.graph.stack import build_graph
from gguf_planner.runtimes.llama_cpp.graph.text import GraphParams
from gguf_planner.runtimes.llama_cpp.loader.load import Load
from gguf_planner.runtimes.llama_cpp.loader.misshapen import HEADER_FAULTS

NODES_PER_TENSOR = 8
FEWEST_NODES = 1024
HASH_SIZES = (1031, 2053, 4099, 8209, 16411, 32771)
"""The scheduler's table, which holds nodes and leaves alike, has the first of these sizes that covers the budget."""
LAYER_NODES, ROTATED_LAYER_NODES, NODES_PER_EXPERT = 56, 64, 2
"""More than attention and a feed-forward take. A layer with room for these spares the count."""


def outgrown_graph(load: Load, machine: Machine) -> str | None:
    """Each expert in use adds nodes. So do a quantized cache's rotations."""
    cparams = load.cparams
    if not (excess := _excess(load, machine)):
        return None
    half = TENSOR_TYPES_BY_NAME["F16"]
    if _excess(replace(load, cparams=replace(cparams, key_type=half, value_type=half)), machine):
        return Message(
            "llama.cpp aborts: with {experts} experts in use the graph has {needed} tensors, and it has room for "
            "{limit}. Lower expert_used_count with --override-kv.",
            experts=max(kind.experts_used for kind in load.inventory.hparams.kinds),
            needed=excess[0],
            limit=excess[1],
        )
    cause = Message(
        "llama.cpp aborts: with this quantized cache the graph has {needed} tensors, and it has room for {limit}.",
        needed=excess[0],
        limit=excess[1],
    )
    are_both = cparams.key_type.quantized and cparams.value_type.quantized
    return joined((cause, Message("Use -ctv f16.") if are_both else Message("Use an f16 cache.")))


def _excess(load: Load, machine: Machine) -> tuple[int, int] | None:
    """What the graph needs, and the limit that this passes."""
    inventory, cparams = load.inventory, load.cparams
    hparams = inventory.hparams
    is_rotated = cparams.key_type.quantized or cparams.value_type.quantized
    if not (is_rotated or any(kind.experts_used for kind in hparams.kinds)) or not hparams.row.measured:
        return None
    # Adapters, and most architectures with a state, are given more.
    if cparams.adapters or any(any(kind.state) for kind in hparams.kinds):
        return None
    usual = ROTATED_LAYER_NODES if is_rotated else LAYER_NODES
    if all(NODES_PER_TENSOR * len(k.tensors) >= usual + NODES_PER_EXPERT * k.experts_used for k in hparams.kinds):
        return None
    budget = max(FEWEST_NODES, NODES_PER_TENSOR * (len(inventory.shared) + sum(map(len, inventory.layers))))
    room = next((size for size in HASH_SIZES if size >= budget), budget)
    params = graph_params(inventory, load.placement, replace(cparams, cells=1, sliding_cells=1), machine)
    anywhere = tuple(dev_layer._replace(device=0, cache_device=0, moves=()) for dev_layer in params.dev_layers)
    nodes, leaves = _count(replace(params, dev_layers=anywhere, shared=(), host=0, full_offload=False))
    return (nodes, budget) if nodes > budget else (nodes + leaves, room) if nodes + leaves > room else None


@lru_cache(maxsize=32)
def _count(params: GraphParams) -> tuple[int, int]:
    try:
        nodes = build_graph(params, range(len(params.dev_layers))).nodes
    except HEADER_FAULTS:
        return 0, 0  # the estimate will be rough, and say so
    return len(nodes), len({source for node in nodes for source in node.sources}.difference(nodes))
