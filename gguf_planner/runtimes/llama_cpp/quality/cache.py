"""What a quantized cache loses, and the families that it harms. Public figures are few: see docs/quality.md."""

from collections.abc import Iterable
from typing import NamedTuple

from gguf_planner.core.message import Message
from gguf_planner.core.model import Model
from gguf_planner.core.quality import Quality
from gguf_planner.runtimes.llama_cpp.quality.type_losses import LOSSES, loss_of_type

_KEYS, _VALUES = 0.35, 0.13
"""The loss from one side of the cache in a type, over that from all the weights in it."""


class _Harm(NamedTuple):
    keys: float
    """In place of `_KEYS`."""
    values: float
    warning: str


_QWEN2 = _Harm(
    150.0,
    _VALUES,
    Message("Keys of fewer than 8 bits ruin the output of Qwen2 and Qwen2.5 models. Use -ctk q8_0 or f16."),
)
_GEMMA4 = _Harm(
    40.0,
    15.0,
    Message("A quantized cache, even q8_0, changes the output of Gemma 4's instruct models. Keep the cache at f16."),
)
_HARMS = {
    **dict.fromkeys(("qwen2", "qwen2moe", "qwen2vl"), ("Q8_0", _QWEN2)),
    "gemma4": ("F16", _GEMMA4),
}
"""Each family's narrowest safe type, and what happens below it."""


def cache_quality(model: Model, keys: str | None, values: str | None) -> Quality:
    """For -ctk and -ctv, to add to the quant's with `Quality.plus`. None is f16."""
    if not model.get("attention.head_count"):  # a recurrent state is never quantized
        return Quality(relative_loss=0.0)
    key_loss, value_loss = _loss(keys), _loss(values)
    safe, harm = _HARMS.get(model.architecture, (None, None))
    if harm and (key_loss > _loss(safe) or (harm.values > _VALUES and value_loss > _loss(safe))):
        loss = harm.keys * key_loss + harm.values * value_loss
        return Quality(relative_loss=loss, approximate=True, warning=harm.warning)
    loss = _KEYS * key_loss + _VALUES * value_loss
    return Quality(relative_loss=loss, approximate=max(key_loss, value_loss) > LOSSES["Q8_0"])


def harmless_caches(model: Model | None, types: Iterable[str]) -> list[str]:
    """Those that may be offered for both sides."""
    return [name for name in types if not (model and cache_quality(model, name, name).warning)]


def _loss(cache_type: str | None) -> float:
    loss = loss_of_type((cache_type or "f16").upper())
    return LOSSES["Q4_0"] if loss is None else loss
