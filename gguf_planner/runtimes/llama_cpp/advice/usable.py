"""How much of the context each user gets, and the ways out where that is less than it seems."""

import math
from collections.abc import Iterator

from gguf_planner.core.cancel import Cancel
from gguf_planner.core.errors import UsageError
from gguf_planner.core.message import Message, joined
from gguf_planner.core.model import Model
from gguf_planner.flags.flags import Flags
from gguf_planner.ggml import builds
from gguf_planner.runtimes.base import Problem
from gguf_planner.runtimes.llama_cpp import args
from gguf_planner.runtimes.llama_cpp.context.cparams import padded
from gguf_planner.runtimes.llama_cpp.context.resolve import DEFAULT_BATCH, DEFAULT_UBATCH
from gguf_planner.runtimes.llama_cpp.context.slot_length import SlotLength, slot_length
from gguf_planner.runtimes.llama_cpp.fit.wishes import as_planned
from gguf_planner.runtimes.llama_cpp.growth import rereads
from gguf_planner.runtimes.llama_cpp.models.architectures import listed
from gguf_planner.runtimes.llama_cpp.serving import (
    guessed_pooling,
    needs_whole_prompts,
    reads_whole_inputs,
    usual_pooling,
)
from gguf_planner.runtimes.llama_cpp.speed.predict import at_once
from gguf_planner.runtimes.plan import Plan, Trade, Usable

_MOST_STRETCH = 4
"""The most that model cards ask of YaRN."""
_REREADS = Message("With -ctxcp 0 this model may read a whole conversation again at each turn. Its waits count that.")


def usable(problem: Problem, plan: Plan) -> Usable:
    model, flags = problem.model_set.model, plan.flags
    length = slot_length(model, flags, problem.build)
    limit: str | None = None
    tokens, users, most = length.usable, at_once(problem, flags), _longest_input(problem, flags)
    if usual_pooling(model) and not (flags[args.EMBEDDINGS] or flags[args.RERANKING]):
        limit = Message("Without --embeddings or --reranking it answers no request for them.")
    elif most and needs_whole_prompts(model) and most < (plan.estimate.context or 0):
        limit = Message("llama.cpp aborts on a prompt of over {count:,} tokens, the micro-batch.", count=most)
        tokens = min(tokens, most)
    elif most and most < tokens:
        tokens, limit = most, Message("An input can have only {count:,} tokens, the micro-batch.", count=most)
    elif _is_past_trained(length) and (length.streams > 1 or length.share // users > tokens):
        limit = Message("Each user gets only {count:,} tokens, the trained length.", count=tokens)
    elif length.streams == 1 and users > 1 and (share := (plan.estimate.context or 0) // users) < tokens:
        tokens, limit = share, Message("Each of {users} users gets {count:,} tokens.", users=users, count=share)
    elif length.streams > 1:
        limit = Message("Each of {users} users gets {count:,} tokens.", users=length.streams, count=tokens)
    elif padded(tokens) < (plan.estimate.context or 0) and args.KV_PER_SLOT in flags:
        limit = Message("Each user gets {count:,} tokens.", count=tokens)
    if users < (problem.users or 1):
        waiting = Message(
            "It serves {slots} of the {users} users at a time, and the others wait.", slots=users, users=problem.users
        )
        limit = joined((limit or "", waiting))
    notes = (*guessed_pooling(problem, flags), *[_REREADS] * rereads(plan.estimate, flags))
    return Usable(tokens=tokens, limit=limit, notes=notes)


def ways_out(problem: Problem, plan: Plan, cancel: Cancel) -> tuple[Trade, ...]:
    """Those that fit."""
    found, problem = [], as_planned(problem, plan) if problem.users else problem
    for sentence, flags in _changes(problem, plan):
        try:
            other = problem.runtime.fit(problem.with_flags(flags), None, cancel)
        except UsageError:
            continue
        if other.verdict.fits:
            found.append(Trade(kind="usable", sentence=sentence, plan=other))
    return tuple(found)


def _longest_input(problem: Problem, flags: Flags) -> int | None:
    if not reads_whole_inputs(problem.model_set.model, flags, problem.build):
        return None
    batch = flags.get(args.BATCH, DEFAULT_BATCH)
    return min(batch, flags.get(args.UBATCH, DEFAULT_UBATCH) or batch)


def _is_past_trained(length: SlotLength) -> bool:
    return 0 < padded(length.trained) < length.share


def _changes(problem: Problem, plan: Plan) -> Iterator[tuple[str, Flags]]:
    model, typed = problem.model_set.model, problem.flags
    length = slot_length(model, plan.flags, problem.build)
    if (most := _longest_input(problem, plan.flags)) and most < length.usable:
        sentence = Message("With a longer micro-batch an input can have {count:,} tokens.", count=length.usable)
        yield sentence, typed.without(args.BATCH, args.UBATCH)
    if _is_past_trained(length):
        context = length.trained * length.streams
        sentence = Message("A context of {count:,} tokens gives each user as much, in less memory.", count=context)
        yield sentence, typed.set(args.CONTEXT, context)
        if stretched := _stretched(model, typed, length, problem.build):
            sentence = Message(
                "With YaRN each user gets {count:,} tokens, at some loss of quality.", count=length.share
            )
            yield sentence, stretched
    elif (
        length.streams > 1 and padded(length.trained) != length.share and not (typed[args.KV_PER_SLOT] or problem.users)
    ):
        shared = typed.set(args.KV_UNIFIED, True)
        count = slot_length(model, plan.flags.set(args.KV_UNIFIED, True), problem.build).usable
        yield Message("With one shared cache a user can have up to {count:,} tokens.", count=count), shared


def _stretched(model: Model, flags: Flags, length: SlotLength, build: int) -> Flags | None:
    """Only where positions are rotated, and not stretched already."""
    row = listed(model.architecture)
    is_scaled = model.get("rope.scaling.type") not in (None, "none") or any(
        name.startswith("rope_f") for name in model.tensors
    )
    typed = flags.only(args.ROPE_SCALING, args.ROPE_SCALE, args.ROPE_FREQ_SCALE, args.YARN_ORIGINAL_CONTEXT)
    factor = math.ceil(4 * length.share / length.trained) / 4
    rotates = row and row.rope and not row.encoder and model.get("rope.freq_base")
    if not typed.entries:
        if is_scaled or not rotates or factor > _MOST_STRETCH:
            return None
        flags = flags.set(args.ROPE_SCALING, "yarn").set(args.ROPE_SCALE, factor)
        flags = flags.set(args.YARN_ORIGINAL_CONTEXT, length.trained)
    elif flags[args.ROPE_SCALING] != "yarn" or build >= builds.YARN_MOVES_TRAINED_LENGTH:
        return None
    if build >= builds.YARN_MOVES_TRAINED_LENGTH:
        return flags
    return flags.add(args.OVERRIDE_KV, ((f"{model.architecture}.context_length", length.share),))
