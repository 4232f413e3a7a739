"""src/llama-model.cpp - Sorts a header's tensor names into layers, and reads the model's HParams from their shapes and
its keys."""

import re
import sys
from collections.abc import Mapping, Sequence
from dataclasses import field, replace
from functools import lru_cache
from itertools import islice
from typing import Literal

from gguf_planner.core.errors import PlannerError
from gguf_planner.core.frozen import frozen_identity
from gguf_planner.core.lazy_pattern import lazy_pattern
from gguf_planner.core.message import Message, template
from gguf_planner.runtimes.llama_cpp.graph.choice import mixers_for
from gguf_planner.runtimes.llama_cpp.graph.overflow import CLAMPS
from gguf_planner.runtimes.llama_cpp.graph.stack import KNOWN_ROLES
from gguf_planner.runtimes.llama_cpp.graph.text import Architecture, Mixer
from gguf_planner.runtimes.llama_cpp.loader.hparams import MOST_LAYERS, HParams, LayerKind, Tensors
from gguf_planner.runtimes.llama_cpp.loader.keys import Keys
from gguf_planner.runtimes.llama_cpp.models.architectures import architecture_for

_IN_LAYER = lazy_pattern(r"blk\.([0-9]{1,9})\.(.+)", re.DOTALL)
_Shapes = Mapping[str, tuple[int, ...]]


@frozen_identity
class Skeleton:
    """What a model's quants have in common."""

    row: Architecture
    hparams: HParams
    layers: tuple[Mapping[str, str], ...]
    """Names by role. Nextn blocks are included. A layer that the file has no block for has none."""
    shared: Mapping[str, str]
    matches: dict[str, list[list[str]]] = field(default_factory=dict)
    """For each -ot pattern that has been tried, the roles that it finds in each block."""


@lru_cache(maxsize=4)
def skeleton_of(architecture: str, keys: Keys, names: tuple[str, ...], shapes: tuple[tuple[int, ...], ...]) -> Skeleton:
    by_layer: dict[int, dict[str, str]] = {}
    shared: dict[str, str] = {}
    for name in names:
        role = name.removesuffix(".weight")
        if found := _IN_LAYER.fullmatch(role):
            by_layer.setdefault(int(found[1]), {})[sys.intern(found[2])] = name
        else:
            shared[role] = name
    layers = tuple(by_layer.get(index, {}) for index in range(_block_count(keys, by_layer)))
    shape_of = dict(zip(names, shapes, strict=True))
    outside, *inside = ({role: shape_of[name] for role, name in each.items()} for each in (shared, *layers))
    reader = _HParamsReader(architecture, keys, outside, inside)
    hparams = reader.read()
    layers += ({},) * (len(hparams.layers) - len(layers))
    return Skeleton(row=reader.row, hparams=hparams, layers=layers, shared=shared)


def _block_count(keys: Keys, by_layer: Mapping[int, object]) -> int:
    """The tensors outrank a count that contradicts them."""
    count = max(by_layer) + 1 if by_layer else keys.count("block_count")
    if not 0 < count <= MOST_LAYERS:
        too_many = template("This header has {count} layers, and llama.cpp takes {most} at most.")
        message = too_many(count=count, most=MOST_LAYERS) if count else Message("This header describes no layers.")
        raise PlannerError("not-a-text-model", message, Message("Check that it is a language model's GGUF."))
    return count


@lru_cache(maxsize=64)
def _interned(hparams: HParams, unknown: tuple[str, ...]) -> HParams:
    """One object for all equal HParams, so that comparing them is instant."""
    return hparams


