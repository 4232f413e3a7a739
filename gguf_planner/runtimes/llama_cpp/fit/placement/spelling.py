"""A layout as the shortest flags that say it."""

from collections import defaultdict
from itertools import groupby
from typing import Any

from gguf_planner.core.machine import Machine
from gguf_planner.flags.flag import Flag
from gguf_planner.flags.flags import Entry, Flags
from gguf_planner.runtimes.base import Problem
from gguf_planner.runtimes.llama_cpp import args
from gguf_planner.runtimes.llama_cpp.args.meaning import OVERRIDING
from gguf_planner.runtimes.llama_cpp.fit.explicit import (
    gpus_in_use,
    listed_gpus,
    sends_tensors_to_a_gpu,
    types_layers,
    types_split,
)
from gguf_planner.runtimes.llama_cpp.fit.placement.arrange import Layout
from gguf_planner.runtimes.llama_cpp.fit.placement.layer_sums import LayerSums

NO_PIPELINE = "no_pipeline"
"""A pattern that matches no tensor. Any override turns pipeline parallelism, and its four copies of the inputs, off."""
_ORDER: tuple[Flag[Any], ...] = (
    args.GPU_LAYERS, args.DEVICES, args.SPLIT_MODE, args.MAIN_GPU, args.TENSOR_SPLIT, args.N_CPU_MOE, args.N_CPU_FFN,
    args.OVERRIDE_TENSOR, args.PARALLEL, args.UBATCH, args.BATCH, args.LOAD_MODE, args.MMAP,
)  # fmt: skip


def spell(layout: Layout, sums: LayerSums, problem: Problem, *, spare_idle_gpus: bool = False) -> Flags:
    """The typed flags with the layout. `spare_idle_gpus` keeps even compute buffers off the GPUs with no layers."""
    typed, machine = problem.flags, problem.machine
    flags = typed if types_layers(typed) else typed.set(args.GPU_LAYERS, layout.gpu_layers)
    flags = _with_split(flags, layout, machine, spare_idle_gpus)
    first_is_idle = bool(layout.spans) and gpus_in_use(flags, machine)[0] != layout.spans[0][0]
    if spare_idle_gpus and first_is_idle and args.OP_OFFLOAD not in flags:  # a typed flag kept -dev from hiding it
        flags = flags.set(args.OP_OFFLOAD, False)
    return _with_pieces_in_ram(flags, layout, sums, problem.build)


def in_order(flags: Flags, typed: Flags) -> Flags:
    """What was typed, then where the model goes, then how it runs."""

    def place(entry: Entry) -> int:
        if entry.flag == args.CONTEXT or entry.flag in typed:
            return -1
        return _ORDER.index(entry.flag) if entry.flag in _ORDER else len(_ORDER)

    return Flags(tuple(sorted(flags.entries, key=place)))


def keep_in_ram(flags: Flags, pattern: str) -> Flags:
    """After any typed patterns, since the first match wins, and in one -ot."""
    typed = [pair for pairs in flags.all(args.OVERRIDE_TENSOR) for pair in pairs]
    if len(flags.all(args.OVERRIDE_TENSOR)) > 1:
        return flags.add(args.OVERRIDE_TENSOR, ((pattern, "CPU"),))
    return flags.set(args.OVERRIDE_TENSOR, (*typed, (pattern, "CPU")))


