"""A quant's loss: the mean of its tensor types' losses, each weighed by how much the output leans on that tensor."""

import math
import re
from collections import Counter, defaultdict
from collections.abc import Mapping
from functools import lru_cache
from typing import NamedTuple
from weakref import WeakKeyDictionary

from gguf_planner.core.lazy_pattern import lazy_pattern
from gguf_planner.core.model import Model
from gguf_planner.core.quality import Quality
from gguf_planner.core.tensor_types import TENSOR_TYPES, TENSOR_TYPES_BY_NAME
from gguf_planner.runtimes.llama_cpp.quality import type_losses
from gguf_planner.runtimes.llama_cpp.quality.training import Training, training_of
from gguf_planner.runtimes.llama_cpp.quality.type_losses import LOSSES, WITHOUT_IMATRIX

# The loss from one weight that a token meets, over that from a feed-forward weight. The first match counts.
# Rounded from GGUF Tool Suite's tables of one tensor quantized at a time.
_SENSITIVITIES = (
    (r"gate_inp|conv|norm|pos_embd|position_embd|token_types|^[va]\.|^mm\.", 0.0),  # never quantized, or not text
    (r"^output$", 2.0),
    (r"embd", 0.4),
    (r"^attn_[kv]$|^attn_kv_a", 4.0),
    (r"^ffn_(up|gate|down)$", 1.0),
    (r"", 1.5),
)
_WEIGHT = lazy_pattern(r"(?:blk\.([0-9]{1,6})\.)?(.+)\.weight")
_MAIN_TYPES = {
    "IQ2_S": "IQ2_XS", "IQ2_M": "IQ2_S", "IQ3_XS": "IQ3_S", "IQ3_M": "IQ3_S", "MXFP4_MOE": "MXFP4", "Q8_K": "Q8_0",
}  # fmt: skip
_RECIPE_FACTORS = {"Q2_K": 0.65, "IQ3_XS": 1.15, "IQ3_M": 0.85, "_S": 0.9, "_M": 0.72, "_L": 0.62, "_XL": 0.55}
"""Roughly what is left of the main type's loss once a recipe has widened the tensors that matter most."""
_TRUST_IN_SIZE = 0.3
"""Against the name. Bits mislead where embeddings are much of the file, and a name where its maker mixes freely."""


class _Group(NamedTuple):
    stem: str
    type: str
    bits: float


_shares: WeakKeyDictionary[Model, dict[_Group, float]] = WeakKeyDictionary()


def quality_of(
    model: Model, name: str = "", losses: Mapping[str, float] = LOSSES, without_imatrix: float = WITHOUT_IMATRIX
) -> Quality | None:
    """From the file's own header. None for what is not a language model. `name` is the repository's or the file's."""
    shares = _shares_of(model)
    if not shares:
        return None
    training = training_of(model, name)
    rounding = 1.0 if any(key.startswith("quantize.imatrix.") for key in model.metadata) else without_imatrix
    total, unmeasured, trained = 0.0, 0.0, False
    for group, share in shares.items():
        loss = type_losses.loss_of_type(group.type, losses)
        loss = type_losses.loss_at_bits(group.bits, losses) if loss is None else loss
        if training and training.holds(group.stem, group.type):
            total, trained = total + share * loss * training.kept_loss, True
            unmeasured += share * bool(training.kept_loss)
        else:
            total += share * loss * (rounding if group.bits < 8 else 1.0)
            unmeasured += share * (not type_losses.is_measured(group.type))
    return Quality(
        relative_loss=total, approximate=unmeasured > 0.1, note=training.note if training and trained else None
    )


