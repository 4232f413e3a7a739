"""One option's layout and turn, by arithmetic on a sample's buffers."""

from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from functools import cached_property
from operator import attrgetter
from typing import NamedTuple

from gguf_planner.core.errors import UsageError
from gguf_planner.core.units import MIB
from gguf_planner.core.usage import Estimate
from gguf_planner.flags.flags import Flags
from gguf_planner.runtimes.base import Problem
from gguf_planner.runtimes.llama_cpp.fit.placement.arrange import Layout
from gguf_planner.runtimes.llama_cpp.fit.placement.layouts import Layouts
from gguf_planner.runtimes.llama_cpp.fit.placement.spelling import NO_PIPELINE, keep_in_ram, spell
from gguf_planner.runtimes.llama_cpp.fit.tuning.candidates import Candidate
from gguf_planner.runtimes.llama_cpp.fit.tuning.options import Extra, Room
from gguf_planner.runtimes.llama_cpp.fit.tuning.scales import Scales, Times
from gguf_planner.runtimes.llama_cpp.fit.tuning.sketch import (
    SPLIT,
    Borrowed,
    Doubt,
    Kind,
    Sketch,
    beside_layers,
    doubt_of,
    own_doubt,
    sample_flags,
    sketch_of,
)
from gguf_planner.runtimes.llama_cpp.loader.weights import maps_span
from gguf_planner.runtimes.plan import Plan

_RAM_DOUBT = 64 * MIB
_LEAST, _LIKELY, _MOST = attrgetter("least"), attrgetter("likely"), attrgetter("most")
_NO_LAYERS = Layout((), ())
_ORDER: tuple[Kind, ...] = ("whole", "one copy", *SPLIT, "cpu")


class Forecast(NamedTuple):
    layout: Layout
    kind: Kind
    seconds: dict[Extra, float]
    is_cramped: bool
    is_sure: bool
    """The sample stands for this layout."""
    likely_extra: int = 0
    """What the first GPU's buffers probably have over the sample's."""


