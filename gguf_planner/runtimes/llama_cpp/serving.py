"""tools/server/server-context.cpp - What a command needs so that the server does the job that its files are for."""

from typing import Any

from gguf_planner.core.errors import UsageError
from gguf_planner.core.lazy_pattern import lazy_pattern
from gguf_planner.core.message import Message
from gguf_planner.core.model import LongList, Model
from gguf_planner.flags.flag import Flag
from gguf_planner.flags.flags import Flags
from gguf_planner.ggml import builds
from gguf_planner.runtimes.base import Problem
from gguf_planner.runtimes.llama_cpp import args
from gguf_planner.runtimes.llama_cpp.companions import speculation
from gguf_planner.runtimes.llama_cpp.context.cparams import padded
from gguf_planner.runtimes.llama_cpp.context.resolve import DEFAULT_UBATCH, POOLINGS, slots_of
from gguf_planner.runtimes.llama_cpp.context.slot_length import slot_length
from gguf_planner.runtimes.llama_cpp.models.architectures import listed

SIMPLE_DRAFT = "draft-simple"
MOST_VOCABULARY_DIFFERENCE = 128
_IMPLIED: tuple[Flag[Any], ...] = (
    args.BATCH, args.UBATCH, args.POOLING, args.RERANKING, args.EMBEDDINGS, args.SPEC_TYPE,
)  # fmt: skip
_EMBEDDING = lazy_pattern(r"(?<![a-z])embedding(?![a-z])")
_HEADS = lazy_pattern(r"eagle3|dflash.*|.*-assistant")


def served(problem: Problem, flags: Flags) -> Flags:
    """Nothing typed is changed."""
    if problem.verbatim:
        return flags
    flags = _with_inherited(flags, problem.inherited)
    model, draft = problem.model_set.model, problem.model_set.draft
    if pooling := _pooling_for(model, flags):
        flags = _with_endpoint(model, flags, pooling)
    flags = _with_whole_inputs(model, flags, problem.build)
    return _drafting(model, draft, flags, problem.build) if draft else flags


def without_implied(problem: Problem, flags: Flags) -> Flags:
    """Less what `served` would add by itself, which may not suit the next model or context."""
    for flag in _IMPLIED:
        is_added = flag in flags and flag not in problem.flags
        if is_added and served(problem, flags.without(flag))[flag] == flags[flag]:
            flags = flags.without(flag)
    return Flags(tuple(entry for entry in flags.entries if entry not in problem.inherited.entries))


def usual_pooling(model: Model) -> str | None:
    """None for a model that writes text. Where the header is silent, the usual one for its kind."""
    if stated := _stated_pooling(model):
        return stated
    if not _is_encoder(model):
        return "last" if _EMBEDDING.search((model.name or "").lower()) else None
    return "rank" if "cls.weight" in model.tensors or "cls.output.weight" in model.tensors else "mean"


def reads_whole_inputs(model: Model, flags: Flags, build: int) -> bool:
    """Whether an input must fit in one micro-batch. A cache lets it be split, if only its last token is read."""
    if needs_whole_prompts(model):
        return True
    usual = _pooling_for(model, flags)
    if not usual or not (flags[args.EMBEDDINGS] or flags[args.RERANKING]):
        return False
    pooling = flags.get(args.POOLING, "rank" if flags[args.RERANKING] else usual)
    splits = pooling == "last" or (pooling == "rank" and build >= builds.RERANKING_IN_CHUNKS)
    return _is_encoder(model) or not splits


def needs_whole_prompts(model: Model) -> bool:
    """Its graph edits the logits, and so aborts on a micro-batch that has none, as any but a prompt's last."""
    row = listed(model.architecture)
    return bool(row and row.edits_logits)


def guessed_pooling(problem: Problem, flags: Flags) -> tuple[str, ...]:
    """A sentence, if `served` had to guess for these flags of a plan."""
    model = problem.model_set.model
    pooling = _pooling_for(model, flags)
    if pooling in (None, "rank") or _stated_pooling(model) or args.POOLING in problem.flags or problem.verbatim:
        return ()
    return (Message("The file names no pooling, so {pooling} is assumed: check the model's card.", pooling=pooling),)


def _pooling_for(model: Model, flags: Flags) -> str | None:
    """Many embedding models have a chat model's header, so the flags may be the only sign of one."""
    return usual_pooling(model) or ("rank" if flags[args.RERANKING] else "last" if flags[args.EMBEDDINGS] else None)


def _with_inherited(flags: Flags, inherited: Flags) -> Flags:
    """A mode may drop a typed flag, but the server applies these all the same. -ngl is always written over."""
    lost = tuple(
        entry
        for entry in inherited.without(args.GPU_LAYERS).entries
        if entry.flag not in flags or (entry.flag.accumulates and not _holds(flags.all(entry.flag), entry.value))
    )
    return Flags(lost + flags.entries) if lost else flags


