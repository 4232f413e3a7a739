"""The front door: search, list, select and read, for every kind of source."""

import re
import threading
from collections.abc import Callable, Sequence
from contextlib import suppress
from dataclasses import replace
from pathlib import Path

from gguf_planner.core.cancel import NEVER, Cancel, Progress, no_progress
from gguf_planner.core.errors import Cancelled, PlannerError
from gguf_planner.core.message import Message, joined
from gguf_planner.core.model import Model
from gguf_planner.sources import ollama_store, selection
from gguf_planner.sources.cache import Cache
from gguf_planner.sources.headers import HeaderReader
from gguf_planner.sources.listing import Listing, Variant, arrange, group
from gguf_planner.sources.local import LocalPlace
from gguf_planner.sources.ollama_place import OllamaPlace
from gguf_planner.sources.place import Card, Contents, File, Place
from gguf_planner.sources.settings import HUB_TITLES, HubSettings, Page, Query, Sort
from gguf_planner.sources.source import Source, parse_source
from gguf_planner.sources.traits import role_of
from gguf_planner.system.folders import cache_folder
from gguf_planner.system.parallel import in_parallel

UNREACHABLE = frozenset(
    {
        "offline",
        "timeout",
        "connection-lost",
        "certificate",
        "proxy",
        "rate-limited",
        "server-error",
        "bad-reply",
        "forbidden",
    }
)
_ABSENT = frozenset({"repository-not-found", "revision-not-found"})
_STAGGER_SECONDS = 0.04
"""Between the starts of many loads. In step, their bursts of work would add up to a stall of the window."""
_MOST_IDENTIFIED = 12
_PROMPT_SECONDS = 5


