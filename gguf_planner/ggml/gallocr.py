"""ggml/src/ggml-alloc.c - ggml's graph allocator, up to the offsets: when each tensor gets its block, and when it gives
it back."""

from collections.abc import Sequence
from dataclasses import field

from gguf_planner.core.frozen import frozen
from gguf_planner.ggml.calls import Call, calls_of
from gguf_planner.ggml.kernels import Kernels
from gguf_planner.ggml.node import KEEP, Block, Node
from gguf_planner.ggml.sched import Schedule

# fmt: off
IN_PLACE = frozenset({
    "ADD", "ADD_ID", "CLAMP", "DIV", "FILL", "LOG", "MUL", "RMS_NORM", "ROPE", "SCALE", "SOFT_MAX", "SQR", "SQRT",
    "SUB", "UNARY",
})
# fmt: on


@frozen
class Trace:
    blocks: list[Block] = field(default_factory=list)
    segments: list[list[list[Block]]] = field(default_factory=list)
    """Cut after each node that ends a layer. Each lists, by device, a block when it is allocated and when freed."""
    heirs: dict[Block, Block] = field(default_factory=dict)
    """Blocks that are never allocated, and the earlier segment's block whose room each takes over."""
    calls: list[Call] = field(default_factory=list)


def trace(scheduled: Schedule, devices: Sequence[Kernels]) -> Trace:
    tracer = _Tracer(devices)
    for leaf in scheduled.leaves:
        if leaf.block is None:
            tracer.alloc(leaf)
    for node in scheduled.nodes:
        if node.base is not None:
            node.base.views += 1
        for source in node.sources:
            source.readers += 1
    tracer.run(scheduled.nodes)
    tracer.trace.calls.extend(calls_of(scheduled.nodes, devices))
    return tracer.trace


class _Tracer:
    def __init__(self, devices: Sequence[Kernels]) -> None:
        self.devices = devices
        self.trace = Trace()
        self.blocks = self.trace.blocks
        self._begin_segment()

    def _begin_segment(self) -> None:
        self.segment = len(self.trace.segments)
        self.events: list[list[Block]] = [[] for _ in self.devices]
        self.trace.segments.append(self.events)

    def run(self, nodes: list[Node]) -> None:
        for node in nodes:
            needs_room = node.base is None and node.block is None and node.op != KEEP
            if needs_room and not (node.op in IN_PLACE and self._overwrite_source(node)):
                self.alloc(node)
            for source in node.sources:
                source.readers -= 1
                if source.readers or source.views:
                    continue
                owner = source.base or source
                if owner is not source:
                    owner.views -= 1
                if (block := owner.block) and not (owner.views or owner.readers or owner.output):
                    owner.block, block.died = None, self.segment
                    self.events[block.device].append(block)
            if node.ends_layer:
                self._begin_segment()

    def alloc(self, node: Node) -> None:
        kernels = self.devices[node.device]
        size, lasting = node.size, node.lasting
        if node.op in kernels.padded and kernels.extra_bytes and (extra := kernels.extra_bytes(node)):
            size, lasting = size + extra, True
        if size >= 0:
            weight = "" if node.sources else node.name
            size += -size % kernels.alignment
            node.block = block = Block(node.device, size, node.layer, weight, self.segment, lasting)
            self.blocks.append(block)
            self.events[node.device].append(block)

    def _overwrite_source(self, node: Node) -> bool:
        """A result takes the room of a source of the same layout that nothing else reads. A view has no room."""
        for source in node.sources:
            if (block := source.block) is None or source.readers != 1 or source.views or source.output:
                continue
            if source.shape == node.shape and source.type is node.type and source.contiguous:
                node.block, source.block = block, None
                if block.born != self.segment:
                    # A new block in each segment keeps a segment's events valid wherever it is repeated.
                    block.died = self.segment
                    node.block = Block(block.device, block.size, node.layer, "", self.segment, False)
                    self.blocks.append(node.block)
                    self.trace.heirs[node.block] = block
                else:
                    block.layer = node.layer
                return True
        return False
