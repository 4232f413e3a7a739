"""A companion's share of each device, and how it joins the model's estimate."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import field
from operator import add

from gguf_planner.core.frozen import frozen, replace
from gguf_planner.core.usage import DeviceUse, Estimate, Part, SavedStates


@frozen
class CompanionUse:
    """Its mappings are keyed by index into the machine's devices."""

    parts: Mapping[int, Part]
    mapped: Mapping[int, int] = field(default_factory=dict)
    growth: Mapping[int, tuple[Part, ...]] = field(default_factory=dict)
    saved: SavedStates | None = None
    """A draft's state is saved with the model's."""
    notes: tuple[str, ...] = ()
    rough: bool = False
    refusal: str | None = None


def hosting(estimate: Estimate, companion_uses: Sequence[CompanionUse], overhead: Callable[[int], int]) -> Estimate:
    """`overhead` is asked about each GPU that only a companion uses."""
    if not companion_uses:
        return estimate
    saved = estimate.saved
    for companion in companion_uses:
        saved = saved and saved.combined(companion.saved, add)
    return replace(
        estimate,
        saved=saved,
        refusal=next(filter(None, (estimate.refusal, *(companion.refusal for companion in companion_uses))), None),
        devices=tuple(_joined(use, index, companion_uses, overhead) for index, use in enumerate(estimate.devices)),
        confidence="rough" if any(companion.rough for companion in companion_uses) else estimate.confidence,
        notes=(*estimate.notes, *(note for companion in companion_uses for note in companion.notes)),
    )


def _joined(
    use: DeviceUse, index: int, companion_uses: Sequence[CompanionUse], overhead: Callable[[int], int]
) -> DeviceUse:
    parts = [part for companion in companion_uses if (part := companion.parts.get(index)) and part.total]
    if not parts:
        return use
    return DeviceUse.of(
        use.name,
        use.kind,
        weights=(use.weights or 0) + sum(part.weights for part in parts),
        context=(use.context or 0) + sum(part.context for part in parts),
        compute=(use.compute or 0) + sum(part.compute for part in parts),
        overhead=(use.overhead or 0) if use.total else overhead(index),
        mapped=use.mapped + sum(companion.mapped.get(index, 0) for companion in companion_uses),
        on_demand=use.on_demand,
        parts=(*use.parts, *parts),
        growth=(*use.growth, *(part for companion in companion_uses for part in companion.growth.get(index, ()))),
    )
