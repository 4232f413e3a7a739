"""What may be given up for speed or for room, and how dear each is."""

import math
from collections.abc import Iterator, Sequence
from contextlib import suppress
from typing import NamedTuple

from gguf_planner.core.errors import PlannerError
from gguf_planner.core.message import Message
from gguf_planner.core.units import format_size
from gguf_planner.flags.flags import Flags
from gguf_planner.runtimes.base import Problem
from gguf_planner.runtimes.grid import Quant
from gguf_planner.runtimes.llama_cpp import args
from gguf_planner.runtimes.llama_cpp.args import meaning
from gguf_planner.runtimes.llama_cpp.fit.wishes import shares
from gguf_planner.runtimes.llama_cpp.loader.faults import fault_of
from gguf_planner.runtimes.llama_cpp.loader.inventory import inventory_of
from gguf_planner.runtimes.llama_cpp.quality.cache import cache_quality
from gguf_planner.runtimes.llama_cpp.quality.planned import planned_quality

NARROW_CACHES = ("q8_0", "q4_0")
_WIDE_CACHES = ("f32", "f16", "bf16")
_IMAGE_TOKENS = 1024
"""About a megapixel."""
# Costs are logarithms of a turn's time: 0.1 must be paid for with a turn a tenth shorter.
_LITTLE, _SOME = 0.05, 0.1


class Lever(NamedTuple):
    kind: str
    change: str
    sets: Flags = Flags()
    drops: Flags = Flags()
    cost: float = 0.0
    """Besides its loss of quality."""
    quant: Quant | None = None

    def applied(self, problem: Problem) -> Problem:
        flags = problem.flags.without(*self.drops)
        for entry in self.sets.entries:
            flags = flags.set(entry.flag, entry.value)
        return problem.with_flags(flags)

    def with_lever(self, other: "Lever") -> "Lever":
        return Lever(
            kind=f"{self.kind}+{other.kind}",
            change=Message("{one} and {other}", one=self.change, other=other.change),
            sets=Flags(self.sets.entries + other.sets.entries),
            drops=Flags(self.drops.entries + other.drops.entries),
            cost=self.cost + other.cost,
            quant=self.quant or other.quant,
        )


def cost_of_loss(before: float, after: float) -> float:
    """From Q4_K_M, Q3_K_M costs about 0.25 and Q2_K 0.55."""
    return max(0.0, math.log((after + 0.5) / (before + 0.5)) / 4)


def cache_flags(name: str) -> Flags:
    return Flags().set(args.CACHE_TYPE_K, name).set(args.CACHE_TYPE_V, name)


def caches(problem: Problem) -> Iterator[Lever]:
    """Never wider than was typed, and never a type that harms the family. q4_0 costs more for how little is known."""
    flags, model = problem.flags, problem.model_set.model
    typed = {flags.get(args.CACHE_TYPE_K, "f16"), flags.get(args.CACHE_TYPE_V, "f16")}
    for place, name in enumerate(NARROW_CACHES):
        is_narrower = typed <= {*_WIDE_CACHES, *NARROW_CACHES[: place + 1]} and typed != {name}
        if is_narrower and not cache_quality(model, name, name).warning:
            yield Lever("cache", Message("a {type} cache", type=name), cache_flags(name), cost=_SOME * place)


def harmless_cache(problem: Problem) -> Lever | None:
    """q8_0, where that frees room."""
    return next((lever for lever in caches(problem) if lever.sets[args.CACHE_TYPE_K] == NARROW_CACHES[0]), None)


def typed_settings(problem: Problem) -> Iterator[Lever]:
    flags, none = problem.flags, Flags()
    if (bounds := flags.only(*meaning.RAM_LIMITS)).entries:
        yield Lever("growth", Message("limits on saved prompts that suit the RAM"), drops=bounds)
    if meaning.load_mode(flags) not in ("auto", "mmap"):
        yield Lever("loading", Message("the file mapped"), drops=flags.only(*meaning.LOADING))
    if flags[args.FLASH_ATTENTION] == "off":
        yield Lever("attention", Message("flash attention"), none.set(args.FLASH_ATTENTION, "on"))
    if flags[args.SWA_FULL]:
        yield Lever("window", Message("a cache no longer than the sliding window"), drops=flags.only(args.SWA_FULL))
    if "f32" in (flags[args.CACHE_TYPE_K], flags[args.CACHE_TYPE_V]):
        yield Lever("cache", Message("an f16 cache"), drops=flags.only(args.CACHE_TYPE_K, args.CACHE_TYPE_V))
    if (batches := flags.only(args.UBATCH, args.BATCH)).entries and problem.purpose.turn.generated:
        yield Lever("batch", Message("another micro-batch"), drops=batches)
    if flags.get(args.PARALLEL, -1) > 1 and not problem.users:
        yield Lever("slots", Message("one slot, for one request at a time,"), none.set(args.PARALLEL, 1), cost=_SOME)


def projectors(problem: Problem) -> Iterator[Lever]:
    flags, none = problem.flags, Flags()
    if not problem.model_set.projector or flags[args.MMPROJ_OFFLOAD] is False:
        return
    if not 0 < flags.get(args.IMAGE_MAX_TOKENS, 0) <= _IMAGE_TOKENS and args.IMAGE_MIN_TOKENS not in flags:
        change = Message("images of at most {count:,} tokens", count=_IMAGE_TOKENS)
        yield Lever("image", change, none.set(args.IMAGE_MAX_TOKENS, _IMAGE_TOKENS), cost=_LITTLE)
    yield Lever("projector", Message("the projector on the CPU"), none.set(args.MMPROJ_OFFLOAD, False), cost=_SOME)


def context_lever(problem: Problem, each: int) -> Lever:
    total = each * shares(problem)
    change = Message("a context of {context:,} tokens", context=total)
    if problem.users and total != each:
        change = Message("a context of {context:,} tokens for each user", context=each)
    halvings = max(0.0, math.log2(problem.flags.get(args.CONTEXT, total) / total))
    return Lever("context", change, Flags().set(args.CONTEXT, total), cost=_SOME * halvings)


def round_contexts(shortest: int, longest: int) -> list[int]:
    """Rising: 4k, 6k, 8k, 12k."""
    lengths = (base << doublings for doublings in range(longest.bit_length()) for base in (1024, 1536))
    return [length for length in lengths if shortest <= length <= longest]


def quant_lever(quant: Quant) -> Lever:
    change = Message("{quant} ({size})", quant=quant.name, size=format_size(quant.bytes))
    return Lever("quant", change, cost=_SOME, quant=quant)  # for the download


def worthy_quants(problem: Problem, quants: Sequence[Quant]) -> list[tuple[Quant, float]]:
    """Smallest first, with their losses, less those that a smaller one equals in quality or that would not load."""
    kept: list[tuple[Quant, float]] = []
    for quant in sorted(quants, key=lambda quant: quant.bytes):
        quality = planned_quality(problem, problem.flags, quant)
        if quality and (not kept or quality.relative_loss < kept[-1][1]) and _loads(quant, problem.build):
            kept.append((quant, quality.relative_loss))
    return kept


def _loads(quant: Quant, build: int) -> bool:
    """A folder may hold a damaged file, or one that is still on its way."""
    if quant.model is None:
        return True
    with suppress(PlannerError):
        inventory_of(quant.model)
        return fault_of(quant.model, build) is None
    return False
