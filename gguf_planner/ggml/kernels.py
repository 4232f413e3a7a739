"""ggml/src/ggml-backend-impl.h - What the scheduler and the allocator need to know of a backend."""

from collections.abc import Callable

from gguf_planner.core.frozen import frozen_identity
from gguf_planner.ggml.node import Node


@frozen_identity
class Kernels:
    alignment: int = 32
    offload_op: Callable[[Node], bool] | None = None
    """Whether it takes over this operation on a host weight, at the price of copying the weight."""
    supports_op: Callable[[Node], bool] | None = None
    """None where it runs every operation."""
    extra_bytes: Callable[[Node], int] | None = None
    """Working space that it reserves behind a result. Asked only for the operations in `padded`."""
    padded: frozenset[str] = frozenset()
    largest_tensor: int | None = None
    """An operation on a larger one falls to the host."""
    pooled: frozenset[str] = frozenset()
    """Operations that may borrow scratch memory, which no buffer holds."""
    optimize: Callable[[list[Node], int], list[Node]] | None = None
    """Given a split's nodes and the build, returns them in the order that it runs them, with any KEEP nodes."""
    reorders: bool = False
    """`optimize` may move a node past the end of its layer."""

    def runs(self, node: Node) -> bool:
        return self.supports_op is None or self.supports_op(node)


HOST = Kernels()
