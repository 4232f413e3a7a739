"""tools/server/server-context.cpp - RAM that llama-server takes only in use, and that its --fit does not count."""

from functools import lru_cache

from gguf_planner.core.frozen import replace
from gguf_planner.core.message import Message
from gguf_planner.core.units import MIB
from gguf_planner.core.usage import Estimate, Part, SavedStates
from gguf_planner.flags.flags import Flags
from gguf_planner.ggml import builds
from gguf_planner.runtimes.llama_cpp import args
from gguf_planner.runtimes.llama_cpp.args.meaning import Deferred
from gguf_planner.runtimes.llama_cpp.companions import speculation
from gguf_planner.runtimes.llama_cpp.context import kv_cache
from gguf_planner.runtimes.llama_cpp.context.cparams import CParams
from gguf_planner.runtimes.llama_cpp.graph.text import Architecture
from gguf_planner.runtimes.llama_cpp.loader.hparams import HParams
from gguf_planner.runtimes.llama_cpp.loader.load import Load
from gguf_planner.runtimes.plan import Plan

DEFAULT_CACHE_RAM = 8192
PROMPT_CACHE, CHECKPOINTS, DRAFTING = Message("Prompt cache"), Message("Checkpoints"), Message("States for drafting")
_CELL_RECORD = 20
"""A saved cell's position and sequence, and its token."""


def default_checkpoints(build: int) -> int:
    return 32 if build >= builds.MORE_CHECKPOINTS else 8


def saved_states(load: Load, flags: Flags) -> SavedStates | None:
    """What llama_state_seq_get_data_ext writes for one context."""
    if load.inventory.hparams.row.encoder:
        return None
    drafts = (
        speculation.draft_length(flags, load.cparams.build) or args.DRAFT_MODEL in flags or args.DRAFT_HF_REPO in flags
    )
    return _saved(load.inventory.row, load.inventory.hparams, load.cparams, drafts, bool(flags[args.SWA_FULL]))


@lru_cache(maxsize=128)
def _saved(row: Architecture, hparams: HParams, cparams: CParams, drafts: int, swa_full: bool) -> SavedStates:
    build = cparams.build
    kinds = [(kind, hparams.layers.count(number)) for number, kind in enumerate(hparams.kinds)]
    state = sum(count * kv_cache.state_bytes(kind) for kind, count in kinds)
    sliding = sum(count * kv_cache.cell_bytes(hparams, kind, cparams) for kind, count in kinds if kind.sliding)
    held = sum(count * kv_cache.cache_bytes(row, hparams, kind, cparams) for kind, count in kinds)
    held -= state * cparams.slots * (1 + cparams.rollback)
    full = held // cparams.streams - sliding * cparams.sliding_cells + _CELL_RECORD * cparams.cells

    window = min(hparams.window, cparams.cells) if build >= builds.SAVES_WINDOW_ONLY else cparams.sliding_cells
    sliding += _CELL_RECORD * bool(sliding)
    whole = state + full + sliding * window
    if state or sliding or build >= builds.PLAIN_CACHE_NEEDS_NO_CHECKPOINT:
        # Slots that share a cache cannot all have a whole window in it.
        windows = min(window * cparams.slots, cparams.cells * cparams.streams)
        checkpoint, in_every_slot = state + sliding * window, state * cparams.slots + sliding * windows
    else:
        checkpoint, in_every_slot = whole, whole * cparams.streams
    return SavedStates(
        prompt=whole,
        checkpoint=checkpoint,
        in_every_slot=in_every_slot,
        takes_checkpoints=cparams.pooling is None and bool(state or (sliding and not swa_full)),
        drafting=in_every_slot if state and drafts > cparams.rollback else 0,
    )


def rereads(estimate: Estimate, flags: Flags) -> bool:
    """A recurrent state cannot be rewound, so with no checkpoint any change to a chat's end has all of it read anew."""
    count, saved = flags[args.CHECKPOINTS], estimate.saved
    if count != 0 or isinstance(count, Deferred) or not (saved and saved.takes_checkpoints):
        return False
    return any(layer.cache in ("recurrent", "hybrid") for layer in estimate.layers)


def loses_checkpoints(plan: Plan, typed: Flags) -> bool:
    """It rereads for lack of RAM, and not by the user's wish."""
    return args.CHECKPOINTS not in typed and rereads(plan.estimate, plan.flags)


def checkpoints_peak(saved: SavedStates, checkpoints: int) -> int:
    """Each turn of a chat adds two or three, so a long chat reaches any limit."""
    return checkpoints * saved.in_every_slot * saved.takes_checkpoints


def cache_peak(saved: SavedStates, cache_ram: int, checkpoints: int, build: int) -> int:
    """Older builds add a prompt, with copies of its checkpoints, before they make room, and always keep the last."""
    if not cache_ram or build >= builds.CACHE_MAKES_ROOM_FIRST:
        return cache_ram * MIB
    entry = saved.prompt + checkpoints * saved.checkpoint * saved.takes_checkpoints
    return max(cache_ram * MIB, entry) + entry


def with_growth(estimate: Estimate, flags: Flags, ram: int | None, build: int) -> Estimate:
    """With the most that each may reach under these flags. A prompt cache with no limit may take all the `ram`."""
    saved, host = estimate.saved, estimate.host
    if saved is None:
        return estimate
    cache_ram = flags.get(args.CACHE_RAM, DEFAULT_CACHE_RAM)
    checkpoints = flags.get(args.CHECKPOINTS, default_checkpoints(build))
    prompts = (
        max(ram or 0, DEFAULT_CACHE_RAM * MIB) if cache_ram < 0 else cache_peak(saved, cache_ram, checkpoints, build)
    )
    parts = (
        Part(name=PROMPT_CACHE, context=prompts, unlimited=cache_ram < 0, optional=True),
        Part(name=CHECKPOINTS, context=checkpoints_peak(saved, checkpoints), optional=True),
        Part(name=DRAFTING, context=saved.drafting),
    )
    others = (part for part in host.growth if part.name not in (PROMPT_CACHE, CHECKPOINTS, DRAFTING))
    grown = replace(host, growth=(*(part for part in parts if part.context), *others))
    return replace(estimate, devices=(*estimate.gpus, grown))
