"""The files in Ollama's library that only Ollama loads, since it translates them on the way into llama.cpp."""

from weakref import WeakKeyDictionary

from gguf_planner.core.message import Message
from gguf_planner.core.model import Model

OLLAMA_ARCHITECTURES = {
    "gptoss": "gpt-oss", "qwen25vl": "qwen2vl", "olmo3": "olmo2", "deepseekocr": "deepseek2-ocr", "glmocr": "glm4",
    "glm4moelite": "deepseek2", "nemotron_h_omni": "nemotron_h_moe",
}  # fmt: skip
"""Its names, and llama.cpp's."""
_ENCODERS = ("v.", "mm.")
_OWN_TENSORS = {
    "gemma3": _ENCODERS, "gemma3n": ("a.", *_ENCODERS), "gemma4": ("a.", *_ENCODERS), "llama4": _ENCODERS,
    "mistral3": _ENCODERS, "qwen3vl": _ENCODERS, "qwen3vlmoe": _ENCODERS, "qwen35": ("mtp.", *_ENCODERS),
    "qwen35moe": ("mtp.", *_ENCODERS), "nemotron_h_moe": ("mtp.",), "laguna": ("blk.0.attn_g.",),
    "lfm2": ("output_norm.",),
}  # fmt: skip
"""How their names start."""
_differences: WeakKeyDictionary[Model, Message | None] = WeakKeyDictionary()


def ollamas_difference(model: Model) -> Message | None:
    """A clause that names what marks the file as Ollama's own, if it is."""
    if model not in _differences:
        _differences[model] = _difference(model)
    return _differences[model]


def _difference(model: Model) -> Message | None:
    name, tensors = model.architecture, model.tensors
    if name in OLLAMA_ARCHITECTURES:
        return Message("{architecture} is Ollama's own name for its architecture", architecture=name)
    own = next((each for each in tensors if each.startswith(_OWN_TENSORS[name])), "") if name in _OWN_TENSORS else ""
    if own.startswith(_ENCODERS):
        return Message("it has vision tensors inside the model, as Ollama's own files do")
    if own or _is_converted_otherwise(model):
        return Message("its keys and tensors are laid out as in Ollama's own files")
    return None


def _is_converted_otherwise(model: Model) -> bool:
    tensors = model.tensors
    if model.architecture == "gemma3":
        return model.get("attention.layer_norm_rms_epsilon") is None or "dense.0.weight" in tensors
    if model.architecture == "gemma3n":
        tables = (tensors.get(f"{name}.weight") for name in ("token_embd", "per_layer_token_embd"))
        return len({table.shape[-1] for table in tables if table}) > 1
    return model.architecture == "qwen3next" and "blk.0.ssm_dt" in tensors