class Rough:
    def __init__(self, problem: Problem, candidate: Candidate, scales: Scales) -> None:
        """`problem` lacks the candidate's option."""
        self._problem, self._candidate, self._scales = problem, candidate, scales
        self._caches, self._bare, self._sample = candidate.caches, candidate.bare, candidate.sample
        self._ubatch, self._gpus = candidate.pacing.ubatch, candidate.pacing.gpus
        self._sums = scales.ledger(style := candidate.option.style, self._caches)
        self._layouts = Layouts(candidate.leeway, style, self._sums, scales.paces(candidate.pacing.turn))
        self._own_reserves: dict[Kind, list[int]] = {}
        self._corrected: set[Kind] = set()
        self._bare_layout = self._layout({gpu: self._bare[gpu] for gpu in self._layouts.gpus})
        """The most that the room allows with no buffers at all."""

    @property
    def least_layers(self) -> int:
        """On the GPUs, for a plan that keeps its cache there."""
        typed = self._candidate.leeway.layers
        return 0 if not self._gpus else self._sums.places if typed < 0 else min(typed, self._sums.places)

    @cached_property
    def at_best(self) -> Forecast | None:
        return self._forecast(_LEAST)

    @cached_property
    def safe(self) -> Forecast | None:
        """With all the room that the buffers may need."""
        with suppress(UsageError):  # llama.cpp would refuse the sample that it falls back on
            return self._forecast(_MOST)
        return None

    def forecasts(self) -> Iterator[Forecast]:
        """Those that the engine may be asked to confirm: the simplest first, and then the safest."""
        if not (self.safe and self.safe.is_sure):
            return
        found = [self.safe]
        yield from filter(None, [self._rounded(self.safe)])
        with suppress(UsageError):
            if not self._own_reserves and (likely := self._forecast(_LIKELY)) and likely.is_sure:
                found.append(likely)
        yield from filter(None, (*map(self._rounded, found[1:]), *found))

    def planned(self, forecast: Forecast, extra: Extra) -> Plan:
        problem = self._problem
        flags = extra.added_to(self._spelled(forecast), problem.build)
        return (sketch_of(problem, forecast.likely_extra) if isinstance(problem, Sketch) else problem).plan(flags)

    @property
    def reserves(self) -> dict[int, int]:
        """Where a search should start. It would never come back from a kind of placement with larger buffers."""
        if (best := self.at_best) is None:
            return {}
        if self.safe and self.safe.kind == best.kind:
            return self._reserves(best.kind, lambda doubt: (doubt.likely + doubt.most) // 2)
        return self._reserves(best.kind, _LEAST)

    def sharpen(self) -> bool:
        """Sample the model itself, which needs no new graph. False if that would tell nothing more."""
        safe, problem = self.safe, self._problem
        if not (safe and safe.is_sure and safe.kind in SPLIT) or safe.kind in self._own_reserves:
            return False
        try:
            own = problem.estimate(sample_flags(problem, self._candidate.settings, safe.kind, self._scales.gauge.alike))
        except UsageError:  # the search may find a placement that llama.cpp takes
            return False
        self._learn(safe.kind, own)
        return True

    def is_corrected_by(self, kind: Kind, plan: Plan) -> bool:
        """Whether the plan's buffers lie outside what was thought possible. They are then the sample."""
        if kind not in SPLIT or kind in self._corrected or isinstance(self._problem, Sketch):
            return False
        least, most, own = self._reserves(kind, _LEAST), self._reserves(kind, _MOST), beside_layers(plan.estimate)
        if all(least[gpu] <= own[gpu] <= most[gpu] for gpu in self._gpus):
            return False
        self._corrected.add(kind)
        self._learn(kind, plan.estimate)
        return True

    def _learn(self, kind: Kind, own: Estimate) -> None:
        self._own_reserves[kind] = beside_layers(own)
        del self.at_best, self.safe

    def guessed(self, guide: "Rough") -> dict[Extra, float]:
        """At best, given the buffers of `guide`. They shrink no faster than the micro-batch does."""
        if not self._bare_layout:
            return {}
        buffers = guide._least_buffers(self._kind(self._bare_layout), pipelines=bool(self._gpus[1:]))
        share = min(1.0, self._ubatch / guide._ubatch)
        least = int(share * min((buffers[gpu] for gpu in guide._gpus), default=0))
        reserves = {gpu: self._bare[gpu] + least for gpu in self._layouts.gpus}
        layout = self._layout(reserves)
        host = self._bare[-1] + int(share * buffers[-1])
        return {} if layout is None else dict(self._seconds(layout, reserves, host, pipelines=True)[0])

    @property
    def room(self) -> Room:
        best, paces = self.at_best, self._scales.paces(self._candidate.pacing.turn).gpus
        if best is None or best.is_cramped or best.kind == "one copy":
            return "short"
        return "uneven" if len({paces[gpu] for gpu, _, _ in best.layout.spans}) > 1 else "ample"

    def _rounded(self, forecast: Forecast) -> Forecast | None:
        """With whole layers' pieces in RAM, which one count can name without an -ot."""
        spans, spills = forecast.layout
        if len(spans) != 1 or not spills[0].bytes:
            return None
        layout = Layout(spans, (self._sums.pieces.leading(spans[0][1], spills[0].bytes),))
        if self._kind(layout) != forecast.kind:
            return None
        host = self._sample(forecast.kind).reserves[-1] + _RAM_DOUBT
        seconds, _ = self._seconds(layout, self.reserves, host, pipelines=False)
        return forecast._replace(layout=layout, seconds=seconds)

    def _spelled(self, forecast: Forecast) -> Flags:
        problem = self._problem.with_flags(self._candidate.option.flags(self._problem))
        if not forecast.layout.spans:
            return problem.flags
        flags = spell(forecast.layout, self._sums, problem)
        return keep_in_ram(flags, NO_PIPELINE) if forecast.kind == "one copy" else flags

    def _least_buffers(self, kind: Kind, *, pipelines: bool) -> Sequence[int]:
        """For another option, which may reach this kind of placement."""
        if self.at_best is None:
            return [0] * len(self._bare)
        kind = min(kind, self.at_best.kind, key=_ORDER.index)
        with suppress(UsageError):
            return self._sample("one copy" if kind == "whole" and self._gpus[1:] and not pipelines else kind).buffers
        return self._sample(self.at_best.kind).buffers

    def _doubt(self, kind: Kind, gpu: int | None) -> Doubt:
        scales, sample, borrows = self._scales, self._sample(kind), gpu == self._candidate.borrower
        if gpu is not None and (own := self._own_reserves.get(kind)):
            return own_doubt(own[gpu] - sample.reserves[gpu], scales.unsampled * borrows, self._ubatch)
        borrowed = Borrowed(scales.piece, scales.larger_by, self._caches.largest // 2) if borrows else Borrowed()
        return doubt_of(kind, sample, borrowed, self._ubatch)

    def _reserves(self, kind: Kind, extra: Callable[[Doubt], int]) -> dict[int, int]:
        """Under -sm none each GPU is weighed in the place of the sampled one."""
        sampled = self._sample(kind).reserves
        places = {gpu: gpu if gpu in self._gpus else self._gpus[0] for gpu in self._layouts.gpus}
        return {gpu: sampled[like] + extra(self._doubt(kind, like)) for gpu, like in places.items()}

    def _layout(self, reserves: dict[int, int]) -> Layout | None:
        if not self._gpus:
            return _NO_LAYERS
        found = self._layouts.quickest(reserves)
        return found[1] if found and found[1].spans else None

    def _kinds(self) -> Iterator[Kind]:
        if not self._gpus:
            yield "cpu"
        elif layout := self._bare_layout:
            several, has_pieces = bool(self._gpus[1:]), bool(self._sums.pieces.sums[-1])
            alike = self._scales.gauge.alike
            possible = {
                "one copy": several,
                "first pieces": has_pieces and alike and not several,
                "pieces": has_pieces,
                "first layers": alike and not has_pieces,
                "cpu": False,
            }
            yield from (kind for kind in _ORDER[_ORDER.index(self._kind(layout)) :] if possible.get(kind, True))

    def _kind(self, layout: Layout) -> Kind:
        if not layout.spans:
            return "cpu"
        return self._scales.gauge.kind_of(layout.spans[0][1], layout.last_spilled, len(self._gpus))

    def _forecast(self, extra: Callable[[Doubt], int]) -> Forecast | None:
        for kind in self._kinds():
            sample = self._sample(kind)
            reserves = self._reserves(kind, extra)
            layout = self._layout(reserves)
            if layout and _ORDER.index(found := self._kind(layout)) <= _ORDER.index(kind):
                host = sample.reserves[-1] + (-_RAM_DOUBT if extra is _LEAST else _RAM_DOUBT)
                seconds, is_cramped = self._seconds(layout, reserves, host, pipelines=kind == "whole")
                is_sure = found == {"one copy": "whole"}.get(kind, kind) and self._is_like_the_sample(layout, kind)
                likely = self._doubt(kind, self._candidate.borrower).likely
                return Forecast(layout, kind, seconds, is_cramped, is_sure and not sample.aborts, likely)
        return None

    def _is_like_the_sample(self, layout: Layout, kind: Kind) -> bool:
        problem = self._problem
        if kind in SPLIT and maps_span(problem.flags, problem.machine, problem.build):
            return False
        if kind == "layers":  # a cache in RAM is copied too
            in_ram = self._candidate.outline.layers[: layout.spans[0][1]]
            if all(layer.cache_bytes < self._caches.largest for layer in in_ram):
                return False
        return tuple(gpu for gpu, _, _ in layout.spans) == self._gpus

    def _seconds(self, layout: Layout, reserves: dict[int, int], host: int, *, pipelines: bool) -> Times:
        """`host` is the RAM's reserve."""
        scales, sums, machine, shared = self._scales, self._sums, self._problem.machine, 0
        needed = host + scales.always_in_ram + sums.whole(0, sums.places) + sums.cached_in_ram
        for gpu, size in layout.held(sums).items():
            needed -= size
            if machine.gpus[gpu].unified:
                shared += max(0, size + reserves[gpu] - machine.gpus[gpu].carved_out)
        paged = 0 if machine.host.free is None else max(0, needed + shared - machine.host.free)
        whole = pipelines and len(layout.spans) > 1 and self._layouts.is_whole(layout)
        return scales.times(layout, sums, self._candidate.pacing, needed, paged, whole=whole)
