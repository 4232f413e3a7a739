"""ggml/src/ggml.c - ggml's operations on shapes. Methods carry ggml's names, so a block can be read beside llama.cpp's
source."""

from collections.abc import Sequence

from gguf_planner.core.tensor_types import TensorType
from gguf_planner.ggml.node import (
    CACHE,
    F32,
    I32,
    INPUT,
    LEAVES,
    SCRATCH,
    SHARED,
    WEIGHT,
    Dimensions,
    Node,
)

_ONES = ((1, 1, 1, 1), (1, 1, 1), (1, 1), (1,), ())


def _four(shape: Sequence[int]) -> Dimensions:
    return tuple(shape) + _ONES[len(shape)]  # type: ignore[return-value]


def weight_of(shape: Sequence[int], device: int, layer: int, kind: type[Node] = Node) -> Node:
    a, b, c, d = four = _four(shape)
    node = kind(WEIGHT, four, F32, 4 * a * b * c * d, (), layer)
    node.device, node.visited = device, True
    return node


class Graph:
    """Nodes join the graph, in ggml's depth-first order, when `expand` reaches them. Order moves the peak."""

    def __init__(self) -> None:
        self.nodes: list[Node] = []
        self.leaves: list[Node] = []
        """Only those that need room in a compute buffer."""
        self.layer = SHARED
        """Stamped on each new node."""

    def expand(self, *roots: Node) -> None:
        for root in roots:
            if not root.visited:
                self._visit(root)

    def _visit(self, node: Node) -> None:
        node.visited = True
        for source in node.sources:
            if not source.visited:
                self._visit(source)
        (self.leaves if node.op in LEAVES else self.nodes).append(node)

    def output(self, node: Node) -> Node:
        node.output = True
        self.expand(node)
        return node

    def op(self, op: str, shape: Sequence[int], *sources: Node, type: TensorType = F32) -> Node:
        """Any operation that makes a new tensor, by its ggml name: `op("SSM_CONV", shape, x, kernel)`."""
        a, b, c, d = four = _four(shape)
        size = 4 * a if type is F32 else type.row_bytes(a)
        return Node(op, four, type, size * b * c * d, sources, self.layer)

    def like(self, op: str, x: Node, *others: Node) -> Node:
        """An operation whose result has the shape and type of its first source."""
        if x.base is None:
            return Node(op, x.shape, x.type, x.size, (x, *others), self.layer)
        return self.op(op, x.shape, x, *others, type=x.type)

    def into(self, op: str, target: Node, *sources: Node) -> Node:
        """An operation that writes into `target`'s memory."""
        node = Node(op, target.shape, target.type, target.size, sources, self.layer, target.base or target)
        node.gaps = target.gaps
        return node

    # Leaves

    def input(self, *shape: int, type: TensorType = F32) -> Node:
        return self.op(INPUT, shape, type=type)

    def scratch(self, *shape: int, type: TensorType = F32) -> Node:
        return self.op(SCRATCH, shape, type=type)

    def weight(self, shape: Sequence[int], device: int, size: int | None = None) -> Node:
        node = weight_of(shape, device, self.layer)
        if size is not None:
            node.size = size
        return node

    def cache(self, shape: Sequence[int], device: int, type: TensorType = F32) -> Node:
        node = self.op(CACHE, shape, type=type)
        node.device, node.visited = device, True
        return node

    # Views

    def reshape(self, x: Node, *shape: int) -> Node:
        return Node("RESHAPE", _four(shape), x.type, x.size, (x,), self.layer, x.base or x)

    def view(self, x: Node, *shape: int, strides: Sequence[int] = ()) -> Node:
        """Part of `x`. `strides` are in elements, for the second dimension on; without them the part is packed."""
        four = _four(shape)
        span, packed, gaps = four[0], four[0], 0
        for axis, length in enumerate(shape[1:]):
            stride = strides[axis] if axis < len(strides) else packed
            if stride != packed:
                gaps += abs(length - 1)
            span += (length - 1) * stride
            packed *= length
        node = Node("VIEW", four, x.type, x.type.row_bytes(span) if packed else 0, (x,), self.layer, x.base or x)
        node.gaps = gaps
        return node

    def view_beside(self, view: Node) -> Node:
        """Another part of the same tensor, of the same shape and strides."""
        node = Node("VIEW", view.shape, view.type, view.size, view.sources, self.layer, view.base)
        node.gaps = view.gaps
        return node

    def view_all(self, x: Node, *shape: int) -> Node:
        """A view that spans the whole of `x`, with its strides."""
        node = Node("VIEW", _four(shape), x.type, x.size, (x,), self.layer, x.base or x)
        node.gaps = x.gaps
        return node

    def permute(self, x: Node, a: int, b: int, c: int, d: int) -> Node:
        """Dimension 0 goes to place `a`, 1 to `b`, and so on."""
        shape = [1, 1, 1, 1]
        shape[a], shape[b], shape[c], shape[d] = x.shape
        node = Node("PERMUTE", _four(shape), x.type, x.size, (x,), self.layer, x.base or x)
        node.gaps = 1
        return node

    def transpose(self, x: Node) -> Node:
        node = self.permute(x, 1, 0, 2, 3)
        node.op = "TRANSPOSE"
        return node

    # Copies

    def cont(self, x: Node, *shape: int) -> Node:
        return self.op("CONT", shape or x.shape, x, type=x.type)

    def cast(self, x: Node, type: TensorType) -> Node:
        return self.op("CPY", x.shape, x, type=type)

    def cpy(self, x: Node, target: Node) -> Node:
        return self.into("CPY", target, x, target)

    def repeat(self, x: Node, *shape: int) -> Node:
        return self.op("REPEAT", shape, x, type=x.type)

    def pad(self, x: Node, *extra: int) -> Node:
        shape = [length + more for length, more in zip(x.shape, (*extra, 0, 0, 0), strict=False)]
        return self.op("PAD", shape, x, type=x.type)

    def concat(self, a: Node, b: Node, axis: int) -> Node:
        shape = list(a.shape)
        shape[axis] += b.shape[axis]
        return self.op("CONCAT", shape, a, b, type=a.type)

    def get_rows(self, x: Node, rows: Node) -> Node:
        return self.op("GET_ROWS", (x.shape[0], *rows.shape[:3]), x, rows, type=I32 if x.type is I32 else F32)

    def set_rows(self, target: Node, x: Node, rows: Node) -> Node:
        return self.into("SET_ROWS", target, x, rows, target)

    # Arithmetic

    def add(self, a: Node, b: Node) -> Node:
        return self.like("ADD", a, b)

    def sub(self, a: Node, b: Node) -> Node:
        return self.like("SUB", a, b)

    def mul(self, a: Node, b: Node) -> Node:
        return self.like("MUL", a, b)

    def div(self, a: Node, b: Node) -> Node:
        return self.like("DIV", a, b)

    def scale(self, x: Node) -> Node:
        return self.like("SCALE", x)

    def unary(self, x: Node) -> Node:
        """SiLU, GELU, ReLU, tanh, sigmoid, exp, softplus and the like."""
        return self.like("UNARY", x)

    def rms_norm(self, x: Node) -> Node:
        return self.like("RMS_NORM", x)

    def soft_max(self, x: Node, *mask_and_sinks: Node) -> Node:
        return self.like("SOFT_MAX", x, *mask_and_sinks)

    def sum_rows(self, x: Node) -> Node:
        return self.op("SUM_ROWS", (1, *x.shape[1:]), x)

    def glu(self, gate: Node, up: Node | None = None) -> Node:
        """A gated activation. Without `up`, `gate` holds both halves."""
        if up is not None:
            return self.like("GLU", gate, up)
        return self.op("GLU", (gate.shape[0] // 2, *gate.shape[1:]), gate)

    def mul_mat(self, a: Node, b: Node) -> Node:
        rows = a.shape[1]
        _, columns, c, d = b.shape
        return Node("MUL_MAT", (rows, columns, c, d), F32, 4 * rows * columns * c * d, (a, b), self.layer)

    def mul_mat_id(self, experts: Node, x: Node, chosen: Node) -> Node:
        return self.op("MUL_MAT_ID", (experts.shape[1], chosen.shape[0], x.shape[2]), experts, x, chosen)

    def top_k(self, x: Node, count: int) -> Node:
        """ggml_argsort_top_k: a full sort, and a view of its start."""
        width, rows, planes, _ = x.shape
        order = self.op("ARGSORT", x.shape, x, type=I32)
        return self.view(order, count, rows, planes, strides=(width, width * rows))

    def flash_attn(self, q: Node, k: Node, v: Node, *mask_sinks_and_rows: Node) -> Node:
        _, tokens, heads, streams = q.shape
        return self.op("FLASH_ATTN_EXT", (v.shape[0], heads, tokens, streams), q, k, v, *mask_sinks_and_rows)
