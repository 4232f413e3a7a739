"""Buffers without a graph for each placement: the engine measures one sample of each kind, on the model's twin.

A search decides from these, and the engine then measures its choice: a sample may be gigabytes out, where layers share
a cache or their weights. Only a grid's `~` rows rest on samples alone.
"""

from collections.abc import Callable, Sequence
from functools import cache, cached_property, lru_cache, partial
from typing import Literal, NamedTuple

from gguf_planner.core.frozen import frozen, replace
from gguf_planner.core.machine import Machine
from gguf_planner.core.model import Model, ModelSet
from gguf_planner.core.units import MIB
from gguf_planner.core.usage import Estimate
from gguf_planner.flags.flags import Flags
from gguf_planner.runtimes.base import Problem, Runtime
from gguf_planner.runtimes.llama_cpp import args
from gguf_planner.runtimes.llama_cpp.args.meaning import LOADING, OVERRIDING
from gguf_planner.runtimes.llama_cpp.context.aborts import may_abort_unseen
from gguf_planner.runtimes.llama_cpp.context.resolve import DEFAULT_UBATCH
from gguf_planner.runtimes.llama_cpp.fit.explicit import gpus_in_use
from gguf_planner.runtimes.llama_cpp.fit.placement.layer_sums import Caches
from gguf_planner.runtimes.llama_cpp.fit.placement.layouts import shunned_starts
from gguf_planner.runtimes.llama_cpp.fit.placement.spelling import NO_PIPELINE, keep_in_ram
from gguf_planner.runtimes.llama_cpp.fit.tuning.twin import twin_of
from gguf_planner.runtimes.llama_cpp.speed.layer_reads import reads_of

Kind = Literal["whole", "one copy", "first pieces", "pieces", "first layers", "layers", "cpu"]
"""`one copy` is whole without pipeline parallelism. The next four are what stays in RAM: `first` is of one kind of
layer, and a buffer steps up once another kind joins it."""
SPLIT: tuple[Kind, ...] = ("first pieces", "pieces", "first layers", "layers")

_Companions = tuple[Model | None, Model | None, tuple[Model, ...], tuple[Model, ...]]
_KEPT_GAUGES = 8
_PLACING = (args.GPU_LAYERS, args.TENSOR_SPLIT, *OVERRIDING, *LOADING)


class Sample(NamedTuple):
    """Each has one figure for each device, the host last."""

    reserves: tuple[int, ...]
    """All but the layers and their caches: a GPU's at its peak, the host's as loaded and without weights."""
    buffers: tuple[int, ...]
    """What of that an outline lacks."""
    aborts: bool
    """Its graph is refused, which no outline would show."""


class Setup(NamedTuple):
    """What some settings come to, with every layer on a GPU and no buffers."""

    outline: Estimate
    caches: Caches
    bare: list[int]
    """`beside_layers`."""
    sample: Callable[[Kind], Sample]


class Gauge:
    """Shared by the quants of one model on one machine."""

    def __init__(self, twin: Problem) -> None:
        self.twin = twin
        self.setup = lru_cache(maxsize=512)(self._setup)

    @cached_property
    def alike(self) -> int:
        """How many layers come before the first with another kind of cache. 0 if none has another."""
        kinds = [layer.cache for layer in self.setup(Flags()).outline.layers[:-1]]
        return next((index for index, kind in enumerate(kinds) if kind not in (kinds[0], "none")), 0)

    def kind_of(self, in_ram: int, last_moved: int | None, gpus: int) -> Kind:
        """`in_ram` layers stay there whole, and some up to `last_moved` in part."""
        if in_ram:
            return "first layers" if in_ram <= self.alike and last_moved is None else "layers"
        if last_moved is not None:
            return "first pieces" if last_moved < self.alike and gpus == 1 else "pieces"
        return "whole"

    def _setup(self, settings: Flags) -> Setup:
        """`settings` are flags that place nothing."""
        outline = self.twin.outline(settings.set(args.GPU_LAYERS, args.ALL_LAYERS))
        return Setup(outline, Caches.of(outline), beside_layers(outline), cache(partial(self._sample, settings)))

    def _sample(self, settings: Flags, kind: Kind) -> Sample:
        flags = sample_flags(self.twin, settings, kind, self.alike)
        full, bare = self.twin.estimate(flags), self.twin.outline(flags)
        buffers = [use.peak - outlined.peak for use, outlined in zip(full.gpus, bare.gpus, strict=True)]
        buffers.append(full.host.total - bare.host.total)
        aborts = full.refusal != bare.refusal
        return Sample(tuple(map(sum, zip(beside_layers(bare), buffers, strict=True))), tuple(buffers), aborts)


