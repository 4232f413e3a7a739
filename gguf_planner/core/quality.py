"""The scale of loss, on which a model quantized wholly to Q4_K is 1.0, and its bands."""

import math
from typing import Literal, get_args

from gguf_planner.core.frozen import frozen
from gguf_planner.core.message import Message

Band = Literal["lossless", "excellent", "good", "reduced", "poor"]
BANDS: tuple[Band, ...] = get_args(Band)
"""Best first."""
BAND_TITLES: dict[Band, str] = {
    "lossless": Message("Lossless"),
    "excellent": Message("Excellent"),
    "good": Message("Good"),
    "reduced": Message("Reduced"),
    "poor": Message("Poor"),
}
_MOST_LOSS = (0.08, 0.5, 2.0, 7.0)
"""Of each band but the last: between Q8_0 and Q6_K, Q5 and Q4, Q4 and Q3, Q3 and Q2."""
LITTLE_SLOWER = 1.2
"""The most of a turn's time that a small gain in quality is worth."""

CREDIT = Message("Quality bands rest on measurements by Thireus, GGUF Tool Suite and its contributors.")
"""Their licence asks for this wherever a band is shown: in the window, in help and in exports."""


@frozen
class Quality:
    relative_loss: float
    """Orders the quants of one model. It says nothing of which of two models is better."""
    approximate: bool = False
    """From a name and a size, or from types that nobody measured."""
    note: str | None = None
    warning: str | None = None
    """Set for a cache type that harms this family. Such a type is not to be offered."""

    @property
    def band(self) -> Band:
        return BANDS[sum(self.relative_loss > most for most in _MOST_LOSS)]

    @property
    def level(self) -> float:
        """For a plot with bands of one height: the band's index, and how far through the band the loss lies."""
        index, edges = BANDS.index(self.band), (_MOST_LOSS[0] / 8, *_MOST_LOSS, _MOST_LOSS[-1] * 8)
        low, high = edges[index : index + 2]
        share = math.log(min(max(self.relative_loss, low), high) / low) / math.log(high / low)
        return index + 0.25 + share / 2

    def plus(self, other: "Quality") -> "Quality":
        """A quant with its cache: small divergences add."""
        return Quality(
            relative_loss=self.relative_loss + other.relative_loss,
            approximate=self.approximate or other.approximate,
            note=self.note or other.note,
            warning=self.warning or other.warning,
        )


def band_rank(quality: Quality | None) -> int:
    """Its place in BANDS, best first. An unknown quality counts as good."""
    return BANDS.index(quality.band if quality else "good")
