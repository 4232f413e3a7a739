"""A repository's quants, some known by their header and some only by their size."""

import math
from collections import Counter

from gguf_planner.core.frozen import replace
from gguf_planner.core.model import Model, Tensor
from gguf_planner.core.tensor_types import COMMON_TYPES, TENSOR_TYPES_BY_NAME
from gguf_planner.runtimes.base import Problem
from gguf_planner.runtimes.grid import Quant

_MOSTLY = 0.8


def with_quant(problem: Problem, quant: Quant) -> Problem:
    """The same question of another quant. With no header, the problem's own model stands in, scaled to size."""
    model = quant.model or _retyped(resized(problem.model_set.model, quant.bytes), quant.name)
    return problem.runtime.prepared(replace(problem, model_set=replace(problem.model_set, model=model)))


def resized(model: Model, file_bytes: int) -> Model:
    """Quantizing leaves the header and the vectors alone, so the matrices take the whole difference."""
    matrices = sum(tensor.bytes for tensor in model.tensors.values() if _is_matrix(tensor))
    experts = sum(tensor.bytes for tensor in model.tensors.values() if _is_expert(tensor))
    scale = of_experts = max(0.0, 1 + (file_bytes - model.file_bytes) / matrices) if matrices else 1.0
    if scale < 1 and experts > _MOSTLY * matrices:  # publishers keep the rest finer, and it all goes to the GPU
        others = matrices - experts
        scale, of_experts = math.sqrt(scale), max(0.0, scale * matrices - math.sqrt(scale) * others) / experts
    tensors, ends = {}, Counter[int]()
    for name, tensor in model.tensors.items():
        size = round(tensor.bytes * (of_experts if _is_expert(tensor) else scale if _is_matrix(tensor) else 1))
        tensors[name] = tensor._replace(bytes=size, offset=ends[tensor.shard])
        ends[tensor.shard] += size
    return replace(model, tensors=tensors, file_bytes=file_bytes, defect=None)


def _retyped(model: Model, quant: str) -> Model:
    """Whether a quant has a type that llama.cpp may lack goes by its own name, not by its sibling's header."""
    named = TENSOR_TYPES_BY_NAME.get(quant.upper())
    rare = named.id if named and named.id not in COMMON_TYPES else None
    retyped = {
        name: tensor._replace(type=rare or TENSOR_TYPES_BY_NAME["Q8_0"].id)
        for name, tensor in model.tensors.items()
        if tensor.type not in COMMON_TYPES or (rare and _is_matrix(tensor))
    }
    return replace(model, tensors={**model.tensors, **retyped}) if retyped else model


def _is_matrix(tensor: Tensor) -> bool:
    return len(tensor.shape) > 1 and tensor.name.endswith(".weight") and ".ffn_gate_inp." not in tensor.name


def _is_expert(tensor: Tensor) -> bool:
    return tensor.name.endswith("_exps.weight")
