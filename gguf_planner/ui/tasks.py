"""Blocking work, run off the Qt thread. Each slot holds one task, and the latest wins."""

import asyncio
import contextlib
import logging
import sys
import threading
import time
from collections.abc import Callable
from typing import Any, TypeVar

import qasync
from PySide6.QtCore import QCoreApplication

from gguf_planner.core.cancel import Cancel
from gguf_planner.core.errors import Cancelled, PlannerError
from gguf_planner.core.frozen import frozen
from gguf_planner.core.right_of_way import RIGHT_OF_WAY

T = TypeVar("T")
log = logging.getLogger(__name__)

# Long enough for cancelled workers to end their child processes; a hung socket is left behind.
CLOSING_SECONDS = 1.0


def running_loop() -> asyncio.AbstractEventLoop:
    """The asyncio loop that Qt's own loop drives, attached on first use."""
    try:
        return asyncio.get_running_loop()
    except RuntimeError:
        # Windows' default loop polls every 10 ms on a thread, which aborts the process if it outlives Qt.
        loop: asyncio.AbstractEventLoop = qasync.QSelectorEventLoop(QCoreApplication.instance(), already_running=True)
        return loop


@frozen
class _Job:
    task: "asyncio.Task[None]"
    cancel: Cancel


class Tasks:
    """Runs work on daemon threads, and calls back on the Qt thread."""

    def __init__(self) -> None:
        self._loop = running_loop()
        self._jobs: dict[str, _Job] = {}
        self._threads: list[threading.Thread] = []
        self._closed = False

    def start(
        self,
        slot: str,
        work: Callable[[Cancel], T],
        done: Callable[[T], object] | None = None,
        failed: Callable[[PlannerError], object] | None = None,
        *,
        delay: float = 0,
    ) -> None:
        """Replace the slot's task with `work`, after `delay` seconds. A replaced task never calls back."""
        self.cancel(slot)
        if not self._closed:
            cancel = Cancel()
            task = self._loop.create_task(self._run(slot, work, cancel, done, failed, delay))
            self._jobs[slot] = _Job(task=task, cancel=cancel)

    def reporter(self, cancel: Cancel, callback: Callable[[T], object]) -> Callable[[T], None]:
        """A function that work may call from its thread; `callback` runs on Qt's, unless cancelled."""

        def deliver(value: T) -> None:
            if not cancel.cancelled:
                callback(value)

        return lambda value: self.post(lambda: deliver(value))

    def post(self, callback: Callable[[], object]) -> None:
        """Run `callback` on the Qt thread. Any thread may call this."""
        if not self._closed:
            with contextlib.suppress(RuntimeError):  # Qt has already shut down
                self._loop.call_soon_threadsafe(self._call, callback)

    def running(self, slot: str) -> bool:
        return slot in self._jobs

    @property
    def slots(self) -> frozenset[str]:
        """The slots with work in flight."""
        return frozenset(self._jobs)

    def cancel(self, *slots: str) -> None:
        for slot in slots:
            if job := self._jobs.pop(slot, None):
                job.cancel.cancel()
                job.task.cancel()

    def close(self, *last_jobs: Callable[[], object]) -> None:
        """Cancel everything, start `last_jobs`, and wait briefly for them and for the threads to clear up."""
        self._closed = True
        self.cancel(*self._jobs)
        for job in last_jobs:
            self._threads.append(threading.Thread(target=job, name="closing", daemon=True))
            self._threads[-1].start()
        deadline = time.monotonic() + CLOSING_SECONDS
        for thread in self._threads:
            thread.join(max(0, deadline - time.monotonic()))

    async def _run(
        self,
        slot: str,
        work: Callable[[Cancel], T],
        cancel: Cancel,
        done: Callable[[T], object] | None,
        failed: Callable[[PlannerError], object] | None,
        delay: float,
    ) -> None:
        if delay:
            await asyncio.sleep(delay)
        result, error = await self._in_thread(slot, lambda: work(cancel))
        del self._jobs[slot]
        if error is None:
            self._call(lambda: done and done(result))
        elif not isinstance(error, Cancelled):
            self._call(lambda: _report(slot, error, failed))

    def _in_thread(self, name: str, work: Callable[[], object]) -> "asyncio.Future[tuple[Any, Exception | None]]":
        """A thread for each job, since in a pool a few hung requests would block all the rest."""
        future: asyncio.Future[tuple[Any, Exception | None]] = self._loop.create_future()

        def settle(*outcome: Any) -> None:
            self.post(lambda: None if future.done() else future.set_result(outcome))

        def run() -> None:  # it keeps no error, whose traceback would keep this frame, and all the work's
            try:
                settle(work(), None)
            except Exception as error:
                settle(None, error)

        thread = threading.Thread(target=run, name=name, daemon=True)
        self._threads = [*filter(threading.Thread.is_alive, self._threads), thread]
        with RIGHT_OF_WAY.taken():  # it waits for the thread to run
            thread.start()
        return future

    def _call(self, callback: Callable[[], object]) -> None:
        """asyncio would only log an exception; the application's hook shows it."""
        try:
            if not self._closed:
                with RIGHT_OF_WAY.taken():
                    callback()
        except Exception as error:
            sys.excepthook(type(error), error, error.__traceback__)


def _report(slot: str, error: Exception, failed: Callable[[PlannerError], object] | None) -> None:
    """Hand a failure to its pane. A fault of ours goes there too, so the pane stops waiting."""
    if isinstance(error, PlannerError):
        if failed:
            failed(error)
        else:
            log.warning("%s: %s", slot, error)
        return
    if failed:
        failed(
            PlannerError(
                "unexpected",
                QCoreApplication.translate("Tasks", "Something unexpected went wrong."),
                QCoreApplication.translate("Tasks", "Try again; the log has the details."),
            )
        )
    raise error
