"""src/llama-graph.h - The graph of a text model's micro-batch, and a layer as blocks see it."""

import operator
from collections.abc import Callable, Collection, Hashable, Mapping, Sequence
from functools import cached_property
from typing import NamedTuple

from gguf_planner.core.frozen import frozen, frozen_identity
from gguf_planner.core.tensor_types import TENSOR_TYPES_BY_NAME
from gguf_planner.ggml import builds
from gguf_planner.ggml.graph import Graph, weight_of
from gguf_planner.ggml.node import I32, SHARED, Node, OversizedWeight
from gguf_planner.runtimes.llama_cpp.context.cparams import CParams
from gguf_planner.runtimes.llama_cpp.loader.hparams import HParams, LayerKind
from gguf_planner.runtimes.llama_cpp.loader.keys import Keys
from gguf_planner.runtimes.llama_cpp.loader.misshapen import Misshapen
from gguf_planner.runtimes.llama_cpp.loader.switches import Switches

SMALL_BATCH = 32
"""Below this, llama_context pins a layer's norms to its device even in a partial offload."""
POSITIONS_WITH_SECTIONS = 4


Builder = Callable[["TextGraph", "Layer", Node], Node]


@frozen_identity
class Mixer:
    """The part of a layer through which tokens see each other."""

    matches: Callable[[Collection[str]], bool]
    """Given a layer's roles."""
    build: Builder
    """From the normed input to the output projection."""
    roles: frozenset[str]
    """The tensors that it knows, without `.bias` and `.scale`."""
    attends: bool = False
    loads_state_first: bool = False
    """Before its input is computed, so that the load cuts into the end of the layer before."""
    state: Callable[[Keys], tuple[int, int]] | None = None
    """For a recurrent mixer, the floats that one sequence keeps: llama.cpp's R and S."""


@frozen_identity
class Architecture(Switches):
    """A row of models/: its switches, and what it has in place of the usual blocks and caches."""

    embed: Callable[["TextGraph"], Node] | None = None
    layer: Builder | None = None
    attention: Mixer | None = None
    after_layers: Callable[["TextGraph", Node], Node] | None = None
    roles: frozenset[str] = frozenset()
    """The tensors that only those blocks know."""
    cache_bytes: Callable[[HParams, LayerKind, CParams, int], int] | None = None
    """A layer's whole cache, given the usual figure."""
    cache_copies: Callable[[HParams, Sequence[int], CParams], dict[int, int]] | None = None
    """Given the layers' devices, the bytes that some layers hold only because of where they are."""


class DevLayer(NamedTuple):
    """Where one layer is."""

    kind: int
    device: int
    cache_device: int
    moves: tuple[tuple[str, int], ...]
    oversized: tuple[str, ...] = ()
    repeats: int | None = None
    """The earlier layer whose weights it reads again."""
    types: tuple[tuple[str, str], ...] = ()
    """Of the few weights whose types decide what its backend fuses."""


@frozen
class GraphParams:
    """All that a graph depends on."""

    row: Architecture
    hparams: HParams
    cparams: CParams
    dev_layers: tuple[DevLayer, ...]
    shared: tuple[tuple[str, int], ...]
    host: int
    full_offload: bool
    pins: bool
    """Whether nodes that llama.cpp pins to a device stay there."""

    aside: tuple[DevLayer, ...] = ()
    """Layers that have a cache, but no turn among the others."""


class TensorSet:
    """Tensors by role: `weights["attn_q"]`, `"attn_q.bias" in weights`.

    It does not refer to its graph, so that a graph is freed at once, with no work for the garbage collector.
    """

    def __init__(
        self, shapes: Mapping[str, tuple[int, ...]], device: int, moves: Mapping[str, int], number: int
    ) -> None:
        self.shapes = shapes
        self.device = device
        self._moves, self._number = moves, number
        self._nodes: dict[str, Node] = {}

    def __contains__(self, role: str) -> bool:
        return role in self.shapes

    def __getitem__(self, role: str) -> Node:
        node = self._nodes.get(role)
        if node is None:
            if role not in self.shapes:
                raise Misshapen(f"no {role} tensor")
            node = self._nodes[role] = weight_of(self.shapes[role], self._moves.get(role, self.device), self._number)
            node.name = role
        return node


class Layer(TensorSet):
    """It has no index, so that one layer can stand for all of its kind. See Switches.traits."""

    def __init__(self, kind: LayerKind, dev_layer: DevLayer, number: int, *, last: bool) -> None:
        super().__init__(kind.shapes, dev_layer.device, dict(dev_layer.moves), number)
        self.kind = kind
        self.cache_device = dev_layer.cache_device
        self.last = last
        for role in dev_layer.oversized:
            if role in self.shapes:
                self._nodes[role] = weight_of(self.shapes[role], self[role].device, number, OversizedWeight)
                self._nodes[role].name = role
        for role, name in dev_layer.types:
            if role in self.shapes:
                self[role].type = TENSOR_TYPES_BY_NAME[name]

    def read_weights_of(self, other: "Layer") -> None:
        """The very same tensors, so a copy of one on another device lasts until its last use."""
        self._nodes, self._number = other._nodes, other._number
        self._moves = {role: other._moves.get(role, other.device) for role in self.shapes}


