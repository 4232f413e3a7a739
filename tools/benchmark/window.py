"""The window: how soon it paints, what it costs while idle, whether it leaks, and its longest stall."""

import gc
import json
import os
import statistics
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable
from itertools import pairwise
from pathlib import Path
from typing import Any

from tools.benchmark.figure import Figure

_ROOT = Path(__file__).resolve().parents[2]
_RUNS = 9
_IDLE_SECONDS = 10
_MODELS = 200
_COMPARE = 3

_BARE = """
import os
from PySide6.QtCore import QTimer
from PySide6.QtWidgets import QApplication, QMainWindow, QLabel
class Window(QMainWindow):
    def paintEvent(self, event):
        QTimer.singleShot(0, lambda: os._exit(0))
application = QApplication([])
window = Window()
window.setCentralWidget(QLabel("GGUF Planner"))
window.resize(1240, 870)
window.show()
application.exec()
"""
_UNTIL_PAINTED = """
import os
from gguf_planner.__main__ import main
from gguf_planner.ui.window import Window
show = Window.__init__
def watched(window):
    show(window)
    window.first_painted.connect(lambda: os._exit(0))
Window.__init__ = watched
main([])
"""
_UNTIL_USABLE = """
import os
from gguf_planner.__main__ import main
from gguf_planner.ui.window import Window
paint = Window.paintEvent
def watched(window, event):
    paint(window, event)
    if window.sidebar.layout():
        os._exit(0)
Window.paintEvent = watched
main([])
"""


def _python(home: str, *arguments: str) -> str:
    environment = {"QT_QPA_PLATFORM": "offscreen", **os.environ, "GGUF_PLANNER_HOME": home}
    command = [sys.executable, *arguments]
    return subprocess.run(command, cwd=_ROOT, env=environment, check=True, capture_output=True, text=True).stdout


def _seconds(home: str, script: str) -> float:
    start = time.perf_counter()
    _python(home, "-c", script)
    return time.perf_counter() - start


def measure() -> list[Figure]:
    with tempfile.TemporaryDirectory() as home:
        runs = [[_seconds(home, script) for script in (_BARE, _UNTIL_PAINTED, _UNTIL_USABLE)] for _ in range(_RUNS)]
        found = json.loads(_python(home, "-m", "tools.benchmark.window"))
    bare, painted, usable = map(statistics.median, zip(*runs, strict=True))
    return [
        Figure("A bare PySide6 window paints", bare, "s"),
        Figure("Our frame paints, over that", painted / bare, "x", at_most=1.5),
        Figure("Our panes are painted, over that", usable / bare, "x"),
        Figure("Idle on a plan, of one core", found["idle"], "%", at_most=1),
        Figure("Idle on a plan, resident", found["resident"], "MB", at_most=200),
        Figure(f"Growth over {_MODELS} models", found["growth"], "MB", at_most=20),
        Figure("Longest stall while opening them", found["stall"], "ms", at_most=50),
        Figure("The same in CPU time, which other programs do not sway", found["stall_cpu"], "ms"),
        Figure("Longest stall while purposes change, on each page", found["advising"], "ms", at_most=50),
        Figure("The same in the Qt thread's CPU time", found["advising_cpu"], "ms"),
        Figure("Closing while work hangs", found["closing"], "s", at_most=2),
    ]


def _longest_stalls(work: Callable[[], object], cpu: Callable[[], float]) -> tuple[float, float]:
    """In milliseconds: by the wall clock, and by `cpu`."""
    from PySide6.QtCore import QTimer

    beats, heart = [(time.perf_counter(), cpu())], QTimer(interval=2)
    heart.timeout.connect(lambda: beats.append((time.perf_counter(), cpu())))
    heart.start()
    work()
    heart.stop()
    wall, used = (1000 * max(b - a for a, b in pairwise(clock)) for clock in zip(*beats, strict=True))
    return wall, used


def _advising(shown: Any, folder: Path) -> tuple[float, float]:
    """A mixture in 25 quants opens on its star, and then every page follows the purpose."""
    from support import quants, window

    from gguf_planner.ui.grid.tab import GridTab
    from gguf_planner.ui.machines.tab import MachinesTab

    repository = quants.publish(folder, "Qwen3-30B-A3B-GGUF", "qwen3-30b-a3b-q4_k_m", tuple(quants.MANY))
    window.PATIENCE_MILLISECONDS = 120_000  # Compare fits six machines, twice each

    def compare() -> None:
        tab = shown.shell.show_tab(MachinesTab)
        shown.settle()  # a user's two clicks
        tab.show_page(_COMPARE)

    pages = (
        shown.context.show_plan,
        shown.context.show_home,
        lambda: shown.shell.show_tab(GridTab),
        compare,
    )

    def work() -> None:
        shown.drop(repository)
        for show in pages:
            shown.settle()
            show()
            for purpose, users in (("agent", 2), ("chat", 1)):
                shown.settle().context.settings.set(purpose=purpose, users=users)
        shown.settle()

    return _longest_stalls(work, time.thread_time)


def _in_use(folder: Path) -> dict[str, float]:
    """Run in a process of its own, so that the memory is the window's alone."""
    sys.path.append(str(_ROOT / "tests"))
    import psutil
    from PySide6.QtCore import QEventLoop, QTimer
    from support import standins, window

    from gguf_planner.machines.options import MachineOptions
    from gguf_planner.ui.app import make_application

    def wait(milliseconds: int) -> None:
        loop = QEventLoop()
        QTimer.singleShot(milliseconds, loop.quit)
        loop.exec()

    def resident() -> float:
        gc.collect()
        return float(psutil.Process().memory_info().rss) / 1e6

    names = ("qwen3-32b-q4_k_m", "qwen3-30b-a3b-q4_k_m", "llama-3.3-70b-q4_k_m", "gemma-3-27b-q4_k_m")
    paths = [standins.write(names[n % len(names)], folder / str(n) / "model.gguf") for n in range(_MODELS + 1)]
    make_application()
    with window.opened(paths[0], "-c 32768", MachineOptions(), remembers=False) as shown:
        gc.freeze()  # as the app does once it has started
        wait(3000)
        start = time.process_time()
        wait(_IDLE_SECONDS * 1000)
        idle, before = 100 * (time.process_time() - start) / _IDLE_SECONDS, resident()
        shown.context.machine.choose(window.ONE_4090)
        shown.settle()

        def open_each() -> None:
            for path in paths[1:]:
                shown.drop(path)
                shown.settle()

        stall, stall_cpu = _longest_stalls(open_each, time.process_time)
        growth = resident() - before
        advising, advising_cpu = _advising(shown, folder)
        shown.context.tasks.start("deaf to cancel", lambda cancel: time.sleep(60))
        wait(50)
        start = time.perf_counter()
        shown.window.close()
        closing = time.perf_counter() - start
        return {
            "idle": idle,
            "resident": before,
            "growth": growth,
            "stall": stall,
            "stall_cpu": stall_cpu,
            "advising": advising,
            "advising_cpu": advising_cpu,
            "closing": closing,
        }


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        print(json.dumps(_in_use(Path(scratch))))
