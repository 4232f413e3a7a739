"""All that the window shows, as one immutable value."""

from collections.abc import Mapping
from dataclasses import field, replace
from functools import cached_property, lru_cache
from typing import TYPE_CHECKING

from gguf_planner.core.errors import PlannerError
from gguf_planner.core.frozen import frozen, frozen_identity
from gguf_planner.core.machine import Machine
from gguf_planner.core.purpose import CHAT, MOST_USERS, PURPOSES
from gguf_planner.core.units import MIB
from gguf_planner.core.usage import Estimate
from gguf_planner.downloads.job import Job
from gguf_planner.flags.flags import Flags
from gguf_planner.flags.parse import Parsed
from gguf_planner.flags.render import as_text
from gguf_planner.ggml import builds
from gguf_planner.machines.options import MachineOptions
from gguf_planner.planner.advice.advice import Advice
from gguf_planner.planner.plan.case import Answer, Case
from gguf_planner.planner.plan.request import Request
from gguf_planner.planner.plan.subject import Subject
from gguf_planner.planner.settings import Settings
from gguf_planner.runtimes.base import Runtime
from gguf_planner.runtimes.flag_text import parse_command
from gguf_planner.runtimes.grid import Cell
from gguf_planner.runtimes.llama_cpp.args.meaning import without_overrides
from gguf_planner.runtimes.plan import Mode
from gguf_planner.runtimes.registry import DEFAULT_RUNTIME, runtime_for
from gguf_planner.runtimes.verdict import Verdict, judge
from gguf_planner.sources.listing import Listing, Variant
from gguf_planner.sources.place import Card
from gguf_planner.sources.settings import Sort
from gguf_planner.ui.running.view import RunView

if TYPE_CHECKING:
    from gguf_planner.planner.advice.star import Star
    from gguf_planner.planner.models.picks import Pick
    from gguf_planner.planner.serve.diagnosis.diagnosing import Diagnosis
    from gguf_planner.planner.serve.getting import Offer

RAM_STEP = 64 * MIB  # under the 0.1 GiB that a bar's figure shows


@frozen
class Search:
    words: str = ""
    hub: str = "hf"
    sort: Sort = "downloads"
    cards: tuple[Card, ...] = ()
    pages: int = 0
    more: bool = False
    busy: bool = False
    notices: tuple[str, ...] = ()
    error: PlannerError | None = None


