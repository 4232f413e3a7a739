"""What `fit` may choose besides the placement, where it was not typed."""

from collections.abc import Iterator
from itertools import product
from typing import Literal, NamedTuple

from gguf_planner.core.purpose import Turn
from gguf_planner.core.units import GIB
from gguf_planner.core.usage import Estimate
from gguf_planner.flags.flags import Flags
from gguf_planner.runtimes.base import Problem
from gguf_planner.runtimes.llama_cpp import args
from gguf_planner.runtimes.llama_cpp.args.meaning import LOADING
from gguf_planner.runtimes.llama_cpp.context.resolve import DEFAULT_BATCH, DEFAULT_UBATCH
from gguf_planner.runtimes.llama_cpp.fit.explicit import (
    gpus_in_use,
    sends_tensors_to_a_gpu,
    types_layers,
    types_split,
)
from gguf_planner.runtimes.llama_cpp.fit.placement.layouts import Aim, Style
from gguf_planner.runtimes.llama_cpp.serving import needs_whole_prompts, usual_pooling
from gguf_planner.runtimes.llama_cpp.speed.layer_reads import reads_of
from gguf_planner.runtimes.plan import Plan

MICRO_BATCHES = (128, 256, 512, 1024, 2048, 4096)
LONG_BATCH = 8192
"""Pipelined GPUs wait for each other at the end of each batch."""
_LEFT_UNPINNED = 2 * GIB
_MOST_PINNED = {"linux": 0.85, "windows": 0.5}
"""Of all the RAM. Windows lends a GPU no more than half."""
_LARGE_CACHE = 0.25
"""Of the experts' bytes. A bound on the search: below it, moving only experts frees nearly as much."""
Room = Literal["ample", "uneven", "short"]
"""With the usual settings, layers are on a slower GPU (`uneven`) or in RAM (`short`). Saving memory may then pay."""


class Option(NamedTuple):
    """Settings that bear on the GPUs' memory. The defaults add no flag."""

    ubatch: int | None = None
    one_slot: bool = False
    gpus: tuple[int, ...] = ()
    """Another order, or one alone."""
    style: Style = "plain"

    @property
    def cost(self) -> int:
        """In flags."""
        return bool(self.ubatch) + self.one_slot + (len(self.gpus) > 1) + (self.style != "plain")

    def flags(self, problem: Problem) -> Flags:
        flags = problem.flags
        if self.ubatch:
            flags = flags if args.UBATCH in flags else flags.set(args.UBATCH, self.ubatch)
            flags = flags.set(args.BATCH, self.ubatch) if self.ubatch > flags.get(args.BATCH, DEFAULT_BATCH) else flags
        if self.one_slot:
            flags = flags.set(args.PARALLEL, 1)
        if len(self.gpus) > 1:
            return flags.set(args.DEVICES, tuple(problem.machine.device_names[gpu] for gpu in self.gpus))
        if self.gpus:
            main = gpus_in_use(flags, problem.machine).index(self.gpus[0])
            return flags.set(args.SPLIT_MODE, "none").set(args.MAIN_GPU, main)
        return flags


class Extra(NamedTuple):
    """Settings that cost a GPU nothing."""

    pinned: bool = False
    long_batch: bool = False

    @property
    def cost(self) -> int:
        return sum(self)

    def added_to(self, flags: Flags, build: int) -> Flags:
        if self.pinned:
            flags = (
                flags.set(args.LOAD_MODE, "none") if args.LOAD_MODE.accepted_by(build) else flags.set(args.MMAP, False)
            )
        return flags.set(args.BATCH, LONG_BATCH) if self.long_batch else flags


def options(problem: Problem, outline: Estimate, turn: Turn, aim: Aim, room: Room) -> Iterator[Option]:
    """One that takes one slot also stands for the same with the usual slots."""
    flags, gpus = problem.flags, gpus_in_use(problem.flags, problem.machine)
    saves = may_take_one_slot(problem, outline)
    splits = room == "short" and bool(gpus) and aim == "fastest" and not types_layers(flags)
    styles: tuple[Style, ...] = ("plain", *_other_styles(problem, outline)) if splits else ("plain",)
    sizes = micro_batches(problem, turn, outline.context or 0)
    orders = list(_orders(problem, gpus, cramped=room != "ample"))
    one_slot = {size: saves and (room != "ample" or bool(size)) for size in sizes}  # a larger one may use up the room
    yield from (Option(size, one_slot[size], order, style) for size, order, style in product(sizes, orders, styles))
    free = sum(problem.machine.gpus[gpu].free or 0 for gpu in gpus)
    may_be_whole = room != "short" or sum(use.total for use in outline.gpus) < free
    if gpus[1:] and may_be_whole and not types_split(flags) and turn.prompt > DEFAULT_UBATCH:
        chains = [order for order in _orders(problem, gpus, cramped=True) if len(order) != 1]
        yield from (Option(size, one_slot[size], order, "spread") for size, order in product(sizes, chains))


