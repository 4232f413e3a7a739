"""src/llama-model.cpp - One file's tensors by layer and role."""

from collections.abc import Mapping
from dataclasses import field
from operator import attrgetter
from weakref import WeakKeyDictionary

from gguf_planner.core.frozen import frozen_identity
from gguf_planner.core.model import Model, Tensor
from gguf_planner.runtimes.llama_cpp.graph.text import Architecture
from gguf_planner.runtimes.llama_cpp.loader.hparams import HParams
from gguf_planner.runtimes.llama_cpp.loader.keys import Keys
from gguf_planner.runtimes.llama_cpp.loader.skeleton import Skeleton, skeleton_of

_BYTES, _SHAPE = attrgetter("bytes"), attrgetter("shape")


@frozen_identity
class Inventory:
    """It holds no reference to its Model."""

    row: Architecture
    hparams: HParams
    skeleton: Skeleton
    layers: tuple[Mapping[str, Tensor], ...]
    """As the skeleton's."""
    shared: Mapping[str, Tensor]
    layer_bytes: tuple[int, ...]
    largest_tensor: int
    derived: dict[object, object] = field(default_factory=dict)
    """For later steps to keep what they work out from it."""


_inventories: WeakKeyDictionary[Model, Inventory] = WeakKeyDictionary()


def inventory_of(model: Model) -> Inventory:
    inventory = _inventories.get(model)
    if inventory is None:
        inventory = _inventories[model] = _read(model)
    return inventory


def _read(model: Model) -> Inventory:
    tensors = model.tensors
    skeleton = skeleton_of(model.architecture, Keys.of(model), tuple(tensors), tuple(map(_SHAPE, tensors.values())))
    shared, *layers = [
        {role: tensors[name] for role, name in names.items()} for names in (skeleton.shared, *skeleton.layers)
    ]
    return Inventory(
        row=skeleton.row,
        hparams=skeleton.hparams,
        skeleton=skeleton,
        layers=tuple(layers),
        shared=shared,
        layer_bytes=tuple([sum(map(_BYTES, layer.values())) for layer in layers]),
        largest_tensor=max(map(_BYTES, tensors.values()), default=0),
    )
