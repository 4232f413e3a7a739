"""src/llama-graph.cpp - The feed-forward half of a layer: dense, or routed experts with any shared ones."""

from gguf_planner.ggml import builds
from gguf_planner.ggml.node import Node
from gguf_planner.runtimes.llama_cpp.graph import overflow
from gguf_planner.runtimes.llama_cpp.graph.text import Layer, TextGraph
from gguf_planner.runtimes.llama_cpp.loader.misshapen import Misshapen
from gguf_planner.runtimes.llama_cpp.loader.switches import Gating

MOST_EXPERTS_USED = 64
"""Far above any model's. Each adds nodes, so a senseless count must not be believed."""
GATINGS: dict[int, Gating] = {1: "softmax", 2: "sigmoid", 3: "softmax of chosen", 4: "root of softplus"}

ROLES = frozenset(
    {
        "ffn_up",
        "ffn_gate",
        "ffn_down",
        "ffn_gate_inp",
        "exp_probs_b",
        "ffn_up_exps",
        "ffn_gate_exps",
        "ffn_gate_up_exps",
        "ffn_down_exps",
        "ffn_up_shexp",
        "ffn_gate_shexp",
        "ffn_down_shexp",
        "ffn_gate_inp_shexp",
        "ffn_latent_down",
        "ffn_latent_up",
        "ffn_routed_down",
        "ffn_routed_norm",
        "ffn_routed_up",
        "ffn_pre_exp_norm",
        "ffn_post_exp_norm",
        "ffn_sub_norm",
    }
)


def has_feed_forward(layer: Layer) -> bool:
    return "ffn_down" in layer or "ffn_down_exps" in layer


def feed_forward(g: TextGraph, layer: Layer, x: Node) -> Node:
    if "ffn_down_exps" not in layer:
        return dense(g, layer, x)
    routed = (_latent_experts if "ffn_latent_down" in layer or "ffn_routed_down" in layer else experts)(g, layer, x)
    if "ffn_down_shexp" not in layer:
        return routed
    shared = dense(g, layer, x, "_shexp")
    if "ffn_gate_inp_shexp" in layer:
        gate = g.mul_mat(layer["ffn_gate_inp_shexp"], x)
        shared = g.mul(shared, g.div(g.unary(gate), gate) if g.row.divides_shared_gate else g.unary(gate))
    return g.scale(g.add(routed, shared)) if g.row.averages_shared_experts else g.add(routed, shared)


def _latent_experts(g: TextGraph, layer: Layer, x: Node) -> Node:
    """The experts work in a narrower space than the router."""
    name = "ffn_latent" if "ffn_latent_down" in layer else "ffn_routed"
    narrow = g.linear(x, layer, f"{name}_down")
    if "ffn_pre_exp_norm" in layer:
        narrow = g.norm(narrow, layer, "ffn_pre_exp_norm")
    x = experts(g, layer, narrow, g.linear(x, layer, "ffn_gate_inp"))
    return g.linear(g.norm(x, layer, "ffn_routed_norm") if "ffn_routed_norm" in layer else x, layer, f"{name}_up")


def dense(g: TextGraph, layer: Layer, x: Node, suffix: str = "") -> Node:
    up = g.linear(x, layer, "ffn_up" + suffix)
    if "ffn_gate" + suffix in layer:
        hidden = _gated(g, layer, g.linear(x, layer, "ffn_gate" + suffix), up, "swiglu_clamp_shexp")
    elif up.shape[0] == 2 * layer["ffn_down" + suffix].shape[0]:
        hidden = g.glu(up)
    else:
        hidden = _activate(g, up)
    if "ffn_sub_norm" in layer:
        hidden = g.norm(hidden, layer, "ffn_sub_norm")
    return g.linear(hidden, layer, "ffn_down" + suffix)


def _gated(g: TextGraph, layer: Layer, gate: Node, up: Node, clamp: str) -> Node:
    if "activation.situ_beta" in g.keys:
        return overflow.capped_glu(g, gate, up)
    return overflow.clamped_glu(g, gate, up) if clamp in layer.kind.traits else g.glu(gate, up)


def _activate(g: TextGraph, x: Node) -> Node:
    return g.like("SQR", g.unary(x)) if g.row.feed_forward_activation == "squared" else g.unary(x)


