"""The other quants of a case's model."""

from contextlib import suppress
from weakref import WeakKeyDictionary

from gguf_planner.core.cancel import NEVER, Cancel
from gguf_planner.core.errors import PlannerError
from gguf_planner.core.model import Model
from gguf_planner.core.quality import Quality
from gguf_planner.planner.plan.case import Case
from gguf_planner.planner.plan.subject import published_as
from gguf_planner.runtimes.grid import Quant
from gguf_planner.runtimes.registry import DEFAULT_RUNTIME
from gguf_planner.sources.listing import Listing, Variant
from gguf_planner.sources.names import family_words
from gguf_planner.sources.place import Place
from gguf_planner.sources.selection import selector_for
from gguf_planner.sources.sources import Sources

_on_disk: WeakKeyDictionary[Place, dict[Variant, Model]] = WeakKeyDictionary()
"""Read once for each listing of a folder."""


def at_hand(listing: Listing, variant: Variant, sources: Sources, cancel: Cancel = NEVER) -> Model | None:
    """Its header, where that needs no request."""
    if listing.source.kind != "local":
        return sources.cached_model(listing, variant)
    known = _on_disk.setdefault(listing.place, {})
    if variant not in known:
        cancel.check()
        with suppress(PlannerError):
            known.setdefault(variant, sources.load(listing, variant))
    return known.get(variant)


def siblings(case: Case) -> list[Variant]:
    own = case.subject.variant
    if own is None:
        return []
    others = (variant for variant in case.subject.listing.models if not variant.missing and variant.files != own.files)
    kin = [variant for variant in others if variant.quant and family_words(variant.name) == family_words(own.name)]
    return sorted([own, *kin], key=lambda variant: variant.bytes)


def quants_of(
    case: Case, variants: list[Variant], sources: Sources | None = None, cancel: Cancel = NEVER
) -> dict[Variant, Quant]:
    """With the headers that `sources` has at hand."""
    subject = case.subject
    own_files = subject.variant and subject.variant.files

    def header(variant: Variant) -> Model | None:
        if variant.files == own_files:
            return subject.model
        return at_hand(subject.listing, variant, sources, cancel) if sources else None

    return {
        variant: Quant(
            name=selector_for(subject.listing, variant), bytes=variant.bytes, model=header(variant), label=variant.quant
        )
        for variant in variants
    }


def qualities(listing: Listing, sources: Sources) -> dict[Variant, Quality | None]:
    """From the headers that need no request, and for the rest from their names and sizes."""
    models = [variant for variant in listing.variants if variant.role == "model" and not variant.missing]
    headers = [at_hand(listing, variant, sources) for variant in models]
    read = {family_words(variant.name): header for variant, header in zip(models, headers, strict=True) if header}
    return {
        variant: DEFAULT_RUNTIME.quant_quality(
            Quant(name=variant.label, bytes=variant.bytes, model=header),
            published_as(listing, variant),
            read.get(family_words(variant.name)),
        )
        for variant, header in zip(models, headers, strict=True)
    }