@frozen_identity
class State:
    settings: Settings
    notice: str = ""
    """A passing sentence about something that was just done."""

    source_text: str = ""
    search: Search = field(default_factory=Search)
    listing: Listing | None = None
    listing_error: PlannerError | None = None
    variant: Variant | None = None
    """The chosen quant, whose header may still be on its way."""
    subject: Subject | None = None
    subject_error: PlannerError | None = None
    step: str = ""
    """What opening is doing now. Empty when nothing is being opened."""
    marks: Mapping[str, Cell] = field(default_factory=dict)
    """How each quant would run, by the path of its first file."""
    star: "Star | None" = None
    downloaded: frozenset[str] = frozenset()
    """Likewise by the first file."""
    companion_bytes: int = 0
    """Of the drafts, adapters and named projectors that the plan counts, and that are not on disk yet."""
    conversions: tuple[Card, ...] = ()
    suggestions: "tuple[Pick, ...] | None" = None
    """Catalogue models that would suit the purpose and the machine. None until they are found."""
    at_home: bool = False
    """Home was asked for, and takes the plan's place."""
    jobs: tuple[Job, ...] = ()
    diagnosis: "Diagnosis | None" = None
    """Of a log. It takes the plan's place until it is closed."""
    diagnosing: bool = False
    runs: tuple[RunView, ...] = ()
    need: "Offer | None" = None
    """The llama.cpp that this computer lacks."""
    lessons: int = 0
    """Grows when a run has taught something that plans use."""

    flags_text: str = ""
    parsed: Parsed = field(default_factory=lambda: parse_command(""))
    """Of `parsed_text`, which follows `flags_text` after a pause in the typing."""
    parsed_text: str = ""
    placed: Flags = field(default_factory=Flags)
    """The placement in the text that the planner wrote, rather than the user."""
    build: int = builds.NEWEST

    options: MachineOptions = field(default_factory=MachineOptions)
    machine_names: tuple[str, ...] = ()
    """Saved profiles and workers."""
    reading: Machine | None = None
    """The chosen machine, each second."""
    steady: Machine | None = None
    """The reading to plan on: replaced only after a lasting change, so that the command holds still."""
    awaiting_machine: bool = False
    """Another machine was chosen, and `reading` is still the last one's."""
    machine_error: PlannerError | None = None
    silent_seconds: int = 0
    """The age of `reading` while the machine does not answer."""

    planned: Answer | None = None
    planning: bool = False
    plan_error: PlannerError | None = None
    chosen_mode: Mode | None = None
    fitting: bool = False
    advice: Advice = field(default_factory=Advice)
    advising: bool = False
    second_opinions: Mapping[Mode, Estimate] = field(default_factory=dict)

    @property
    def wish(self) -> tuple[str, int]:
        """The purpose and the number of users, made valid here, since the settings load before any runtime."""
        purpose, users = self.settings.purpose, self.settings.users
        return purpose if purpose in PURPOSES else CHAT.name, min(max(users, 1), MOST_USERS)

    def request(self, source: Subject, flags: Parsed, machine: Machine | MachineOptions) -> Request:
        """For the purpose and the users that are chosen."""
        purpose, users = self.wish
        asked = Request(source=source, flags=flags, machine=machine, runtime=_runtime(source, flags).name)
        return replace(asked, purpose=purpose, users=users if users > 1 else None)

    @property
    def own_parsed(self) -> Parsed:
        return replace(self.parsed, flags=self.own_flags)

    @property
    def shows_home(self) -> bool:
        return self.at_home or self.planned is None

    @property
    def mode(self) -> Mode | None:
        if self.planned is None:
            return None
        return self.chosen_mode if self.chosen_mode in self.planned.modes else self.planned.mode

    @property
    def answer(self) -> Answer | None:
        """The plan that the verdict and the command describe."""
        return self.planned.modes[self.mode] if self.planned and self.mode else None

    @property
    def command(self) -> str | None:
        return self.answer.command if self.answer else None

    @property
    def runtime(self) -> Runtime:
        return _runtime(self.subject, self.parsed) if self.subject else DEFAULT_RUNTIME

    @property
    def busy(self) -> bool:
        return bool(self.step) or self.planning or (self.awaiting_machine and self.planned is not None)

    @property
    def stale(self) -> bool:
        """The plans are the last good ones: the flags now typed are wrong."""
        return bool(self.parsed.errors or self.plan_error)

    @property
    def current(self) -> bool:
        """The plans answer what is typed and chosen now."""
        return self.planned is not None and not (self.busy or self.stale) and self.flags_text == self.parsed_text

    @property
    def can_download(self) -> bool:
        is_remote = self.listing is not None and self.listing.source.kind in ("hub", "url")
        return is_remote and not self.step and bool(self.variant or self.subject)

    @property
    def own_flags(self) -> Flags:
        """The typed flags, less a placement that the planner wrote: what a new search starts from."""
        typed = self.parsed.flags
        ours = (entry.flag for entry in self.placed.entries if typed.all(entry.flag) == self.placed.all(entry.flag))
        return without_overrides(typed.without(*ours), self.placed)

    @property
    def placed_text(self) -> str:
        return as_text(self.placed)

    @cached_property
    def machine(self) -> Machine | None:
        """The devices of the plans, with their memory as it is now."""
        return _refreshed(self.planned.case, self.reading) if self.planned and self.reading else self.reading

    @cached_property
    def verdicts(self) -> Mapping[Mode, Verdict]:
        return _judged(self.planned, self.machine) if self.planned and self.machine else {}


def _runtime(subject: Subject, parsed: Parsed) -> Runtime:
    """A model in a program's store is that program's, unless a whole command says otherwise."""
    kept = None if parsed.is_whole else subject.kept
    return runtime_for(subject.model, parsed.flags, kept_by=kept.by if kept else None)


def variant_key(variant: Variant) -> str:
    """Names may repeat in a listing; paths do not."""
    return variant.files[0].path


def same_devices(first: Machine, second: Machine) -> bool:
    def identity(machine: Machine) -> list[object]:
        return [machine.name, machine.backend, *((gpu.id, gpu.name) for gpu in machine.gpus if gpu.kind != "rpc")]

    return identity(first) == identity(second)


def _refreshed(case: Case, reading: Machine) -> Machine:
    """RPC devices keep the figures that they were planned on. So does everything, if a GPU has come or gone."""
    remote = [gpu for gpu in case.machine.gpus if gpu.kind == "rpc"]
    now = replace(reading, gpus=(*remote, *reading.gpus), warnings=case.machine.warnings) if remote else reading
    return _calmed(now, case.machine) if same_devices(now, case.machine) else case.machine


def _calmed(now: Machine, planned: Machine) -> Machine:
    """Free RAM moves in steps, since judging and drawing its every flicker would be most of an idle window's work."""
    free, before = now.host.free, planned.host.free
    if free is None or before is None:
        return now
    return replace(now, host=replace(now.host, free=before + int((free - before) / RAM_STEP) * RAM_STEP))


@lru_cache(maxsize=1)
def _judged(planned: Answer, machine: Machine) -> Mapping[Mode, Verdict]:
    """Most changes of state touch neither."""
    margin, blocks = planned.case.margin, planned.case.subject.model.layers
    return {mode: judge(each.estimate, machine, margin, block_count=blocks) for mode, each in planned.modes.items()}
