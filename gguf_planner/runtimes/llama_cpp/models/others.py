"""src/models/ - The architectures whose families are too small for a file."""

from collections.abc import Iterator

from gguf_planner.ggml.node import F32, I32, Node
from gguf_planner.runtimes.llama_cpp.graph import layers
from gguf_planner.runtimes.llama_cpp.graph.attention import mha
from gguf_planner.runtimes.llama_cpp.graph.feed_forward import dense, experts, feed_forward
from gguf_planner.runtimes.llama_cpp.graph.text import POSITIONS_WITH_SECTIONS, Architecture, Layer, TextGraph
from gguf_planner.runtimes.llama_cpp.loader.keys import Keys


def _normed_between_loops(keys: Keys, index: int) -> tuple[str, ...]:
    ends = (index + 1) % (keys.count("block_count") or 1) == 0
    return ("ends loop",) if ends and not keys.flag("skip_loop_final_norm") else ()


def _whole_loops(keys: Keys, layers: int) -> Iterator[int]:
    for _ in range(keys.count("num_loops") or 1):
        yield from range(layers)


def _no_rope_in_first_of_four(keys: Keys, index: int) -> tuple[str, ...]:
    return ("no rope",) if keys.count("attention.sliding_window") and index % 4 == 0 else ()


def _norm_shared_if_missing(g: TextGraph, layer: Layer, x: Node) -> Node:
    """Without a norm of its own, the feed-forward reads attention's."""
    if "ffn_norm" in layer:
        return layers.layer_block(g, layer, x)
    normed, mixed = layers.normed_and_mixed(g, layer, x)
    return g.add(feed_forward(g, layer, g.out_ids(layer, normed)), g.add(mixed, g.out_ids(layer, x)))


