"""What a model is wanted for: a typical turn to be quick at, a context, and the speed that is pleasant."""

from typing import Literal, NamedTuple

from gguf_planner.core.frozen import frozen
from gguf_planner.core.message import Message
from gguf_planner.core.model import Model

PurposeName = Literal["chat", "agent", "documents", "embeddings"]
Pace = Literal["pleasant", "bearable", "slow"]
_BEARABLE_SPEED, _BEARABLE_WAIT = 0.4, 5
"""Factors on a purpose's limits."""
_SPEED_WHEN_FULL = 2 / 3
"""Of the least speed, what must be left once the context has filled."""
MOST_USERS = 256  # LLAMA_MAX_SEQ


class Turn(NamedTuple):
    """One request, in tokens."""

    prompt: int
    """New ones, which are not in the cache."""
    depth: int
    """In the cache already."""
    generated: int

    def within(self, context: int | None) -> "Turn":
        """Scaled down, where a context this short cannot hold it."""
        if not context or sum(self) <= context:
            return self
        prompt, depth, generated = (tokens * context // sum(self) for tokens in self)
        return Turn(max(1, prompt), depth, generated)

    @property
    def filled(self) -> int:
        """Tokens in the cache when the answer begins."""
        return self.depth + self.prompt


@frozen
class Purpose:
    name: PurposeName
    title: str
    turn: Turn
    context: int
    """For each user, unless one is given or the model was trained on less."""
    least_generate: float
    """Tokens a second that are still pleasant."""
    most_wait: float
    """Seconds to the first token that are still pleasant."""

    @property
    def summary(self) -> str:
        prompt, depth, generated = self.turn
        if not generated:
            return Message("Inputs of {prompt:,} tokens, with every slot kept busy.", prompt=prompt)
        return Message(
            "A turn reads {prompt:,} new tokens after {depth:,} in the cache, and writes {generated:,}.",
            prompt=prompt,
            depth=depth,
            generated=generated,
        )

    def summary_within(self, context: int | None) -> str:
        prompt, depth, generated = turn = self.turn.within(context)
        if turn == self.turn or not generated:
            return self.summary
        return Message(
            "The context is too short for its usual turn. This one reads {prompt:,} new tokens after {depth:,} in the "
            "cache, and writes {generated:,}.",
            prompt=prompt,
            depth=depth,
            generated=generated,
        )

    def pace(self, generate: float | None, when_full: float | None, first_token: float) -> Pace:
        speed = min(generate, (when_full or generate) / _SPEED_WHEN_FULL) if generate else self.least_generate
        if speed >= self.least_generate and first_token <= self.most_wait:
            return "pleasant"
        is_bearable = speed >= _BEARABLE_SPEED * self.least_generate and first_token <= _BEARABLE_WAIT * self.most_wait
        return "bearable" if is_bearable else "slow"

    def context_for(self, model: Model) -> int:
        return min(self.context, max(0, model.trained_context or 0) or self.context)


CHAT = Purpose(
    name="chat", title=Message("Chat"), turn=Turn(500, 4000, 500), context=8192, least_generate=15, most_wait=5
)
AGENT = Purpose(
    name="agent",
    title=Message("Coding agent"),
    turn=Turn(8000, 32000, 500),
    context=65536,
    least_generate=20,
    most_wait=20,
)
DOCUMENTS = Purpose(
    name="documents",
    title=Message("Long documents"),
    turn=Turn(24000, 0, 600),
    context=32768,
    least_generate=10,
    most_wait=60,
)
EMBEDDINGS = Purpose(
    name="embeddings", title=Message("Embeddings"), turn=Turn(512, 0, 0), context=8192, least_generate=0, most_wait=0.5
)
PURPOSES: dict[str, Purpose] = {purpose.name: purpose for purpose in (CHAT, AGENT, DOCUMENTS, EMBEDDINGS)}


def generates(model: Model) -> bool:
    """False for a model that only embeds or reranks."""
    return model.get("attention.causal") is not False and not model.integer("pooling_type")


def purpose_for(model: Model, name: str | None) -> Purpose:
    """A model that only embeds has one purpose, whatever was asked."""
    return PURPOSES[name or CHAT.name] if generates(model) else EMBEDDINGS
