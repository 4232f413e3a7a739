"""src/models/ - What a header leaves unsaid about an architecture. The rows are in models/."""

from collections.abc import Callable, Iterable
from typing import Literal

from gguf_planner.core.frozen import frozen_identity
from gguf_planner.runtimes.llama_cpp.loader.keys import Keys

Gating = Literal["softmax", "sigmoid", "softmax of chosen", "root of softplus"]


@frozen_identity
class Switches:
    measured: bool = True
    """Recorded llama.cpp cases cover it."""

    # Caches
    encoder: bool = False
    """No cache and no logits."""
    swa_pattern: int | None = None
    """Of this many layers, the last sees the whole context; 0 if all slide. None ignores the header's window."""
    full_layer_first: bool = False
    window: int = 0
    """Where the header gives none."""
    idle_cache: bool = False
    """An encoder that is given a cache, which it never reads."""
    encoder_logits: bool = False
    """An encoder that predicts tokens all the same, as a diffusion language model does."""
    compressed_cache: bool = False
    """Keys only, in a stream for each slot whatever the flags say."""
    cache_layers: int | None = None
    """The layers after this many borrow a cache, where the header does not say."""
    reserves_for_empty_cache: bool = False
    """Some of its tensors are as long as the positions in use, of which a load has none."""
    reserves_one_sequence: bool = False
    """Its graph grows as the square of a sequence's tokens, so a load also reserves for a batch of one sequence."""

    # Layers
    layer_norm: bool = False
    """Norms subtract the mean. Implied by the header's `attention.layer_norm_epsilon`."""
    rope: bool = True
    no_rope_period: int = 0
    """Of this many layers, the last has no rotary positions."""
    rope_only_in_windows: bool = False
    """Where any layer slides, the others have no rotary positions."""
    norms_heads_after_rope: bool = False
    """With `attn_q_norm` and `attn_k_norm`, which usually come first."""
    reshapes_query_gate: bool = False
    """Two more views around a mixer's gate. Vulkan's order counts them."""
    shares_picked_mask: bool = False
    """An indexer uses attention's own inputs, and hands later layers its mask instead of its picks."""
    pins_last_write: bool = False
    """With several residual streams. It keeps llama.cpp from rejecting the kernel that writes them."""
    layer_norms_heads: bool = False
    """Queries and keys lose their mean, though the other norms do not."""
    norms_mixed_heads: bool = False
    """Before their gate, with no weights."""
    input_first: bool = False
    """As `residual_first`, for the sum after the mixer."""
    scales_residual: bool = False
    """Implied by the header's `residual_scale`."""
    scales_query: bool = False
    """With a node of its own, not inside attention."""
    scales_query_by_position: bool = False
    """In the layers without rotary positions."""
    norms_after_rope: bool = False
    """Queries and keys, with no weights."""
    norms_values: bool = False
    residual_first: bool = False
    """The last sum names the residual first, and so overwrites it."""
    caps_scores: bool = False
    flash_attention: bool = True
    feed_forward_activation: Literal["plain", "squared"] = "plain"
    """For a feed-forward with no gate."""
    traits: Callable[[Keys, int], tuple[str, ...]] | None = None
    """Whatever else a block needs to know from a layer's index, since it never sees the index."""
    runs: Callable[[Keys, int], Iterable[int]] | None = None
    """Given their number, the blocks in the order in which they run. Each repeat is a further layer, with a cache."""
    router_layer: bool = False
    """A further layer holds the cache of one head, which `embed` attends with."""
    folds: bool = True
    """Whether a layer builds the same nodes however many came before it."""

    # Experts
    gating: Gating = "softmax"
    """Where the header gives none."""
    biases_logits: bool = False
    """To choose the experts by, where others bias the scores."""
    normalises_expert_weights: bool = True
    """Where the header does not say."""
    weighs_before_experts: bool = False
    offsets_weight_sum: bool = False
    """The chosen experts' sum of weights is kept from zero by an addition, not a clamp."""
    divides_shared_gate: bool = False
    """The shared expert's sigmoid is written as SiLU(x) / x."""
    averages_shared_experts: bool = False
    clamps_inside_glu: bool = False
    """The header's `swiglu_clamp_exp` takes no nodes of its own."""
    rescales_experts: bool = False
    """See graph/overflow.py."""

    # Ends
    scales_embedding: Literal["tokens", "all"] | None = None
    """`tokens` leaves an image's embeddings alone."""
    edits_logits: int = 0
    """This many are overwritten, in a copy of them all."""
    scales_before_logits: bool = False
    mixes_batches: bool = True
    """Tokens and embeddings may share a batch."""
    caps_logits: bool = False
    """Implied by the header's `final_logit_softcapping`."""
    ties_output: bool | None = None
    """Loads `token_embd` again as a missing `output`. By default, all but encoders do."""
    ties_twice_until: int = 0
    """Builds before this one hold the tied output apart from `token_embd` even in the same buffer."""
    crops_after_layers: bool = False
    """The output rows are picked after the last layer, not inside it."""
    norms_before_crop: bool = False
    """With `crops_after_layers`."""
    crops_after_layers_until: int = 0
    """Builds before this one do so, whatever `crops_after_layers` says."""
    loads_nextn_until: int = 0
    """Builds before this one load the nextn blocks even when nothing drafts with them."""
    lazy_table: bool = False
    """Its `per_layer_token_embd` may stay on disk."""
    tensor_split: bool = True
    """Whether `-sm tensor` takes it."""