def _grouped_norms(g: TextGraph, layer: Layer, x: Node) -> Node:
    """Each norm works on equal parts of a row."""
    groups = g.keys.count("attention.group_norm_groups") or 1

    def norm(x: Node, role: str) -> Node:
        parts = g.reshape(x, x.shape[0] // groups, groups, x.shape[1])
        return g.mul(g.reshape(g.rms_norm(parts), *x.shape), layer[role])

    x = g.add(g.out_ids(layer, layers.mix(g, layer, norm(x, "attn_norm"))), g.out_ids(layer, x))
    return g.add(feed_forward(g, layer, norm(x, "ffn_norm")), x)


def _experts_beside_layer(g: TextGraph, layer: Layer, x: Node) -> Node:
    """The experts read the layer's input, beside a whole dense layer."""
    mixed, x = layers.normed_and_mixed(g, layer, x)[1], g.out_ids(layer, x)
    summed = g.add(mixed, x)
    whole = g.add(dense(g, layer, g.norm(summed, layer, "ffn_norm")), summed)
    return g.add(experts(g, layer, g.norm(x, layer, "ffn_norm_exps")), whole)


def _experts_beside_dense(g: TextGraph, layer: Layer, x: Node) -> Node:
    """Any dense feed-forward is averaged with the experts, and the result is normed."""
    x = layers.mix_and_add(g, layer, x)
    normed = g.norm(x, layer, "ffn_norm")
    result = experts(g, layer, normed)
    if "ffn_down" in layer:
        result = g.scale(g.add(dense(g, layer, normed), result))
    return g.add(g.norm(result, layer, "post_ffw_norm" if "post_ffw_norm" in layer else "layer_output_norm"), x)


def _routed_before_attention(g: TextGraph, layer: Layer, x: Node) -> Node:
    logits = g.out_ids(layer, g.linear(x, layer, "ffn_gate_inp"))
    x = layers.mix_and_add(g, layer, x)
    return g.add(experts(g, layer, g.norm(x, layer, "ffn_norm"), logits), x)


def _experts_then_groups(g: TextGraph, layer: Layer, x: Node) -> Node:
    """A small expert for each group of experts refines their result. One router chooses both."""
    x = layers.mix_and_add(g, layer, x)
    normed = g.norm(x, layer, "ffn_norm")
    logits = g.linear(normed, layer, "ffn_gate_inp")
    chosen, again = (g.top_k(g.unary(logits), layer.kind.experts_used) for _ in range(2))
    result = experts(g, layer, normed, logits, chosen=chosen)
    refined = experts(g, layer, result, logits, chosen=g.cast(g.scale(g.cast(again, F32)), I32), suffix="_chexps")
    return g.add(g.add(result, g.scale(refined)), x)


def _norm_between_loops(g: TextGraph, layer: Layer, x: Node) -> Node:
    x = layers.layer_block(g, layer, x)
    if "ends loop" in layer.kind.traits and not layer.last:
        return g.norm(x, g.model, "output_norm", device=layer.device)
    return x


def _never_cropped(g: TextGraph, layer: Layer, x: Node) -> Node:
    """Every token gets logits, wanted or not."""
    return layers.feed_forward_and_add(g, layer, g.add(layers.mix(g, layer, g.norm(x, layer, "attn_norm")), x))


def _rotated_by_axis(g: TextGraph, layer: Layer, x: Node) -> Node:
    """A head is normed in halves, and rotated once for each of time, height and width. No norm is pinned."""

    def rotate(x: Node, role: str) -> Node:
        length, heads, tokens, _ = x.shape
        halves = g.mul(g.rms_norm(g.reshape(x, length // 2, 2, heads, tokens)), g.reshape(layer[role], length // 2, 2))
        x = g.reshape(halves, *x.shape)
        positions = g.shared("positions", lambda: g.input(POSITIONS_WITH_SECTIONS * tokens, type=I32))
        for axis in ("time", "height", "width"):
            x = g.like("ROPE", x, g.shared(axis, lambda: g.view(positions, tokens)))
        return x

    q, k, v = mha.project(g, layer, g.norm(x, layer, "attn_norm", pinned=False))
    mixed = mha.attend(g, layer, rotate(q, "attn_q_norm"), k and rotate(k, "attn_k_norm"), v)
    x = g.add(g.out_ids(layer, g.linear(mixed, layer, "attn_output")), g.out_ids(layer, x))
    return g.add(feed_forward(g, layer, g.norm(x, layer, "ffn_norm", pinned=False)), x)


def _scaled_sums(g: TextGraph, layer: Layer, x: Node) -> Node:
    """Both terms of each residual sum are scaled by the depth."""
    mixed = g.out_ids(layer, g.norm(layers.mix(g, layer, g.norm(x, layer, "attn_norm")), layer, "post_attention_norm"))
    x = g.add(g.scale(mixed), g.scale(g.out_ids(layer, x)))
    result = g.norm(feed_forward(g, layer, g.norm(x, layer, "ffn_norm")), layer, "post_ffw_norm")
    return g.add(g.scale(result), g.scale(x))


_DIFFUSION = Architecture(normalises_expert_weights=False, encoder=True, encoder_logits=True, ties_output=True)
ROWS = {
    "afmoe": Architecture(
        normalises_expert_weights=False, gating="sigmoid", swa_pattern=4, no_rope_period=4, scales_embedding="all"
    ),
    "apertus": Architecture(),
    "arcee": Architecture(feed_forward_activation="squared"),
    "arctic": Architecture(layer=_experts_beside_layer, roles=frozenset({"ffn_norm_exps"})),
    "baichuan": Architecture(),
    "beam": Architecture(
        swa_pattern=4, rope_only_in_windows=True, gating="sigmoid", scales_query_by_position=True, layer=_scaled_sums
    ),
    "bitnet": Architecture(tensor_split=False, ties_output=False),
    "bloom": Architecture(rope=False),
    "chameleon": Architecture(layer_norms_heads=True, edits_logits=8192),
    # The vis_ tensors run for images only.
    "cogvlm": Architecture(
        mixes_batches=False,
        layer=_never_cropped,
        roles=frozenset({"vis_attn_qkv", "vis_attn_output", "vis_gate", "vis_up", "vis_down"}),
    ),
    "dbrx": Architecture(),
    "domynedge": Architecture(swa_pattern=1),
    "dream": _DIFFUSION,
    "ernie4_5": Architecture(),
    "ernie4_5-moe": Architecture(),
    "exaone": Architecture(),
    "exaone-moe": Architecture(swa_pattern=4, rope_only_in_windows=True, window=128, normalises_expert_weights=False),
    "exaone4": Architecture(swa_pattern=4, rope_only_in_windows=True),
    "flint": Architecture(tensor_split=False, swa_pattern=1, rescales_experts=True),
    "grok": Architecture(
        tensor_split=False, flash_attention=False, caps_scores=True, scales_embedding="all", layer=_experts_beside_dense
    ),
    "grovemoe": Architecture(
        layer=_experts_then_groups, roles=frozenset({"ffn_up_chexps", "ffn_gate_chexps", "ffn_down_chexps"})
    ),
    "internlm2": Architecture(),
    "jais2": Architecture(feed_forward_activation="squared"),
    "k2-horizon": Architecture(normalises_expert_weights=False, gating="sigmoid", layer=_grouped_norms),
    "kolibri1": Architecture(swa_pattern=4, rope_only_in_windows=True, gating="sigmoid", biases_logits=True),
    "laguna": Architecture(
        normalises_expert_weights=False,
        gating="sigmoid",
        swa_pattern=4,
        full_layer_first=True,
        rescales_experts=True,
        tensor_split=False,
    ),
    "llada": _DIFFUSION,
    "llada-moe": _DIFFUSION,
    "maincoder": Architecture(norms_heads_after_rope=True),
    "maion-coder": Architecture(swa_pattern=4, rope_only_in_windows=True),
    "maple": Architecture(swa_pattern=4, rope_only_in_windows=True, clamps_inside_glu=True),
    "mellum": Architecture(tensor_split=False, swa_pattern=4, rescales_experts=True),
    "mimo2": Architecture(swa_pattern=1, gating="sigmoid"),
    "minicpm": Architecture(),
    "minicpm3": Architecture(
        tensor_split=False, scales_embedding="all", scales_residual=True, scales_before_logits=True
    ),
    "mpt": Architecture(tensor_split=False, rope=False),
    "nanbeige": Architecture(runs=_whole_loops, traits=_normed_between_loops, layer=_norm_between_loops),
    "openelm": Architecture(input_first=True),
    "orion": Architecture(),
    "paddleocr": Architecture(),
    "pangu-embedded": Architecture(),
    "seed_oss": Architecture(),
    "sensenova_u1": Architecture(layer=_rotated_by_axis),
    "smallthinker": Architecture(
        swa_pattern=4, full_layer_first=True, traits=_no_rope_in_first_of_four, layer=_routed_before_attention
    ),
    "smollm3": Architecture(no_rope_period=4),
    "spark2_5": Architecture(swa_pattern=1),
    "stablelm": Architecture(layer=_norm_shared_if_missing),
    "starcoder": Architecture(rope=False),
    "starcoder2": Architecture(),
    "step35": Architecture(normalises_expert_weights=False, gating="sigmoid", swa_pattern=1),
    "xverse": Architecture(),
}
