"""Score the engine against recorded llama.cpp figures.

    python -m tools.oracle.score [FILE.jsonl ...] [--only qwen3.5] [--sample 200] [--worst 20] [--by-model]

The engine is called in this process. With `--program gguf-planner`, each case goes through the command line.
That sizes Chameleon's micro-batch to its context, so its cases with no -ub then differ.

A device's error is the predicted weights + context + compute, less llama.cpp's.
A case is *close* when every device, the host too, is within 32 MiB or 0.5%, whichever is larger.
It is *placed* when weights and context are each within 2 MiB on every device,
and *exact* when all three figures are within 1 MiB, which is what rounding down leaves open.
"""

import argparse
import json
import random
import re
import shlex
import statistics
import subprocess
import tempfile
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from functools import cache
from pathlib import Path
from typing import Any

from gguf_planner.core.errors import PlannerError
from gguf_planner.core.machine import Device, Machine
from gguf_planner.core.model import Model, ModelSet
from gguf_planner.core.usage import Estimate
from gguf_planner.formats.gguf_header import read_header
from gguf_planner.formats.gguf_model import assemble
from gguf_planner.runtimes.flag_text import require
from gguf_planner.runtimes.llama_cpp.engine import estimate
from tools.oracle import standin

MIB = 1 << 20
TIB = 1 << 40
Case = dict[str, Any]
Rows = list[list[int]]  # [weights, context, compute] in MiB: the GPUs in order, then the host


@dataclass
class Outcome:
    case: Case
    predicted: Rows | None
    failure: str = ""

    @property
    def actual(self) -> Rows:
        return [*self.case["gpus"], self.case["host"]]

    @property
    def errors(self) -> list[int]:
        return [sum(mine) - sum(real) for mine, real in zip(self.predicted or [], self.actual, strict=False)]

    @property
    def close(self) -> bool:
        limits = [max(32, 0.005 * sum(row)) for row in self.actual]
        return bool(self.predicted) and all(
            abs(error) <= limit for error, limit in zip(self.errors, limits, strict=True)
        )

    @property
    def exact(self) -> bool:
        pairs = zip(self.predicted or [], self.actual, strict=False)
        return bool(self.predicted) and all(abs(mine[i] - real[i]) <= 1 for mine, real in pairs for i in range(3))

    @property
    def placed(self) -> bool:
        pairs = zip(self.predicted or [], self.actual, strict=False)
        return bool(self.predicted) and all(abs(mine[i] - real[i]) <= 2 for mine, real in pairs for i in (0, 1))


@cache
def model_of(source: Path) -> Model:
    with tempfile.TemporaryDirectory() as folder:
        return read_model(standin.write(standin.load(source), Path(folder, "model.gguf")))


def read_model(path: Path) -> Model:
    with path.open("rb") as file:

        def read(offset: int, size: int) -> bytes:
            file.seek(offset)
            return file.read(size)

        return assemble([read_header(read, path.stat().st_size, path.name)])


def oracle_machine(count: int) -> Machine:
    """Equal Vulkan GPUs of 1 TiB."""
    gpus = tuple(Device(name=f"GPU {i}", kind="gpu", total=TIB, free=TIB) for i in range(count))
    return Machine(gpus=gpus, host=Device(name="RAM", kind="host", total=2 * TIB, free=2 * TIB), backend="vulkan")


def estimate_case(case: Case, model: Model | None = None) -> Estimate:
    machine = oracle_machine(len(case["gpus"]))
    model_set = ModelSet(model=model or model_of(standin.find(case["model"])))
    return estimate(model_set, require(case["flags"], case["build"]), machine, case["build"])


