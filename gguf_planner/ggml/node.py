"""ggml/include/ggml.h - One tensor of a graph: its shape, and what the scheduler and the allocator note on it."""

from dataclasses import dataclass

from gguf_planner.core.tensor_types import TENSOR_TYPES_BY_NAME, TensorType

F32, F16, I32, I64 = (TENSOR_TYPES_BY_NAME[name] for name in ("F32", "F16", "I32", "I64"))

Dimensions = tuple[int, int, int, int]
"""In ggml's order: the row length first."""

NOWHERE = -1
"""The device of a node that the scheduler has yet to place."""
SHARED = -1
"""The layer of a node that belongs to none."""

# Leaves. ggml calls them all NONE, and tells them apart by flags and buffers.
INPUT, WEIGHT, CACHE, SCRATCH, COPY = "INPUT", "WEIGHT", "CACHE", "SCRATCH", "COPY"
LEAVES = frozenset({INPUT, WEIGHT, CACHE, SCRATCH, COPY})
VIEWS = frozenset({"VIEW", "RESHAPE", "PERMUTE", "TRANSPOSE"})
KEEP = "KEEP"
"""Computes nothing, and holds its sources in memory until its turn."""


@dataclass(slots=True, eq=False, repr=False, match_args=False)
class Block:
    """Room in a compute buffer."""

    device: int
    size: int
    layer: int
    weight: str
    """For the copy of a weight whose size depends on the quant, its name."""
    born: int
    lasting: bool
    """A shorter batch would not make it smaller."""
    died: int | None = None
    """Like `born`, a segment of the trace. An output never dies."""


class Node:
    __slots__ = (
        "base",
        "block",
        "device",
        "ends_layer",
        "gaps",
        "lasting",
        "layer",
        "name",
        "op",
        "output",
        "readers",
        "shape",
        "size",
        "sources",
        "type",
        "views",
        "visited",
    )

    def __init__(
        self,
        op: str,
        shape: Dimensions,
        type: TensorType,
        size: int,
        sources: tuple["Node", ...],
        layer: int,
        base: "Node | None" = None,
    ) -> None:
        self.op = op
        self.shape = shape
        self.type = type
        self.size = size
        """For a view, the span from its first byte to its last, which is what a copy of it takes."""
        self.sources = sources
        self.layer = layer
        self.base = base
        """The tensor whose memory this one lives in."""
        self.gaps = 0
        """Not 0 for a view that skips or reorders. A count, so that a Symbol steers nothing until it is asked."""
        self.device = NOWHERE
        self.name = ""
        """Set on a weight whose size is looked up at replay, and on an operation that some backend lacks."""
        self.output = False
        """Never freed or overwritten."""
        self.lasting = False
        """A copy of a weight or a cache, whose size owes nothing to the batch."""
        self.ends_layer = False
        self.visited = False
        self.readers = 0
        self.views = 0
        self.block: Block | None = None

    @property
    def contiguous(self) -> bool:
        return not self.gaps

    @property
    def elements(self) -> int:
        a, b, c, d = self.shape
        return a * b * c * d

    def __repr__(self) -> str:
        return f"<{self.op} {self.name} {self.type.name} {self.shape} on {self.device}>"


class OversizedWeight(Node):
    """Too large for a GPU even as its quant stores it. Other weights' sizes are not known until replay."""

    __slots__ = ()
