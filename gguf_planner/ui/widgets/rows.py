"""A list of painted rows: search results, quants and suggestions."""

from collections.abc import Callable, Sequence
from typing import Any

from PySide6.QtCore import QAbstractListModel, QCoreApplication, QModelIndex, QPersistentModelIndex, QRectF, QSize, Qt
from PySide6.QtGui import QColor, QFont, QFontMetricsF, QKeyEvent, QPainter, QPen, QResizeEvent
from PySide6.QtWidgets import QListView, QStyle, QStyledItemDelegate, QStyleOptionViewItem

from gguf_planner.core.frozen import frozen
from gguf_planner.ui import theme
from gguf_planner.ui.icons import paint_icon
from gguf_planner.ui.widgets.basics import plain_tip
from gguf_planner.ui.widgets.marks import mark_tone, mark_word, paint_mark

Index = QModelIndex | QPersistentModelIndex
_GLYPH = 13
_LEFT = Qt.AlignmentFlag.AlignLeft | Qt.AlignmentFlag.AlignVCenter
_RIGHT = Qt.AlignmentFlag.AlignRight | Qt.AlignmentFlag.AlignVCenter


@frozen
class Row:
    value: Any
    title: str
    subtitle: str = ""
    figure: str = ""
    mark: str = ""  # a fit mark, drawn with its word
    tag: str = ""  # a word in the mark's place
    glyph: str = ""  # an icon after the title
    glyph_name: str = ""
    tip: str = ""
    starred: bool = False

    @property
    def spoken(self) -> str:
        parts = self.title, self.subtitle, self.figure, mark_word(self.mark), self.tag
        star = QCoreApplication.translate("Grid", "Recommended") if self.starred else ""
        return ", ".join(filter(None, (*parts, self.glyph_name, star)))


class RowList(QListView):
    """`chosen` gets a row's value on a click or Enter; with `follow`, on the arrow keys too."""

    def __init__(self, name: str, chosen: Callable[[Any], object], *, follow: bool = False) -> None:
        super().__init__()
        self._chosen, self.follow = chosen, follow
        self._model = _Model(self)
        self.setModel(self._model)
        self.setItemDelegate(_Painter(self))
        self.setAccessibleName(name)
        self.setProperty("role", "bare")
        self.setMouseTracking(True)
        self.setVerticalScrollMode(QListView.ScrollMode.ScrollPerPixel)
        self.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        self.clicked.connect(self._choose)

    @property
    def rows(self) -> tuple[Row, ...]:
        return self._model.rows

    def show_rows(self, rows: Sequence[Row], selected: object = None) -> None:
        """Replace the rows. The scroll position and the cursor stay when the old rows do."""
        self._model.replace(tuple(rows))
        values = [row.value for row in rows]
        if selected is not None and selected in values:
            self.setCurrentIndex(self._model.index(values.index(selected)))
        elif self.follow:
            self.clearSelection()

    def resizeEvent(self, event: QResizeEvent) -> None:
        """The chosen row stays in view when something takes room from the list."""
        row = self.visualRect(self.currentIndex())
        was_in_view = self.selectionModel().hasSelection() and 0 <= row.top() < event.oldSize().height()
        super().resizeEvent(event)
        if was_in_view:
            self.scrollTo(self.currentIndex())

    def keyPressEvent(self, event: QKeyEvent) -> None:
        before = self.currentIndex().row()
        if event.key() in (Qt.Key.Key_Return, Qt.Key.Key_Enter):
            self._choose(self.currentIndex())
            return
        super().keyPressEvent(event)
        if self.follow and self.currentIndex().row() != before:
            self._choose(self.currentIndex())

    def _choose(self, index: QModelIndex) -> None:
        if index.isValid():
            self.setCurrentIndex(index)  # the row that the focus first lands on is not yet selected
            self._chosen(self.rows[index.row()].value)


