"""The repository's quants, as quality against speed. A click or Enter opens one."""

import math
from collections.abc import Iterator
from typing import NamedTuple

from PySide6.QtCore import QEvent, QLineF, QPointF, QRectF, Qt
from PySide6.QtGui import QColor, QFontMetricsF, QKeyEvent, QMouseEvent, QPainter, QPaintEvent, QPen
from PySide6.QtWidgets import QFrame, QWidget

from gguf_planner.core.quality import BAND_TITLES, BANDS, CREDIT
from gguf_planner.core.units import format_tokens
from gguf_planner.runtimes.grid import Cell
from gguf_planner.sources.listing import Variant
from gguf_planner.ui import theme, words
from gguf_planner.ui.context import Context
from gguf_planner.ui.grid.board import speed_of
from gguf_planner.ui.grid.sheet import CENTRE, RIGHT, paint_star, write
from gguf_planner.ui.sentences import translated
from gguf_planner.ui.state import State, variant_key
from gguf_planner.ui.widgets.basics import ElidedLabel, column, heading, plain_tip, row
from gguf_planner.ui.widgets.marks import mark_word, paint_mark

_BAND_HEIGHT, _AXIS, _DOT, _REACH = 38, 22, 14, 18
_STEPS = {Qt.Key.Key_Up: 1, Qt.Key.Key_Left: 1, Qt.Key.Key_Down: -1, Qt.Key.Key_Right: -1}
_MOST_TICKS = 6


class Dot(NamedTuple):
    variant: Variant
    cell: Cell
    speed: float
    level: float
    is_star: bool
    is_open: bool


def dots_of(state: State) -> list[Dot]:
    """The worst first. A quant that would not run has no speed, and so no dot."""
    star, opened = (each and variant_key(each) for each in (state.star and state.star.variant, state.variant))
    dots = []
    for variant in state.listing.variants if state.listing else ():
        key = variant_key(variant)
        if (cell := state.marks.get(key)) and cell.quality and (speed := speed_of(cell)):
            dots.append(Dot(variant, cell, speed, cell.quality.level, key == star, key == opened))
    return sorted(dots, key=lambda dot: (-dot.level, dot.variant.bytes))


class QuantPlot(QFrame):
    def __init__(self, context: Context) -> None:
        super().__init__()
        self.setProperty("role", "card")
        self.caption = ElidedLabel(tone="muted", scale=0.92)
        self.caption.setAlignment(RIGHT)
        self.canvas = Canvas(context, self.caption)
        title = heading(self.tr("Quality against speed"))
        title.setToolTip(plain_tip(translated(CREDIT)))
        self.setLayout(column(row(title, (self.caption, 1)), self.canvas, margins=(14, 9, 14, 6)))
        context.watch(self, lambda state: (state.marks, state.star, state.variant), self._draw)

    def _draw(self, state: State) -> None:
        dots = dots_of(state)
        self.setVisible(len(dots) > 1)
        self.canvas.show_dots(dots)


