"""A few models that suit a purpose and a machine, each in the quant that its star would be."""

import math
from collections.abc import Callable, Iterable, Iterator
from functools import cached_property
from itertools import islice
from typing import NamedTuple

from gguf_planner.core.cancel import NEVER, Cancel
from gguf_planner.core.frozen import frozen
from gguf_planner.core.machine import Machine
from gguf_planner.core.message import Message, joined
from gguf_planner.core.model import ModelSet
from gguf_planner.core.purpose import EMBEDDINGS, PURPOSES, Purpose
from gguf_planner.core.units import GIB
from gguf_planner.planner.advice.recommend import star_among
from gguf_planner.planner.advice.star import Star
from gguf_planner.planner.models.catalogue import Entry, entry_of
from gguf_planner.planner.models.likeness import known_shape, plain_transformer
from gguf_planner.planner.settings import Settings
from gguf_planner.runtimes.base import Problem
from gguf_planner.runtimes.grid import Cell, Quant, RowMaker
from gguf_planner.runtimes.registry import DEFAULT_RUNTIME
from gguf_planner.runtimes.verdict import Placement, gpu_capacity
from gguf_planner.sources.catalogue.catalogue import shipped
from gguf_planner.sources.catalogue.family import GGUF, Size
from gguf_planner.sources.catalogue.search import Match

_PROJECTOR = 3 * GIB // 2
_QUICK_ACTIVE = 4.5e9
_MOST_ACTIVE_IN_RAM = 13e9
"""Parameters read for each token. More than this is not worth planning."""
_SMALLEST_WORTH_A_STAR = 0.85
"""Of the usual quant, which is known to be quick enough."""
_DOUBLINGS_A_YEAR = 1.5
"""How much larger a model must be to rank with one that is a year newer. A rule of thumb."""
KnownStar = Callable[[str], Star | None]
"""A repository's own, where its files have been seen."""


@frozen
class Pick:
    """A model that should suit."""

    source: str
    title: str
    summary: str
    bytes: int
    placement: Placement
    cell: Cell
    """Its star, with the speed and the quality."""


class Candidate:
    def __init__(
        self, entry: Entry, machine: Machine, margin: int, purpose: Purpose, cancel: Cancel = NEVER, users: int = 1
    ) -> None:
        self.entry, self._machine, self._purpose, self._cancel = entry, machine, purpose, cancel
        self._context = min(purpose.context, entry.family.context or purpose.context)
        self._fixed, self._projector = entry.size.cache_fixed * users, _PROJECTOR * self.can("vision")
        self._margin, self._users = margin, users

    def can(self, ability: str) -> bool:
        return ability in self.entry.family.abilities

    @cached_property
    def least_placement(self) -> Placement:
        """The best that its bytes allow, so that most entries need no plan."""
        machine, size = self._machine, self.entry.size
        cache = (size.cache_per_token or 0) * self._context * self._users
        needed = (size.weight_bytes(self.entry.quant) or math.inf) + cache
        on_gpus = sum(gpu_capacity(gpu, machine.host) or 0 for gpu in machine.gpus)
        own = sum(gpu.free or 0 for gpu in machine.gpus if not gpu.unified)
        needed += self._fixed + self._projector + self._margin
        if needed < on_gpus:
            return "gpu"
        if needed > own + (machine.host.free or 0) or _active(size) > _MOST_ACTIVE_IN_RAM:
            return "none"
        return "partial" if on_gpus and size.active_parameters else "cpu"

    @cached_property
    def usual(self) -> Cell:
        return self._cell(self.entry.quant or "")

    def star(self) -> Cell:
        size = self.entry.size
        least = _SMALLEST_WORTH_A_STAR * (size.weight_bytes(self.entry.quant) or 0)
        others = [quant for quant in self.entry.offer.quants if (size.weight_bytes(quant) or 0) >= least]
        star = star_among([self.usual if quant == self.entry.quant else self._cell(quant) for quant in others])
        return star.cell if star else self.usual

    def _cell(self, quant: str) -> Cell:
        sized = Quant(name=quant, bytes=self.entry.size.weight_bytes(quant) or 0)
        return self._grid.row(sized, self._cancel).cells[0]

    @cached_property
    def _grid(self) -> RowMaker:
        """What the model here lacks is added to the margin."""
        known = known_shape(self.entry.title, self._context)
        model = known or plain_transformer(self.entry.size, self._context, embeds=self._purpose is EMBEDDINGS)
        beside = self._projector + (0 if known else self._fixed)
        problem = Problem(
            runtime=DEFAULT_RUNTIME,
            model_set=ModelSet(model=model),
            machine=self._machine,
            margin=self._margin + beside // max(1, len(self._machine.gpus)),
            purpose=self._purpose,
            users=self._users if self._users > 1 else None,
            name=self.entry.title,
        )
        return DEFAULT_RUNTIME.grid(problem, [self._context])


class _Role(NamedTuple):
    words: str
    suits: Callable[[Candidate], bool]
    is_split: bool = False


