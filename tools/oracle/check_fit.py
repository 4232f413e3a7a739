"""Check the solver against llama.cpp itself, on seeded pairs of model and machine. Run setup.sh first.

python -m tools.oracle.check_fit overflow --count 200     fit's flags through measure.py, on both builds
python -m tools.oracle.check_fit rival --count 80         bytes on the GPUs, against llama-fit-params
python -m tools.oracle.check_fit rival --record FILE      also keep its choices, for the tests
python -m tools.oracle.check_fit process                  whole-process time, against llama-fit-params
"""

import argparse
import json
import math
import os
import random
import shlex
import statistics
import subprocess
import sys
import time
from collections.abc import Iterator
from dataclasses import dataclass, replace
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

from gguf_planner.core.errors import UsageError
from gguf_planner.core.machine import Device, Machine
from gguf_planner.core.model import ModelSet
from gguf_planner.core.units import GIB, MIB
from gguf_planner.runtimes.base import Problem
from gguf_planner.runtimes.flag_text import require
from gguf_planner.runtimes.llama_cpp import args
from gguf_planner.runtimes.llama_cpp.args.translate import arguments, render
from gguf_planner.runtimes.llama_cpp.fit.best import fit
from gguf_planner.runtimes.llama_cpp.fit.server_fit import server_fit
from gguf_planner.runtimes.llama_cpp.speed.predict import speed_of
from gguf_planner.runtimes.plan import Plan
from gguf_planner.runtimes.registry import DEFAULT_RUNTIME
from tools.benchmark.figure import Figure
from tools.benchmark.speed import model_of
from tools.oracle import measure, standin

DENSE = (
    "llama-3.1-8b-q4_k_m", "llama-3.3-70b-q4_k_m", "qwen3-32b-q4_k_m", "gemma-3-27b-q4_k_m", "phi-4-q4_k_m",
    "mistral-small-3.2-24b-q4_k_m", "qwen3.5-27b-q4_k_m", "command-r-08-2024-q4_k_m", "gemma-4-12b-q4_k_m",
    "qwen2.5-32b-iq4_xs", "glm-4-9b-q6_k", "falcon-h1-7b-q4_k_m",
)  # fmt: skip
MIXTURES = (
    "qwen3-30b-a3b-q4_k_m", "gpt-oss-20b-mxfp4", "glm-4.5-air-q4_k_m", "mixtral-8x7b-q4_k_m", "llama-4-scout-q3_k_m",
    "qwen3.5-35b-a3b-q4_k_m", "glm-4.7-flash-q4_k_m", "gemma-4-26b-a4b-q4_k_m", "deepseek-r1-0528-q4_k_m",
    "qwen3-next-80b-a3b-q4_k_m", "nemotron-3-nano-30b-a3b-q4_k_m", "qwen3.6-35b-a3b-mtp-q6_k",
)  # fmt: skip
EXTRAS = ("", "", "", "-ctk q8_0 -ctv q8_0", "-ub 2048", "-np 1", "-fa off", "-np 2")
MARGIN = 512 * MIB
EQUAL_BANDWIDTH = 900
RIVAL = measure.HOME / "b9222/bin/llama-fit-params"


@dataclass(frozen=True)
class Pair:
    model: str
    gpus_mib: tuple[int, ...]
    bandwidths: tuple[int, ...]
    flags: str
    build: int

    def problem(self) -> Problem:
        gpus = tuple(
            Device(name=f"GPU {index}", kind="gpu", total=size * MIB, free=size * MIB, bandwidth=bandwidth)
            for index, (size, bandwidth) in enumerate(zip(self.gpus_mib, self.bandwidths, strict=True))
        )
        host = Device(name="RAM", kind="host", total=1024 * GIB, free=1024 * GIB, bandwidth=80)
        return Problem(
            runtime=DEFAULT_RUNTIME,
            model_set=ModelSet(model=model_of(self.model)),
            flags=require(f"{self.flags} --platform-footprint 0,0"),  # the simulated GPU has no driver overhead
            machine=Machine(gpus=gpus, host=host, backend="vulkan"),
            build=self.build,
            margin=MARGIN,
        )


