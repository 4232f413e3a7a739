"""`fit` against a search that shares none of its code: python -m tools.benchmark.exhaustive [--count N] [--seed N]
[--any-model]

It tries each micro-batch, number of slots, load mode, order and split of the GPUs, and way of keeping weights in RAM,
and asks the engine whether each fits. Only what is sure to be slower than a plan that fits is passed over.
"""

import argparse
import math
import random
import sys
from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass
from itertools import islice, permutations, product

from gguf_planner.core.errors import UsageError
from gguf_planner.core.model import ModelSet
from gguf_planner.core.purpose import PURPOSES, generates
from gguf_planner.core.units import GIB
from gguf_planner.flags.flags import Flags
from gguf_planner.machines.options import MachineOptions
from gguf_planner.machines.resolve import resolve
from gguf_planner.runtimes.base import Problem
from gguf_planner.runtimes.flag_text import require
from gguf_planner.runtimes.grid import Quant
from gguf_planner.runtimes.llama_cpp import args
from gguf_planner.runtimes.llama_cpp.args.translate import render
from gguf_planner.runtimes.llama_cpp.serving import needs_whole_prompts
from gguf_planner.runtimes.llama_cpp.speed.timing import timing_of
from gguf_planner.runtimes.plan import Plan
from gguf_planner.runtimes.registry import DEFAULT_RUNTIME
from gguf_planner.runtimes.verdict import judge
from tools.benchmark.figure import Figure
from tools.benchmark.speed import model_of
from tools.oracle import standin

MODELS = (
    "llama-3.1-8b-q4_k_m", "qwen3-32b-q4_k_m", "gemma-3-27b-q4_k_m", "phi-4-q4_k_m", "qwen3.5-27b-q4_k_m",
    "gemma-4-12b-q4_k_m", "mistral-small-3.2-24b-q4_k_m", "qwen3-30b-a3b-q4_k_m", "gpt-oss-20b-mxfp4",
    "qwen3.5-35b-a3b-q4_k_m", "glm-4.7-flash-q4_k_m", "gemma-4-26b-a4b-q4_k_m", "mixtral-8x7b-q4_k_m",
    "glm-4.5-air-q4_k_m",
)  # fmt: skip
CARDS = ("RTX 3060 12GB", "RTX 4060", "RTX 4080", "RTX 3090", "RTX 4090", "RTX 5060 Ti 16GB", "RX 7800 XT")
TYPED = ("", "", "", "", "-fa off", "-ctk q8_0 -ctv q8_0")
TOLERANCE = 1.03


@dataclass(frozen=True)
class Case:
    model: str
    gpus: tuple[str, ...]
    ram: int
    purpose: str
    users: int
    typed: str = ""

    def problem(self) -> Problem:
        return Problem(
            runtime=DEFAULT_RUNTIME,
            model_set=ModelSet(model=model_of(self.model)),
            machine=resolve(MachineOptions(gpus=self.gpus, ram=self.ram * GIB, os="linux")),
            purpose=PURPOSES[self.purpose],
            users=self.users,
            flags=require(self.typed),
        )


def every_model() -> list[str]:
    """The stand-ins that write text with any micro-batch, and that these cards may be short of room for."""
    names = sorted(path.name.removesuffix(".json.gz") for path in standin.FOLDERS[0].glob("*.json.gz"))
    writing = (name for name in names if generates(model_of(name)) and not needs_whole_prompts(model_of(name)))
    return [name for name in writing if 3 * GIB < model_of(name).file_bytes < 100 * GIB]


def cases(count: int, seed: int, models: Sequence[str] = MODELS) -> Iterator[Case]:
    """A fifth have two GPUs, and a third a typed flag."""
    draw = random.Random(seed)
    for index in range(count):
        gpus = draw.choices(CARDS[:-1], k=2) if index % 5 == 4 else [draw.choice(CARDS)]
        model, purpose = draw.choice(models), draw.choice(("chat", "agent", "documents"))
        ram = 128 if model_of(model).file_bytes > 40 * GIB else draw.choice((48, 64, 128))
        yield Case(model, tuple(gpus), ram, purpose, draw.choice((1, 1, 1, 1, 2, 4)), draw.choice(TYPED))


