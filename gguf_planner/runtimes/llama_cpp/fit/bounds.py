"""Flags for where llama-server's own choices would outgrow the RAM: limits on what it saves, and mapped weights."""

from collections.abc import Iterator

from gguf_planner.core.frozen import replace
from gguf_planner.core.usage import Estimate, SavedStates
from gguf_planner.flags.flags import Flags
from gguf_planner.runtimes.base import Problem
from gguf_planner.runtimes.llama_cpp import args, growth
from gguf_planner.runtimes.llama_cpp.args import meaning
from gguf_planner.runtimes.verdict import DeviceVerdict, boundable, judge_devices, margin_for

# Few and round, so that the command holds still while free RAM wanders.
_CACHE_STEPS = (8192, 7168, 6144, 5120, 4096, 3072, 2048, 1536, 1024, 512, 256, 0)
_CHECKPOINT_STEPS = (32, 24, 16, 12, 8, 6, 4, 3, 2, 1, 0)
_ONE_TURN = 3
"""At the last user message, and twice near the prompt's end. With none, a chat may be read anew at each turn."""


def within_ram(problem: Problem, flags: Flags, estimate: Estimate) -> tuple[Flags, Estimate]:
    """Bounded and, where the weights still outgrow the RAM, loaded so that they can page."""
    bounded, estimate = _pageable(problem, *_bounded(problem, flags, estimate))
    if bounded[args.CHECKPOINTS] == 0 and args.CHECKPOINTS not in flags:
        kept = bounded.set(args.CHECKPOINTS, 1).set(args.CACHE_RAM, flags.get(args.CACHE_RAM, 0))
        grown = growth.with_growth(estimate, kept, problem.machine.host.total, problem.build)
        if _is_affordable(problem, estimate, grown):
            return kept, grown
    return bounded, estimate


def _is_affordable(problem: Problem, without: Estimate, with_checkpoint: Estimate) -> bool:
    """One checkpoint is worth half of what is left of the margin, or more paging where weights page already."""
    before, after = _host(problem, without), _host(problem, with_checkpoint)
    if before.fits is False:
        return bool(after.paged)
    return (after.spare or 0) >= min(before.spare or 0, margin_for(without, problem.margin)) // 2


def _pageable(problem: Problem, flags: Flags, estimate: Estimate) -> tuple[Flags, Estimate]:
    host, use = _host(problem, estimate), estimate.host
    if host.fits is False and not host.paged and host.shortfall <= (use.weights or 0) - use.on_demand:
        for mapped in _ways_to_map(flags):
            if _host(problem, paging := problem.estimate(mapped)).paged:
                return mapped, replace(paging, notes=estimate.notes)
    return flags, estimate


def _host(problem: Problem, estimate: Estimate) -> DeviceVerdict:
    return judge_devices(estimate, problem.machine, problem.margin)[-1]


def _ways_to_map(flags: Flags) -> Iterator[Flags]:
    """The CPU copies what it repacks, and some builds map nothing unasked, as newer ones beside an integrated GPU."""
    mode = meaning.load_mode(flags)
    if mode in ("auto", "mmap") and args.REPACK not in flags:
        yield flags.set(args.REPACK, False)
    if not flags.only(*meaning.LOADING).entries:
        yield (mapped := flags.set(args.MMAP, True))
        yield mapped.set(args.REPACK, flags.get(args.REPACK, False))


def _bounded(problem: Problem, flags: Flags, estimate: Estimate) -> tuple[Flags, Estimate]:
    """As much of each as leaves the margin free. A typed value stays."""
    saved, build = estimate.saved, problem.build
    spare, margin = _host(problem, estimate).spare, margin_for(estimate, problem.margin)
    if saved is None or spare is None or spare >= margin:
        return flags, estimate
    cache_ram, checkpoints = _most_within(spare + boundable(estimate) - margin, saved, flags, build)
    if args.CACHE_RAM not in flags and cache_ram != growth.DEFAULT_CACHE_RAM:
        flags = flags.set(args.CACHE_RAM, cache_ram)
    if saved.takes_checkpoints and args.CHECKPOINTS not in flags and checkpoints != growth.default_checkpoints(build):
        flags = flags.set(args.CHECKPOINTS, checkpoints)
    return flags, growth.with_growth(estimate, flags, problem.machine.host.total, build)


def _most_within(room: int, saved: SavedStates, flags: Flags, build: int) -> tuple[int, int]:
    """One turn's checkpoints come first. Beyond those, the prompt cache may claim half the room."""
    typed_cache, typed_count, most = flags[args.CACHE_RAM], flags[args.CHECKPOINTS], growth.default_checkpoints(build)
    caches = _CACHE_STEPS if typed_cache is None else (max(typed_cache, 0),)
    counts = [count for count in _CHECKPOINT_STEPS if count <= most] if typed_count is None else [typed_count]

    def leaves_enough(count: int) -> bool:
        least, wanted = (growth.cache_peak(saved, size, count, build) for size in (caches[-1], caches[0]))
        share = max(least, min(wanted, room // 2) if count > _ONE_TURN else 0)
        return growth.checkpoints_peak(saved, count) + share <= room

    count = next(filter(leaves_enough, counts), counts[-1])
    left = room - growth.checkpoints_peak(saved, count)
    return next((size for size in caches if growth.cache_peak(saved, size, count, build) <= left), caches[-1]), count