def gauge_for(problem: Problem) -> Gauge:
    models = problem.model_set
    companions = models.projector, models.draft, models.adapters, models.control_vectors
    return _gauge(problem.runtime, problem.machine, problem.build, twin_of(models.model), companions)


@lru_cache(maxsize=_KEPT_GAUGES)
def _gauge(runtime: Runtime, machine: Machine, build: int, twin: Model, companions: _Companions) -> Gauge:
    projector, draft, adapters, vectors = companions
    models = ModelSet(model=twin, projector=projector, draft=draft, adapters=adapters, control_vectors=vectors)
    return Gauge(Problem(runtime=runtime, model_set=models, machine=machine, build=build))


def settings_of(flags: Flags) -> Flags:
    """Those that bear on memory and place nothing, in one order."""
    kept = (entry for entry in flags.without(*_PLACING).entries if entry.flag.memory)
    return Flags(tuple(sorted(kept, key=lambda entry: entry.flag.name)))


def beside_layers(outline: Estimate) -> list[int]:
    held = [0] * len(outline.devices)
    for layer in outline.layers:
        held[layer.device] += layer.weights
        if layer.cache_device is not None:
            held[layer.cache_device] += layer.cache_bytes
    host = outline.host
    cached = sum(layer.cache_bytes for layer in outline.layers if layer.cache_device == len(outline.gpus))
    gpus = [use.peak - size for use, size in zip(outline.gpus, held, strict=False)]
    return [*gpus, host.total - own_weights_in_ram(outline) - cached]


def own_weights_in_ram(outline: Estimate) -> int:
    return (outline.host.weights or 0) - sum(part.weights for part in outline.host.parts if part.name != "model")


