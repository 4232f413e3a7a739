"""Garbage collection that the window does not feel.

A full collection walks the engine's caches too, which takes a tenth of a second. So each takes only what is new since
the one before, as an event of its own, and the rest waits until the window has been left alone.
"""

import gc

from PySide6.QtCore import QObject, QTimer

_BUSY_MILLISECONDS, _IDLE_MILLISECONDS = 40, 200
_YOUNG_COLLECTIONS = 3
"""Between two of ours."""
_BUSY_LOOKS, _QUIET_LOOKS = 25, 300
_NEVER = 2**31 - 1


class Collector(QTimer):
    def __init__(self, parent: QObject) -> None:
        super().__init__(parent)
        self._quiet_looks = _QUIET_LOOKS
        gc.set_threshold(*gc.get_threshold()[:2], _NEVER)
        self.timeout.connect(self.look)
        self.start(_IDLE_MILLISECONDS)

    def look(self) -> None:
        self._quiet_looks += 1
        if gc.get_count()[2] >= _YOUNG_COLLECTIONS:
            self._quiet_looks = 0
            _collect_the_new()
        elif self._quiet_looks == _QUIET_LOOKS:
            collect_all()
        self.setInterval(_BUSY_MILLISECONDS if self._quiet_looks < _BUSY_LOOKS else _IDLE_MILLISECONDS)


def collect_all() -> None:
    gc.unfreeze()
    _collect_the_new()


def _collect_the_new() -> None:
    gc.collect()
    gc.freeze()