class Sources:
    """Blocking, and safe to share between threads. Nothing of the network is imported until a source needs it."""

    def __init__(self, settings: HubSettings | None = None, cache: Path | None = None) -> None:
        self.settings = settings or HubSettings()
        self._cache = Cache(cache or cache_folder())
        self._headers = HeaderReader(self._cache)

    def search(
        self,
        words: str,
        hub: str | None = None,
        *,
        sort: Sort = "downloads",
        page: int = 1,
        page_size: int = 30,
        gguf_only: bool = True,
        cancel: Cancel = NEVER,
    ) -> Page:
        """With no `hub`, the first in the user's order that answers."""
        from gguf_planner.sources.hubs.registry import hub_named, hub_order

        query = Query(words=words.strip(), sort=sort, page=max(page, 1), page_size=page_size, gguf_only=gguf_only)
        failures: list[PlannerError] = []
        for key in [hub] if hub else hub_order(self.settings):
            asked = hub_named(key, self.settings)
            try:
                with asked.understanding():
                    found = asked.search(query, cancel)
            except PlannerError as error:
                failures.append(error)
            else:
                return replace(found, notices=(*_fallback_notice(failures, asked.key), *found.notices))
        raise failures[0]

    def conversions(self, source: Source, cancel: Cancel = NEVER) -> tuple[Card, ...]:
        """GGUF repositories made from a listing's `source`. Only an offer, so a failure gives none."""
        from gguf_planner.sources.hubs.registry import hub_named, hub_order

        if source.kind == "hub":
            hub = hub_named(source.hub or hub_order(self.settings)[0], self.settings, source.endpoint)
            with suppress(PlannerError), hub.understanding():
                return hub.conversions(source.repository, cancel)
        return ()

    def listing(self, source: Source | str, cancel: Cancel = NEVER) -> Listing:
        """As it is now, or as it was last seen if it cannot be reached. Roles come from names: see `identify`."""
        source = parse_source(source) if isinstance(source, str) else source
        failures: list[PlannerError] = []
        for place in self._places(source):
            try:
                listing = self._list(place, cancel)
            except PlannerError as error:
                if error.code not in UNREACHABLE | _ABSENT:
                    raise
                failures.append(error)
            else:
                return replace(listing, notices=(*_fallback_notice(failures, place.source.hub), *listing.notices))
        raise failures[0]

    def cached_listing(self, source: Source) -> Listing | None:
        """The last listing seen, at once and with no request: something to show while `listing` runs."""
        for place in self._places(source) if source.kind in ("hub", "url") else ():
            if contents := self._cache.contents(place.identity):
                return replace(_listing(place, contents), cached=True)
        return None

    def identify(self, listing: Listing, cancel: Cancel = NEVER, only: Sequence[Variant] | None = None) -> Listing:
        """Settle by their headers the roles that names leave in doubt. One that cannot be read keeps its guess."""

        def settled(variant: Variant, inner: Cancel) -> Variant:
            with suppress(PlannerError):
                role = role_of(self.load(listing, variant, cancel=inner))
                return replace(variant, role=role, certain=True)
            return variant

        doubtful = [variant for variant in (listing.variants if only is None else only) if not variant.certain]
        if not doubtful:
            return listing
        doubtful = sorted(doubtful, key=lambda variant: variant.bytes)[:_MOST_IDENTIFIED]  # side files are small
        known = {variant.files: variant for variant in in_parallel(settled, doubtful, cancel)}
        variants = [known.get(variant.files, variant) for variant in listing.variants]
        return replace(listing, variants=arrange(variants, one_repository=listing.source.kind == "hub"))

    def select(self, listing: Listing, selector: str | None = None, cancel: Cancel = NEVER) -> Variant:
        """What `selector` names, else what the source names, else the usual default quant."""
        found = selection.candidates(listing, selector)
        if found[1:]:
            listing = self.identify(listing, cancel, only=found)
        elif found and not found[0].certain and listing.models[1:] and not (selector or selection.wanted(listing)):
            listing = self.identify(listing, cancel)
        return selection.select(listing, selector)

    def load(
        self, listing: Listing, variant: Variant, progress: Progress = no_progress, cancel: Cancel = NEVER
    ) -> Model:
        """The model from its shards' headers. For its projector, load `variant.projector`."""
        return self._headers.model(listing.place, variant, progress, cancel)

    def cached_model(self, listing: Listing, variant: Variant) -> Model | None:
        """As `load`, where that needs no request."""
        with suppress(PlannerError):
            return self._headers.cached_model(listing.place, variant)
        return None

    def load_each(
        self,
        listing: Listing,
        variants: Sequence[Variant],
        loaded: Callable[[Variant, Model | PlannerError], object] = lambda variant, result: None,
        cancel: Cancel = NEVER,
    ) -> list[Model | PlannerError]:
        """Many at once, where one failure spoils no other. `loaded` hears of each as it ends, on any thread."""
        starting = threading.Lock()

        def load(variant: Variant, inner: Cancel) -> Model | PlannerError:
            result: Model | PlannerError
            if (cached := self.cached_model(listing, variant)) is None:
                with starting:
                    inner.sleep(_STAGGER_SECONDS)
            try:
                result = cached or self.load(listing, variant, cancel=inner)
            except PlannerError as error:
                result = error
            loaded(variant, result)
            return result

        return in_parallel(load, variants, cancel)

    def header_bytes(self, listing: Listing, variant: Variant, cancel: Cancel = NEVER) -> list[bytes]:
        """Each shard's raw header, up to where its weights start. Raw pieces have one between them."""
        return self._headers.raw(listing.place, variant, cancel)

    def read(self, listing: Listing, file: File, offset: int, size: int, cancel: Cancel = NEVER) -> bytes:
        """A range of any listed file, cached. Shorter than `size` only at the file's end."""
        key = listing.place.cache_key(file)
        key = key and f"{key} {offset}+{size}"
        if (data := self._cache.ranges.get(key)) is None:
            data = listing.place.read(file, offset, size, cancel)
            self._cache.ranges.put(key, data)
        return data

    def _places(self, source: Source) -> Sequence[Place]:
        if source.kind == "local":
            pulled = ollama_store.owner_of(Path(source.location), source.repository)
            return [OllamaPlace(source, pulled) if pulled else LocalPlace(source)]
        if source.kind == "ssh":
            from gguf_planner.sources.ssh import SshPlace

            return [SshPlace(source)]
        if source.kind == "search":
            message = Message(
                "{location!r} is not a file, a folder, a repository or an address.", location=source.location
            )
            next_step = Message("Check the path, write owner/repo:QUANT, or search for it.")
            raise PlannerError("not-a-source", message, next_step)
        from gguf_planner.sources.hubs.registry import web_places

        return web_places(source, self.settings)

    def _list(self, place: Place, cancel: Cancel) -> Listing:
        known = self._cache.contents(place.identity)
        if known and re.fullmatch(r"[0-9a-f]{40}|[0-9a-f]{64}", place.source.revision or ""):
            return _listing(place, known)  # a commit never changes
        try:
            contents = _promptly(place, cancel) if known and place.source.kind != "ssh" else place.contents(cancel)
        except PlannerError as error:
            if not known or error.code not in UNREACHABLE:
                raise
            notice = joined((error.message, Message("This is the cached copy from the last look.")))
            return replace(_listing(place, known), cached=True, notices=(notice,))
        if contents != known:
            self._cache.keep_contents(place.identity, contents)
        return _listing(place, contents)


def _promptly(place: Place, cancel: Cancel) -> Contents:
    """With a copy to fall back on, a slow or rate-limiting server is not worth the usual wait."""
    inner = Cancel()
    timer = threading.Timer(_PROMPT_SECONDS, inner.cancel)
    timer.daemon = True
    with cancel.calling(inner.cancel):
        timer.start()
        try:
            return place.contents(inner)
        except Cancelled:
            cancel.check()
            raise PlannerError("timeout", Message("The server is slow to answer.")) from None
        finally:
            timer.cancel()


def _listing(place: Place, contents: Contents) -> Listing:
    if isinstance(place, OllamaPlace):  # its manifest tells what names do elsewhere
        variants = place.variants
    else:
        variants = group(contents.files, contents.chosen, one_repository=place.source.kind == "hub")
    return Listing(
        source=place.source,
        place=place,
        files=contents.files,
        variants=variants,
        card=contents.card,
        chosen=contents.chosen,
    )


def _fallback_notice(failures: Sequence[PlannerError], hub: str | None) -> tuple[str, ...]:
    return (
        (Message("{cause} Using {hub} instead.", cause=failures[0].message, hub=HUB_TITLES[hub]),)
        if failures and hub
        else ()
    )
