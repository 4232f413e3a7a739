"""What a draft model or MTP gains. It depends on the text, so it is a range."""

from typing import NamedTuple

from gguf_planner.core.frozen import replace
from gguf_planner.core.model import Model, ModelSet
from gguf_planner.ggml import builds
from gguf_planner.runtimes.llama_cpp import args
from gguf_planner.runtimes.llama_cpp.companions import speculation
from gguf_planner.runtimes.llama_cpp.speed.layer_reads import LayerReads, reads_of
from gguf_planner.runtimes.llama_cpp.speed.run import Pass, Run
from gguf_planner.runtimes.llama_cpp.speed.timing import Timing
from gguf_planner.runtimes.llama_cpp.speed.workload import NO_WORK, Work, summed


class Gain(NamedTuple):
    """Factors for the speed of generation. Under 1, drafting loses."""

    low: float
    """For prose."""
    high: float
    """For code."""


_FED_ACCEPTANCE = (0.62, 0.96)
"""The chance that the next drafted token is right. Of two tokens drafted by Qwen3.8's MTP, 50 to 95% are kept."""
_SEPARATE_ACCEPTANCE = (0.5, 0.85)
"""Assumed, for a small model of the same family."""
_USEFUL_LENGTH = 4
"""Longer drafts are cut short where the draft is unsure."""
_TOKEN_SECONDS = 1e-3
"""Assumed, to sample and hand over each drafted token."""
_MOST_OVERHEAD = 0.1
"""Of a plain token's time, for each drafted one: what the slower builds and drivers add."""


def drafting_gain(
    timing: Timing, model_set: ModelSet, depth: int = 0, users: int = 1, build: int = builds.NEWEST
) -> Gain | None:
    """For the drafting that the timing's flags ask for. None for none, and for n-grams, which need repeated text."""
    kinds, model, draft = speculation.kinds(timing.flags), model_set.model, model_set.draft
    own_mtp = speculation.MTP in kinds and bool(model.integer("nextn_predict_layers"))
    length = min(_USEFUL_LENGTH, speculation.draft_length(timing.flags, build) or _default_length(timing))
    if not timing.generates or not (draft or own_mtp) or length < 1:
        return None
    run, users = timing.run, max(1, users)
    fed = bool(kinds & speculation.FED_BY_THE_MODEL or (draft and draft.integer("nextn_predict_layers")))
    drafter = _drafter(timing, model, draft, fed=fed)
    passes, together = (1, users * length) if kinds & speculation.BLOCK_DRAFTS else (length, users)
    drafting = passes * drafter.seconds(Pass(together, 0, users)) + length * _TOKEN_SECONDS
    verifying = run.seconds(Pass(users * (length + 1), depth, users))
    cost = (drafting + verifying) / run.seconds(Pass(users, depth, users))
    chances = _FED_ACCEPTANCE if fed else _SEPARATE_ACCEPTANCE
    fewest, most = (sum(chance**kept for kept in range(length + 1)) for chance in chances)
    return Gain(fewest / (cost + length * _MOST_OVERHEAD), most / cost)


def _default_length(timing: Timing) -> int:
    return timing.flags.get(args.DRAFT_MAX, speculation.SHORT_DRAFT)


def _drafter(timing: Timing, model: Model, draft: Model | None, *, fed: bool) -> Run:
    """The draft as a model of its own, on the device that holds the output layer. MTP is one block and that layer."""
    run, reads = timing.run, reads_of(draft or model)
    *blocks, output = reads.blocks
    logits = output.dense if output.dense.bytes else reads_of(model).blocks[-1].dense
    parts = [
        Work(*block.dense, *block.experts, layers=1) for block in _drafting_blocks(draft or model, blocks, fed=fed)
    ]
    work = summed([*parts, Work(output_bytes=logits.bytes, output_weights=logits.elements)])
    on_host = draft is not None and timing.flags[args.DRAFT_DEVICES] == ()
    device = next((index for index in run.busy if run.works[index].output_bytes and not on_host), len(run.works) - 1)
    works = tuple(work if index == device else NO_WORK for index in range(len(run.works)))
    run = replace(run, active_share=reads.active_share, expert_weights=reads.expert_weights)
    return replace(run, works=works, busy=(device,), paged_share=0.0)


def _drafting_blocks(model: Model, blocks: list[LayerReads], *, fed: bool) -> list[LayerReads]:
    held = [block for block in blocks if block.dense.bytes]
    return held[-1:] if fed and model.integer("nextn_predict_layers") else held
