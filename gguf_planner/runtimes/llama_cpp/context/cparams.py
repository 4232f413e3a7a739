"""src/llama-cparams.h - A context's settings, once resolve.py has applied the defaults."""

from gguf_planner.core.frozen import frozen
from gguf_planner.core.tensor_types import TensorType

CELL_PADDING = 256
Ranks = tuple[tuple[str, int], ...]
"""The role and rank of each LoRA pair."""


@frozen
class CParams:
    build: int
    cells: int
    """In each stream of the full cache."""
    sliding_cells: int
    streams: int
    slots: int
    tokens: int
    """In the micro-batch that the buffers are reserved for."""
    outputs: int
    flash_attention: bool
    transposed_values: bool
    """Only with `-fa off`: the cache is made before `auto` is decided."""
    cache_rows: bool
    """Attention reads the unified cache through a list of rows for each slot."""
    key_type: TensorType
    value_type: TensorType
    kv_offload: bool
    op_offload: bool
    pooling: str | None
    """None unless it serves embeddings."""
    rollback: int = 0
    """Earlier recurrent states that each slot keeps, for a draft's rejected tokens."""
    every_expert: bool = False
    """Every token goes to every expert, as in the warm-up of older builds."""
    adapters: tuple[Ranks, ...] = ()
    """Empty, or one for each layer and a last for the tensors outside them."""
    image_tokens: int = 0
    """The most that a projector makes of one image."""
    embedded: bool = False
    """The batch holds an image's embeddings in place of tokens."""
    filled: bool = False
    """Every position is in use, where the load's graph only takes the cache's length for full."""
    surplus: int = 1
    """How many times longer each stream is than its slot may use."""

    @property
    def context(self) -> int:
        return self.cells * self.streams // self.surplus


def padded(cells: int) -> int:
    return cells + -cells % CELL_PADDING
