"""A larger quant, where the machine can afford one."""

from collections.abc import Callable, Iterator, Sequence

from gguf_planner.core.message import Message
from gguf_planner.core.quality import BANDS, LITTLE_SLOWER, band_rank
from gguf_planner.runtimes.base import Problem
from gguf_planner.runtimes.grid import Quant
from gguf_planner.runtimes.llama_cpp.advice import levers
from gguf_planner.runtimes.llama_cpp.advice.outcome import Outcome
from gguf_planner.runtimes.llama_cpp.quality.planned import quant_quality
from gguf_planner.runtimes.plan import Trade

_CLEARLY_BETTER = 0.6
"""Of the loss."""
_GOOD = BANDS.index("good")


Attempt = Callable[[Problem, Quant], Outcome | None]


def has_spare_memory(problem: Problem, now: Outcome) -> bool:
    """Experts can spend spare RAM. A dense model that has overflowed the GPUs is short of memory already."""
    return now.plan.verdict.placement != "partial" or bool(problem.model_set.model.integer("expert_count"))


def better_quants(problem: Problem, now: Outcome, quants: Sequence[Quant], attempt: Attempt) -> Iterator[Trade]:
    """Best first. Below `good`, also the band that the room from a q8_0 cache would buy."""
    own = Quant(name="", bytes=problem.model_set.model.file_bytes, model=problem.model_set.model)
    if now.quality is None or _loses_nothing(problem, own):
        return
    larger = [quant for quant in quants if quant.bytes > own.bytes]
    alone = _best(problem, now, larger, attempt)
    if _rank(alone or now) > _GOOD and (cache := levers.harmless_cache(problem)):
        both = _best(cache.applied(problem), now, larger, attempt)
        if both and both.quant and _rank(both) < _rank(alone or now):
            yield _trade(cache.with_lever(levers.quant_lever(both.quant)), both, now)
    if alone and alone.quant:
        yield _trade(levers.quant_lever(alone.quant), alone, now)


def _best(problem: Problem, now: Outcome, quants: list[Quant], attempt: Attempt) -> Outcome | None:
    """One that stays pleasant, or a better band for little time. As with the star, a bad band is left at a price."""
    best, has_room = None, has_spare_memory(problem, now)
    for quant, loss in levers.worthy_quants(problem, quants):
        if loss > _CLEARLY_BETTER * now.loss:
            continue
        if (outcome := attempt(problem, quant)) is None:
            break
        is_pleasant = has_room and outcome.pace == now.pace == "pleasant" and outcome.is_placed_as(now)
        keeps_pace = has_room and outcome.pace in ("pleasant", now.pace)
        leaves_a_bad_band = _rank(best or now) > _GOOD and (outcome.pace != "slow" or now.pace == "slow")
        is_cheap = outcome.turn <= LITTLE_SLOWER * now.turn and (keeps_pace or leaves_a_bad_band)
        is_needed = _needs_better(best or now) and outcome.pace != "slow"
        if not (is_pleasant or is_cheap or is_needed):
            break
        if is_pleasant or (_rank(outcome) < _rank(best or now) and (is_cheap or not _needs_better(outcome))):
            best = outcome
        if _loses_nothing(problem, quant):
            break
    return best


def _needs_better(outcome: Outcome) -> bool:
    return _rank(outcome) > _GOOD + (outcome.pace == "pleasant")


def _loses_nothing(problem: Problem, quant: Quant) -> bool:
    """By its weights alone, since no quant makes up for a narrow cache."""
    quality = quant_quality(quant, problem.name, problem.model_set.model)
    return quality is None or quality.band == "lossless"


def _rank(outcome: Outcome) -> int:
    return band_rank(outcome.quality)


def _trade(lever: levers.Lever, outcome: Outcome, now: Outcome) -> Trade:
    change, factor = lever.change, outcome.turn / now.turn
    if outcome.pace == "pleasant":
        sentence = Message("With {change} the quality is better, and still quick enough.", change=change)
    elif round(factor, 1) <= 1:
        sentence = Message("With {change} the quality is better, and as quick.", change=change)
    else:
        sentence = Message(
            "With {change} the quality is better, and a turn takes {factor:.1f} times as long.",
            change=change,
            factor=factor,
        )
    return outcome.as_trade(lever.kind, sentence, upward=True)