def seconds(problem: Problem, flags: Flags, plan: Plan | None = None) -> float:
    estimate = plan.estimate if plan else problem.outline(flags)
    timing = timing_of(problem.model_set.model, estimate, problem.machine, flags)
    users = problem.users or 1
    turn = problem.purpose.turn.within((estimate.context or 0) // users)
    return timing.turn_seconds(turn, users) if timing else math.inf


def settings(problem: Problem) -> Iterator[str]:
    users = problem.users or 1
    sizes = [size for size in (4096, 2048, 1024, 512, 256, 128) if size < 2 * max(512, problem.purpose.turn.prompt)]
    slots = [f"-np {users}"] if users > 1 else ["-np 1"]
    is_short = problem.model_set.model.file_bytes * users > (problem.machine.host.free or 0) / 2
    for mode, size, slot in product(("-lm none", "")[: 1 + is_short], sizes, slots):  # pinning is never slower
        yield f"{mode} -ub {size} -b {max(size, 8192 if problem.machine.gpus[1:] else 2048)} {slot}"


def ladders(problem: Problem) -> Iterator[list[str]]:
    """Each list keeps more and more in RAM, and so is slower and slower."""
    model, names = problem.model_set.model, problem.machine.device_names
    places = (model.layers or 0) + 1
    moving = "--n-cpu-moe" if model.integer("expert_count") else "--n-cpu-ffn"
    shares = [f"-dev {name}" for name in names]
    for order, first in product(permutations(names) if names[1:] else (), range(2, places - 1, 3)):
        shares.append(f"-dev {','.join(order)} -ts {first},{places - first}")
    for share in shares:
        layers = [f"{share} -ngl {count}" for count in range(places, 0, -1)]
        yield [f"{layers[0]} {moving} {count}" for count in range(places)] + [
            f"{each} {moving} {places}" for each in layers[1:]
        ]
        yield layers


def fits(problem: Problem, flags: Flags, *, outlined: bool) -> bool:
    try:
        if outlined:
            return not judge(problem.outline(flags), problem.machine, problem.margin).crowded
        plan = problem.plan(flags)
    except UsageError:
        return False
    host = problem.machine.host
    most_pinned = min((host.free or 0) - 2 * GIB, 0.85 * (host.total or 0))  # docs/advice.md
    return plan.verdict.comfortable and (args.LOAD_MODE not in flags or plan.estimate.host.total <= most_pinned)


def best_on(problem: Problem, ladder: list[str], common: str, to_beat: float) -> tuple[float, Flags] | None:
    def rung(index: int) -> Flags:
        return require(f"{common} {ladder[index]}")

    low, high = 0, len(ladder)
    while low < high:  # the first that could fit without any buffers, or is too slow to matter
        middle = (low + high) // 2
        if seconds(problem, rung(middle)) >= to_beat or fits(problem, rung(middle), outlined=True):
            high = middle
        else:
            low = middle + 1
    for flags in map(rung, range(low, len(ladder))):
        if (turn := seconds(problem, flags)) >= to_beat:
            return None
        if fits(problem, flags, outlined=False):
            return turn, flags
    return None


def search(problem: Problem, context: int, to_beat: float) -> tuple[float, Flags | None]:
    """The quickest that is quicker than `to_beat`."""
    best: tuple[float, Flags | None] = (to_beat, None)
    for setting, ladder in product(settings(problem), ladders(problem)):
        best = best_on(problem, ladder, f"{render(problem.flags)} -c {context} {setting}", best[0]) or best
    return best


def compare(case: Case) -> tuple[float, bool]:
    """`fit`'s turn over the best one's, and whether the grid's cell has its flags."""
    problem = case.problem()
    plan, model = problem.runtime.fit(problem), problem.model_set.model
    if not plan.verdict.comfortable:
        turn, found = search(problem, plan.estimate.context or 0, 1e9)
        return math.inf if found else 1.0, True
    ours = seconds(problem, plan.flags, plan)
    turn, found = search(problem, plan.estimate.context or 0, ours)
    grid = problem.runtime.grid(problem, [(plan.estimate.context or 0) // case.users])
    cell = grid.row(Quant(name=case.model, bytes=model.file_bytes, model=model)).cells[0]
    if (found and ours > TOLERANCE * turn) or cell.flags != plan.flags:
        others = (render(flags) for flags in (plan.flags, found or Flags(), cell.flags))
        print(f"{ours / turn:.3f} {case}", *others, sep="\n  ", file=sys.stderr)
    return ours / turn, cell.flags == plan.flags


def is_taken(case: Case) -> bool:
    """llama.cpp refuses some cache types for some models."""
    problem = case.problem()
    with suppress(UsageError):
        problem.outline(problem.flags)
        return True
    return False


def measure(count: int = 120, seed: int = 1, any_model: bool = False) -> list[Figure]:
    drawn = cases(2 * count, seed, every_model() if any_model else MODELS)
    ratios, agreed = zip(*map(compare, islice(filter(is_taken, drawn), count)), strict=True)
    return [
        Figure(f"fit's turn over the best found, worst of {count} cases", max(ratios), "times", at_most=TOLERANCE),
        Figure("the same, mean", sum(ratios) / count, "times"),
        Figure("cases that are over 3% slower", sum(ratio > TOLERANCE for ratio in ratios)),
        Figure("cases whose cell in the grid has other flags", agreed.count(False), at_most=0),
    ]


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--count", type=int, default=120)
    parser.add_argument("--seed", type=int, default=1)
    parser.add_argument("--any-model", action="store_true", help="draw from all the stand-ins, not the usual 14")
    for figure in measure(**vars(parser.parse_args())):
        print(f"{figure.name}: {figure.value:.4g}")
