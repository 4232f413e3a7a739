"""The operations of a graph that may take scratch memory from their backend, outside every buffer."""

from collections.abc import Iterable, Sequence
from typing import NamedTuple

from gguf_planner.ggml.kernels import Kernels
from gguf_planner.ggml.node import COPY, WEIGHT, Dimensions, Node

VALUES_IN_KEYS = "values in keys"
"""As a node's name, marks flash attention whose values are a view of its keys."""


class Call(NamedTuple):
    """All that a backend's choice of kernel depends on, but for the types of named weights."""

    shapes: tuple[Dimensions, ...]
    """Of the first four sources."""
    device: int
    op: str
    name: str
    """The role of the weight that it multiplies by, or else the node's own name."""
    types: tuple[str, ...]
    precise: bool
    """A product that llama.cpp will not have summed in f16, as attention's scores."""

    def times(self, count: float) -> "Call":
        """With that many times the rows in its batch: a product's second source, and any other operation's first."""
        index = int(self.op == "MUL_MAT")
        length, rows, planes, volumes = self.shapes[index]
        longer = (length, int(rows * count), planes, volumes)
        return self._replace(shapes=(*self.shapes[:index], longer, *self.shapes[index + 1 :]))


def has_values_in_keys(attention: Node) -> bool:
    """CUDA's V_is_K_view. It is false once the scheduler has copied each from a cache on another device."""
    return attention.name == VALUES_IN_KEYS and attention.sources[2].op != COPY


def calls_of(nodes: Iterable[Node], devices: Sequence[Kernels]) -> list[Call]:
    if not any(kernels.pooled for kernels in devices):
        return []
    return [_call(node) for node in nodes if node.op in devices[node.device].pooled]


def _call(node: Node) -> Call:
    sources = node.sources[:4]
    first = sources[0].base or sources[0]
    own_name = "" if node.name == VALUES_IN_KEYS and not has_values_in_keys(node) else node.name
    return Call(
        tuple([source.shape for source in sources]),
        node.device,
        node.op,
        first.name if first.op in (WEIGHT, COPY) and first.name else own_name,
        tuple([source.type.name for source in sources]),
        len(sources) > 1 and first.op != WEIGHT and not sources[1].contiguous,  # only queries are permuted
    )
