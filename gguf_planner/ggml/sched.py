"""ggml/src/ggml-backend.cpp - ggml's scheduler: a device for each node, and a copy wherever a tensor crosses to
another.

Devices are indexes into a sequence of Kernels in order of priority, the host last.
"""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field

from gguf_planner.core.frozen import frozen
from gguf_planner.ggml import builds
from gguf_planner.ggml.graph import Graph
from gguf_planner.ggml.kernels import Kernels
from gguf_planner.ggml.node import CACHE, COPY, INPUT, KEEP, NOWHERE, VIEWS, WEIGHT, Node

PIPELINE_COPIES = 4
OLD_SPLIT_INPUT_LIMIT = 30


@frozen
class Scheduler:
    devices: tuple[Kernels, ...]
    build: int
    op_offload: bool = True
    pipeline: bool = False


@dataclass(slots=True, eq=False, repr=False)
class Split:
    """A run of nodes on one device, and the copies that are made before it starts."""

    device: int
    nodes: list[Node] = field(default_factory=list)
    copies: list[tuple[Node, Node]] = field(default_factory=list)
    """Original and copy."""


@frozen
class Schedule:
    leaves: list[Node]
    """Allocated first, in this order."""
    nodes: list[Node]


def schedule(graph: Graph, scheduler: Scheduler) -> Schedule:
    """Consumes the graph: its nodes get their devices, and read copies in place of sources that lie elsewhere."""
    _assign(graph, scheduler)
    splits = _split(graph.nodes, scheduler)
    leaves = _pipeline_leaves(graph, splits, scheduler) if scheduler.pipeline else []
    nodes: list[Node] = []
    for split in splits:
        for original, copy in split.copies:
            nodes += keep(original.layer, (original,)), copy
        optimize = scheduler.devices[split.device].optimize
        nodes += optimize(split.nodes, scheduler.build) if optimize else split.nodes
    return Schedule(leaves=leaves + graph.leaves, nodes=nodes)


def overfills_a_split(graph: Graph, scheduler: Scheduler) -> bool:
    """Old builds end a split only when it is exactly full, so a node with two new sources can pass the limit."""
    _assign(graph, scheduler)
    return any(len(split.copies) > OLD_SPLIT_INPUT_LIMIT for split in _split(graph.nodes, scheduler))


def keep(layer: int, sources: tuple[Node, ...]) -> Node:
    return Node(KEEP, sources[0].shape, sources[0].type, 0, sources, layer)


def _assign(graph: Graph, scheduler: Scheduler) -> None:
    host = len(scheduler.devices) - 1
    for leaf in graph.leaves:
        if leaf.op == INPUT:
            leaf.device = host
    working = [node for node in graph.nodes if node.op not in VIEWS]
    _follow_buffers(working, scheduler)
    # GPUs spread first, so that the host runs only what lies between its own nodes.
    for barrier in (host, NOWHERE):
        _spread(working, barrier, scheduler.devices)
        _spread(reversed(working), barrier, scheduler.devices)
    for node in graph.nodes:
        if node.device == NOWHERE:
            node.device = node.base.device if node.base else _first_able(node, scheduler.devices)
        for source in node.sources:
            if source.device == NOWHERE:
                source.device = node.device


def _first_able(node: Node, devices: Sequence[Kernels]) -> int:
    return next(index for index, kernels in enumerate(devices) if kernels.runs(node))


def _follow_buffers(nodes: list[Node], scheduler: Scheduler) -> None:
    """An operation runs where the cache that it writes lies, or else where its first weight lies."""
    # Their weights (frequencies, sinks) are too small to choose a device by.
    exempt = ("ROPE", "FLASH_ATTN_EXT") if scheduler.build >= builds.SINKS_PLACE_NOTHING else ("ROPE",)
    host = len(scheduler.devices) - 1
    for node in nodes:
        if node.device != NOWHERE:
            continue
        if node.base is not None and node.base.op == CACHE:
            node.device = node.base.device
            continue
        for source in node.sources:
            if source.op == WEIGHT and node.op not in exempt:
                offload = source.device == host and scheduler.op_offload
                node.device = _offload_target(node, scheduler.devices) if offload else source.device
                if not scheduler.devices[node.device].runs(node):
                    node.device = NOWHERE
                break