def _holds(values: tuple[Any, ...], value: Any) -> bool:
    return any(each[: len(value)] == value for each in values) if isinstance(value, tuple) else value in values


def _stated_pooling(model: Model) -> str | None:
    number = model.integer("pooling_type") or 0
    return POOLINGS[number] if 0 < number < len(POOLINGS) else None


def _is_encoder(model: Model) -> bool:
    row = listed(model.architecture)
    return row.encoder and not row.encoder_logits if row else model.get("attention.causal") is False


def _with_endpoint(model: Model, flags: Flags, pooling: str) -> Flags:
    """Without its flag the server answers 501, and without pooling /v1/embeddings answers 400."""
    if args.RERANKING in flags or flags[args.EMBEDDINGS] is False:
        return flags
    if flags.get(args.POOLING, pooling) == "rank":
        return flags.set(args.RERANKING, True)
    flags = flags.set(args.EMBEDDINGS, True)
    return flags if args.POOLING in flags or _stated_pooling(model) else flags.set(args.POOLING, pooling)


def _with_whole_inputs(model: Model, flags: Flags, build: int) -> Flags:
    if not reads_whole_inputs(model, flags, build):
        return flags
    if args.UBATCH not in flags:
        slot = slot_length(model, flags, build)
        # A batch cuts the prompt that comes last in it, so such a model's must hold every slot's.
        length = slot.share * slot.streams if needs_whole_prompts(model) else padded(slot.usable)
        length += -length % slots_of(flags).number  # which mean pooling asks for
        flags = flags.set(args.UBATCH, min(length, flags.get(args.BATCH, length)))
    ubatch = flags.get(args.UBATCH, 0)
    return flags if args.BATCH in flags or ubatch <= DEFAULT_UBATCH else flags.set(args.BATCH, ubatch)


def _drafting(model: Model, draft: Model, flags: Flags, build: int) -> Flags:
    """Newer builds load a draft, and use it only if --spec-type says so."""
    last = (draft.layers or 0) - 1
    if _HEADS.fullmatch(draft.architecture) or f"blk.{last}.nextn.eh_proj.weight" in draft.tensors:
        return flags
    if SIMPLE_DRAFT in speculation.kinds(flags) or args.SPEC_TYPE not in flags:
        _check_vocabularies(model, draft, build)
    is_idle = args.SPEC_TYPE not in flags and build >= builds.DRAFT_NEEDS_TYPE
    return flags.set(args.SPEC_TYPE, (SIMPLE_DRAFT,)) if is_idle else flags


def _check_vocabularies(model: Model, draft: Model, build: int) -> None:
    """common_speculative_are_compatible. The tokens' texts are not read, so only their total length is compared."""
    ours, theirs = _vocabulary_size(model), _vocabulary_size(draft)
    if build < builds.DRAFT_NEEDS_SAME_VOCABULARY:
        return
    if ours and theirs and abs(ours - theirs) > MOST_VOCABULARY_DIFFERENCE:
        how: str = Message("{theirs:,} tokens against {ours:,}", theirs=theirs, ours=ours)
    elif key := _differing_key(model, draft):
        how = key
    elif ours == theirs and len({_text_bytes(model), _text_bytes(draft)} - {None}) > 1:
        how = "tokenizer.ggml.tokens"
    else:
        return
    message = Message("llama.cpp cannot use this draft: its vocabulary differs from the model's ({how}).", how=how)
    raise UsageError("draft-mismatch", message, Message("Take a draft of the model's own family, or leave it out."))


def _vocabulary_size(model: Model) -> int | None:
    tokens = model.metadata.get("tokenizer.ggml.tokens")
    if isinstance(tokens, tuple | LongList):
        return len(tokens)
    table = model.tensors.get("token_embd.weight")
    return model.integer("vocab_size") or (table.shape[-1] if table and table.shape else None)


def _text_bytes(model: Model) -> int | None:
    tokens = model.metadata.get("tokenizer.ggml.tokens")
    return tokens.text_bytes if isinstance(tokens, LongList) else None


def _differing_key(model: Model, draft: Model) -> str | None:
    """Only what both headers state is compared. A special token counts only if it is added to prompts."""
    names = ["model", "add_bos_token", "add_eos_token"]
    names += [f"{end}_token_id" for end in ("bos", "eos") if model.metadata.get(f"tokenizer.ggml.add_{end}_token")]
    keys = (f"tokenizer.ggml.{name}" for name in names)
    return next((key for key in keys if len({model.metadata.get(key), draft.metadata.get(key)} - {None}) > 1), None)
