import gc
import weakref

from PySide6.QtCore import QObject

from gguf_planner.ui.collecting import Collector


class Ring:
    def __init__(self):
        self.itself = self


def test_what_outlives_a_collection_is_freed_once_the_window_is_left_alone(qapp):
    thresholds, parent, ring = gc.get_threshold(), QObject(), Ring()
    collector, watched = Collector(parent), weakref.ref(ring)
    try:
        for _ in range(4):
            gc.collect(1)
        collector.look()
        del ring
        gc.collect()
        assert watched() is not None
        for _ in range(300):
            collector.look()
        assert watched() is None
    finally:
        collector.stop()
        gc.unfreeze()
        gc.set_threshold(*thresholds)