def pairs(count: int, seed: int, *, equal: bool = False) -> Iterator[Pair]:
    """GPUs that hold from a third of the file to twice it. The rival can be shown only equal ones, of one build."""
    draw = random.Random(seed)
    for index in range(count):
        name = draw.choice(MIXTURES if index % 2 else DENSE)
        gpus = draw.choice((1, 1, 2, 2, 3, 4))
        each = model_of(name).file_bytes / MIB * draw.uniform(0.33, 1.3 if equal else 2) / gpus
        sizes = [1500 + round(each * (1 if equal else draw.uniform(0.3, 1.7))) for _ in range(gpus)]
        bandwidths = [EQUAL_BANDWIDTH if equal else draw.choice((288, 448, 936, 1008, 1792)) for _ in range(gpus)]
        extra = "-np 1" if equal else draw.choice(EXTRAS)
        flags = f"-c {draw.choice((4096, 8192, 16384, 32768, 65536))} {extra}".strip()
        yield Pair(name, tuple(sizes), tuple(bandwidths), flags, 9222 if equal else draw.choice((9222, 12651)))


def write(name: str, folder: Path) -> Path:
    path = folder / f"{name}.gguf"
    return path if path.exists() else standin.write(standin.load(standin.find(name)), path)


def check_overflow(count: int, seed: int, folder: Path) -> list[Figure]:
    spares, surprises = [], 0
    for pair in pairs(count, seed):
        try:
            plan = fit(pair.problem())
            why_not = plan.estimate.refusal
        except UsageError as error:
            why_not = str(error)
        if why_not:
            print(f"refused by the planner: {pair}: {why_not}", file=sys.stderr)
            continue
        words = arguments(plan.flags, pair.build)
        try:
            found = measure.measure(write(pair.model, folder), pair.build, len(pair.gpus_mib), words)["gpus"]
        except measure.RefusedError as refusal:
            print(f"refused: {pair}: {shlex.join(words)}: {str(refusal).strip()[-100:]}", file=sys.stderr)
            surprises += 1
            continue
        spare = min(size - sum(used) for size, used in zip(pair.gpus_mib, found, strict=True))
        spares.append(spare)
        if spare < MARGIN // MIB:
            print(f"{spare} MiB to spare: {pair}: {shlex.join(words)}", file=sys.stderr)
    return [
        Figure("fit's flags in llama.cpp's dry run: pairs", len(spares)),
        Figure("of which overflow", sum(spare < 0 for spare in spares), at_most=0),
        Figure("least left free on a GPU", min(spares), "MiB"),
        Figure("planned, but refused by llama.cpp", surprises, at_most=0),
    ]