def experts(
    g: TextGraph,
    layer: Layer,
    x: Node,
    logits: Node | None = None,
    *,
    chosen: Node | None = None,
    suffix: str = "_exps",
) -> Node:
    """`logits` replaces the router's product, for a router that has an input of its own, and `chosen` its choice."""
    width, tokens, used = x.shape[0], x.shape[1], layer.kind.experts_used
    if not 0 < used <= MOST_EXPERTS_USED:
        raise Misshapen
    chosen, weights = _route(g, layer, logits or g.linear(x, layer, "ffn_gate_inp"), chosen)
    g.expand(weights)
    if g.build >= builds.ROUTER_INPUT_FIRST:
        g.expand(x)
    x = g.reshape(x, width, 1, tokens)
    if g.row.weighs_before_experts:
        x = g.mul(g.repeat(x, width, chosen.shape[0], tokens), weights)
    x = _hidden(g, layer, x, chosen, suffix)
    if scales := overflow.row_scales(g, x):
        x = g.mul(_product(g, layer, "ffn_down" + suffix, g.div(x, scales), chosen), scales)
    else:
        x = _product(g, layer, "ffn_down" + suffix, x, chosen)
    if "ffn_post_exp_norm" in layer:
        x = g.rms_norm(g.mul(x, layer["ffn_post_exp_norm"]))
    if not g.row.weighs_before_experts:
        x = g.mul(x, weights)
    g.expand(x)
    first = g.view(x, x.shape[0], tokens, strides=(x.shape[0] * x.shape[1],))
    parts = [g.view_beside(first) for _ in range(used)]
    g.expand(*parts)
    total = parts[0]
    for part in parts[1:]:
        total = g.add(total, part)
        g.expand(total)
    return total if used > 1 else g.cont(total)


def _route(g: TextGraph, layer: Layer, logits: Node, chosen: Node | None) -> tuple[Node, Node]:
    """The chosen experts and their weights."""
    count, tokens = logits.shape[:2]
    used = count if g.cparams.every_expert else layer.kind.experts_used
    gating = GATINGS.get(g.keys.count("expert_gating_func"), g.row.gating)
    if gating == "softmax of chosen":
        scores = logits
    else:
        scores = g.soft_max(logits) if gating == "softmax" else g.unary(logits)
        scores = g.like("SQRT", scores) if gating == "root of softplus" else scores
    bias = next((role for role in ("exp_probs_b.bias", "exp_probs_b") if role in layer), None)
    ranking = g.add(logits if g.row.biases_logits else scores, layer[bias]) if bias else scores
    ranking = logits if g.row.weighs_before_experts else ranking
    if (groups := g.keys.count("expert_group_count")) > 1:
        ranking = _best_groups(g, ranking, groups)
    if "ffn_gate_tid2eid" in layer:
        chosen = g.get_rows(layer["ffn_gate_tid2eid"], g.earlier("tokens"))
    chosen = chosen or g.top_k(ranking, used)
    weights = g.get_rows(g.reshape(scores, 1, count, tokens), chosen)
    if gating == "softmax of chosen":
        weights = g.reshape(g.soft_max(g.reshape(weights, used, tokens)), 1, used, tokens)
    if g.keys.flag("expert_weights_norm", g.row.normalises_expert_weights):
        weights = g.reshape(weights, used, tokens)
        total = (g.scale if g.row.offsets_weight_sum else g.clamp)(g.sum_rows(weights))
        weights = g.reshape(g.div(weights, total), 1, used, tokens)
    if g.keys.number("expert_weights_scale") not in (0, 1):
        weights = g.scale(weights)
    return chosen, weights


def _best_groups(g: TextGraph, ranking: Node, groups: int) -> Node:
    """Rule out the experts outside the groups whose two best score highest."""
    count, tokens, _, _ = ranking.shape
    grouped = g.reshape(ranking, count // groups, groups, tokens)
    best = g.get_rows(g.reshape(grouped, 1, count // groups, groups, tokens), g.top_k(grouped, 2))
    totals = g.reshape(g.sum_rows(g.reshape(best, 2, groups, tokens)), groups, tokens)
    kept = g.top_k(totals, g.keys.count("expert_group_used_count", 1))
    return g.reshape(g.set_rows(g.like("FILL", grouped), g.get_rows(grouped, kept), kept), count, tokens)


def _hidden(g: TextGraph, layer: Layer, x: Node, chosen: Node, suffix: str) -> Node:
    if "ffn_gate_up_exps" in layer:
        both = _product(g, layer, "ffn_gate_up_exps", x, chosen)
        width, used, tokens, _ = both.shape
        gate, up = (g.view(both, width // 2, used, tokens, strides=(width, width * used)) for _ in range(2))
        return overflow.capped_glu(g, gate, up) if "activation.situ_beta" in g.keys else g.glu(gate, up)
    up = _product(g, layer, "ffn_up" + suffix, x, chosen)
    if "ffn_gate_exps" in layer:
        return _gated(g, layer, _product(g, layer, "ffn_gate" + suffix, x, chosen), up, "swiglu_clamp_exp")
    return _activate(g, up)


def _product(g: TextGraph, layer: Layer, role: str, x: Node, chosen: Node) -> Node:
    x = g.mul_mat_id(layer[role], x, chosen)
    if role + ".scale" in layer:
        count = layer[role + ".scale"].shape[0]
        scales = g.repeat(g.reshape(layer[role + ".scale"], 1, count), 1, count, x.shape[2])
        x = g.mul(x, g.get_rows(scales, chosen))
    return g.like("ADD_ID", x, layer[role + ".bias"], chosen) if role + ".bias" in layer else x