class Canvas(QWidget):
    def __init__(self, context: Context, caption: ElidedLabel) -> None:
        super().__init__()
        self._context, self._caption = context, caption
        self.dots: list[Dot] = []
        self._pointed: Dot | None = None
        self._left = self._top_speed = 1.0
        self.setFixedHeight(len(BANDS) * _BAND_HEIGHT + _AXIS)
        self.setFocusPolicy(Qt.FocusPolicy.TabFocus)
        self.setMouseTracking(True)
        self.setAccessibleName(self.tr("Quality against speed"))

    def show_dots(self, dots: list[Dot]) -> None:
        self.dots = dots
        self._measure()
        self._point_at(next((dot for dot in dots if self._pointed and dot.variant == self._pointed.variant), None))

    def place_of(self, dot: Dot) -> QPointF:
        return QPointF(self._x(dot.speed), dot.level * _BAND_HEIGHT)

    def _measure(self) -> None:
        measure = QFontMetricsF(theme.font(0.92)).horizontalAdvance
        self._left = max(measure(translated(title)) for title in BAND_TITLES.values()) + theme.PAD
        self._top_speed = 1.2 * max((dot.speed for dot in self.dots), default=1)  # with room for the quickest's name

    @property
    def _area(self) -> QRectF:
        return QRectF(self._left, 0, self.width() - self._left, len(BANDS) * _BAND_HEIGHT)

    def _x(self, speed: float) -> float:
        return self._left + (self.width() - self._left) * speed / self._top_speed

    def _point_at(self, dot: Dot | None) -> None:
        self._pointed = dot
        if dot:
            cell = dot.cell
            facts = words.band(cell.quality), words.generating(cell.speed), words.first_token(cell.speed)
            self._caption.setText(words.dotted(dot.variant.label, mark_word(cell.placement), *facts))
        elif self.dots:
            said = self.tr("Each with its best flags, at {length} context")
            self._caption.setText(said.format(length=format_tokens(self.dots[0].cell.context)))
        self.setAccessibleDescription(self._caption.text())
        self.setCursor(Qt.CursorShape.PointingHandCursor if dot else Qt.CursorShape.ArrowCursor)
        self.update()

    def _dot_near(self, point: QPointF) -> Dot | None:
        away = [(QLineF(point, self.place_of(dot)).length(), index) for index, dot in enumerate(self.dots)]
        return self.dots[min(away)[1]] if away and min(away)[0] <= _REACH else None

    def mouseMoveEvent(self, event: QMouseEvent) -> None:
        if (dot := self._dot_near(event.position())) is not self._pointed:
            self._point_at(dot)

    def leaveEvent(self, event: QEvent) -> None:
        self._point_at(None)

    def mousePressEvent(self, event: QMouseEvent) -> None:
        if event.button() == Qt.MouseButton.LeftButton and (dot := self._dot_near(event.position())):
            self._context.source.choose(dot.variant)

    def focusInEvent(self, event: QEvent) -> None:
        self._point_at(max(self.dots, key=lambda dot: dot.is_open, default=None))

    def focusOutEvent(self, event: QEvent) -> None:
        self._point_at(None)

    def keyPressEvent(self, event: QKeyEvent) -> None:
        if self.dots and (step := _STEPS.get(Qt.Key(event.key()))):
            index = self.dots.index(self._pointed) + step if self._pointed else 0
            self._point_at(self.dots[min(max(index, 0), len(self.dots) - 1)])
        elif self._pointed and event.key() in (Qt.Key.Key_Return, Qt.Key.Key_Enter, Qt.Key.Key_Space):
            self._context.source.choose(self._pointed.variant)
        else:
            event.ignore()

    def paintEvent(self, event: QPaintEvent) -> None:
        if self.dots:
            self._measure()
            with QPainter(self) as painter:
                painter.setRenderHint(QPainter.RenderHint.Antialiasing)
                self._paint_axes(painter)
                for dot in sorted(self.dots, key=self._prominence):
                    self._paint_dot(painter, dot)
                self._paint_names(painter)

    def _prominence(self, dot: Dot) -> tuple[bool, ...]:
        return dot is self._pointed, dot.is_star, dot.is_open

    def _paint_axes(self, painter: QPainter) -> None:
        shades, area, font = theme.colours(), self._area, theme.font(0.92)
        for index, band in enumerate(BANDS):
            strip = QRectF(area.left(), index * _BAND_HEIGHT, area.width(), _BAND_HEIGHT - 1)
            painter.fillRect(strip, QColor(theme.mix(shades.raised, shades.track, 0.45)))
            name = QRectF(0, strip.top(), area.left(), _BAND_HEIGHT)
            write(painter, name, translated(BAND_TITLES[band]), font, shades.muted)
        write(painter, QRectF(0, area.bottom(), area.left() * 2, _AXIS), self.tr("tokens/s"), font, shades.muted)
        for speed in _ticks(0.95 * self._top_speed):
            x = round(self._x(speed))
            painter.fillRect(QRectF(x, 0, 1, area.height()), QColor(shades.raised))
            write(painter, QRectF(x - 40, area.bottom(), 80, _AXIS), f"{speed:,g}", font, shades.muted, CENTRE)

    def _paint_dot(self, painter: QPainter, dot: Dot) -> None:
        shades, centre, ringed = theme.colours(), self.place_of(dot), dot.is_open or dot is self._pointed
        ring = QPen(QColor(shades.text if dot is self._pointed else shades.accent), 1.5)
        painter.setPen(ring if ringed else Qt.PenStyle.NoPen)
        painter.setBrush(QColor(shades.raised))
        radius = _DOT / 2 + (3 if ringed else 0.5)
        painter.drawEllipse(centre, radius, radius)
        if dot.is_star:
            paint_star(painter, _square(centre))
        else:
            paint_mark(painter, _square(centre), dot.cell.placement)

    def _paint_names(self, painter: QPainter) -> None:
        """Beside each dot, on whichever side is free. In a crowd, the rest are named when pointed at."""
        shades, area = theme.colours(), self._area
        taken = [_square(self.place_of(dot)) for dot in self.dots]
        for dot in sorted(self.dots, key=self._prominence, reverse=True):
            font = theme.font(0.88, bold=any(self._prominence(dot)))
            width, centre = QFontMetricsF(font).horizontalAdvance(dot.variant.label) + 2, self.place_of(dot)
            for left in (centre.x() + _DOT - 1, centre.x() - _DOT - width + 2):
                box = QRectF(left, centre.y() - _DOT / 2, width, _DOT)
                if area.contains(box) and not any(box.adjusted(0, 2, 0, -2).intersects(each) for each in taken):
                    write(painter, box, dot.variant.label, font, shades.text)
                    taken.append(box)
                    break


def _square(centre: QPointF) -> QRectF:
    return QRectF(centre.x() - _DOT / 2, centre.y() - _DOT / 2, _DOT, _DOT)


def _ticks(top: float) -> Iterator[float]:
    unit = 10.0 ** math.floor(math.log10(top / _MOST_TICKS))
    step = next(unit * factor for factor in (1, 2, 5, 10) if unit * factor * _MOST_TICKS >= top)
    return (step * count for count in range(1, int(top / step) + 1))
