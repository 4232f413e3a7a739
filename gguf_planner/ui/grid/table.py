"""The grid itself. Its quants and lengths stay in view while the cells scroll."""

from PySide6.QtCore import QEvent, QPointF, QRectF, Qt, QTimer, Signal
from PySide6.QtGui import (
    QAccessible,
    QAccessibleAnnouncementEvent,
    QColor,
    QFocusEvent,
    QKeyEvent,
    QMouseEvent,
    QPainter,
    QPaintEvent,
    QResizeEvent,
)
from PySide6.QtWidgets import QAbstractScrollArea, QFrame, QWidget

from gguf_planner.runtimes.grid import Cell
from gguf_planner.ui import theme
from gguf_planner.ui.grid import captions
from gguf_planner.ui.grid.board import Board, Spot
from gguf_planner.ui.grid.sheet import Sheet
from gguf_planner.ui.grid.tiles import Tiles

_NEXT_FRAME_MILLISECONDS = 16
_FAR = 1 << 20
_CHOOSING_KEYS = (Qt.Key.Key_Return, Qt.Key.Key_Enter, Qt.Key.Key_Space)
_OVERHANG = 4  # of the star, past the last column


class GridTable(QAbstractScrollArea):
    chosen = Signal(object)
    """With the Cell."""
    pointed = Signal()
    """`cell` has changed."""

    def __init__(self) -> None:
        super().__init__()
        self.sheet: Sheet | None = None
        self.planned: Spot | None = None
        self._moved_to: Spot | None = None
        self._hovered: Spot | None = None
        self._pressed: Spot | None = None
        self._is_untouched = True
        self._next_frame = QTimer(self, singleShot=True, interval=_NEXT_FRAME_MILLISECONDS)
        self._next_frame.timeout.connect(lambda: self.viewport().update())
        self._tiles = Tiles(self._next_frame.start)
        self.setFrameShape(QFrame.Shape.NoFrame)
        self.setFocusPolicy(Qt.FocusPolicy.StrongFocus)
        self.setAccessibleName(self.tr("Quants by context length"))
        self.setViewport(QWidget())  # to wrap one that Qt made, PySide would first load every kind of widget
        self.viewport().setMouseTracking(True)
        self.viewport().setAutoFillBackground(False)
        self.verticalScrollBar().actionTriggered.connect(self._touch)

    @property
    def spot(self) -> Spot:
        """Where the keyboard is. Until it moves, that is the recommendation."""
        if self.sheet is None:
            return Spot(0, 0)
        return self._within(self._moved_to or self.sheet.board.recommended or Spot(0, 0))

    @property
    def cell(self) -> Cell | None:
        """Under the pointer, or else the keyboard."""
        return self.sheet.board.cell(self._hovered or self.spot) if self.sheet else None

    def show_board(self, board: Board | None, planned: Spot | None = None) -> None:
        before = self.sheet and self.sheet.board.recommended
        self.planned = planned
        if board is None:
            self.sheet, self._moved_to, self._hovered, self._is_untouched = None, None, None, True
            self.verticalScrollBar().setValue(0)
            return
        self._lay_out(board)
        if self._is_untouched and board.recommended and board.recommended != before:
            self._reveal(board.recommended, rows_around=2)
        self._tell(at_once=board.done)  # while rows are coming, this paint and the tab's would add up to a pause

    def centre_of(self, spot: Spot) -> QPointF:
        """In the viewport."""
        return self.sheet.area(spot).center() - self._offset if self.sheet else QPointF()

    @property
    def _offset(self) -> QPointF:
        return QPointF(self.horizontalScrollBar().value(), self.verticalScrollBar().value())

    def _touch(self) -> None:
        self._is_untouched = False

    def _lay_out(self, board: Board) -> None:
        """The scroll bar's room is always kept, so that its coming cannot change the layout that called for it."""
        across, down, view = self.horizontalScrollBar(), self.verticalScrollBar(), self.viewport()
        self.sheet = sheet = Sheet(board, self.width() - down.sizeHint().width() - _OVERHANG, view.height())
        down.setRange(0, max(0, sheet.height + theme.TIGHT - view.height()))
        down.setPageStep(view.height() - sheet.head_height)
        down.setSingleStep(sheet.row_height // 2)
        across.setRange(0, max(0, sheet.width + _OVERHANG - view.width()))
        across.setPageStep(view.width() - sheet.names_width)
        across.setSingleStep(sheet.cell_width // 2)

    def _within(self, spot: Spot) -> Spot:
        if self.sheet is None:
            return spot
        rows, columns = len(self.sheet.board.quants), len(self.sheet.board.contexts)
        return Spot(max(0, min(spot.row, rows - 1)), max(0, min(spot.column, columns - 1)))

    def _reveal(self, spot: Spot, rows_around: int = 0) -> None:
        if sheet := self.sheet:
            room = theme.TIGHT + rows_around * sheet.row_height
            area, view = sheet.area(spot).adjusted(-2, -room, _OVERHANG, room).toRect(), self.viewport()
            across, down = self.horizontalScrollBar(), self.verticalScrollBar()
            down.setValue(min(max(down.value(), area.bottom() - view.height()), area.top() - sheet.head_height))
            across.setValue(min(max(across.value(), area.right() - view.width()), area.left() - sheet.names_width))

    def _tell(self, *, at_once: bool = True) -> None:
        cell = self.sheet and self.sheet.board.cell(self.spot)
        self.setAccessibleDescription(captions.spoken(cell) if cell else "")
        if at_once:
            self.viewport().update()
        else:
            self._next_frame.start()
        self.pointed.emit()

    def _choose(self, spot: Spot) -> None:
        if cell := self.sheet and self.sheet.board.cell(spot):
            self._moved_to, self._is_untouched = spot, False
            self.chosen.emit(cell)

    def _spot_at(self, point: QPointF) -> Spot | None:
        sheet = self.sheet
        if sheet is None or point.x() < sheet.names_width or point.y() < sheet.head_height:
            return None
        return sheet.spot_at(point + self._offset)

    def _hover(self, spot: Spot | None) -> None:
        if spot != self._hovered:
            self._hovered = spot
            self.viewport().setCursor(Qt.CursorShape.PointingHandCursor if spot else Qt.CursorShape.ArrowCursor)
            self._tell()

    def keyPressEvent(self, event: QKeyEvent) -> None:
        page = max(1, self.viewport().height() // self.sheet.row_height - 1) if self.sheet else 1
        corner = _FAR if event.modifiers() & Qt.KeyboardModifier.ControlModifier else 0
        steps: dict[int, tuple[int, int]] = {
            Qt.Key.Key_Up: (-1, 0),
            Qt.Key.Key_Down: (1, 0),
            Qt.Key.Key_Left: (0, -1),
            Qt.Key.Key_Right: (0, 1),
            Qt.Key.Key_PageUp: (-page, 0),
            Qt.Key.Key_PageDown: (page, 0),
            Qt.Key.Key_Home: (-corner, -_FAR),
            Qt.Key.Key_End: (corner, _FAR),
        }
        if step := steps.get(event.key()):
            self._moved_to = self._within(Spot(self.spot.row + step[0], self.spot.column + step[1]))
            self._hovered, self._is_untouched = None, False
            self._reveal(self._moved_to)
            self._tell()
            QAccessible.updateAccessibility(QAccessibleAnnouncementEvent(self, self.accessibleDescription()))
        elif event.key() in _CHOOSING_KEYS:
            self._choose(self.spot)
        else:
            event.ignore()

    def mouseMoveEvent(self, event: QMouseEvent) -> None:
        self._hover(self._spot_at(event.position()))

    def mousePressEvent(self, event: QMouseEvent) -> None:
        self._pressed = self._spot_at(event.position()) if event.button() == Qt.MouseButton.LeftButton else None

    def mouseReleaseEvent(self, event: QMouseEvent) -> None:
        pressed, self._pressed = self._pressed, None
        if pressed and pressed == self._spot_at(event.position()):
            self._choose(pressed)

    def viewportEvent(self, event: QEvent) -> bool:
        if event.type() == QEvent.Type.Leave:
            self._hover(None)
        return super().viewportEvent(event)

    def focusInEvent(self, event: QFocusEvent) -> None:
        self.viewport().update()

    def focusOutEvent(self, event: QFocusEvent) -> None:
        self.viewport().update()

    def resizeEvent(self, event: QResizeEvent) -> None:
        if self.sheet:
            self._lay_out(self.sheet.board)
            self.viewport().update()

    def paintEvent(self, event: QPaintEvent) -> None:
        if (sheet := self.sheet) is None:
            return
        offset, view = self._offset, QRectF(self.viewport().rect())
        first, last = (int(y) // sheet.row_height for y in (offset.y(), offset.y() + view.height()))
        rows = range(first, min(last + 1, len(sheet.board.quants)))
        lit = self._hovered or (self.spot if self.hasFocus() else None)
        left, top = sheet.names_width, sheet.head_height
        with QPainter(self.viewport()) as painter:
            painter.setRenderHint(QPainter.RenderHint.Antialiasing)
            sheet.paint_corner(painter)
            if offset.y():
                painter.fillRect(QRectF(0, top - 1, sheet.width, 1), QColor(theme.colours().outline))
            _pane(painter, view.adjusted(left, 0, 0, 0), QPointF(offset.x(), 0))
            sheet.paint_head(painter, lit.column if lit else None)
            _pane(painter, view.adjusted(0, top, 0, 0), QPointF(0, offset.y()))
            sheet.paint_names(painter, rows, lit.row if lit else None)
            _pane(painter, view.adjusted(left, top - (0 if offset.y() else _OVERHANG), 0, 0), offset)
            sheet.paint_cells(painter, rows, self._tiles.painter_for(sheet, self.devicePixelRatioF()))
            if self.planned:
                sheet.paint_ring(painter, self.planned, theme.colours().muted, 1.3, dashed=True)
            if lit:
                sheet.paint_ring(painter, lit, theme.colours().text, 4 if lit == sheet.board.recommended else 2)
            sheet.paint_recommended(painter)


def _pane(painter: QPainter, area: QRectF, scrolled: QPointF) -> None:
    painter.resetTransform()
    painter.setClipRect(area)
    painter.translate(-scrolled)
