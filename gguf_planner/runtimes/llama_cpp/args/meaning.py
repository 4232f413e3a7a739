"""Settings that several flags spell between them."""

from itertools import chain

from gguf_planner.core.usage import Moved
from gguf_planner.flags.flags import Entry, Flags
from gguf_planner.runtimes.llama_cpp import args

DEFAULT_SLOTS = 4
EXPERTS = r"\.ffn_(up|down|gate|gate_up)_(ch|)exps"
FEED_FORWARD = r"\.ffn_(up|down|gate)\."
OVERRIDING = (args.OVERRIDE_TENSOR, args.CPU_MOE, args.N_CPU_MOE, args.N_CPU_FFN)
LOADING = (args.LOAD_MODE, args.MMAP, args.MLOCK, args.DIRECT_IO)
RAM_LIMITS = (args.CACHE_RAM, args.CHECKPOINTS)
COMPANIONS = (
    args.MMPROJ, args.MMPROJ_URL, args.MMPROJ_DEVICE, args.SPEC_TYPE, args.DRAFT_MODEL, args.DRAFT_HF_REPO,
    args.DRAFT_DEVICES, args.DRAFT_OVERRIDE_TENSOR, args.LORA, args.LORA_SCALED, args.CONTROL_VECTOR,
    args.CONTROL_VECTOR_SCALED,
)  # fmt: skip


class Deferred(int):
    """A limit on saved prompts that stands in until the RAM is shared out, and so says nothing of speed."""


def unbounded(planned: Flags, typed: Flags) -> Flags:
    """Without the limits that a plan wrote for the RAM of its day, which another plan would take for typed."""
    return planned.without(*(limit for limit in RAM_LIMITS if limit not in typed))


def measurable(flags: Flags) -> Flags:
    """The flags that the dry run covers. To compare like with like, estimate the model alone with these."""
    kept = flags.without_role("model").without(*COMPANIONS, args.FIT).entries
    return Flags(tuple(entry for entry in kept if entry.flag.memory))


def load_mode(flags: Flags) -> str:
    """-lm's value, or the one that --no-mmap, --mlock and --direct-io come to."""
    if mode := flags[args.LOAD_MODE]:
        return mode
    if flags[args.DIRECT_IO]:
        return "dio"
    if flags[args.MLOCK]:
        return "mlock" if flags[args.MMAP] is False else "mmap+mlock"
    return {True: "mmap", False: "none", None: "auto"}[flags[args.MMAP]]


def overrides(flags: Flags) -> tuple[tuple[str, str], ...]:
    """Every (pattern, buffer) from -ot, --cpu-moe, --n-cpu-moe and --n-cpu-ffn, in the order that they are tried."""
    return tuple(pair for entry in flags.only(*OVERRIDING).entries for pair in _overrides_of(entry))


def without_overrides(flags: Flags, others: Flags) -> Flags:
    """Less the patterns that the others' -ot has. What is left is in one -ot."""
    own, theirs = ([*chain(*each.all(args.OVERRIDE_TENSOR))] for each in (flags, others))
    left = tuple(pair for pair in own if pair not in theirs)
    if len(left) == len(own):
        return flags
    return flags.set(args.OVERRIDE_TENSOR, left) if left else flags.without(args.OVERRIDE_TENSOR)


def moved_kind(flags: Flags) -> Moved | None:
    """Judged by the patterns' words."""
    patterns = [pattern for pattern, buffer in overrides(flags) if buffer == "CPU"]
    if patterns and all("exps" in pattern for pattern in patterns):
        return "experts"
    return "feed-forward" if patterns and all("ffn_" in pattern for pattern in patterns) else None


def _overrides_of(entry: Entry) -> tuple[tuple[str, str], ...]:
    if entry.flag == args.OVERRIDE_TENSOR:
        return tuple(entry.value)
    if not entry.value:
        return ()
    if entry.flag == args.CPU_MOE:
        return ((EXPERTS, "CPU"),)
    blocks = "|".join(map(str, range(entry.value)))
    return ((rf"blk\.({blocks}){EXPERTS if entry.flag == args.N_CPU_MOE else FEED_FORWARD}", "CPU"),)


def named_model(flags: Flags) -> str | None:
    """The model that -hf, -mu or -m names, as a source. Beside the first two, -m only says where to save it."""
    if repository := flags[args.HF_REPO]:
        file = flags[args.HF_FILE]
        return f"hf://{repository.partition(':')[0]}/{file}" if file else f"hf://{repository}"
    return flags[args.MODEL_URL] or flags[args.MODEL]
