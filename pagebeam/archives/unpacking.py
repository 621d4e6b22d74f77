"""From a file, through its layers of compression and packing, to the reader of its format."""

from collections.abc import Iterator
from contextlib import nullcontext
from functools import partial

from pagebeam.archives.compression import Members
from pagebeam.archives.faults import failure
from pagebeam.archives.identify import Identified, identify
from pagebeam.archives.opened import Opened
from pagebeam.archives.options import ReadOptions
from pagebeam.archives.record import Failure, Item, without_place
from pagebeam.archives.span import Span
from pagebeam.archives.web import framing
from pagebeam.errors import LimitError
from pagebeam.storage.byte_sources import Source, Stream, saved
from pagebeam.storage.errors import DamageError

MAX_LAYERS = 4


class Unpacker:
    """Reads one input and all the files inside it.

    `unknown` collects the names of those that are of no known format. `lacks_extra` says that one could not be read
    because an extra of the package is not installed.
    """

    def __init__(self, options: ReadOptions) -> None:
        self.options = options
        self.unknown: list[str] = []
        self.lacks_extra = False

    def read(self, raw: Source, found: Identified, name: str, span: Span, layers: int = 0) -> Iterator[Item]:
        """Return the items of a file whose format is known. It lies inside `layers` other files."""
        if found.dialect and found.codec:
            items = framing.read_compressed(raw, found.codec, found.dialect, name, span, self.options)
            return _to_the_end(items, raw, name)
        if found.codec:  # a position in the decompressed stream is no place in the file
            stream = Stream(iter(Members(raw, found.codec)))
            items = _to_the_end(self._read_plain(stream, found, name, Span(), layers), stream, name)
            return (without_place(item, index) for index, item in enumerate(items))
        return _to_the_end(self._read_plain(raw, found, name, span, layers), raw, name)

    def _read_plain(self, source: Source, found: Identified, name: str, span: Span, layers: int) -> Iterator[Item]:
        format, inner = found.format, partial(self._read_inner, layers + 1)
        assert format
        must_save = format.random_access and source.size is None
        try:
            with saved(source.chunks()) if must_save else nullcontext(source) as readable:
                yield from format.read(Opened(readable, name, found.head, span, self.options, self.unknown, inner))
        except ModuleNotFoundError:
            if not format.extra:
                raise
            self.lacks_extra = True
            advice = f"{format.name} files need the extra `{format.extra}`: pip install 'pagebeam[{format.extra}]'"
            raise DamageError(advice, "unsupported") from None

    def _read_inner(self, layers: int, source: Source, name: str) -> Iterator[Item]:
        if layers > MAX_LAYERS:
            raise LimitError(f"archives nest deeper than the limit of {MAX_LAYERS} levels")
        try:
            found = identify(source, name, self.options)
        except DamageError as damage:
            yield failure(damage, name)
            return
        if found.format:
            yield from self.read(source, found, name, Span(), layers)
        elif source.damage:
            yield failure(source.damage, name)
        else:
            self.unknown.append(name)


def _to_the_end(items: Iterator[Item], source: Source, name: str) -> Iterator[Item]:
    """Yield the items, and then a failure for what ended them early, unless the last item is that failure."""
    last = None
    try:
        for last in items:
            yield last
    except (DamageError, LimitError) as error:
        yield failure(error, name)
    else:
        if source.damage and not (isinstance(last, Failure) and last.reason in ("damaged", "cut_short")):
            yield failure(source.damage, name)