def ask_engine(case: Case, model: Model | None = None) -> Outcome:
    try:
        devices = estimate_case(case, model).devices
    except PlannerError as error:
        return Outcome(case, None, repr(error))
    return Outcome(case, [[(size or 0) // MIB for size in (use.weights, use.context, use.compute)] for use in devices])


def ask_planner(program: list[str], case: Case, file: Path) -> Rows:
    machine = ["--gpu", "1024GiB"] * len(case["gpus"]) or ["--no-gpu"]
    command = [*program, "estimate", str(file), "--json", "--engine", "python", "--backend", "vulkan"]
    command += ["--llama-build", str(case["build"]), *machine, "--ram", "2048GiB", f"--flags={case['flags']}"]
    done = subprocess.run(command, capture_output=True, text=True, timeout=60)
    if done.returncode:
        raise ValueError(f"exit {done.returncode}: {done.stderr.strip()[-200:]}")
    devices = json.loads(done.stdout)["devices"]
    if [device["kind"] for device in devices] != ["gpu"] * len(case["gpus"]) + ["host"]:
        raise ValueError("expected one entry a GPU, then the host")
    return [[device[part] // MIB for part in ("weights", "context", "compute")] for device in devices]


def run(cases: list[Case], sources: dict[str, Path], predict: Callable[[Case, Path], Rows]) -> list[Outcome]:
    with tempfile.TemporaryDirectory() as scratch:
        names = sorted({case["model"] for case in cases})
        files = {
            name: standin.write(standin.load(sources[name]), Path(scratch, f"{i}.gguf")) for i, name in enumerate(names)
        }

        def one(case: Case) -> Outcome:
            try:
                return Outcome(case, predict(case, files[case["model"]]))
            except (ValueError, KeyError, OSError, subprocess.TimeoutExpired) as error:
                return Outcome(case, None, repr(error))

        with ThreadPoolExecutor(2) as pool:
            return list(pool.map(one, cases))


def summarize(outcomes: list[Outcome]) -> dict[str, float]:
    """Shares are percentages of all cases; errors are MiB, over the GPUs that llama.cpp used."""
    errors = [e for o in outcomes for e, row in zip(o.errors, o.case["gpus"], strict=False) if sum(row)]
    sizes = sorted(abs(error) for error in errors) or [float("nan")]
    return {
        "cases": len(outcomes),
        "failed": sum(o.predicted is None for o in outcomes),
        "close": round(100 * sum(o.close for o in outcomes) / len(outcomes), 1),
        "placed": round(100 * sum(o.placed for o in outcomes) / len(outcomes), 1),
        "exact": round(100 * sum(o.exact for o in outcomes) / len(outcomes), 1),
        "median": statistics.median(sizes),
        "p95": sizes[int(0.95 * len(sizes))],
        "worst_under": min(errors, default=0),
    }


def recordings() -> list[Path]:
    """Every file of cases that record.py drew, for a model alone."""
    return sorted(Path(__file__).parent.glob("*b[0-9]*.jsonl"))


def read_cases(paths: list[Path]) -> list[Case]:
    return [json.loads(line) for path in paths for line in path.read_text("utf-8").splitlines()]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("cases", type=Path, nargs="*", default=recordings())
    parser.add_argument("--program", help="a gguf-planner command to ask, in place of the engine")
    parser.add_argument("--models", type=Path, action="append", default=[Path(__file__).with_name("models")])
    parser.add_argument("--only", default="", help="models whose name matches this pattern")
    parser.add_argument("--by-model", action="store_true", help="a line for each model that is not exact")
    parser.add_argument("--sample", type=int)
    parser.add_argument("--worst", type=int, default=10)
    args = parser.parse_args()
    cases = [case for case in read_cases(args.cases) if re.search(args.only, case["model"])]
    if args.sample:
        cases = random.Random(0).sample(cases, min(args.sample, len(cases)))
    sources = {path.name.removesuffix(".json.gz"): path for folder in args.models for path in folder.glob("*.json.gz")}
    if args.program:
        outcomes = run(cases, sources, lambda case, file: ask_planner(shlex.split(args.program), case, file))
    else:
        outcomes = [ask_engine(case, model_of(sources[case["model"]])) for case in cases]
    misses = [o for o in outcomes if not o.exact]
    for o in sorted(misses, key=lambda o: -max(map(abs, o.errors), default=1 << 40))[: args.worst]:
        print("b{build} {model} {flags}".format_map(o.case))
        print(f"  real {o.actual}\n  ours {o.predicted or o.failure}")
    for name in sorted({o.case["model"] for o in misses} if args.by_model else ()):
        own = [o for o in outcomes if o.case["model"] == name]
        counts = ", ".join(f"{sum(getattr(o, test) for o in own)} {test}" for test in ("placed", "close", "exact"))
        print(f"{name}: of {len(own)}, {counts}; worst {max((abs(e) for o in own for e in o.errors), default=None)}")
    print(json.dumps(summarize(outcomes)))


if __name__ == "__main__":
    main()
