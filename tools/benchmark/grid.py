"""The Grid tab, 25 quants by 7 contexts, in the real window. The hub is on loopback, in another process.

Its targets are multiples of one run of llama-fit-params, where that is installed: on the mixture's header with no
vocabulary.
"""

import gc
import json
import os
import subprocess
import sys
import tempfile
import time
from dataclasses import replace
from itertools import pairwise
from pathlib import Path

from tools.benchmark.figure import Figure
from tools.oracle import check_fit, standin
from tools.oracle import measure as oracle

_ROOT = Path(__file__).resolve().parents[2]
_REPOSITORY = "example/Model-GGUF"
_GPU, _GPU_MIB = "RTX 4080", 16376
_DELAY_SECONDS = 0.05
_PATIENCE_SECONDS = 60


def measure() -> list[Figure]:
    models = {"Gemma 4 31B": gemma_4_31b(), "Qwen3.5 35B A3B": standin.load(standin.find("qwen3.5-35b-a3b-q4_k_m"))}
    with tempfile.TemporaryDirectory() as scratch:
        rival = _one_rival_fit(standin.write(models["Qwen3.5 35B A3B"], Path(scratch, "bare.gguf")))
    return [
        *([Figure("One fit of the mixture by llama-fit-params, with no vocabulary", rival, "s")] if rival else []),
        *(replace(each, name=f"{name}: {each.name}") for name, model in models.items() for each in _of(model, rival)),
    ]


def gemma_4_31b() -> standin.Model:
    """The 12B's header, with the 31B's depth and widths."""
    model, layers = standin.load(standin.find("gemma-4-12b-q4_k_m")), 60
    lengths = {3840: 5376, 15360: 21504, 4096: 8192, 8192: 16384, 2048: 4096}
    settings = {
        "gemma4.block_count": layers,
        "gemma4.embedding_length": 5376,
        "gemma4.feed_forward_length": 21504,
        "gemma4.attention.head_count": 32,
        "gemma4.attention.head_count_kv": [16, 16, 16, 16, 16, 4] * (layers // 6),
        "gemma4.attention.sliding_window_pattern": ([True] * 5 + [False]) * (layers // 6),
    }
    tensors = []
    for name, shape, kind in model["tensors"]:
        grown = [2048 if shape[1:] and length == 512 else lengths.get(length, length) for length in shape]
        if not name.startswith("blk."):
            tensors.append([name, grown, kind])
        elif (layer := int(name.split(".")[1])) < 12:
            tensors += [[f"blk.{each}.{name.split('.', 2)[2]}", grown, kind] for each in range(layer, layers, 12)]
    metadata = [[key, kind, settings.get(key, value)] for key, kind, value in model["metadata"]]
    return model | {"metadata": metadata, "tensors": tensors}


def _one_rival_fit(path: Path) -> float | None:
    if not check_fit.RIVAL.exists():
        return None
    environment = oracle.environment(1) | {"BIG_GPU_MIB": str(_GPU_MIB)}
    return check_fit.seconds([str(check_fit.RIVAL), "-m", str(path), "-c", "16384", "-fitt", "512"], environment)


def _of(model: standin.Model, rival: float | None) -> list[Figure]:
    sys.path.append(str(_ROOT / "tests"))
    from support import quants
    from support.fakehub import FakeHub

    with tempfile.TemporaryDirectory() as scratch:
        served, home = Path(scratch, "served"), str(Path(scratch, "home"))
        folder = quants.publish(served, _REPOSITORY, model, tuple(quants.MANY), vocabulary=True)
        own = _one_rival_fit(folder / "Model-Q4_K_M.gguf")
        with FakeHub(served, _DELAY_SECONDS) as hub:
            homes = dict.fromkeys(("HOME", "GGUF_PLANNER_HOME", "HF_HOME", "MODELSCOPE_HOME"), home)
            environment = {"QT_QPA_PLATFORM": "offscreen", **os.environ, **hub.environment, **homes}
            cold = _in_child(environment)
            requests, sent = len(hub.requests), sum(hub.sent.values())
            cached = _in_child(environment)
    return [
        *([Figure("One fit by llama-fit-params on the grid's own file", own, "s")] if own else []),
        Figure("Every row exact, from a cold hub", cold["exact"], "s", at_most=rival and 3.5 * rival),
        Figure("of which processor time", cold["processor"], "s"),
        Figure("Every row from its size, from a cold hub", cold["filled"], "s"),
        Figure("Requests, opening the repository included", requests),
        Figure("Sent by the hub", sent / 1e6, "MB"),
        Figure("Every row exact, headers cached", cached["exact"], "s", at_most=rival and rival / 2),
        Figure("of which processor time", cached["processor"], "s"),
        Figure("Longest stall of the window", max(cold["stall"], cached["stall"]), "ms", at_most=50),
        Figure("The same in all threads' processor time, for a busy machine", max(cold["turn"], cached["turn"]), "ms"),
    ]


def _in_child(environment: dict[str, str]) -> dict[str, float]:
    command, environment = [sys.executable, "-m", "tools.benchmark.grid"], environment | {"no_proxy": "127.0.0.1"}
    output = subprocess.check_output(command, cwd=_ROOT, env=environment, timeout=_PATIENCE_SECONDS)
    figures: dict[str, float] = json.loads(output)
    return figures


def _in_window() -> dict[str, float]:
    """From the click on the tab, with the repository's usual quant already planned."""
    sys.path.append(str(_ROOT / "tests"))
    from PySide6.QtCore import QEventLoop, QTimer
    from support import window

    from gguf_planner.machines.options import MachineOptions
    from gguf_planner.ui.app import make_application
    from gguf_planner.ui.grid.tab import GridTab

    make_application()
    with window.opened(_REPOSITORY, "", MachineOptions(gpus=(_GPU,), ram=64 << 30), remembers=False) as shown:
        gc.freeze()  # as the app does once it has started
        loop, heart, filled = QEventLoop(), QTimer(interval=2), []
        beats, processor = [time.perf_counter()], time.process_time()
        turns = [time.process_time()]
        builder = shown.shell.show_tab(GridTab).builder

        def beat() -> None:
            beats.append(time.perf_counter())
            turns.append(time.process_time())
            if builder.board and builder.board.filled:
                filled.append(beats[-1])
            if not shown.context.tasks.running("grid"):
                loop.quit()

        heart.timeout.connect(beat)
        heart.start()
        loop.exec()
        heart.stop()
        if (builder.board.exact_count, len(builder.board.contexts)) != (25, 7):
            raise SystemExit(f"The grid is not whole: {builder.board.problems}")
        return {
            "filled": filled[0] - beats[0],
            "exact": beats[-1] - beats[0],
            "processor": time.process_time() - processor,
            "stall": 1000 * max(later - earlier for earlier, later in pairwise(beats)),
            "turn": 1000 * max(later - earlier for earlier, later in pairwise(turns)),
        }


if __name__ == "__main__":
    print(json.dumps(_in_window()))
