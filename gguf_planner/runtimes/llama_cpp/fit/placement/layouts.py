"""Layouts for given reserves, by arithmetic, within what was typed."""

from collections.abc import Mapping, Sequence
from itertools import accumulate
from typing import Literal

from gguf_planner.core.usage import Estimate
from gguf_planner.ggml import builds
from gguf_planner.runtimes.base import Problem
from gguf_planner.runtimes.llama_cpp import args
from gguf_planner.runtimes.llama_cpp.args.meaning import overrides
from gguf_planner.runtimes.llama_cpp.context.flash import straying_cuts
from gguf_planner.runtimes.llama_cpp.context.resolve import flash_choice
from gguf_planner.runtimes.llama_cpp.fit.explicit import gpus_in_use, listed_gpus, types_layers, types_split
from gguf_planner.runtimes.llama_cpp.fit.placement.arrange import Dealer, Layout, Slot
from gguf_planner.runtimes.llama_cpp.fit.placement.layer_sums import LayerSums, sums_of
from gguf_planner.runtimes.llama_cpp.fit.placement.pace import Paces
from gguf_planner.runtimes.llama_cpp.loader.inventory import inventory_of
from gguf_planner.runtimes.verdict import gpu_capacity

Aim = Literal["fastest", "most", "cached", "whole"]
"""`most` fills every GPU, however slow. Beyond what was typed, `cached` moves only experts to RAM, and `whole` none."""
Style = Literal["plain", "feed-forward", "layers", "spread"]
"""`feed-forward` keeps a dense model's attention on the GPUs, and `layers` moves a mixture's with its experts.
`spread` evens the GPUs' work on a prompt."""

_UNLIMITED = 1 << 50


def ledger_of(problem: Problem, outline: Estimate, aim: Aim, style: Style) -> LayerSums:
    """`outline` has every layer on a GPU."""
    flags, spills = problem.flags, aim in ("fastest", "most")
    feed_forward = spills and (style == "feed-forward" or types_layers(flags))
    experts = aim != "whole" and style != "layers"
    return sums_of(problem.model_set.model, outline, overrides(flags), experts=experts, feed_forward=feed_forward)


def shunned_starts(problem: Problem) -> frozenset[int]:
    """First places on a GPU with which `-fa auto` would come out off, and the buffers take gigabytes more."""
    hparams = inventory_of(problem.model_set.model).hparams
    if flash_choice(hparams, problem.flags, problem.build) != "auto":
        return frozenset()
    shift = problem.build < builds.OUTPUT_LAYER_FIRST  # the same -ngl takes one block more
    return frozenset(cut + shift for cut in straying_cuts(hparams))


class Leeway:
    """What the flags leave to the search. It is the same for every quant."""

    def __init__(self, problem: Problem, aim: Aim, margin: int) -> None:
        self._problem, self.aim, flags, machine = problem, aim, problem.flags, problem.machine
        self.takes_one = flags[args.SPLIT_MODE] == "none" and args.MAIN_GPU not in flags
        self.gpus = listed_gpus(flags, machine) if self.takes_one else gpus_in_use(flags, machine)
        self.is_split = types_split(flags) and not self.takes_one and len(self.gpus) > 1
        self.skips_slow_gpus = aim == "fastest" and not types_layers(flags)
        self.layers = flags.get(args.GPU_LAYERS, args.AUTO_LAYERS)
        self.capacities = {gpu: gpu_capacity(machine.gpus[gpu], machine.host) for gpu in self.gpus}
        self.rooms = {
            gpu: (machine.gpus[gpu].total or _UNLIMITED if capacity is None else capacity) - margin
            for gpu, capacity in self.capacities.items()
        }
        self._shunned = shunned_starts(problem)
        self._known_bounds: dict[int, tuple[int, ...]] = {}

    def starts(self, places: int) -> Sequence[int]:
        """Rising."""
        if self.layers == args.AUTO_LAYERS and self.aim in ("fastest", "most"):
            starts = range(places + 1)
            return [start for start in starts if start not in self._shunned] if self._shunned else starts
        return [max(0, places - self.layers) if self.layers >= 0 else 0]

    def bounds(self, start: int, places: int) -> tuple[int, ...]:
        """Where llama.cpp cuts the places from `start` under the typed -ts."""
        if start not in self._known_bounds:
            placed = self._problem.outline(self._problem.flags.set(args.GPU_LAYERS, places - start))
            devices = [layer.device for layer in placed.layers]
            self._known_bounds[start] = tuple(accumulate(map(devices.count, self.gpus), initial=start))
        return self._known_bounds[start]


class Layouts:
    """The flags must leave a GPU in use."""

    def __init__(self, leeway: Leeway, style: Style, sums: LayerSums, paces: Paces) -> None:
        self._leeway, self._style, self._paces = leeway, style, paces
        self.gpus, self.sums = leeway.gpus, sums

    def quickest(self, reserves: Mapping[int, int]) -> tuple[float, Layout] | None:
        """`reserves` is what each GPU holds besides layers: buffers, overhead, projector, draft."""
        leeway, sums, ram = self._leeway, self.sums, self._paces.ram
        slots, starts = [self._slot(gpu, reserves[gpu]) for gpu in self.gpus], leeway.starts(sums.places)
        if leeway.is_split:
            dealer = Dealer(sums, slots, ram)
            return next(filter(None, (dealer.given(leeway.bounds(start, sums.places)) for start in starts)), None)
        if leeway.skips_slow_gpus:
            slots = [slot for slot in slots if slot.seconds_per_byte < ram]
        if not leeway.takes_one:
            return Dealer(sums, slots, ram).quickest(starts)
        found = filter(None, (Dealer(sums, [slot], ram).quickest(starts) for slot in slots))
        return min(found, key=lambda pair: pair[0], default=None)

    def is_whole(self, layout: Layout) -> bool:
        return layout.gpu_layers == self.sums.places and layout.last_spilled is None

    def _slot(self, gpu: int, reserve: int) -> Slot:
        leeway, paces = self._leeway, self._paces
        room, seconds = leeway.rooms[gpu] - reserve, paces.gpus[gpu]
        if leeway.aim == "most":
            return Slot(gpu, room, min(seconds, paces.ram) / 1000, 0.0 if leeway.capacities[gpu] else 1e-3)
        if self._style == "spread":  # squares are least where the GPUs take equally long
            return Slot(gpu, room, 0.0, 0.0, paces.crowding(gpu) / max(1, self.sums.whole(0, self.sums.places)))
        if leeway.capacities[gpu] is None:  # room that cannot be checked is used last
            seconds = max(seconds, paces.ram / 2)
        return Slot(gpu, room, seconds, paces.visits[gpu])