def guess_quality(
    quant: str, file_bytes: int, sibling: Model | None = None, name: str = "", losses: Mapping[str, float] = LOSSES
) -> Quality | None:
    """Before the header is read. `sibling` is another quant's. None where neither the label nor a size tells."""
    label = quant.upper().removeprefix("UD-")
    main = _main_type(label)
    bits = 8 * file_bytes / sibling.parameters if sibling and sibling.parameters and file_bytes else None
    by_size = type_losses.loss_at_bits(bits, losses) if bits else None
    by_name = _loss_of_recipe(label, main, losses) if main else None
    training = training_of(sibling, name)
    if training and by_name is not None and main and (share := _trained_share(training, main, sibling, bits)):
        loss = by_name * (1 - share * (1 - training.kept_loss))
        return Quality(relative_loss=loss, approximate=True, note=training.note)
    if by_name is None or by_size is None:
        known = by_size if by_name is None else by_name
        return None if known is None else Quality(relative_loss=known, approximate=True)
    return Quality(relative_loss=by_name ** (1 - _TRUST_IN_SIZE) * by_size**_TRUST_IN_SIZE, approximate=True)


def _main_type(label: str) -> str | None:
    """The type that most of a recipe's weights take: Q4_K for Q4_K_M."""
    parts = label.split("_")
    prefixes = ("_".join(parts[:count]) for count in range(min(len(parts), 4), 0, -1))
    return next((kind for p in prefixes if (kind := _MAIN_TYPES.get(p, p)) in TENSOR_TYPES_BY_NAME), None)


def _loss_of_recipe(label: str, main: str, losses: Mapping[str, float]) -> float:
    loss = type_losses.loss_of_type(type_losses.plain_name(main), losses)
    if loss is None:
        return type_losses.loss_at_bits(type_losses.bits_of(main), losses)
    size = label.removeprefix(main) if main.endswith("_K") else ""
    return loss * _RECIPE_FACTORS.get(label, _RECIPE_FACTORS.get(size, 0.9))


def _trained_share(training: Training, main: str, sibling: Model | None, bits: float | None) -> float:
    """Quantizers leave released 4-bit experts alone, whatever they call the file."""
    if not training.tensors or training.holds("_exps", main):
        return float(training.holds("_exps", main))  # the rest of such a file is 8 bits or more
    if sibling is None or (bits or 0) < type_losses.bits_of("MXFP4"):
        return 0.0
    return sum(share for group, share in _shares_of(sibling).items() if training.holds(group.stem, group.type))


def _shares_of(model: Model) -> dict[_Group, float]:
    if model not in _shares:
        weights = _weigh(model) if model.kind == "model" else {}
        total = sum(weights.values())
        _shares[model] = {group: weight / total for group, weight in weights.items() if weight}
    return _shares[model]


def _weigh(model: Model) -> dict[_Group, float]:
    used, count = model.integer("expert_used_count") or 0, model.integer("expert_count") or 0
    active_share = used / count if 0 < used < count else 1.0
    drafting_from = (model.layers or math.inf) - (model.integer("nextn_predict_layers") or 0)
    embedding = model.tensors.get("token_embd.weight")
    tied = "output.weight" not in model.tensors and model.get("attention.causal") is not False
    weights: defaultdict[_Group, float] = defaultdict(float)
    matrices = Counter(
        ("output" if tied and tensor is embedding else named[1], tensor.shape, tensor.type, tensor.bytes)
        for name, tensor in model.tensors.items()
        if len(tensor.shape) > 1 and (named := _layer_and_stem(name)) and named[0] < drafting_from
    )
    for (stem, shape, type, size), alike in matrices.items():
        if not (elements := math.prod(shape)):
            continue
        met = elements * active_share if stem.endswith("exps") else elements
        if "embd" in stem and embedding:  # a token reads one row of a table, however many it has
            met = min(met, embedding.elements)
        kind = type_losses.plain_name(TENSOR_TYPES[type].name) if type in TENSOR_TYPES else ""
        weights[_Group(stem, kind, round(8 * size / elements, 2))] += alike * met * _sensitivity(stem)
    return weights


def _layer_and_stem(name: str) -> tuple[int, str] | None:
    match = _WEIGHT.fullmatch(name)
    return (int(match[1] or -1), match[2]) if match else None


@lru_cache(maxsize=1024)
def _sensitivity(stem: str) -> float:
    return next(weight for pattern, weight in _SENSITIVITIES if re.search(pattern, stem))
