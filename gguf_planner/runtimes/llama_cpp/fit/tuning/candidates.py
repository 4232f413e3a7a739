"""The options at one context, as far as every quant of a model has them alike."""

from functools import lru_cache
from typing import NamedTuple

from gguf_planner.core.frozen import replace
from gguf_planner.core.purpose import Purpose, Turn
from gguf_planner.flags.flags import Flags
from gguf_planner.runtimes.base import Problem
from gguf_planner.runtimes.llama_cpp import args
from gguf_planner.runtimes.llama_cpp.args.meaning import OVERRIDING, load_mode
from gguf_planner.runtimes.llama_cpp.context.resolve import DEFAULT_BATCH, DEFAULT_UBATCH
from gguf_planner.runtimes.llama_cpp.fit.explicit import gpus_in_use, types_layers, types_split
from gguf_planner.runtimes.llama_cpp.fit.placement.layouts import Aim, Leeway
from gguf_planner.runtimes.llama_cpp.fit.tuning.options import Option, Room, options, smaller_micro_batches
from gguf_planner.runtimes.llama_cpp.fit.tuning.sketch import Gauge, borrower, settings_of
from gguf_planner.runtimes.llama_cpp.fit.wishes import turn_in
from gguf_planner.runtimes.llama_cpp.speed.placed import READ_INTO_RAM

_KEPT_CONTEXTS = 32


class Pacing(NamedTuple):
    """All that an option brings to a layout's time."""

    turn: Turn
    batch: int
    ubatch: int
    gpus: tuple[int, ...]
    op_offload: bool
    reads_into_ram: bool
    overrides: bool
    may_lengthen: bool
    """The batch is free, and shorter than the prompt."""


class Candidate:
    def __init__(self, twin: Problem, option: Option, gauge: Gauge, aim: Aim) -> None:
        flags, self.option = option.flags(twin), option
        twin, self.settings = twin.with_flags(flags), settings_of(flags)
        self.outline, self.caches, self.bare, self.sample = gauge.setup(self.settings)
        self.leeway, self.borrower = Leeway(twin, aim, twin.margin), borrower(flags, twin.machine)
        turn, batch = turn_in(twin, self.outline.context), max(1, flags.get(args.BATCH, DEFAULT_BATCH))
        self.pacing = Pacing(
            turn=turn,
            batch=batch,
            ubatch=min(batch, flags.get(args.UBATCH, DEFAULT_UBATCH) or batch),
            gpus=gpus_in_use(flags, twin.machine),
            op_offload=flags[args.OP_OFFLOAD] is not False,
            reads_into_ram=load_mode(flags) in READ_INTO_RAM,
            overrides=bool(flags.only(*OVERRIDING).entries),
            may_lengthen=args.BATCH not in flags and turn.prompt > batch,
        )


class Candidates:
    def __init__(self, gauge: Gauge, flags: Flags, purpose: Purpose, users: int | None, margin: int, aim: Aim) -> None:
        self._twin = replace(gauge.twin, flags=flags, purpose=purpose, users=users, margin=margin)
        self._gauge, self._aim = gauge, aim
        self._made: dict[Option, Candidate] = {}
        self._options: dict[Room, list[Option]] = {}
        self.usual = self[Option()]
        self.smaller_micro_batches = smaller_micro_batches(self._twin, self.usual.pacing.turn)
        typed = flags.only(*OVERRIDING, args.MOE_CACHE).entries
        self.are_sampled = not (types_layers(flags) or types_split(flags) or typed)
        """A sample stands only for placements that the search wrote."""

    def __getitem__(self, option: Option) -> Candidate:
        """Raises UsageError for one that llama.cpp would refuse."""
        if option not in self._made:
            self._made[option] = Candidate(self._twin, option, self._gauge, self._aim)
        return self._made[option]

    def options(self, room: Room) -> list[Option]:
        if room not in self._options:
            usual = self.usual
            self._options[room] = list(options(self._twin, usual.outline, usual.pacing.turn, self._aim, room))
        return self._options[room]


candidates_for = lru_cache(maxsize=_KEPT_CONTEXTS)(Candidates)
