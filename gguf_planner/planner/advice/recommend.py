"""The star: the best quality that is pleasant for the purpose, at its depth."""

import math
from collections.abc import Callable, Iterable, Iterator, Sequence

from gguf_planner.core.frozen import frozen
from gguf_planner.core.message import Message, joined, template
from gguf_planner.core.purpose import CHAT, Purpose
from gguf_planner.core.quality import BANDS, LITTLE_SLOWER, band_rank
from gguf_planner.core.units import format_rate, format_tokens
from gguf_planner.flags.flags import Flags
from gguf_planner.runtimes.grid import Cell, Row


@frozen
class Recommendation:
    cell: Cell
    reason: str


_GOOD, _REDUCED = BANDS.index("good"), BANDS.index("reduced")
_QUICK_ENOUGH = template("{quant} is the best quality that is quick enough, at {context}.")
_BEFORE_THE_FALL = template("{quant} is the best quality that keeps most of the speed, at {context}.")
_NEARLY = template("{quant} is nearly quick enough at {context}, and better than the quants that are.")
_SLOW = template("{quant} is slow here, but no quant of good quality is much quicker, at {context}.")
_POOR = template("{quant} is quick enough at {context}, but loses much: a smaller model may serve better.")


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
    pleasant = [cell for cell in cells if cell.pace == "pleasant"]
    bearable = [cell for cell in cells if cell.pace == "bearable" and _rank(cell) <= _GOOD]
    if sound := [cell for cell in pleasant if _rank(cell) <= _REDUCED]:
        cell = _best(sound)
        if _rank(cell) == _REDUCED and (better := _best_band_near(cell, bearable)):
            return _star(better, _NEARLY)
        is_bettered = _rank(cell) > 0 and min(map(_loss, sound)) < _loss(cell)
        return _star(cell, _BEFORE_THE_FALL if is_bettered else _QUICK_ENOUGH)
    if bearable and (slow := _best_band_near(min(bearable, key=lambda cell: cell.turn), bearable)):
        return _star(slow, _SLOW)
    return _star(_best(pleasant), _POOR) if pleasant else None


def why_no_star(cells: Iterable[Cell], typed: Flags) -> str:
    placements = {cell.placement for cell in cells} - {"none"}
    if placements and typed.with_role("placement").entries:
        return Message("No quant is quick enough with the placement that was typed. One may be, without it.")
    if placements == {"paged"}:
        return Message("No quant fits this machine's memory: the smallest would be read from disk, slowly.")
    if placements:
        return Message("No quant is quick enough on this machine for this purpose. A smaller model would serve better.")
    return Message("No quant fits this machine.")


def _best_band_near(quick: Cell, cells: list[Cell]) -> Cell | None:
    """Little slower, for a whole turn and in writing. Where speed is short, only a whole band is worth any."""
    longest, least = LITTLE_SLOWER * quick.turn, (quick.generate or 0) / LITTLE_SLOWER
    near = (cell for cell in cells if cell.turn <= longest and (cell.generate or 0) >= least)
    return min(near, key=lambda cell: (_rank(cell), cell.turn, _loss(cell)), default=None)


def _best(cells: list[Cell]) -> Cell:
    """What is good already is not bettered by leaving the GPUs, where speed falls steeply."""
    whole = [cell for cell in cells if cell.placement == "gpu" and _rank(cell) <= _GOOD]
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


def _star(cell: Cell, opening: Callable[..., Message]) -> Recommendation:
    return Recommendation(cell=cell, reason=_reason(cell, opening))


def _reason(cell: Cell, opening: Callable[..., Message]) -> str:
    reason = opening(quant=cell.quant, context=format_tokens(cell.context))
    if not cell.speed:
        return joined((reason, Message("That assumes a GPU of usual speed.")))
    if not cell.generate:
        return reason
    rate, wait = format_rate(cell.generate), format_rate(cell.speed.first_token or 0)
    return joined((reason, Message("It gives about {rate} tokens/s, the first after {wait} s.", rate=rate, wait=wait)))
