"""Cells as small pictures, kept from one paint to the next: drawing a hundred afresh would hold up scrolling."""

from collections.abc import Callable

from PySide6.QtCore import QPointF, QRectF
from PySide6.QtGui import QColor, QPainter, QPixmap

from gguf_planner.ui import theme
from gguf_planner.ui.grid.sheet import Face, PaintFace, Sheet

_NEW_TILES_WHILE_BUSY = 6


class Tiles:
    def __init__(self, paint_again: Callable[[], object]) -> None:
        self._paint_again = paint_again
        self._look: object = None
        self._in_view: dict[Face, QPixmap] = {}

    def painter_for(self, sheet: Sheet, pixel_ratio: float) -> PaintFace:
        """For one paint. Tiles that it does not use are dropped.

        While rows are still coming, a screenful of new tiles is spread over several paints.
        """
        shades = theme.colours()
        look = sheet.cell_width, sheet.row_height, sheet.stacked, pixel_ratio, shades, theme.font()
        earlier = self._in_view if look == self._look else {}
        self._look, self._in_view = look, {}

        made: list[Face] = []

        def drawn(face: Face, area: QRectF) -> QPixmap:
            made.append(face)
            tile = QPixmap((area.size() * pixel_ratio).toSize())
            tile.setDevicePixelRatio(pixel_ratio)
            tile.fill(QColor(shades.surface))
            with QPainter(tile) as painter:
                painter.setRenderHint(QPainter.RenderHint.Antialiasing)
                sheet.paint_face(painter, QRectF(QPointF(), area.size()), face)
            return tile

        def paint(painter: QPainter, area: QRectF, face: Face) -> None:
            is_new = face not in self._in_view and face not in earlier
            if is_new and len(made) >= _NEW_TILES_WHILE_BUSY and not sheet.board.done:
                face = Face()
                self._paint_again()
            if face not in self._in_view:
                self._in_view[face] = earlier[face] if face in earlier else drawn(face, area)
            painter.drawPixmap(area.topLeft(), self._in_view[face])

        return paint
