"""Which of a placed model's layers can stand for one another in its graph."""

from collections.abc import Hashable
from functools import lru_cache

from gguf_planner.ggml.backends.table import OFFLOAD_MIN_BATCH
from gguf_planner.ggml.fold import Fold, Likeness, fold
from gguf_planner.ggml.sched import Scheduler
from gguf_planner.runtimes.llama_cpp.graph.choice import mixers_for
from gguf_planner.runtimes.llama_cpp.graph.text import DevLayer, GraphParams, Mixer
from gguf_planner.runtimes.llama_cpp.loader.hparams import HParams


def fold_of(params: GraphParams, scheduler: Scheduler) -> Fold | None:
    """None where every layer must be built."""
    hparams, layers = params.hparams, params.dev_layers
    if not hparams.row.folds or any(layer.repeats is not None for layer in layers):
        return None
    reorders = any(kernels.reorders for kernels in scheduler.devices)
    shells = None if reorders else _shells(hparams, params.row.attention)
    known = {layer: _likeness(params, scheduler, layer, shells) for layer in set(layers)}
    likenesses = [known[layer] for layer in layers]
    for index, ranks in enumerate(params.cparams.adapters[: len(layers)]):
        each = likenesses[index]
        likenesses[index] = each._replace(own=(each.own, ranks), front=(each.front, ranks), back=(each.back, ranks))
    for index in _lone_layers(params):
        likenesses[index] = likenesses[index]._replace(own=index, front=index, back=index)
    likenesses[-1] = likenesses[-1]._replace(own="last", reader="last", front="last")
    # Without attention in between, a layer's inputs may be read during the turns of those before it.
    return fold(likenesses, reads_early=not hparams.cached_kinds or any(not kind.mixes for kind in hparams.kinds))


def _likeness(
    params: GraphParams, scheduler: Scheduler, layer: DevLayer, shells: tuple[Hashable, ...] | None
) -> Likeness:
    """Its neighbours meet only its shell, unless it loads a state early, or fetches its cache from elsewhere."""
    # Where a feed-forward's weights lie has no bearing on which inputs a layer reads, or where.
    mixing = tuple([move for move in layer.moves if not move[0].startswith("ffn_")])
    reader = layer.kind, layer.device, layer.cache_device, mixing
    has_state = any(params.hparams.kinds[layer.kind].state)
    splits = bool(layer.moves or layer.oversized) or params.host in (layer.device, layer.cache_device)
    if shells is None or mixing or layer.oversized or layer.cache_device != layer.device:
        return Likeness(layer, reader, layer, layer, has_state, splits)
    shell = shells[layer.kind], layer.device, () if _borrows_back(params, scheduler, layer) else layer.moves
    return Likeness(layer, reader, (shell, layer.kind) if has_state else shell, shell, has_state, splits)


def _borrows_back(params: GraphParams, scheduler: Scheduler, layer: DevLayer) -> bool:
    """Whether what it keeps in RAM is computed on its own GPU all the same."""
    offloads = scheduler.op_offload and params.cparams.tokens >= OFFLOAD_MIN_BATCH
    is_first = layer.device == 0 and scheduler.devices[0].offload_op is not None
    return offloads and is_first and all(device == params.host for _, device in layer.moves)


@lru_cache(maxsize=16)
def _shells(hparams: HParams, attention: Mixer | None) -> tuple[Hashable, ...]:
    """For each kind of layer, its tensors around the mixers. A layer that ends in its mixer is all shell."""
    shells: list[Hashable] = []
    for number, kind in enumerate(hparams.kinds):
        inner = frozenset().union(*(mixer.roles for mixer in mixers_for(kind.shapes, attention)))
        outer = frozenset((role, shape) for role, shape in kind.tensors if role.partition(".")[0] not in inner)
        is_enclosed = kind.mixes and any(role.startswith("ffn_down") for role, _ in outer)
        shells.append((outer, kind.traits - {"no rope"}) if is_enclosed else number)
    return tuple(shells.index(shell) for shell in shells)


def _lone_layers(params: GraphParams) -> list[int]:
    """Those that read their own part of a tensor on another device."""
    kinds, layers = params.hparams.kinds, params.dev_layers

    def runs_on(device: int) -> int:
        return 0 if device == params.host and params.cparams.op_offload else device

    projection = dict(params.shared).get("per_layer_model_proj")
    inputs_on = set() if projection is None else {runs_on(projection), runs_on(layers[0].device)}
    lone = {
        layer
        for layer in set(layers)
        if "deepstack" in kinds[layer.kind].traits
        or inputs_on - {runs_on(layer.device)}
        or (kinds[layer.kind].cache == "borrowed" and layer.device not in (layer.cache_device, params.host))
    }
    return [index for index, layer in enumerate(layers) if layer in lone] if lone else []
