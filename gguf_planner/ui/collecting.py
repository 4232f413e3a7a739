"""Garbage collection that the window does not feel.

A full collection walks the engine's caches too, which takes a tenth of a second, so it waits until the window has been
left alone. Python starts a young one by the objects made less those freed, and a full cache frees one for each that it
makes. So these go by the clock as well, and stay small.
"""

import gc
import time

from PySide6.QtCore import QObject, QTimer

_BUSY_MILLISECONDS, _IDLE_MILLISECONDS = 40, 200
_BUSY_SHARE = 0.2
"""Of a core."""
_BUSY_LOOKS, _QUIET_LOOKS = 10, 300
_NEVER = 2**31 - 1


class Collector(QTimer):
    def __init__(self, parent: QObject) -> None:
        super().__init__(parent)
        self._quiet_looks, self._worked = 0, time.process_time()
        gc.set_threshold(*gc.get_threshold()[:2], _NEVER)
        self.timeout.connect(self.look)
        self.start(_IDLE_MILLISECONDS)

    def look(self) -> None:
        is_busy = time.process_time() - self._worked > _BUSY_SHARE * self.interval() / 1000
        self._quiet_looks = 0 if is_busy else self._quiet_looks + 1
        gc.collect(2 if self._quiet_looks == _QUIET_LOOKS else 1)
        self.setInterval(_BUSY_MILLISECONDS if self._quiet_looks < _BUSY_LOOKS else _IDLE_MILLISECONDS)
        self._worked = time.process_time()