def _other_styles(problem: Problem, outline: Estimate) -> tuple[Style, ...]:
    reads = reads_of(problem.model_set.model)
    if not reads.has_experts:
        return ("feed-forward",)
    caches, experts = sum(layer.cache_bytes for layer in outline.layers), sum(b.experts.bytes for b in reads.blocks)
    # A layer that leaves takes its cache along, which costs little if that is mostly empty, or on the CPU anyway.
    return ("layers",) if caches > _LARGE_CACHE * experts or outline.flash_fallback == "cpu" else ()


def may_take_one_slot(problem: Problem, outline: Estimate) -> bool:
    """Each slot has a window or a state of its own. A plain cache is shared, so there it would save nothing."""
    flags = problem.flags
    is_free = flags.get(args.PARALLEL, -1) < 1 and args.KV_UNIFIED not in flags and args.KV_PER_SLOT not in flags
    saves = any(layer.cache in ("sliding", "recurrent", "hybrid") for layer in outline.layers)
    return is_free and saves and bool(problem.purpose.turn.generated)


def may_pin(problem: Problem) -> bool:
    machine, flags = problem.machine, problem.flags
    has_link = any(
        machine.gpus[gpu].kind == "gpu" and not machine.gpus[gpu].unified for gpu in gpus_in_use(flags, machine)
    )
    return has_link and not flags.only(*LOADING, args.NO_HOST).entries and flags[args.OP_OFFLOAD] is not False


def pinnable(problem: Problem) -> float:
    """The most that the host may come to with its weights pinned, since those cannot be paged out."""
    host = problem.machine.host
    share = _MOST_PINNED.get(problem.machine.os, 0)
    return min((host.free or 0) - _LEFT_UNPINNED, share * (host.total or host.free or 0))


def may_stay_pinned(problem: Problem, plan: Plan) -> bool:
    return bool(plan.verdict.fits) and plan.estimate.host.total <= pinnable(problem)


def smaller_micro_batches(problem: Problem, turn: Turn) -> tuple[int, ...]:
    """Falling. An image must go in one micro-batch."""
    is_free = args.UBATCH not in problem.flags and _reads_in_parts(problem, turn) and not problem.model_set.projector
    return tuple(size for size in reversed(MICRO_BATCHES) if is_free and size < DEFAULT_UBATCH)


def _reads_in_parts(problem: Problem, turn: Turn) -> bool:
    """An input to embed, and some models' prompts, go in one micro-batch, which is sized for that."""
    model = problem.model_set.model
    embeds = problem.flags[args.EMBEDDINGS] or problem.flags[args.RERANKING] or usual_pooling(model)
    return bool(turn.generated and not embeds and not needs_whole_prompts(model))


def micro_batches(problem: Problem, turn: Turn, context: int) -> list[int | None]:
    flags = problem.flags
    if args.UBATCH in flags:
        typed = flags.get(args.UBATCH, 0)
        return [None, typed] if typed > DEFAULT_BATCH and args.BATCH not in flags else [None]
    most = min(2 * turn.prompt - 1, flags.get(args.BATCH, MICRO_BATCHES[-1]), context)
    return [None, *(size for size in MICRO_BATCHES if DEFAULT_UBATCH < size <= most and _reads_in_parts(problem, turn))]


def _orders(problem: Problem, gpus: tuple[int, ...], *, cramped: bool) -> Iterator[tuple[int, ...]]:
    """The first GPU computes a prompt with the weights in RAM, and holds the buffer for it. The last has the output."""
    yield ()
    flags, cards = problem.flags, problem.machine.gpus
    chosen = flags.only(args.DEVICES, args.SPLIT_MODE, args.MAIN_GPU).entries or types_split(flags)
    if len(gpus) < 2 or chosen or sends_tensors_to_a_gpu(flags):
        return
    distinct = {
        (cards[gpu].name, cards[gpu].bandwidth, cards[gpu].pcie_bandwidth, cards[gpu].free): gpu for gpu in gpus[::-1]
    }
    local = sorted(gpu for gpu in distinct.values() if cards[gpu].kind == "gpu")
    yield from ((gpu,) for gpu in local)
    if cramped:
        yield from ((gpu, *(other for other in gpus if other != gpu)) for gpu in local if gpu != gpus[0])
