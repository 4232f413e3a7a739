"""A repository's grid, filled in as its headers arrive."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from dataclasses import replace
from itertools import chain

from gguf_planner.core.cancel import NEVER, Cancel
from gguf_planner.core.errors import PlannerError, UsageError
from gguf_planner.core.message import Message
from gguf_planner.core.model import Model
from gguf_planner.planner.advice.quants import at_hand, quants_of, siblings
from gguf_planner.planner.plan.case import Case
from gguf_planner.runtimes.grid import Row
from gguf_planner.sources.listing import Variant
from gguf_planner.sources.place import File
from gguf_planner.sources.sources import Sources
from gguf_planner.sources.traits import role_of

_Arrival = tuple[Variant, Model | PlannerError]


class RepositoryGrid:
    """The case's listing, quant by context. A row's `quant` is a selector in that listing."""

    def __init__(self, case: Case, sources: Sources, earlier: "RepositoryGrid | None" = None) -> None:
        """`earlier` is a grid of the same listing, whose headers need not be read again."""
        if case.subject.why_no_estimate:
            message = Message("The grid is for text models in GGUF.")
            raise UsageError("no-grid", message, Message("Open a GGUF repository or folder."))
        self._case, self._sources = case, sources
        self._grid = case.runtime.grid(case.problem)
        self._quants = quants_of(case, _offered(case))
        self._models: dict[tuple[File, ...], Model] = dict(earlier._models) if earlier else {}
        self._models |= {variant.files: quant.model for variant, quant in self._quants.items() if quant.model}
        self.contexts = self._grid.contexts
        self.variants = {quant.name: variant for variant, quant in self._quants.items()}
        """By each row's `quant`, in the rows' order."""
        self.problems: list[str] = []
        """Why some rows are still approximate, or were left out."""
        self.errors: list[PlannerError] = []
        """Of the headers that could not be read."""

    def rows(
        self, each: Callable[[Row], object] = lambda row: None, cancel: Cancel = NEVER, *, sketching: bool = False
    ) -> tuple[Row, ...]:
        """From headers, fetched side by side. `each` hears of the rows as they are made.

        With `sketching`, it first hears a row for each unread quant, from its size. That comes before any request,
        whose threads would leave it a small share of the interpreter.
        """
        listing = self._case.subject.listing
        for variant in self._quants:
            cancel.check()
            if model := self._models.get(variant.files) or at_hand(listing, variant, self._sources, cancel):
                self._models[variant.files] = model
            elif sketching and (row := self._from_size(variant, cancel)):
                each(row)
        rows: dict[Variant, Row] = {}
        with self._arriving(cancel) as arrivals:
            for variant, loaded in arrivals:
                if row := self._row(variant, loaded, cancel):
                    rows[variant] = row
                    each(row)
        return tuple(rows[variant] for variant in self._quants if variant in rows)

    @contextmanager
    def _arriving(self, cancel: Cancel) -> Iterator[Iterator[_Arrival]]:
        """The models at hand, and then the rest as their headers come. Leaving the block stops the requests."""
        from concurrent.futures import ThreadPoolExecutor
        from queue import SimpleQueue

        arrivals: SimpleQueue[_Arrival | None] = SimpleQueue()
        known = [(variant, self._models[variant.files]) for variant in self._quants if variant.files in self._models]
        unread = [variant for variant in self._quants if variant.files not in self._models]
        listing, fetching = self._case.subject.listing, Cancel()
        with cancel.calling(fetching.cancel), ThreadPoolExecutor(1) as pool:
            loading = pool.submit(self._sources.load_each, listing, unread, lambda *pair: arrivals.put(pair), fetching)
            loading.add_done_callback(lambda _: arrivals.put(None))
            try:
                yield chain(known, iter(arrivals.get, None))
                loading.result()
            finally:
                fetching.cancel()

    def _from_size(self, variant: Variant, cancel: Cancel) -> Row | None:
        with suppress(PlannerError):
            return self._grid.row(self._quants[variant], cancel)
        return None

    def _row(self, variant: Variant, loaded: Model | PlannerError, cancel: Cancel) -> Row | None:
        quant = self._quants[variant]
        if isinstance(loaded, PlannerError):
            self.errors.append(loaded)
            self.problems.append(
                Message("{quant} is estimated from its size. {cause}", quant=quant.name, cause=loaded.message)
            )
            return self._from_size(variant, cancel)
        self._models[variant.files] = loaded
        with suppress(PlannerError):
            if role_of(loaded) == role_of(self._case.subject.model):
                return self._grid.row(replace(quant, model=loaded), cancel)
        self.problems.append(
            Message("{quant} is left out: llama.cpp would not run it as a model with these flags.", quant=quant.name)
        )
        return None


def _offered(case: Case) -> list[Variant]:
    """A repository's models. In a folder, strangers may lie side by side, so only the same model's quants."""
    subject = case.subject
    if subject.listing.source.kind != "hub":
        return siblings(case)
    return [variant for variant in subject.listing.models if not variant.missing] or siblings(case)