class _Model(QAbstractListModel):
    rows: tuple[Row, ...] = ()

    def replace(self, rows: tuple[Row, ...]) -> None:
        old = self.rows
        if [row.title for row in rows[: len(old)]] != [row.title for row in old]:
            self.beginResetModel()
            self.rows = rows
            self.endResetModel()
        elif len(rows) > len(old):
            self.beginInsertRows(QModelIndex(), len(old), len(rows) - 1)
            self.rows = rows
            self.endInsertRows()
        elif rows != old:
            self.rows = rows
            self.dataChanged.emit(self.index(0), self.index(len(rows) - 1))

    def rowCount(self, parent: Index | None = None) -> int:
        return 0 if parent is not None and parent.isValid() else len(self.rows)

    def data(self, index: Index, role: int = Qt.ItemDataRole.DisplayRole) -> str | None:
        row = self.rows[index.row()]
        if role == Qt.ItemDataRole.ToolTipRole:
            return plain_tip(row.tip or row.spoken)
        if role == Qt.ItemDataRole.AccessibleTextRole:
            return row.spoken
        return row.title if role == Qt.ItemDataRole.DisplayRole else None


class _Painter(QStyledItemDelegate):
    def __init__(self, view: RowList) -> None:
        super().__init__(view)
        self._view = view

    def sizeHint(self, option: QStyleOptionViewItem, index: Index) -> QSize:
        lines = 2 if self._view.rows[index.row()].subtitle else 1
        return QSize(100, lines * self._view.fontMetrics().height() + 14)

    def paint(self, painter: QPainter, option: QStyleOptionViewItem, index: Index) -> None:
        row, shades = self._view.rows[index.row()], theme.colours()
        painter.save()
        painter.setRenderHint(QPainter.RenderHint.Antialiasing)
        _paint_background(painter, option)
        area = QRectF(option.rect).adjusted(10, 7, -10, -7)
        if row.mark or row.tag:
            area.setRight(_paint_mark_column(painter, area, row) - theme.PAD)
        if row.figure:
            width = _write(painter, area, row.figure, shades.muted, theme.font(), _RIGHT)
            area.setRight(area.right() - width - theme.GAP)
        if row.subtitle:
            area.setHeight(area.height() / 2)
            below = area.translated(0, area.height())
            _write(painter, below, row.subtitle, shades.muted, theme.font(0.92), _LEFT)
        glyphs = [("star", shades.accent)] * row.starred + [(row.glyph, shades.muted)] * bool(row.glyph)
        area.setRight(area.right() - (_GLYPH + 6) * len(glyphs))
        bold = bool(row.subtitle or option.state & QStyle.StateFlag.State_Selected)
        width = _write(painter, area, row.title, shades.text, theme.font(bold=bold), _LEFT)
        for place, glyph in enumerate(glyphs):
            paint_icon(painter, _square(area.left() + width + 6 + place * (_GLYPH + 6), area), *glyph)
        painter.restore()


def _paint_background(painter: QPainter, option: QStyleOptionViewItem) -> None:
    shades, flag = theme.colours(), QStyle.StateFlag
    focused = option.state & flag.State_HasFocus
    painter.setPen(QPen(QColor(shades.accent), 1) if focused else Qt.PenStyle.NoPen)
    if option.state & flag.State_Selected:
        painter.setBrush(QColor(shades.selected))
    elif option.state & flag.State_MouseOver:
        painter.setBrush(QColor(shades.hover))
    painter.drawRoundedRect(QRectF(option.rect).adjusted(0.5, 1.5, -0.5, -0.5), 6, 6)


def _paint_mark_column(painter: QPainter, area: QRectF, row: Row) -> float:
    """Draw the mark and its word in a column of one width, and return the column's left edge."""
    font = theme.font(0.92)
    words = (mark_word(mark) for mark in ("gpu", "partial", "cpu", "paged", "none"))
    width = max(map(QFontMetricsF(font).horizontalAdvance, words)) + _GLYPH + 6
    left = area.right() - width
    cell = QRectF(left, area.top(), width + 8, area.height())
    if row.mark:
        paint_mark(painter, _square(left, area), row.mark)
        cell.setLeft(left + _GLYPH + 5)
    colour = getattr(theme.colours(), mark_tone(row.mark))
    _write(painter, cell, row.tag or mark_word(row.mark), colour, font, _LEFT)
    return left


def _square(left: float, line: QRectF) -> QRectF:
    return QRectF(left, line.center().y() - _GLYPH / 2, _GLYPH, _GLYPH)


def _write(painter: QPainter, area: QRectF, text: str, colour: str, font: QFont, align: Qt.AlignmentFlag) -> float:
    metrics = QFontMetricsF(font)
    text = metrics.elidedText(text, Qt.TextElideMode.ElideMiddle, area.width())
    painter.setFont(font)
    painter.setPen(QColor(colour))
    painter.drawText(area, align | Qt.TextFlag.TextSingleLine, text)
    return metrics.horizontalAdvance(text)
