"""What a runtime offers. Other rooms ask these questions, and never which runtime they have."""

from abc import ABC, abstractmethod
from collections.abc import Mapping, Sequence
from typing import Any, ClassVar, Literal, NamedTuple

from gguf_planner.core.cancel import NEVER, Cancel
from gguf_planner.core.errors import UsageError
from gguf_planner.core.frozen import frozen, replace
from gguf_planner.core.machine import Machine
from gguf_planner.core.message import Message
from gguf_planner.core.model import Kind, Model, ModelSet
from gguf_planner.core.purpose import CHAT, Purpose
from gguf_planner.core.quality import Quality
from gguf_planner.core.usage import Estimate
from gguf_planner.flags.flag import Flag
from gguf_planner.flags.flags import Flags
from gguf_planner.flags.render import as_text
from gguf_planner.flags.shells import Shell
from gguf_planner.ggml import builds
from gguf_planner.runtimes.commands import Step, Target
from gguf_planner.runtimes.grid import Quant, RowMaker
from gguf_planner.runtimes.plan import MODES, Crowd, Mode, Plan, Setting, Speed, Trade, Usable
from gguf_planner.runtimes.verdict import DEFAULT_MARGIN, judge

DEFAULT_CONTEXT = 8192
ContextWish = int | Literal["max"] | None
Feature = Literal["context", "gpu-layers", "grid", "speed", "rpc", "verify", "gguf-parser", "serve"]
"""`context` is for text models; the others make images. `gpu-layers` is placement by -ngl."""
_UNDERSTOOD_BY_ALL = ("llama-server", "gguf-parser")


class Control(NamedTuple):
    """A plain way to set some flags, for those who know none."""

    caption: str
    flags: tuple[Flag[Any], ...]
    """All are set to the chosen value."""
    default: str
    """The caption for leaving them out."""
    choices: Sequence[tuple[str, object]]


class PartFlag(NamedTuple):
    title: str
    flag: Flag[str]


@frozen
class Problem:
    """A model, the flags as typed, and a machine: from here on, planning is arithmetic."""

    runtime: "Runtime"
    model_set: ModelSet
    machine: Machine
    flags: Flags = Flags()
    build: int = builds.NEWEST
    margin: int = DEFAULT_MARGIN
    depth: int | None = None
    """Tokens already in the cache, for the speed that is shown. None is the purpose's."""
    purpose: Purpose = CHAT
    users: int | None = None
    """Conversations at once, if a number was given."""
    name: str = ""
    """The repository's and the file's, which may tell how the model was trained."""
    inherited: Flags = Flags()
    """Of `flags`, those that the program takes from its environment whatever its command says."""
    verbatim: bool = False
    """The flags are those of a command that will run as it is, so none may be added."""
    explains: bool = True
    """Where a fit fails, it looks for the typed flag in the way, which takes several more searches."""

    def with_flags(self, flags: Flags) -> "Problem":
        return replace(self, flags=flags)

    def estimate(self, flags: Flags) -> Estimate:
        return self.runtime.estimate(self, flags)

    def outline(self, flags: Flags) -> Estimate:
        return self.runtime.outline(self, flags)

    def plan(self, flags: Flags) -> Plan:
        estimate = self.estimate(flags)
        explicit = self.runtime.explicit(self, flags, estimate)
        if self.model_set.draft and explicit != flags:  # a written -ts divides the draft's layers too
            estimate = replace(self.estimate(explicit), notes=estimate.notes)
        if not self.verbatim:
            explicit, estimate = self.runtime.bounded(self, explicit, estimate)
        plan = Plan(flags=explicit, estimate=estimate, verdict=judge(estimate, self.machine, self.margin))
        return self.runtime.steered(self, flags, plan) if estimate.refusal and not self.verbatim else plan


