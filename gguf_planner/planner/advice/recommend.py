"""The star: the best quality that is pleasant for the purpose, at its depth."""

import math
from collections.abc import Callable, Iterable, Iterator, Sequence
from typing import NamedTuple

from gguf_planner.core.frozen import frozen
from gguf_planner.core.message import Message, joined, template
from gguf_planner.core.purpose import CHAT, Pace, Purpose
from gguf_planner.core.quality import BANDS, LITTLE_SLOWER, Band, band_rank
from gguf_planner.core.units import format_rate, format_tokens
from gguf_planner.runtimes.grid import Cell, Row


@frozen
class Recommendation:
    cell: Cell
    reason: str


class _Rule(NamedTuple):
    pace: Pace
    worst_band: Band
    best_first: bool
    """Otherwise the quickest."""
    reason: Callable[..., Message]


_RULES = (
    _Rule("pleasant", "reduced", True, template("{quant} is the best quality that is quick enough, at {context}.")),
    _Rule("bearable", "good", False, template("{quant} is slow here, but the quickest of good quality, at {context}.")),
    _Rule(
        "pleasant",
        "poor",
        True,
        template("{quant} is quick enough at {context}, but loses much: a smaller model may serve better."),
    ),
)
_BEFORE_THE_FALL = template("{quant} is the best quality that keeps most of the speed, at {context}.")


def recommend(rows: Sequence[Row], context: int | None = None, purpose: Purpose = CHAT) -> Recommendation | None:
    """None where no cell is worth using. `context` is a length that the user asked for."""
    columns = [cell.context for cell in rows[0].cells] if rows else []
    for length in star_contexts(columns, context or purpose.context):
        if star := star_among([cell for row in rows for cell in row.cells if cell.context == length]):
            return star
    return None


def star_contexts(columns: Sequence[int], wanted: int) -> Iterator[int]:
    """The first that is long enough, and failing that the one before it."""
    place = next((index for index, length in enumerate(columns) if length >= wanted), len(columns) - 1)
    return reversed(columns[max(0, place - 1) : place + 1])


def star_among(cells: Sequence[Cell]) -> Recommendation | None:
    """Of several quants at one context."""
    for rule in _RULES:
        passing = [cell for cell in cells if cell.pace == rule.pace and _rank(cell) <= BANDS.index(rule.worst_band)]
        if passing:
            cell = _best(passing) if rule.best_first else min(passing, key=lambda cell: (cell.turn, _loss(cell)))
            is_bettered = rule is _RULES[0] and _rank(cell) > 0 and min(map(_loss, passing)) < _loss(cell)
            return Recommendation(cell=cell, reason=_reason(cell, _BEFORE_THE_FALL if is_bettered else rule.reason))
    return None


def why_no_star(cells: Iterable[Cell]) -> str:
    placements = {cell.placement for cell in cells} - {"none"}
    if placements == {"paged"}:
        return Message("No quant fits this machine's memory: the smallest would be read from disk, slowly.")
    if placements:
        return Message("No quant is quick enough on this machine for this purpose. A smaller model would serve better.")
    return Message("No quant fits this machine.")


def _best(cells: list[Cell]) -> Cell:
    """What is good already is not bettered by leaving the GPUs, where speed falls steeply."""
    whole = [cell for cell in cells if cell.placement == "gpu" and _rank(cell) <= BANDS.index("good")]
    longest = LITTLE_SLOWER * _of_best_band(whole).turn if whole else math.inf
    return _of_best_band([cell for cell in cells if cell.turn <= longest])


def _of_best_band(cells: list[Cell]) -> Cell:
    rank = min(map(_rank, cells))
    band = [cell for cell in cells if _rank(cell) == rank]
    quickest = min(band, key=lambda cell: cell.turn)
    if rank == 0:  # nothing is left to gain
        return quickest
    return min((cell for cell in band if cell.turn <= LITTLE_SLOWER * quickest.turn), key=_loss)


def _rank(cell: Cell) -> int:
    return band_rank(cell.quality)


def _loss(cell: Cell) -> float:
    return cell.quality.relative_loss if cell.quality else 1.0


def _reason(cell: Cell, opening: Callable[..., Message]) -> str:
    reason = opening(quant=cell.quant, context=format_tokens(cell.context))
    if not cell.speed:
        return joined((reason, Message("That assumes a GPU of usual speed.")))
    if not cell.generate:
        return reason
    rate, wait = format_rate(cell.generate), format_rate(cell.speed.first_token or 0)
    return joined((reason, Message("It gives about {rate} tokens/s, the first after {wait} s.", rate=rate, wait=wait)))
