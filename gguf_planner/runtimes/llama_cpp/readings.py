"""One estimate for a build that may or may not have some of llama.cpp's changes: the larger of each figure."""

from collections.abc import Sequence
from typing import Any

from gguf_planner.core.frozen import replace
from gguf_planner.core.usage import DeviceUse, Estimate, Part

_TERMS = ("weights", "context", "compute")


def larger(readings: Sequence[Estimate]) -> Estimate:
    """Term by term, since the build may have a change that adds to one and lack another that takes from the next."""
    devices = tuple(map(_larger_use, zip(*(reading.devices for reading in readings), strict=True)))
    most_cached = max(readings, key=lambda reading: sum(layer.cache_bytes for layer in reading.layers))
    first = readings[0].saved
    return replace(most_cached, devices=devices, saved=first and first.combined(readings[-1].saved, max))


def _largest(uses: Sequence[DeviceUse | Part], terms: Sequence[str]) -> dict[str, Any]:
    return {term: max(getattr(use, term) for use in uses) for term in terms}


def _larger_use(uses: Sequence[DeviceUse]) -> DeviceUse:
    terms = _largest(uses, (*_TERMS, "overhead"))
    resident = max((use.weights or 0) - use.mapped for use in uses)
    return DeviceUse.of(
        uses[0].name,
        uses[0].kind,
        mapped=terms["weights"] - resident,
        on_demand=min(use.on_demand for use in uses),
        parts=_larger_parts([part for use in uses for part in use.parts]),
        growth=_larger_parts([part for use in uses for part in use.growth]),
        **terms,
    )


def _larger_parts(parts: Sequence[Part]) -> tuple[Part, ...]:
    alike = {part.name: [other for other in parts if other.name == part.name] for part in parts}
    return tuple(Part(name=name, **_largest(each, _TERMS)) for name, each in alike.items())