def rival_flags(pair: Pair, path: Path) -> str:
    environment = measure.environment(len(pair.gpus_mib)) | {"BIG_GPU_MIB": str(pair.gpus_mib[0])}
    command = [str(RIVAL), "-m", str(path), "-fitt", str(MARGIN // MIB), *pair.flags.split()]
    return subprocess.run(command, env=environment, capture_output=True, text=True, check=True).stdout.strip()


def gpu_weights(plan: Plan) -> int:
    return sum(use.weights or 0 for use in plan.estimate.gpus)


def compare(pair: Pair, chosen: str) -> dict[str, Any]:
    """`chosen` is what llama-fit-params printed."""
    problem = pair.problem()
    theirs = problem.plan(require(f"{pair.flags} {chosen} --platform-footprint 0,0"))
    # Its margin is kept at load and ours at the peak, so ours is cut by what its plan would grow.
    ours = fit(replace(problem, margin=MARGIN - max(use.peak - use.total for use in theirs.estimate.gpus)))
    our_speed, their_speed = (speed_of(problem, plan) for plan in (ours, theirs))
    mimic = server_fit(problem.with_flags(problem.flags.set(args.FIT_TARGET, (MARGIN // MIB,))))
    return {
        "gain": gpu_weights(ours) - gpu_weights(theirs),
        "faster": bool(our_speed and their_speed and (our_speed.turn or math.inf) < (their_speed.turn or 0)),
        "foreseen": [use.weights for use in mimic.estimate.gpus] == [use.weights for use in theirs.estimate.gpus],
        "ours": render(ours.flags),
        "mimic": render(mimic.flags),
    }


def recorded(line: dict[str, Any]) -> tuple[Pair, str]:
    sizes = tuple(line["gpus_mib"])
    return Pair(line["model"], sizes, (EQUAL_BANDWIDTH,) * len(sizes), line["flags"], 9222), line["chose"]


def check_rival(count: int, seed: int, folder: Path, record: Path | None = None) -> list[Figure]:
    results, lines = [], []
    for pair in pairs(count, seed, equal=True):
        chosen = rival_flags(pair, write(pair.model, folder))
        lines.append(json.dumps({"model": pair.model, "gpus_mib": pair.gpus_mib, "flags": pair.flags, "chose": chosen}))
        results.append(result := compare(pair, chosen))
        if result["gain"] < 0 or not result["foreseen"]:
            print(f"{pair}: {result}\n  llama-fit-params: {chosen[:200]}", file=sys.stderr)
    if record:
        record.write_text("\n".join(lines) + "\n", encoding="utf-8")
    good = sum(result["gain"] >= 0 or result["faster"] for result in results)
    return [
        Figure(f"of {count} pairs, as many bytes on the GPUs", sum(result["gain"] >= 0 for result in results)),
        Figure("that, or predicted faster", 100 * good / count, "%", at_least=95),
        Figure("--fit's own choice foreseen", sum(result["foreseen"] for result in results)),
    ]


def seconds(command: list[str], environment: dict[str, str]) -> float:
    """The median of three runs, which also passes over one that fills a cache."""

    def once() -> float:
        start = time.perf_counter()
        subprocess.run(command, env=environment, capture_output=True, check=True)
        return time.perf_counter() - start

    return statistics.median(once() for _ in range(3))


def check_process(folder: Path) -> list[Figure]:
    """llama-fit-params loads the vocabulary for each placement that it tries, and a published file has one."""
    return [*_process(folder, "with a vocabulary", vocabulary=True), *_process(folder, "with none", vocabulary=False)]


def _process(folder: Path, label: str, *, vocabulary: bool) -> list[Figure]:
    times = []
    # An installed program has its bytecode cached, so ours gets a cache.
    cached = {"PYTHONDONTWRITEBYTECODE": "", "PYTHONPYCACHEPREFIX": str(folder / "bytecode")}
    for name in MIXTURES:
        path = str(standin.write(standin.load(standin.find(name)), folder / "timed.gguf", vocabulary))
        size = 1500 + model_of(name).file_bytes // MIB // 2
        environment = measure.environment(1) | {"BIG_GPU_MIB": str(size)}
        theirs = seconds([str(RIVAL), "-m", path, "-c", "16384", "-fitt", "512"], environment)
        command = [sys.executable, "-m", "gguf_planner", "fit", path, "--flags=-c 16384", "--json"]
        command += ["--gpu", f"{size}MiB", "--ram", "1TiB", "--llama-build", "9222"]
        times.append((seconds(command, os.environ | cached), theirs))
    ratios = [theirs / ours for ours, theirs in times]
    return [
        Figure(f"fit as a whole process, {label}, median", statistics.median(ours for ours, _ in times), "s"),
        Figure("llama-fit-params, median", statistics.median(theirs for _, theirs in times), "s"),
        Figure("times faster, median", statistics.median(ratios), at_least=4),
        Figure("times faster, least", min(ratios)),
    ]


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("check", choices=("overflow", "rival", "process"))
    parser.add_argument("--count", type=int, default=200)
    parser.add_argument("--seed", type=int, default=1)
    parser.add_argument("--record", type=Path)
    args = parser.parse_args()
    with TemporaryDirectory() as name:
        checks = {
            "overflow": lambda: check_overflow(args.count, args.seed, Path(name)),
            "rival": lambda: check_rival(args.count, args.seed, Path(name), args.record),
            "process": lambda: check_process(Path(name)),
        }
        figures = checks[args.check]()
    for figure in figures:
        print(f"{figure.name}: {figure.value:.4g} {figure.unit}")
    return int(not all(figure.met for figure in figures))


if __name__ == "__main__":
    sys.exit(main())
