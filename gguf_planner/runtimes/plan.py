"""What every runtime answers with."""

from collections.abc import Iterable
from typing import Literal, get_args

from gguf_planner.core.frozen import frozen
from gguf_planner.core.quality import Quality
from gguf_planner.core.usage import Estimate
from gguf_planner.flags.flags import Flags
from gguf_planner.runtimes.verdict import Verdict

Mode = Literal["full", "partial", "cpu"]
MODES: tuple[Mode, ...] = get_args(Mode)
Setting = bool | int | float | str | tuple[int, ...]


@frozen
class Plan:
    flags: Flags
    """Explicit enough for the runtime to allocate exactly `estimate`."""
    estimate: Estimate
    verdict: Verdict
    notes: tuple[str, ...] = ()
    """Sentences that explain a choice that could surprise."""


@frozen
class Speed:
    """Approximate tokens a second, for each user."""

    generate: float | None
    """None for a model that only embeds or reranks."""
    prompt: float
    depth: int = 0
    assumptions: tuple[str, ...] = ()
    """Sentences that name each figure that had to be assumed."""
    first_token: float | None = None
    """Seconds, for the purpose's usual prompt on an idle server."""
    turn: float | None = None
    """Seconds for the purpose's whole turn, when every user asks at once."""
    when_full: float | None = None
    """`generate` once the context has filled."""
    drafted: tuple[float, float] | None = None
    """`generate` with the plan's draft or MTP: for prose, and for code."""


@frozen
class Usable:
    """What one conversation, or one input, can hold of the context."""

    tokens: int | None
    limit: str | None = None
    """A sentence for the verdict, where that is less than it seems."""
    notes: tuple[str, ...] = ()


@frozen
class Crowd:
    """The most users that fit, each with one context."""

    users: int
    on_gpus: bool
    """All their caches stay there. False where not even one user's does."""
    generate: float | None = None
    """Tokens a second for each, when all write at once."""


@frozen
class Trade:
    kind: str
    sentence: str
    plan: Plan
    quant: str | None = None
    """Another quant to open, where that is the trade."""
    command: str | None = None
    """To run in a terminal, where the trade is a setting of the system's."""
    speed: Speed | None = None
    quality: Quality | None = None
    upward: bool = False
    """It spends spare memory or speed on quality or context."""

    @property
    def is_free(self) -> bool:
        """It gives up neither quality nor context, so it is said unasked."""
        return self.kind in ("unblock", "placement")

    @property
    def flags(self) -> Flags:
        """All the flags to apply: what was typed, the change, and the placement that it allows."""
        return self.plan.flags


def first_that_fits(plans: Iterable[Plan]) -> Plan:
    """Failing that, the nearest miss."""
    tried = []
    for plan in plans:
        if plan.verdict.comfortable:
            return plan
        tried.append(plan)
    return min(tried, key=lambda plan: plan.verdict.badness)
