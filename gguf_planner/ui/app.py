"""Opens the window. The frame is painted first; the loop, the planner and the panes follow."""

import gc
import sys
from pathlib import Path
from typing import TYPE_CHECKING

from PySide6.QtCore import QTimer
from PySide6.QtGui import QIcon
from PySide6.QtWidgets import QApplication

from gguf_planner.core.errors import PlannerError
from gguf_planner.core.message import joined
from gguf_planner.core.version import VERSION
from gguf_planner.machines.options import MachineOptions
from gguf_planner.planner.settings import settings_store
from gguf_planner.system.resources import resource
from gguf_planner.ui import remembering, theme
from gguf_planner.ui.collecting import Collector
from gguf_planner.ui.desktop import language
from gguf_planner.ui.desktop.ending import closing_on_signals
from gguf_planner.ui.desktop.instance import FileOpener, Instance
from gguf_planner.ui.window import Window

if TYPE_CHECKING:
    from gguf_planner.ui.shell import Shell

# Qt's thread takes the interpreter's lock for every Python callback; at the usual 5 ms a busy worker would stall it.
_SWITCH_SECONDS = 0.0001
_UNEXPOSED_MILLISECONDS = 500


def run(
    source: str | None = None,
    flags: str | None = None,
    options: MachineOptions | None = None,
    screenshot: Path | None = None,
    llama_build: int | None = None,
) -> int:
    """Returns the exit status. With `screenshot`, the window is saved once it has settled, and closes."""
    application = make_application()
    options = options or MachineOptions()
    # A window for another machine or build is one that the user wants beside the first.
    instance = None if screenshot or llama_build or options != MachineOptions() else Instance(application)
    if instance and instance.hand_over(source, flags):
        return 0
    store = settings_store()
    settings = store.load()
    language.install(application, settings.language)
    window = Window()
    if sys.platform == "darwin":
        FileOpener(application, lambda path: window.dropped.emit([path]))
    if settings.theme != "system":
        theme.prefer(settings.theme)
    if screenshot is None:
        remembering.restore_layout(window, settings)
    failures: list[PlannerError] = []

    def ready(shell: "Shell") -> None:
        gc.freeze()  # what start-up made is never garbage, and walking it would pause the window
        if store.notices:
            shell.context.source.announce(PlannerError("unusable-settings", joined(store.notices)))
        if instance:
            instance.listen(shell.take_over)
        if screenshot:
            from gguf_planner.ui.screenshot import save_when_settled

            save_when_settled(shell.context, screenshot, failures.append)

    def give_up(report: str) -> None:
        failures.append(PlannerError("internal-error", f"The window failed: {report.splitlines()[-1]}", "See the log."))
        window.close()

    def start() -> None:
        from gguf_planner.ui.desktop import faults, log
        from gguf_planner.ui.session import Request, Session

        if window.findChild(Session) is None and window.isVisible():
            log.start()
            faults.Faults(window, give_up if screenshot else None)
            request = Request(
                source=source, flags=flags, options=options, llama_build=llama_build, remembers=not screenshot
            )
            Session(window, request, ready)

    window.first_painted.connect(start)
    QTimer.singleShot(_UNEXPOSED_MILLISECONDS, window, start)  # a window that opens covered is never painted
    window.closing.connect(lambda: QTimer.singleShot(0, application.quit))
    with closing_on_signals(window):
        window.show()
        status = application.exec()
    if instance:
        instance.release()
    if failures:
        raise failures[0]
    if status:
        from gguf_planner.ui.desktop.log import log_path

        raise PlannerError("internal-error", "The window could not start.", f"See {log_path()}.")
    return status


def make_application() -> QApplication:
    existing = QApplication.instance()
    application = existing if isinstance(existing, QApplication) else QApplication(["gguf-planner"])
    application.setApplicationName("GGUF Planner")
    application.setApplicationVersion(VERSION)
    application.setDesktopFileName("gguf-planner")
    application.setWindowIcon(QIcon(str(resource("icons", "gguf-planner.svg"))))
    sys.setswitchinterval(_SWITCH_SECONDS)
    Collector(application)
    theme.install(application)
    return application
