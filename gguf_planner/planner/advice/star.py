"""The star of a case's repository, without a whole grid."""

from collections.abc import Callable, Iterator
from contextlib import suppress
from dataclasses import replace
from typing import NamedTuple

from gguf_planner.core.cancel import NEVER, Cancel
from gguf_planner.core.errors import PlannerError
from gguf_planner.flags.flags import Flags
from gguf_planner.planner.advice.quants import quants_of, siblings
from gguf_planner.planner.advice.recommend import Recommendation, star_among, star_contexts
from gguf_planner.planner.plan.answering import prepare
from gguf_planner.planner.plan.case import Case
from gguf_planner.planner.plan.request import Request
from gguf_planner.planner.plan.subject import Subject
from gguf_planner.planner.planner import Planner
from gguf_planner.runtimes.grid import contexts
from gguf_planner.runtimes.llama_cpp import args
from gguf_planner.runtimes.llama_cpp.args.meaning import COMPANIONS
from gguf_planner.runtimes.llama_cpp.server.inherited import inheritance
from gguf_planner.sources.listing import Variant
from gguf_planner.sources.selection import select
from gguf_planner.sources.sources import Sources

_MOST_OPENED = 3


class Star(NamedTuple):
    variant: Variant
    recommendation: Recommendation


def star_with(case: Case, typed: Flags, sources: Sources, cancel: Cancel = NEVER) -> Star | None:
    """As the grid would place it for these flags, whose -c is all the users'."""
    context = (typed[args.CONTEXT] or 0) // (case.request.users or 1)
    return star_for(replace(case, flags=typed.without(args.CONTEXT).without_role("model")), context, sources, cancel)


def starred(planner: Planner, subject: Subject, request: Request, cancel: Cancel = NEVER) -> Subject:
    """The star of the subject's repository, opened; or else the subject."""
    with suppress(PlannerError):
        for opened, _ in _followed(planner, subject, request, cancel):
            subject = opened
    cancel.check()
    return subject


def star_at_hand(planner: Planner, request: Request, cancel: Cancel = NEVER) -> Star | None:
    """The star that a repository would open on, from what was cached of it. None if that would take a request."""
    sources, star = planner.sources, None

    def is_at_hand(variant: Variant) -> bool:
        files = filter(None, (variant, variant.projector))
        return listing is not None and all(sources.cached_model(listing, each) for each in files)

    with suppress(PlannerError):
        listing = sources.cached_listing(planner.source(str(request.source)))
        elsewhere = inheritance(Flags(), planner.build).flags.only(args.RPC, args.SHARDS, *COMPANIONS)
        if listing and not elsewhere.entries and is_at_hand(usual := select(listing)):
            *_, (_, star) = _followed(planner, planner.open(listing, usual), request, cancel, is_at_hand)
    return star


def _followed(
    planner: Planner,
    subject: Subject,
    request: Request,
    cancel: Cancel,
    may_open: Callable[[Variant], bool] = lambda variant: True,
) -> Iterator[tuple[Subject, Star | None]]:
    """Each quant that is opened, and the star that led to it. A star's own header may move the star once more."""
    for _ in range(_MOST_OPENED):
        case = prepare(planner, replace(request, source=subject), cancel)
        star = star_with(case, case.flags, planner.sources, cancel)
        if star is None or star.variant == subject.variant or not may_open(star.variant):
            yield subject, star
            return
        subject = planner.open(subject.listing, star.variant, request.progress, cancel)
        yield subject, star


def star_for(
    case: Case, context: int | None = None, sources: Sources | None = None, cancel: Cancel = NEVER
) -> Star | None:
    """It makes no request: a quant whose header `sources` does not have at hand is judged by its size."""
    if "grid" not in case.runtime.features or case.subject.why_no_estimate:
        return None
    problem, quants = case.problem, quants_of(case, siblings(case), sources, cancel)
    for length in star_contexts(contexts(case.subject.model), context or problem.purpose.context):
        grid, cells = case.runtime.grid(problem, [length]), {}
        for variant, quant in quants.items():
            with suppress(PlannerError):
                cells[variant] = grid.row(quant, cancel).cells[0]
        if star := star_among(list(cells.values())):
            return Star(next(variant for variant, cell in cells.items() if cell is star.cell), star)
    return None