_ALL_ROUND = _Role(Message("All-round"), lambda each: not each.can("code"))
_CODE = _Role(Message("For code"), lambda each: each.can("code"))
_QUICK = _Role(Message("Quick"), lambda each: not each.can("code") and _active(each.entry.size) <= _QUICK_ACTIVE)
_LARGER = _Role(Message("Larger, with experts in RAM"), lambda each: True, is_split=True)
_IMAGES = _Role(Message("Reads images"), lambda each: each.can("vision"))
_REASONING = _Role(Message("Reasoning"), lambda each: each.can("reasoning"))
_ROLES = {
    "chat": (_ALL_ROUND, _CODE, _QUICK, _LARGER, _IMAGES, _REASONING),
    "agent": (_CODE._replace(is_split=True), _CODE, _LARGER, _ALL_ROUND, _REASONING, _QUICK),
    "documents": (_ALL_ROUND, _LARGER, _QUICK, _IMAGES, _REASONING),
    "embeddings": (_Role(Message("Embeddings"), lambda each: True),) * 5,
}
_ABILITIES = {"chat": "chat", "agent": "tools", "documents": "chat", "embeddings": "embedding"}


def picks(
    machine: Machine,
    settings: Settings,
    count: int = 5,
    purpose: str = "chat",
    cancel: Cancel = NEVER,
    users: int = 1,
    known_star: KnownStar = lambda source: None,
) -> tuple[Pick, ...]:
    """The best model for each of a few roles, no two alike, chosen from the shipped catalogue alone."""
    entries = sorted(_entries(settings, PURPOSES[purpose]), key=_merit, reverse=True)
    candidates = [Candidate(entry, machine, settings.margin, PURPOSES[purpose], cancel, users) for entry in entries]
    roles = (*_ROLES[purpose], *[_ALL_ROUND] * count)
    chosen = list(islice(_chosen(candidates, roles, on_gpus=True), count))
    chosen = chosen or list(islice(_chosen(candidates, roles, on_gpus=False), count))
    return tuple(_pick(candidate, role.words, settings, known_star) for candidate, role in chosen)


def _chosen(candidates: list[Candidate], roles: Iterable[_Role], *, on_gpus: bool) -> Iterator[tuple[Candidate, _Role]]:
    """With no GPU to speak of, slower models must do."""
    paces = ("pleasant",) if on_gpus else ("pleasant", "bearable")
    if on_gpus and not any(each.least_placement == "gpu" for each in candidates):
        return
    for role in roles:
        wanted = ("partial",) if role.is_split else ("gpu",) if on_gpus else ("cpu", "partial")
        likely = (each for each in candidates if each.least_placement in wanted and role.suits(each))
        best = next((each for each in likely if each.usual.placement in wanted and each.usual.pace in paces), None)
        if best:
            yield best, role
            candidates = [each for each in candidates if not _are_alike(each.entry, best.entry)]


def _are_alike(one: Entry, other: Entry) -> bool:
    """Of one family, or two releases of one model, such as Qwen3.5 27B and Qwen3.8 27B."""
    first, second = ((each.size.label, each.size.cache_per_token, each.family.abilities) for each in (one, other))
    return one.family is other.family or first == second


def _entries(settings: Settings, purpose: Purpose) -> Iterator[Entry]:
    order = settings.hub_order
    for family in shipped():
        if _ABILITIES[purpose.name] in family.abilities and (family.context or math.inf) >= sum(purpose.turn):
            for size in family.sizes:
                entry = entry_of(Match(family=family, size=size, quant=size.best_offer(order).usual_quant), order)
                if entry.offer.format == GGUF and (size.cache_per_token or size.cache_fixed or purpose is EMBEDDINGS):
                    yield entry


def _pick(candidate: Candidate, role: str, settings: Settings, known_star: KnownStar) -> Pick:
    """Its source is the whole repository where there is one, so that it opens on the star of its own headers."""
    usual = candidate.entry

    def source(quant: str | None) -> str:
        return entry_of(Match(family=usual.family, size=usual.size, quant=quant), settings.hub_order).source

    is_repository = not (usual.offer.file or usual.offer.location or "{quantization}" in str(usual.offer.repositories))
    own = known_star(source(None)) if is_repository else None
    cell = own.recommendation.cell if own else candidate.star()
    role = _ALL_ROUND.words if role == _LARGER.words and cell.placement == "gpu" else role  # its star is smaller
    return Pick(
        source=source(None if is_repository else cell.quant),
        title=usual.title,
        summary=joined((role, own.variant.label if own else cell.quant), " · "),
        bytes=own.variant.bytes if own else usual.size.weight_bytes(cell.quant) or 0,
        placement=cell.placement,
        cell=cell,
    )


def _active(size: Size) -> int:
    return size.active_parameters or size.parameters or 0


def _merit(entry: Entry) -> float:
    """A mixture of experts ranks between a dense model of its whole size and one of its active size."""
    doublings = 0.75 * math.log2(entry.size.parameters or 1) + 0.25 * math.log2(_active(entry.size) or 1)
    return doublings + _DOUBLINGS_A_YEAR * (entry.family.year or 0)
