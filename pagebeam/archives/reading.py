"""Reading one input file, or a byte range of it."""
import sys
from pagebeam.archives import compression, files, sniff
from pagebeam.archives.faults import DamageError
from pagebeam.archives.record import Failure, Record
from pagebeam.archives.sources import Stream
from pagebeam.archives.span import Span
from pagebeam.archives.web import framing, heads


def _kind(raw):
    codec = compression.codec_of(raw)
    head = (Stream(iter(compression.Members(raw, codec))) if codec else raw).read(0, 65536)
    return codec, head, next((d for d in (heads.WARC, heads.ARC) if d.starts(head)), None)


def splittable(file):
    with files.open_source(file.path) as raw:
        return _kind(raw)[2] is not None


class Reading:
    def __init__(self, file, start=0, end=None, *, exact=False, growing=False):
        self.file, self.unknown, self.failed = file, [], False
        self._span = Span(start, sys.maxsize if end is None else end, exact or not start, growing)

    started = property(lambda self: self._span.started)
    stopped = property(lambda self: self._span.stopped)

    def __iter__(self):
        name = self.file.source
        with files.open_source(self.file.path) as raw:
            codec, head, dialect = _kind(raw)
            self._span.stopped = raw.size
            if dialect and codec:
                yield from framing.read_compressed(raw, codec, dialect, name, self._span)
            elif dialect:
                yield from framing.read_plain(raw, dialect, name, self._span)
            elif sniff.is_html(head):
                yield Record(raw.read(0, raw.size), content_type="text/html", source=name, offset=0, length=raw.size)
            elif self.file.named:
                self.failed = True
                yield Failure(stage="read", reason="unknown_format", message="no known format", source=name)
            else:
                self.unknown.append(name)