class Runtime(ABC):
    """Every command loads each of these, so each imports its engine on first use."""

    name: ClassVar[str]
    """As `--runtime` and the JSON have it."""
    title: ClassVar[str]
    program: ClassVar[str]
    """`Flag.program` of its own flags."""
    kinds: ClassVar[tuple[Kind, ...]]
    """The models that it runs."""
    features: ClassVar[frozenset[Feature]] = frozenset()
    modes: ClassVar[tuple[Mode, ...]] = MODES
    """Those that mean something on a machine with GPUs."""
    parts: ClassVar[Mapping[str, PartFlag]] = {}
    """The files that `ModelSet.parts` may hold."""
    length_flags: ClassVar[tuple[Flag[int], ...]] = ()
    """Those that set the context; its own comes first."""
    machine_flags: ClassVar[tuple[Flag[Any], ...]] = ()
    """Those whose values suit one machine only."""
    key_variable: ClassVar[str | None] = None
    """Where its server reads the key that clients must send."""
    export_caption: ClassVar[str] = ""
    """For a runtime whose command is offered beside another's plan."""
    loads_projector: ClassVar[bool] = False
    """It loads the projector that comes with a model, whatever the flags say."""

    def recognised(self, model: Model) -> Model:
        """With its kind corrected, where only this runtime can tell it."""
        return model

    def claims(self, model: Model, flags: Flags) -> bool:
        """Whether it is the default for a model that it runs."""
        return True

    def own_flags(self, typed: Flags) -> Flags:
        """What it plans with."""
        return typed.without_role("model")

    def left_out(self, typed: Flags) -> tuple[str, ...]:
        """A sentence for each typed flag that would change another runtime's plan, and is nothing to this one."""
        foreign = (flag for flag in typed if flag.memory and flag.program not in (self.program, *_UNDERSTOOD_BY_ALL))
        return tuple(
            Message("{flag} belongs to {program}, so it is left out.", flag=flag.name, program=flag.program)
            for flag in foreign
            if flag.role != "model" and flag.name != "--language-model-only"
        )

    def prepared(self, problem: Problem) -> Problem:
        """With the header as the flags change it, and the GPUs that the program can use."""
        return problem

    def steered(self, problem: Problem, flags: Flags, plan: Plan) -> Plan:
        """For a refused plan of `flags`: one that loads, if only flags that were not typed are in the way."""
        return plan

    @abstractmethod
    def estimate(self, problem: Problem, flags: Flags) -> Estimate: ...

    def outline(self, problem: Problem, flags: Flags) -> Estimate:
        """May leave out the compute buffers, where that is far quicker."""
        return self.estimate(problem, flags)

    @abstractmethod
    def explicit(self, problem: Problem, flags: Flags, estimate: Estimate) -> Flags:
        """Flags that leave the program nothing to choose for itself."""

    def bounded(self, problem: Problem, flags: Flags, estimate: Estimate) -> tuple[Flags, Estimate]:
        """With limits on what would outgrow the RAM in use."""
        return flags, estimate

    @abstractmethod
    def typed_mode(self, problem: Problem) -> Mode:
        """`partial` for a typed placement that is neither full nor CPU-only."""

    def is_placed(self, problem: Problem) -> bool:
        """Whether the flags say how much goes on the GPUs."""
        return self.typed_mode(problem) != "full"

    @abstractmethod
    def plan(self, problem: Problem, mode: Mode | None = None, cancel: Cancel = NEVER) -> Plan:
        """As typed, or with the typed placement replaced by `mode`."""

    @abstractmethod
    def fit(self, problem: Problem, context: ContextWish = None, cancel: Cancel = NEVER) -> Plan:
        """The best flags that keep what was typed. `context` outranks a typed one."""

    def resized(self, flags: Flags, size: int) -> Flags:
        """With this context, or this side of a square image."""
        return flags.set(self.length_flags[0], size)

    def size_of(self, plan: Plan) -> int | None:
        """What `resized` sets."""
        return plan.estimate.context

    @abstractmethod
    def controls(self, model: Model | None, machine: Machine | None) -> Sequence[Control]: ...

    def flags_text(self, flags: Flags, build: int) -> str:
        return as_text(flags)

    @abstractmethod
    def accepted(self, flags: Flags, build: int) -> Flags:
        """The flags as its program takes them, without the model's name."""

    @abstractmethod
    def command(self, problem: Problem, plan: Plan, target: Target, shell: Shell) -> str:
        """Raises UsageError where there is none."""

    def settings(self, problem: Problem, plan: Plan) -> dict[str, Setting] | None:
        """The plan in the program's own names, where those are not flags."""
        return None

    def steps(self, problem: Problem, plan: Plan, target: Target, shell: Shell) -> tuple[Step, ...]:
        """All that the user must do, where that is more than `command`, which is the last. Raises as that does."""
        return ()

    def speed(self, problem: Problem, plan: Plan) -> Speed | None:
        return None

    def quality(self, problem: Problem, flags: Flags, quant: Quant | None = None) -> Quality | None:
        """Of the problem's model, or of another `quant` of it."""
        return None

    def quant_quality(self, quant: Quant, name: str, sibling: Model | None = None) -> Quality | None:
        """Of its weights alone. `name` is the repository's, and `sibling` another quant's header."""
        return None

    def most_users(self, problem: Problem, plan: Plan, cancel: Cancel = NEVER) -> Crowd | None:
        """Each with the plan's context."""
        return None

    def correction(self, problem: Problem, plan: Plan, cancel: Cancel = NEVER) -> Trade | None:
        """The trade that is free, if there is one. It is among `trades` too."""
        return None

    def trades(
        self, problem: Problem, plan: Plan, quants: Sequence[Quant] = (), cancel: Cancel = NEVER
    ) -> tuple[Trade, ...]:
        return ()

    def usable(self, problem: Problem, plan: Plan) -> Usable:
        return Usable(tokens=plan.estimate.context)

    def ways_out(self, problem: Problem, plan: Plan, cancel: Cancel = NEVER) -> tuple[Trade, ...]:
        """Changes that would lift `usable`'s limit, or spare the memory past it."""
        return ()

    def without_implied(self, problem: Problem, flags: Flags) -> Flags:
        """A plan's flags, less those that go without typing for this model."""
        return flags

    def as_typed(self, problem: Problem, cancel: Cancel = NEVER) -> Plan:
        """What the program would make of a whole command. Where the flags leave it a choice, a note tells it."""
        return problem.plan(problem.flags)

    def grid(self, problem: Problem, contexts: Sequence[int] | None = None) -> RowMaker:
        raise UsageError(
            "no-grid", Message("The grid is for text models in GGUF."), Message("Open a GGUF repository or folder.")
        )