def numbers_pattern(numbers: list[int]) -> str:
    """`(9|[12][0-9]|3[0-3])` for 9 to 33."""
    tens_by_units: defaultdict[tuple[str, int], list[int]] = defaultdict(list)
    for tens, group in groupby(sorted(numbers), key=lambda number: number // 10):
        units = _digit_class([number % 10 for number in group])
        tens_by_units[units, tens // 10 if tens else -1].append(tens % 10)
    return _any_of(
        [
            units if hundreds < 0 else f"{hundreds or ''}{_digit_class(tens)}{units}"
            for (units, hundreds), tens in tens_by_units.items()
        ]
    )


def _digit_class(digits: list[int]) -> str:
    runs = [[digit for _, digit in run] for _, run in groupby(enumerate(digits), key=lambda pair: pair[1] - pair[0])]
    inside = "".join(f"{run[0]}-{run[-1]}" if len(run) > 2 else "".join(map(str, run)) for run in runs)
    return inside if len(digits) == 1 else f"[{inside}]"


def _with_split(flags: Flags, layout: Layout, machine: Machine, spare_idle_gpus: bool) -> Flags:
    listed = listed_gpus(flags, machine)
    counts = {gpu: end - start for gpu, start, end in layout.spans}
    if len(listed) < 2 or not counts or types_split(flags):
        return flags
    if flags[args.SPLIT_MODE] == "none":
        return flags if args.MAIN_GPU in flags else flags.set(args.MAIN_GPU, listed.index(layout.spans[0][0]))
    may_hide = not sends_tensors_to_a_gpu(flags)
    if may_hide and spare_idle_gpus and len(counts) < len(listed) and args.DEVICES not in flags:
        listed = tuple(counts)
        flags = flags.set(args.DEVICES, tuple(machine.device_names[gpu] for gpu in listed))
    elif may_hide and len(counts) == 1 and args.SPLIT_MODE not in flags:
        main = listed.index(layout.spans[0][0])
        if flags.get(args.MAIN_GPU, main) == main:
            return flags.set(args.SPLIT_MODE, "none").set(args.MAIN_GPU, main)
    # With shares that sum to -ngl, llama.cpp compares a quotient with itself, which float32 cannot round apart.
    return flags.set(args.TENSOR_SPLIT, tuple(float(counts.get(gpu, 0)) for gpu in listed)) if listed[1:] else flags


def _with_pieces_in_ram(flags: Flags, layout: Layout, sums: LayerSums, build: int) -> Flags:
    stems: defaultdict[int, list[str]] = defaultdict(list)
    in_ram = sorted(piece for spill in layout.spills for piece in sums.pieces.of(spill))
    for piece in in_ram:
        stems[piece.layer].append(piece.stem)
    if not stems:
        return flags
    whole = {layer for layer, moved in stems.items() if len(moved) == len(sums.pieces.by_place[layer])}
    experts = in_ram[0].stem.endswith("exps")
    counting = args.N_CPU_MOE if experts else args.N_CPU_FFN
    may_count = counting.accepted_by(build) and not flags.only(*OVERRIDING).entries
    if leading := _leading_layers(whole, layout, sums) if may_count else 0:
        flags = flags.set(counting, leading)
    layers_by_tensors: defaultdict[str, list[int]] = defaultdict(list)
    for layer, moved in stems.items():
        if layer >= leading:
            layers_by_tensors[_tensors_pattern(moved, experts, layer in whole)].append(layer)
    patterns = [rf"blk\.{numbers_pattern(layers)}\.{tensors}" for tensors, layers in layers_by_tensors.items()]
    return keep_in_ram(flags, "|".join(patterns)) if patterns else flags


def _leading_layers(whole: set[int], layout: Layout, sums: LayerSums) -> int:
    """The N of --n-cpu-moe or --n-cpu-ffn: every piece before it is in RAM."""
    leading = 0
    for layer in range(layout.spans[0][1], sums.places):
        if layer in whole:
            leading = layer + 1
        elif sums.pieces.by_place[layer]:
            break
    return leading


def _tensors_pattern(stems: list[str], experts: bool, whole: bool) -> str:
    if experts and whole:
        return "ffn_.*exps"
    suffix = "_exps" if all(stem.endswith("_exps") for stem in stems) else ""
    middles = [stem.removeprefix("ffn_").removesuffix(suffix) for stem in stems]
    return f"ffn_{_any_of(middles)}{suffix}" + ("" if experts else r"\.")


def _any_of(options: list[str]) -> str:
    return options[0] if len(options) == 1 else f"({'|'.join(options)})"
