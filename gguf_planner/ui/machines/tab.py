"""The tab and its four pages, each built when it is first shown."""

from PySide6.QtCore import QCoreApplication
from PySide6.QtWidgets import QStackedWidget, QTabBar, QWidget

from gguf_planner.ui import theme
from gguf_planner.ui.context import Context
from gguf_planner.ui.widgets.basics import STRETCH, column, row


class MachinesTab(QWidget):
    @staticmethod
    def title() -> str:
        return QCoreApplication.translate("MachinesTab", "Machines")

    def __init__(self, context: Context) -> None:
        super().__init__()
        self._context = context
        self._built: dict[int, QWidget] = {}
        self._pages = QStackedWidget()
        self.segments = QTabBar(expanding=False, usesScrollButtons=False)
        self.segments.setProperty("role", "segments")
        self.segments.setAccessibleName(self.tr("Machine views"))
        for title in (self.tr("This computer"), self.tr("Profiles"), self.tr("Workers"), self.tr("Compare")):
            self.segments.addTab(title)
        top = row(self.segments, STRETCH, margins=(theme.WIDE, theme.PAD, theme.WIDE, theme.GAP))
        self.setLayout(column(top, (self._pages, 1), gap=0))
        self.segments.currentChanged.connect(self.show_page)
        self.show_page(0)

    def show_page(self, index: int) -> QWidget:
        if index not in self._built:
            self._built[index] = _page(index, self._context)
            self._pages.addWidget(self._built[index])
        self._pages.setCurrentWidget(self._built[index])
        self.segments.setCurrentIndex(index)
        return self._built[index]


def _page(index: int, context: Context) -> QWidget:
    """Imported on first use, so that neither start-up nor the first page waits for the rest."""
    if index == 0:
        from gguf_planner.ui.machines.computer import ComputerPage

        return ComputerPage(context)
    if index == 3:
        from gguf_planner.ui.machines.compare import ComparePage

        return ComparePage(context)
    from gguf_planner.ui.machines import profiles, workers

    return (profiles.ProfilesPage, workers.WorkersPage)[index - 1](context)
