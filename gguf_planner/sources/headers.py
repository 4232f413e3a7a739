"""A variant's GGUF headers: from the cache, else from its place, all shards at once."""

import threading
from collections.abc import Sequence
from dataclasses import replace
from itertools import count
from weakref import WeakKeyDictionary

from gguf_planner.core.cancel import Cancel, Progress
from gguf_planner.core.errors import PlannerError
from gguf_planner.core.message import Message, first_few
from gguf_planner.core.model import Model
from gguf_planner.core.right_of_way import RIGHT_OF_WAY
from gguf_planner.core.units import MIB
from gguf_planner.formats.gguf_header import Header, read_header
from gguf_planner.formats.gguf_model import assemble
from gguf_planner.sources.cache import Cache
from gguf_planner.sources.listing import Variant
from gguf_planner.sources.place import File, Place
from gguf_planner.system.parallel import in_parallel

Shard = Sequence[File]
"""One GGUF: a file, or the raw pieces that make one."""

_MOST_REMEMBERED = 16 * MIB


class HeaderReader:
    def __init__(self, cache: Cache) -> None:
        self._cache = cache
        self._parsing = threading.Lock()
        """Parsers could only take turns anyway, and a crowd of them would starve the window's thread."""
        self._last_fetched: tuple[str | None, dict[int, bytes]] = (None, {})
        """The ranges of the last first shard. A second opinion on that model then need not fetch them again."""
        self._models: WeakKeyDictionary[Place, dict[Variant, Model]] = WeakKeyDictionary()
        """While a listing is in use. What is worked out from a model is kept with that object, so it must stay one."""

    def model(self, place: Place, variant: Variant, progress: Progress, cancel: Cancel) -> Model:
        shards, done = _shards(variant), count(2)

        def header(shard: Shard, inner: Cancel) -> Header:
            found = self._header(place, shard, inner, remember=shard is shards[0] and variant.role != "projector")
            if (number := next(done)) <= len(shards):
                progress(Message("Reading header, shard {number} of {count}", number=number, count=len(shards)))
            return found

        first = Message("Reading header, shard {number} of {count}", number=1, count=len(shards))
        progress(first if shards[1:] else Message("Reading header"))
        known = self._known(place, shards)
        return known.get(variant) or known.setdefault(variant, _assembled(variant, in_parallel(header, shards, cancel)))

    def cached_model(self, place: Place, variant: Variant) -> Model | None:
        shards = _shards(variant)
        if variant in (known := self._known(place, shards)):
            return known[variant]
        headers = [header for shard in shards if (header := self._cache.header(_key(place, shard), shard[0].name))]
        return known.setdefault(variant, _assembled(variant, headers)) if len(headers) == len(shards) else None

    def raw(self, place: Place, variant: Variant, cancel: Cancel) -> list[bytes]:
        def raw_header(shard: Shard, inner: Cancel) -> bytes:
            key = _key(place, shard)
            if (data := self._cache.ranges.get(key)) is None:
                length = self._header(place, shard, inner, remember=True).data_offset
                last_key, ranges = self._last_fetched
                data = _filled(place, shard, length, ranges if key and key == last_key else {}, inner)
                self._cache.ranges.put(key, data)
            return data

        return in_parallel(raw_header, _shards(variant), cancel)

    def _known(self, place: Place, shards: Sequence[Shard]) -> dict[Variant, Model]:
        if not all(_key(place, shard) for shard in shards):  # it may have changed
            return {}
        return self._models.setdefault(place, {})

    def _header(self, place: Place, shard: Shard, cancel: Cancel, *, remember: bool) -> Header:
        key, name = _key(place, shard), shard[0].name
        if header := self._cache.header(key, name):
            return header
        ranges: dict[int, bytes] = {}

        def read(offset: int, size: int) -> bytes:
            self._parsing.release()
            try:
                data = _read(place, shard, offset, size, cancel)
            finally:
                self._parsing.acquire()
            cancel.check()
            if key and remember and offset + size <= _MOST_REMEMBERED:
                ranges[offset] = data
            return data

        skipper = self._cache.ranges if key else None  # a local file is quick to read, and so is checked whole
        with self._parsing:
            header = read_header(read, sum(file.size for file in shard), name, skipper)
            RIGHT_OF_WAY.give()
            self._cache.keep_header(key, header)
        if ranges:
            self._last_fetched = (key, ranges)
        return header


def check_whole(variant: Variant) -> None:
    if variant.missing:
        names = first_few(variant.missing, 3)
        message = Message("A shard is missing beside {file}: {names}.", file=variant.files[0].name, names=names)
        next_step = Message("All the shards must be in one folder, under their own names.")
        raise PlannerError("missing-shard", message, next_step)


def _assembled(variant: Variant, headers: Sequence[Header]) -> Model:
    model = assemble(headers)
    if variant.split != "pieces":
        return model
    warning = Message("This quant comes in raw pieces, which llama.cpp loads only once joined. Downloading joins them.")
    return replace(model, warnings=(*model.warnings, warning))


def _shards(variant: Variant) -> list[Shard]:
    check_whole(variant)
    return [variant.files] if variant.split == "pieces" else [(file,) for file in variant.files]


def _key(place: Place, shard: Shard) -> str | None:
    keys = [key for file in shard if (key := place.cache_key(file))]
    return " ".join(keys) if len(keys) == len(shard) else None


def _read(place: Place, shard: Shard, offset: int, size: int, cancel: Cancel) -> bytes:
    data = b""
    for file in shard:
        if offset < file.size and len(data) < size:
            data += place.read(file, offset, size - len(data), cancel)
        offset = max(offset - file.size, 0)
    return data


def _filled(place: Place, shard: Shard, length: int, ranges: dict[int, bytes], cancel: Cancel) -> bytes:
    """The first `length` bytes, fetching only the gaps that the parser skipped."""
    data = bytearray()
    for offset, known in (*sorted(item for item in ranges.items() if item[0] < length), (length, b"")):
        if offset > len(data):
            data += _read(place, shard, len(data), offset - len(data), cancel)
        data += known[len(data) - offset :]
    return bytes(data[:length])
