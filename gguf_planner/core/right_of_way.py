"""Lets one thread, the window's, have the interpreter to itself for a moment.

Qt's bindings let go of the interpreter's lock at every drawing call. Beside busy threads, winning it back hundreds
of times makes a 10 ms paint last a second. So workers stand aside at their next `Cancel.check`, or
the engine's next step. Those in a library's code cannot, so they are interrupted sooner.
"""

import sys
import threading
from collections.abc import Iterator
from contextlib import contextmanager

_LONGEST_WAIT_SECONDS = 0.1
"""In case the holder is itself waiting for a worker."""
_SWITCH_SECONDS = 20e-6


class RightOfWay:
    def __init__(self) -> None:
        self._holder: int | None = None
        self._clear = threading.Event()

    @contextmanager
    def taken(self) -> Iterator[None]:
        """For one thread only, which may nest it."""
        if self._holder is not None:
            yield
            return
        self._clear.clear()
        self._holder = threading.get_ident()
        usual = sys.getswitchinterval()
        sys.setswitchinterval(_SWITCH_SECONDS)
        try:
            yield
        finally:
            sys.setswitchinterval(usual)
            self._holder = None
            self._clear.set()

    def give(self) -> None:
        if self._holder is not None and self._holder != threading.get_ident():
            self._clear.wait(_LONGEST_WAIT_SECONDS)


RIGHT_OF_WAY = RightOfWay()