def _offload_target(node: Node, devices: Sequence[Kernels]) -> int:
    for index, kernels in enumerate(devices):
        if kernels.offload_op and kernels.offload_op(node) and kernels.runs(node):
            return index
    return len(devices) - 1


def _spread(nodes: Iterable[Node], barrier: int, devices: Sequence[Kernels]) -> None:
    """Give each unplaced node the device of the last placed one, unless that is `barrier`."""
    current, supports_op = NOWHERE, None
    for node in nodes:
        device = node.device
        if device == NOWHERE:
            if current != NOWHERE and (supports_op is None or supports_op(node)):
                node.device = current
        elif device != current:
            current = NOWHERE if device == barrier else device
            supports_op = devices[device].supports_op


def _split(nodes: list[Node], scheduler: Scheduler) -> list[Split]:
    split = Split(next((node.device for node in nodes if node.op not in VIEWS), len(scheduler.devices) - 1))
    splits = [split]
    made: dict[tuple[Node, int], Node] = {}
    for node in nodes:
        if node.op not in VIEWS:
            device = node.device
            crosses = False
            for source in node.sources:
                if source.device != device:
                    crosses = True
            if device != split.device or (crosses and _needs_own_split(node, split, made, scheduler.build)):
                split = Split(device)
                splits.append(split)
            if crosses:
                node.sources = tuple(_local(source, split, made) for source in node.sources)
        split.nodes.append(node)
    return splits


def _needs_own_split(node: Node, split: Split, made: dict[tuple[Node, int], Node], build: int) -> bool:
    """A copied weight starts a split, so that the room of the one before it can be used again."""
    foreign = [source for source in node.sources if source.device != split.device]
    copies_weight = any(source.op == WEIGHT for source in foreign)
    if build >= builds.SPLIT_AT_EVERY_WEIGHT:
        return copies_weight and any(earlier.op not in VIEWS for earlier in split.nodes)
    full = build < builds.UNLIMITED_SPLIT_INPUTS and len(split.copies) == OLD_SPLIT_INPUT_LIMIT
    if full and any((source, split.device) not in made for source in foreign):
        return True
    return copies_weight and bool(split.copies)


def _local(source: Node, split: Split, made: dict[tuple[Node, int], Node]) -> Node:
    if source.device == split.device:
        return source
    copy = made.get((source, split.device))
    if copy is None:
        copy = made[source, split.device] = _copy(source, split.device)
        split.copies.append((source, copy))
    return copy


def _copy(source: Node, device: int) -> Node:
    copy = Node(COPY, source.shape, source.type, source.size, (), source.layer)
    copy.device, copy.gaps = device, source.gaps
    copy.lasting = (source.base or source).op in (WEIGHT, CACHE)
    if source.op in (WEIGHT, COPY):
        copy.name = source.name
    return copy


def _pipeline_leaves(graph: Graph, splits: list[Split], scheduler: Scheduler) -> list[Node]:
    """With several batches in flight, every input and every crossing tensor exists four times, for good."""
    inputs = [leaf for leaf in graph.leaves if leaf.op == INPUT]
    if scheduler.build < builds.PIPELINE_COPIES_ALL_INPUTS:
        read = {original for split in splits for original, _ in split.copies}
        read.update(source for node in graph.nodes if node.op not in VIEWS for source in node.sources)
        inputs = [leaf for leaf in inputs if leaf in read]
    leaves = []
    for first in (*inputs, *(copy for split in splits for _, copy in split.copies)):
        leaves += [first, *(_copy(first, first.device) for _ in range(PIPELINE_COPIES - 1))]
    for leaf in leaves:
        leaf.output = True
    return leaves
