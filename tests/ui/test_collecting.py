import gc
import weakref
from types import SimpleNamespace

from PySide6.QtCore import QObject

from gguf_planner.ui import collecting
from gguf_planner.ui.collecting import Collector


class Ring:
    def __init__(self):
        self.itself = self


def test_what_outlives_a_collection_is_freed_once_the_window_is_left_alone(qapp, monkeypatch):
    worked = [0]
    monkeypatch.setattr(collecting, "time", SimpleNamespace(process_time=lambda: worked[0]))
    thresholds, parent, ring = gc.get_threshold(), QObject(), Ring()
    collector, watched = Collector(parent), weakref.ref(ring)
    try:
        collector.look()
        del ring
        for _ in range(400):
            worked[0] += 1
            collector.look()
        assert watched() is not None
        for _ in range(300):
            collector.look()
        assert watched() is None
    finally:
        collector.stop()
        gc.set_threshold(*thresholds)
