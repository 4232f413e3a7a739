"""src/llama-arch.cpp - Finds an architecture's row: only what its header leaves unsaid. Tensors choose the rest."""

from functools import lru_cache
from importlib import import_module

from gguf_planner.runtimes.llama_cpp.graph.text import Architecture
from gguf_planner.runtimes.llama_cpp.loader.keys import Keys

# fmt: off
FAMILIES = (
    "bailing", "bert", "cohere", "deepseek", "deepseek4", "dots", "falcon", "gemma", "gemma3n", "glm", "gpt",
    "granite", "hunyuan", "inkling", "kimi", "lfm", "llama", "mamba", "minimax", "mistral", "muse", "nemotron",
    "olmo", "phi", "plamo", "qwen", "qwen4", "rwkv", "xing", "zaya",
)
"""The modules of this package. Each has the rows whose names start with its own, and loads only for them."""
_OTHER_PREFIXES = {
    "arwkv": "rwkv", "chatglm": "glm", "command-r": "cohere", "deci": "nemotron", "eurobert": "bert",
    "hy_": "hunyuan", "jamba": "mamba", "jina-bert": "bert", "modern-bert": "bert", "neo-bert": "bert",
    "nomic-bert": "bert",
}
# fmt: on
_PREFIXES = {family: family for family in FAMILIES} | _OTHER_PREFIXES

_UNLISTED = Architecture(measured=False)
_UNLISTED_ENCODER = Architecture(measured=False, encoder=True)
_UNLISTED_SLIDING = Architecture(measured=False, swa_pattern=1)


def rows_of(family: str) -> dict[str, Architecture]:
    rows: dict[str, Architecture] = import_module(f"{__package__}.{family}").ROWS
    return rows


def every_row() -> dict[str, Architecture]:
    return {name: row for family in (*FAMILIES, "others") for name, row in rows_of(family).items()}


@lru_cache(maxsize=64)
def listed(name: str) -> Architecture | None:
    longest = max(filter(name.startswith, _PREFIXES), key=len, default="")
    return rows_of(_PREFIXES.get(longest, "others")).get(name)


def architecture_for(name: str, keys: Keys) -> Architecture:
    """An unlisted architecture slides only where its header says which layers do: a full cache is the safe side."""
    if row := listed(name):
        return row
    if not keys.flag("attention.causal", True):
        return _UNLISTED_ENCODER
    return _UNLISTED_SLIDING if "attention.sliding_window_pattern" in keys else _UNLISTED
