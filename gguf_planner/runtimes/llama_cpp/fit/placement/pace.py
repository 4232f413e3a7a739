"""A purpose's turn on a layout that has no estimate yet."""

from collections.abc import Sequence
from functools import cached_property
from itertools import accumulate
from typing import Any, NamedTuple

from gguf_planner.core.frozen import replace
from gguf_planner.core.purpose import Turn
from gguf_planner.core.usage import Estimate
from gguf_planner.runtimes.base import Problem
from gguf_planner.runtimes.llama_cpp.fit.placement.arrange import Layout
from gguf_planner.runtimes.llama_cpp.fit.placement.layer_sums import LayerSums
from gguf_planner.runtimes.llama_cpp.speed.layer_reads import Attention, attentions_of
from gguf_planner.runtimes.llama_cpp.speed.predict import seconds_of_each
from gguf_planner.runtimes.llama_cpp.speed.rates import PCI_EXPRESS, host_rate, rates_of
from gguf_planner.runtimes.llama_cpp.speed.run import Run
from gguf_planner.runtimes.llama_cpp.speed.timing import Timing, any_timing_of
from gguf_planner.runtimes.llama_cpp.speed.workload import NO_WORK, Work, summed


class Paces(NamedTuple):
    """Seconds for each byte that a token reads: what layers are dealt by."""

    gpus: tuple[float, ...]
    ram: float
    visits: tuple[float, ...]
    """Seconds for a token to go to each GPU and back."""
    flops: tuple[float, ...]

    def crowding(self, gpu: int) -> float:
        """Far below `ram`, and in step with the GPU's time for a prompt."""
        return self.ram / 1000 * min(self.flops) / self.flops[gpu]