class TextGraph(Graph):
    def __init__(self, params: GraphParams) -> None:
        super().__init__()
        self.params = params
        self.hparams = params.hparams
        self.row = params.row
        self.keys = params.hparams.keys
        self.cparams = params.cparams
        self.build = params.cparams.build
        self.tokens = params.cparams.tokens
        self.model = TensorSet(params.hparams.shapes, params.host, dict(params.shared), SHARED)
        if "output" not in self.model and "output" in dict(params.shared):
            self.model.shapes = {**params.hparams.shapes, "output": self.model["token_embd"].shape}
        self.carried: dict[Hashable, Node] = {}
        """Nodes that more than one layer reads, by any name."""
        self.rotates_view = False
        self.layer_norm = self.row.layer_norm or (
            "attention.layer_norm_epsilon" in self.keys and "attention.layer_norm_rms_epsilon" not in self.keys
        )
        self.crops_after_layers = self.row.crops_after_layers or self.build < self.row.crops_after_layers_until
        self._pins_norms = params.pins and (params.full_offload or self.tokens < SMALL_BATCH)

    @cached_property
    def sequences(self) -> int:
        """Asking ties the trace to this number. A graph that never asks serves for any."""
        return operator.index(self.cparams.slots)

    def shared(self, name: Hashable, make: Callable[[], Node]) -> Node:
        """A node that layers share, such as an input, made on first use."""
        node = self.carried.get(name)
        if node is None:
            layer, self.layer = self.layer, SHARED
            node = self.carried[name] = make()
            self.layer = layer
        return node

    def earlier(self, name: Hashable) -> Node:
        """A carried node that only certain tensors or keys bring."""
        if name not in self.carried:
            raise Misshapen(f"nothing before this layer makes {name}")
        return self.carried[name]

    def positions(self) -> Node:
        each = POSITIONS_WITH_SECTIONS if self.keys.count("rope.dimension_sections") else 1
        return self.shared("positions", lambda: self.input(self.tokens * each, type=I32))

    def pick_outputs(self, x: Node) -> Node:
        """Only the rows whose logits or embeddings are wanted."""
        return self.get_rows(x, self.shared("output rows", lambda: self.input(self.cparams.outputs, type=I32)))

    def out_ids(self, layer: Layer, x: Node) -> Node:
        """`pick_outputs`, in the last layer of the architectures that do it there."""
        return self.pick_outputs(x) if layer.last and not self.crops_after_layers else x

    def norm(self, x: Node, weights: TensorSet, role: str, *, pinned: bool = True, device: int | None = None) -> Node:
        """The model's kind of norm, with the weight and bias that the file has. A layer's is pinned to its device."""
        x = self.like("NORM" if self.layer_norm else "RMS_NORM", x)
        if pinned and role in weights and (device is not None or weights is not self.model):
            self.pin(x, weights.device if device is None else device)
        if role in weights:
            x = self.mul(x, weights[role])
        return self.add(x, weights[bias]) if (bias := role + ".bias") in weights else x

    def pin(self, node: Node, device: int) -> None:
        """llama.cpp holds a norm to its layer's device, or the scheduler would leave it on the one before."""
        if self._pins_norms:
            node.device = device

    def linear(self, x: Node, weights: TensorSet, role: str) -> Node:
        """A matrix product, with the scale and bias that the file has."""
        x = self.mul_mat(weights[role], x)
        if (scale := role + ".scale") in weights.shapes:
            x = self.mul(x, weights[scale])
        return self.add(x, weights[bias]) if (bias := role + ".bias") in weights.shapes else x

    def rope(self, x: Node, layer: Layer | None = None) -> Node:
        """Given the layer, it reads the file's table of frequencies, which each device holds once."""
        shape = self.model.shapes.get("rope_freqs") or self.model.shapes.get("rope_factors_short")
        if layer is None or shape is None or (layer.kind.sliding and "attention.key_length_swa" in self.keys):
            return self.like("ROPE", x, self.positions())
        frequencies = self.shared(("frequencies", layer.device), lambda: self.weight(shape, layer.device))
        return self.like("ROPE", x, self.positions(), frequencies)

    def clamp(self, x: Node) -> Node:
        return self.like("CLAMP", x) if self.build >= builds.CLAMP_MAKES_TENSOR else self.into("CLAMP", x, x)

    def soft_cap(self, x: Node) -> Node:
        return self.scale(self.unary(self.scale(x)))
