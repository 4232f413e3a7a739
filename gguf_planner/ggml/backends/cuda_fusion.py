"""ggml/src/ggml-cuda/ggml-cuda.cu - ggml_backend_cuda_graph_optimize: CUDA runs some chains of nodes as one kernel, so
their sources must outlive it."""

from collections.abc import Iterable

from gguf_planner.core.tensor_types import TENSOR_TYPES_BY_NAME, TensorType
from gguf_planner.ggml.node import WEIGHT, Node
from gguf_planner.ggml.sched import keep

_FUSED_TYPES = ("Q4_K", "Q5_K", "Q6_K", "Q8_0", "IQ4_XS", "NVFP4")
_UNFUSED_TYPES = ("Q4_0", "Q4_1", "Q5_0", "Q5_1")
_FUSED_ROWS = 128
"""The fused gate and up kernel has no fallback for a number of rows that this does not divide."""
_MOST_SUMMED_EXPERTS = 15
_ROUTED_EXPERT_COUNTS = frozenset({*(2**power for power in range(10)), 288, 384, 576})
_CHOICE = ("ARGSORT", "VIEW", "GET_ROWS")
_NORM = ("RESHAPE", "SUM_ROWS", "CLAMP", "DIV", "RESHAPE")
_PRODUCTS = ("MUL_MAT", "MUL_MAT_ID")

Chain = tuple[int, int, Iterable[Node]]
"""The index of its last node, that of the node until which tensors are kept, and those tensors."""


def alike_types(types: Iterable[TensorType]) -> list[TensorType]:
    """The first quantized types that fuse as these do and are equal where these are, so that quants share graphs."""
    spare = {True: iter(_FUSED_TYPES), False: iter(_UNFUSED_TYPES)}
    chosen: dict[str, str] = {}
    for type in (types := list(types)):
        if type.name not in chosen:
            chosen[type.name] = next(spare[type.name in _FUSED_TYPES])
    return [TENSOR_TYPES_BY_NAME[chosen[type.name]] for type in types]


def optimize(nodes: list[Node], build: int, *, turing_mma: bool) -> list[Node]:
    if len(nodes) < 3:  # as most splits are when weights are in RAM
        return nodes
    nodes = nodes.copy()
    kept: dict[Node, list[Node]] = {}
    for index, node in enumerate(nodes):
        if node.op == "MUL_MAT_ID" and _join_shared_expert(nodes, index):
            kept[nodes[index + 5]] = list(nodes[index + 2].sources[1].sources[1:])
    end = -1
    for index, node in enumerate(nodes):
        match = _CHAINS.get(node.op)
        if match and index > end and (turing_mma or match is not _gated_product) and (chain := match(nodes, index)):
            end, until, tensors = chain
            kept.setdefault(nodes[min(until, len(nodes) - 1)], []).extend(tensors)
    if not kept:
        return nodes
    order = []
    for node in nodes:
        order.append(node)
        if node in kept:
            order.append(keep(node.layer, tuple(dict.fromkeys(kept[node]))))
    return order


def _gate_and_up(nodes: list[Node], index: int) -> Node | None:
    """The first of two products of one input with like quantized matrices, straight before their activation."""
    if index + 2 >= len(nodes) or nodes[index + 2].op != "GLU":
        return None
    first, second, glu = nodes[index : index + 3]
    if glu.sources not in ((first, second), (second, first)) or first.op != second.op or first.op not in _PRODUCTS:
        return None
    matrix, other = first.sources[0], second.sources[0]
    alike = matrix.type.quantized and matrix.type is other.type and matrix.shape == other.shape
    return first if alike and first.sources[1:] == second.sources[1:] else None


def _join_shared_expert(nodes: list[Node], index: int) -> bool:
    """Move a shared expert's gate, up and activation to just after the routed ones', if it is like one of them."""
    routed = _gate_and_up(nodes, index)
    if routed is None:
        return False
    experts, x, _ = routed.sources
    if experts.op != WEIGHT or x.op != "RESHAPE":
        return False
    for later in range(index + 3, len(nodes) - 2):
        if nodes[later].op == nodes[later + 1].op == "MUL_MAT_ID":
            break
        if nodes[later].op == "MUL_MAT" and (shared := _gate_and_up(nodes, later)):
            matrix, its_x = shared.sources
            if its_x is x.sources[0] and matrix.type is experts.type and matrix.shape[:2] == experts.shape[:2]:
                nodes[index + 3 : later + 3] = nodes[later : later + 3] + nodes[index + 3 : later]
                return True
    return False


def _gated_product(nodes: list[Node], index: int) -> Chain | None:
    product = _gate_and_up(nodes, index)
    if product is None or product.sources[0].type.name not in _FUSED_TYPES or product.shape[0] % _FUSED_ROWS:
        return None
    return index + 2, index + 2, _with_sources(nodes[index : index + 2])


def _weighted_sum(nodes: list[Node], index: int) -> Chain | None:
    """Experts' results, times any scales, times their weights; a view for each expert; and the additions."""
    first = nodes[index]
    if first.sources[1].shape[0] != 1 or index + 2 >= len(nodes):
        return None
    scaled = nodes[index + 1].op == "MUL" and nodes[index + 1].sources[0] is first
    weighted, experts = nodes[index + scaled], first.shape[1]
    if nodes[index + scaled + 1].base is not weighted or not 2 <= experts <= _MOST_SUMMED_EXPERTS:
        return None
    end = _after(nodes, index + scaled + 1, ("VIEW",) * experts + ("ADD",) * (experts - 1))
    return (end - 1, end - 1, (*first.sources, weighted.sources[1])) if end else None


def _router(nodes: list[Node], index: int) -> Chain | None:
    """From the logits to the chosen experts' weights. Its tensors last one node longer than it does."""
    gating = nodes[index]
    if len(gating.sources) > 1 or gating.shape[0] not in _ROUTED_EXPERT_COUNTS:
        return None
    end = _after(nodes, index + 1, ("RESHAPE",)) or _after(nodes, index, ("UNARY", "SQRT", "RESHAPE"))
    # ggml_cuda_topk_moe_fusion takes a bias only where it is added to the scores.
    if end and _after(nodes, end, ("ADD",)) and nodes[end].sources[0] in nodes[index:end]:
        end += 1
    end = end and _after(nodes, end, _CHOICE)
    if not end:
        return None
    end = _after(nodes, end, _NORM) or end
    end = _after(nodes, end, ("SCALE",)) or end
    return end - 1, end, _with_sources(nodes[index:end])


def _after(nodes: list[Node], index: int, ops: tuple[str, ...]) -> int:
    """The index after these operations, or 0 if others stand there."""
    end = index + len(ops)
    return end if tuple([node.op for node in nodes[index:end]]) == ops else 0


def _with_sources(nodes: list[Node]) -> list[Node]:
    return [each for node in nodes for each in (node, *node.sources)]


_CHAINS = {
    "MUL_MAT": _gated_product,
    "MUL_MAT_ID": _gated_product,
    "MUL": _weighted_sum,
    "SOFT_MAX": _router,
    "UNARY": _router,
}