class Clock:
    def __init__(self, problem: Problem, outline: Estimate) -> None:
        """`outline` has every layer on a GPU, if there is one."""
        self._problem, self._outline = problem, outline
        self._timing = any_timing_of(problem.model_set.model, outline, problem.machine, problem.flags)
        self._rates = rates_of(problem.machine)

    @property
    def works(self) -> bool:
        """False for a header with nothing to time."""
        return self._timing is not None

    def paces(self, turn: Turn) -> Paces:
        """Between GPUs the whole turn counts. A GPU with no figure, or one that shares the RAM, is the quicker."""
        machine = self._problem.machine
        *rates, host = self._rates
        ram, seconds = host.seconds_per_byte, [rate.seconds_per_byte for rate in rates]
        if self._timing and len(set(seconds)) > 1:
            turns = [self._alone(self._timing, gpu, turn) for gpu in range(len(rates))]
            turns_in_ram = self._in_ram(self._timing, turn)
            seconds = [each * ram / turns_in_ram for each in turns]
        unsure = [bool(rate.assumed or gpu.unified) for rate, gpu in zip(rates, machine.gpus, strict=True)]
        return Paces(
            gpus=tuple(min(each, ram / 2) if guess else each for each, guess in zip(seconds, unsure, strict=True)),
            ram=ram,
            visits=tuple((rate.link or PCI_EXPRESS).seconds for rate in rates),
            flops=tuple(rate.flops for rate in rates),
        )

    def run_of(self, layout: Layout, sums: LayerSums, paged: int, **settings: Any) -> Run:
        """`settings` are fields of the Run. `paged` bytes do not fit in RAM."""
        assert self._timing
        run, works = self._timing.run, self._works(layout, sums)
        reads = [work.bytes_read(run.active_share) for work in works]
        return replace(
            run,
            rates=(*self._rates[:-1], host_rate(self._problem.machine, 1 - reads[-1] / (sum(reads) or 1))),
            works=tuple(works),
            busy=tuple([index for index, read in enumerate(reads) if read or works[index].attention]),
            paged_share=paged and min(1.0, paged / (works[-1].bytes_read(1.0) or 1)),
            **settings,
        )

    def seconds(self, runs: Sequence[Run], turn: Turn) -> list[float]:
        """The runs differ only in how they read a prompt."""
        assert self._timing
        return seconds_of_each([replace(self._timing, run=run) for run in runs], turn, self._problem.users)

    @cached_property
    def _parts(self) -> tuple[Work, Work]:
        """What a layout deals out, and what the typed flags keep in RAM."""
        *gpus, host = self._timing.run.works if self._timing else (NO_WORK,)
        dealt = summed(gpus)
        return (dealt, host) if dealt.layers else (host, dealt)

    @cached_property
    def _attending(self) -> list[tuple[Attention, float, list[int]]]:
        """Each shape, its layers for each place that has it, and how many of the first n places do."""
        shapes = attentions_of(self._problem.model_set.model, self._outline.layers[:-1])
        counted = ((*pair, [0, *accumulate([each == pair[0] for each in shapes])]) for pair in self._parts[0].attention)
        return [(shape, layers / (counts[-1] or 1), counts) for shape, layers, counts in counted]

    def _alone(self, timing: Timing, device: int, turn: Turn, offloads_to: int | None = None) -> float:
        works = tuple(self._parts[0] if index == device else NO_WORK for index in range(len(timing.run.works)))
        run = replace(
            timing.run, rates=self._rates, works=works, busy=(device,), offloads_to=offloads_to, paged_share=0
        )
        return self.seconds([run], turn)[0]

    def _in_ram(self, timing: Timing, turn: Turn) -> float:
        return self._alone(timing, len(timing.run.works) - 1, turn, timing.run.offloads_to)

    def _works(self, layout: Layout, sums: LayerSums) -> list[Work]:
        dealt, kept = self._parts
        works, first = [NO_WORK] * len(self._rates), layout.spans[0][1] if layout.spans else sums.places
        in_ram = [self._share(sums, 0, first)] if first else []
        for (gpu, start, end), spill in zip(layout.spans, layout.spills, strict=True):
            works[gpu] = self._share(sums, start, end)
            if spill.bytes:
                works[gpu], moved = _parted(works[gpu], spill.bytes, spill.layers, routed=bool(dealt.expert_bytes))
                in_ram.append(moved)
        if kept != NO_WORK:
            in_ram.append(kept)
        works[-1] = in_ram[0] if len(in_ram) == 1 else summed(in_ram)
        return works

    def _share(self, sums: LayerSums, start: int, end: int) -> Work:
        """That of the places from `start` to `end`."""
        dense_bytes, dense, expert_bytes, experts, output_bytes, output, layers, routed_layers, _ = self._parts[0]
        blocks, weights, movable = max(1, sums.places - 1), sums.weights, sums.pieces.sums
        first, last, has_output = min(start, sums.places - 1), min(end, sums.places - 1), end == sums.places
        of_layers, pieces = (last - first) / blocks, not expert_bytes
        of_dense = (weights[last] - weights[first] + pieces * (movable[last] - movable[first])) / (
            weights[-2] + pieces * movable[-2] or 1
        )
        of_experts = (movable[end] - movable[start]) / movable[-1] if movable[-1] else of_layers
        attending = self._attending if first < last else ()
        return Work(
            dense_bytes * of_dense,
            dense * of_dense,
            expert_bytes * of_experts,
            experts * of_experts,
            output_bytes * has_output,
            output * has_output,
            round(layers * (last - first) / blocks),
            round(routed_layers * (last - first) / blocks),
            tuple([(shape, each * (counts[last] - counts[first])) for shape, each, counts in attending]),
        )


def _parted(work: Work, size: int, layers: int, *, routed: bool) -> tuple[Work, Work]:
    """What is left on a GPU, and what is in RAM: `size` bytes of the experts, or else of the dense weights."""
    dense_bytes, dense, expert_bytes, experts, *rest = work
    share = min(1.0, size / ((expert_bytes if routed else dense_bytes) or 1))
    if routed:
        moved = Work(0, 0, expert_bytes * share, experts * share, routed_layers=layers)
    else:
        moved = Work(dense_bytes * share, dense * share, routed_layers=layers)
    left = dense_bytes - moved[0], dense - moved[1], expert_bytes - moved[2], experts - moved[3]
    return Work._make((*left, *rest)), moved