class _HParamsReader:
    def __init__(self, name: str, keys: Keys, shared: _Shapes, layers: Sequence[_Shapes]) -> None:
        self.name, self.keys, self.shared, self.layers = name, keys, shared, layers
        self.row: Architecture = architecture_for(name, keys)
        embedding = (*shared["token_embd"], 0, 0) if "token_embd" in shared else (0, 0)
        self.width = embedding[0] or keys.count("embedding_length")
        self.vocabulary = embedding[1] or keys.count("vocab_size")
        nextn = keys.count("nextn_predict_layers")
        self.running = len(layers) - nextn if nextn < len(layers) else len(layers)
        self.window = 0 if self.row.swa_pattern is None else keys.count("attention.sliding_window", self.row.window)
        borrowers = keys.count("attention.shared_kv_layers")
        owners = self.row.cache_layers or self.running - borrowers
        self.owners = owners if owners >= 2 else self.running
        self.lenders = (self.owners - 1, self.owners - 2) if self.owners < self.running else ()
        self.clamps = [key for key in CLAMPS if key in keys]
        self.sorted: dict[Tensors, tuple[Tensors, tuple[Mixer, ...], int]] = {}

    def read(self) -> HParams:
        numbers: dict[tuple[object, ...], int] = {}
        kinds: list[LayerKind] = []
        layers = []
        for index in range(self.running):
            facts = self._facts(index)
            if facts not in numbers:
                numbers[facts] = len(kinds)
                kinds.append(self._kind(index))
            layers.append(numbers[facts])
        runs = self._add_layers(kinds, layers) if self.row.runs or self.row.router_layer else ()
        roles = {role for kind in kinds for role in kind.shapes} | set(self.shared)
        known = KNOWN_ROLES | self.row.roles | (self.row.attention.roles if self.row.attention else frozenset())
        stems = {role.removesuffix(".bias").removesuffix(".input_scale").removesuffix(".scale") for role in roles}
        hparams = HParams(
            name=self.name,
            row=self.row,
            keys=self.keys,
            width=self.width,
            vocabulary=self.vocabulary,
            window=self.window if any(kind.sliding for kind in kinds) else 0,
            tensors=tuple(sorted(self.shared.items())),
            kinds=tuple(kinds),
            layers=tuple(layers),
            block_count=len(self.layers),
            runs=runs,
            lenders=self.lenders or (0, 0),
            unknown=tuple(sorted(stems - known)),
        )
        return _interned(hparams, hparams.unknown)

    def _add_layers(self, kinds: list[LayerKind], layers: list[int]) -> tuple[tuple[int, int], ...]:
        """Append the layers that the file has no block for, and return the order in which layers run."""

        def add(kind: LayerKind) -> int:
            if kind not in kinds:
                kinds.append(kind)
            layers.append(kinds.index(kind))
            return len(layers) - 1

        blocks = self.row.runs(self.keys, self.running) if self.row.runs else range(self.running)
        runs: dict[int, int] = {}
        for block in islice(blocks, MOST_LAYERS + 1):
            if block in runs:
                runs[add(replace(kinds[layers[block]], traits=frozenset(self._traits(len(layers)))))] = block
            else:
                runs[block] = block
        if self.row.router_layer:
            add(replace(kinds[0], heads=1, kv_heads=1))
        if len(layers) > MOST_LAYERS:
            problem = Message(
                "This header asks for more than the {most} layers that llama.cpp takes.", most=MOST_LAYERS
            )
            raise PlannerError("not-a-text-model", problem, Message("Check that it is a language model's GGUF."))
        return tuple(runs.items())

    def _facts(self, index: int) -> tuple[object, ...]:
        """All that a layer's kind is worked out from."""
        counts = [self.keys.count(key, layer=index) for key in _PER_LAYER_KEYS]
        return self._tensors(index)[2], self._slides(index), index < self.owners, self._traits(index), *counts

    def _tensors(self, index: int) -> tuple[Tensors, tuple[Mixer, ...], int]:
        """In an order that does not depend on the file's, with their mixers and a number that stands for them."""
        listed = tuple(self.layers[index].items())
        found = self.sorted.get(listed)
        if found is None:
            tensors = tuple(sorted(listed))
            found = self.sorted.get(tensors) or (
                tensors,
                mixers_for(self.layers[index], self.row.attention),
                len(self.sorted),
            )
            self.sorted[listed] = self.sorted[tensors] = found
        return found

    def _kind(self, index: int) -> LayerKind:
        keys, sliding = self.keys, self._slides(index)
        tensors, mixers, _ = self._tensors(index)
        heads = keys.count("attention.head_count", layer=index)
        usual = self.width // heads if heads else 0
        key_length = keys.count("attention.key_length", usual)
        value_length = keys.count("attention.value_length", usual)
        kv_heads = keys.count("attention.head_count_kv", heads, layer=index)
        states = [mixer.state(keys) for mixer in mixers if mixer.state]
        return LayerKind(
            tensors=tensors,
            mixes=bool(mixers),
            loads_state_first=any(mixer.loads_state_first for mixer in mixers),
            heads=heads,
            kv_heads=kv_heads,
            key_length=keys.count("attention.key_length_swa", key_length) if sliding else key_length,
            value_length=keys.count("attention.value_length_swa", value_length) if sliding else value_length,
            cache=self._cache(index, mixers) if kv_heads else None,
            sliding=sliding,
            state=states[0] if states else (0, 0),
            experts_used=keys.count("expert_used_count", layer=index),
            traits=frozenset(self._traits(index)),
        )

    def _cache(self, index: int, mixers: tuple[Mixer, ...]) -> Literal["own", "latent", "borrowed"] | None:
        roles = self.layers[index]
        feeds_forward_only = bool(roles) and all(role.startswith(("ffn_", "exp_", "attn_norm")) for role in roles)
        # A layer that no block knows is taken to attend: that is the safe side.
        attends = any(mixer.attends for mixer in mixers) if mixers else not feeds_forward_only
        if self.row.encoder or not attends:
            return None
        if index >= self.owners:
            return "borrowed"
        latent = self.keys.count("attention.key_length_mla") and self.keys.count("attention.value_length_mla")
        return "latent" if latent or self.row.compressed_cache else "own"

    def _slides(self, index: int) -> bool:
        pattern = "attention.sliding_window_pattern"
        if not self.window:
            return False
        if self.keys.is_list(pattern):
            return bool(self.keys.count(pattern, layer=index))
        period = self.keys.count(pattern, self.row.swa_pattern or 0)
        return not period or index % period != (0 if self.row.full_layer_first else period - 1)

    def _has_rope(self, index: int) -> bool:
        row = self.row
        if not row.rope or (row.no_rope_period and (index + 1) % row.no_rope_period == 0):
            return False
        if row.rope_only_in_windows and self.window:
            return self._slides(index)
        return bool(self.keys.count("attention.rope_pattern", 1, layer=index))

    def _traits(self, index: int) -> tuple[str, ...]:
        row = self.row
        traits = row.traits(self.keys, index) if row.traits else ()
        if not self._has_rope(index):
            traits += ("no rope",)
        traits += tuple([key for key in self.clamps if self.keys.number(key, layer=index) > 0])
        if index < self.keys.count("n_deepstack_layers"):
            traits += ("deepstack",)
        if index in self.lenders:
            traits += ("lends",)
        return traits


_PER_LAYER_KEYS = ("attention.head_count", "attention.head_count_kv", "expert_used_count")
