"""A model with its quantization taken out, so that all its quants can share one set of graphs."""

from collections import OrderedDict
from collections.abc import Hashable
from threading import Lock
from weakref import WeakKeyDictionary

from gguf_planner.core.frozen import replace
from gguf_planner.core.model import Model, Tensor
from gguf_planner.core.tensor_types import TENSOR_TYPES, TENSOR_TYPES_BY_NAME

_KEPT_TWINS = 8
_USUAL, _NARROW, _SMALL = (TENSOR_TYPES_BY_NAME[name] for name in ("Q4_K", "Q4_0", "F32"))
_UNLIKE_THE_USUAL = frozenset(TENSOR_TYPES_BY_NAME[name].id for name in ("F32", "F16", "BF16", "IQ1_M", "F8_E4M3"))
"""CUDA multiplies these by other kernels, with other scratch."""
_LEAST_MATRIX = 1 << 20
"""Values. Smaller tensors have no bearing on the buffers, whatever their type."""

_by_model: WeakKeyDictionary[Model, Model] = WeakKeyDictionary()
_by_structure: OrderedDict[Hashable, Model] = OrderedDict()
_lock = Lock()


def twin_of(model: Model) -> Model:
    """The same object for models that differ only in their quantized types."""
    with _lock:
        if model not in _by_model:
            types = _types(model)
            prefix = f"{model.architecture}."
            settings = frozenset(item for item in model.metadata.items() if item[0].startswith(prefix))
            structure = model.architecture, model.name, settings, frozenset(types.items())
            twin = _by_structure.pop(structure) if structure in _by_structure else _retyped(model, types)
            _by_model[model] = _by_structure[structure] = twin
            if len(_by_structure) > _KEPT_TWINS:
                _by_structure.popitem(last=False)
        return _by_model[model]


def _types(model: Model) -> dict[str, tuple[tuple[int, ...], int]]:
    """Each tensor's shape, and its type in the twin."""
    known: dict[tuple[tuple[int, ...], int], tuple[tuple[int, ...], int]] = {}
    return {
        name: known.get(kind := (tensor.shape, tensor.type)) or known.setdefault(kind, (tensor.shape, _type(tensor)))
        for name, tensor in model.tensors.items()
    }


def _type(tensor: Tensor) -> int:
    if tensor.type not in TENSOR_TYPES or not tensor.shape:
        return tensor.type
    if tensor.elements < _LEAST_MATRIX:
        return _SMALL.id
    if tensor.type in _UNLIKE_THE_USUAL:
        return tensor.type
    return _NARROW.id if tensor.shape[0] % _USUAL.block_elements else _USUAL.id


def _retyped(model: Model, types: dict[str, tuple[tuple[int, ...], int]]) -> Model:
    """The offsets do not follow the file, so that any quant gives the same twin."""
    tensors, offset = dict(model.tensors), 0
    for name, tensor in sorted(model.tensors.items()):
        shape, kind = types[name]
        size = TENSOR_TYPES[kind].row_bytes(tensor.elements) if kind in TENSOR_TYPES else tensor.bytes
        tensors[name] = Tensor(name, shape, kind, size, offset)
        offset += size
    return replace(model, tensors=tensors, file_bytes=offset)