def largest_piece(model: Model, *, sampled: bool = False) -> int:
    """What a GPU must find room for, to compute a prompt with a weight in RAM. A sample keeps the first half there."""
    blocks = reads_of(model).blocks
    blocks = blocks[: len(blocks) // 2] if sampled else blocks
    return max((piece.bytes for b in blocks for piece in b.expert_pieces or b.feed_forward_pieces), default=0)


class Doubt(NamedTuple):
    """How far a GPU's true buffers may be from the sample's."""

    least: int
    likely: int
    most: int


class Borrowed(NamedTuple):
    """What the first GPU copies from RAM to compute a prompt. The other GPUs copy none of it."""

    piece: int = 0
    """The twin's largest."""
    larger_by: int = 0
    """The model's, than that."""
    keys: int = 0
    """Of one layer's cache."""


def borrower(flags: Flags, machine: Machine) -> int | None:
    return next((gpu for gpu in gpus_in_use(flags, machine) if machine.gpus[gpu].kind == "gpu"), None)


def doubt_of(kind: Kind, sample: Sample, borrowed: Borrowed, ubatch: int) -> Doubt:
    """Each placement leaves other holes, and so does each size of weight."""
    if kind == "cpu":
        return Doubt(0, 0, 0)
    if kind in ("whole", "one copy"):
        return Doubt(-8 * MIB, -8 * MIB, 8 * MIB)
    piece, larger_by, keys = borrowed
    activations = max(sample.buffers[:-1]) // 8 if ubatch > DEFAULT_UBATCH else 0
    likely = larger_by - activations // 2
    least = min(0, 2 * larger_by) - activations // 2 - 8 * MIB  # a weight may fit in a hole, or be held twice
    # Beside the copies of a layer's keys and values may lie a hole of that size, which the twin's weight has split.
    hole = keys if kind == "layers" and larger_by and piece < keys < max(sample.buffers[:-1]) // 3 else 0
    return Doubt(least - hole, likely, 32 * MIB + piece // 3 + activations + 2 * max(0, larger_by))


def own_doubt(offset: int, unsampled: int, ubatch: int) -> Doubt:
    """Once the model itself has been sampled, at `offset` from its twin. Other layers' weights may be larger."""
    holes = 8 * MIB * max(1, ubatch // DEFAULT_UBATCH)
    return Doubt(offset - holes, offset, offset + holes + 2 * unsampled)


@frozen
class Sketch(Problem):
    """Its estimates are outlines with a sample's buffers, unless that might hide an abort."""

    extra: int = 0
    """For the GPU that borrows."""

    def estimate(self, flags: Flags) -> Estimate:
        outline, draft = self.outline(flags), self.model_set.draft
        is_split = len({layer.device for layer in outline.layers}) > 1
        if may_abort_unseen([self.model_set.model] * is_split + ([draft] if draft else []), self.machine, self.build):
            return self.runtime.estimate(self, flags)
        gauge = gauge_for(self)
        *gpus, host = gauge.setup(settings_of(flags)).sample(_kind_of(gauge, outline, flags)).buffers
        first = borrower(flags, self.machine)
        added = [gpus[gpu] + self.extra * (gpu == first) if use.total else 0 for gpu, use in enumerate(outline.gpus)]
        devices = (
            replace(use, compute=(use.compute or 0) + size, total=use.total + size)
            for use, size in zip(outline.devices, (*added, host), strict=True)
        )
        return replace(outline, devices=tuple(devices))


def sketch_of(problem: Problem, extra: int = 0) -> Sketch:
    fields = vars(problem).copy()
    fields["extra"] = extra
    return Sketch(**fields)


def _kind_of(gauge: Gauge, outline: Estimate, flags: Flags) -> Kind:
    if not outline.gpu_layers:
        return "cpu"
    moved = max([layer.index for layer in outline.layers if layer.moved_weights], default=None)
    gpus = len(gpus_in_use(flags, gauge.twin.machine))
    kind = gauge.kind_of(len(outline.layers) - outline.gpu_layers, moved, gpus)
    return "one copy" if kind == "whole" and flags.only(*OVERRIDING).entries else kind


def sample_flags(problem: Problem, settings: Flags, kind: Kind, alike: int) -> Flags:
    gpus: Sequence[int] = gpus_in_use(settings, problem.machine)
    reads = reads_of(problem.model_set.model)
    blocks, half, has_experts = reads.blocks, len(reads.blocks) // 2, reads.has_experts
    flags = settings.set(args.TENSOR_SPLIT, (1.0,) * len(gpus)) if gpus[1:] else settings
    on_gpus = {"cpu": 0, "first layers": len(blocks) - alike, "layers": max(half, len(gpus))}
    count, shunned = on_gpus.get(kind, args.ALL_LAYERS), shunned_starts(problem.with_flags(settings))
    while count > 0 and len(blocks) - count in shunned:
        count += 1
    flags = flags.set(args.GPU_LAYERS, count)
    if kind == "one copy":
        return keep_in_ram(flags, NO_PIPELINE)
    if kind == "pieces" and gpus[1:]:  # each GPU holds some, and sends for some
        return keep_in_ram(flags, r"[13579]\.ffn_.*exps" if has_experts else r"[13579]\.ffn_(up|down|gate)\.")
    if kind in ("first pieces", "pieces"):
        return flags.set(args.N_CPU_MOE if has_experts else args.N_CPU_FFN, half if kind == "pieces" else alike)
    return flags.set(args.CPU_MOE, True) if kind == "layers" and has_experts else flags
