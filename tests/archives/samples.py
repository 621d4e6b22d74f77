"""Small archives of every kind, built in memory, and a short way to read one."""

import base64
import gzip
import io
import tarfile
import zipfile
import zlib

import brotli

from pagebeam import Failure, Record
from pagebeam.archives.reading import Reading
from pagebeam.archives.zstandard import zstd
from pagebeam.storage.listing import InputFile

PAGE = b"<!DOCTYPE html><title>Tides</title><p>High water is at six.</p></html>"
SEPARATOR = b"From ida@example.org Mon Mar  4 10:02:00 2024\n"


def page(number):
    return b"<html><p>Page %d. " % number + b"The tide turns at %d. " % number * (number % 7) + b"</p></html>"


def warc_record(block, kind=b"response", url=b"https://example.org/", fields=b"", length=None):
    media_type = b"" if b"Content-Type" in fields else b"Content-Type: application/http; msgtype=response\r\n"
    return (
        b"WARC/1.1\r\nWARC-Type: %s\r\nWARC-Record-ID: <urn:uuid:1>\r\nWARC-Date: 2024-03-18T06:00:00Z\r\n"
        b"WARC-Target-URI: %s\r\n%sContent-Length: %d\r\n\r\n%s\r\n\r\n"
    ) % (kind, url, media_type + fields, len(block) if length is None else length, block)


def http(body=PAGE, headers=b"Content-Type: text/html\r\n", status=b"200 OK"):
    return b"HTTP/1.1 %s\r\n%s\r\n%s" % (status, headers, body)


def response(body=PAGE, **options):
    return warc_record(http(body), **options)


def arc_record(block, url=b"http://example.org/", media_type=b"text/html"):
    return b"%s 192.0.2.1 20010318060000 %s %d\n%s\n" % (url, media_type, len(block), block)


ARC_HEADER = arc_record(
    b"1 0 Test\nURL IP-address Archive-date Content-type Archive-length\n", b"filedesc://a.arc", b"text/plain"
)


def chunked(body, size=16):
    pieces = [body[at : at + size] for at in range(0, len(body), size)]
    return b"".join(b"%x\r\n%s\r\n" % (len(piece), piece) for piece in [*pieces, b""])


def gz(data, level=9):
    return gzip.compress(data, level, mtime=0)


def zst(data, dictionary=None):
    return zstd.compress(data, options={zstd.CompressionParameter.checksum_flag: 1}, zstd_dict=dictionary)


CODINGS = {b"gzip": gz, b"deflate": zlib.compress, b"br": brotli.compress, b"zstd": zst}


def message(body=b"Hello.\n", headers=b""):
    return b"From: Ida <ida@example.org>\nTo: gus@example.com\n%s\n%s" % (headers, body)


def multipart(subtype, *parts, boundary=b"b"):
    """The Content-Type line, a blank line and the parts."""
    body = b"".join(b"--%s\n%s\n" % (boundary, part) for part in parts)
    return b'Content-Type: multipart/%s; boundary="%s"\n\n%s--%s--\n' % (subtype, boundary, body, boundary)


def mime(entity):
    return b"From: Ida <ida@example.org>\nTo: gus@example.com\n" + entity


def text(body, subtype=b"plain", headers=b""):
    return b"Content-Type: text/%s\n%s\n%s" % (subtype, headers, body)


def attachment(data, name=b"a.bin"):
    head = b"Content-Type: application/pdf\nContent-Transfer-Encoding: base64\n"
    return head + b'Content-Disposition: attachment; filename="%s"\n\n%s' % (name, base64.encodebytes(data))


RICH_MESSAGE = mime(
    b"Subject: =?utf-8?q?Zo=C3=A9?= =?koi8-r?b?7cnS?=\nDate: Mon, 4 Mar 2024 11:02:00 +0100\nMessage-ID: <1@a>\n"
    b'References: <0@a> <00@a>\nCc: Crew: "Reed, Gus" <gus@a.org>, zoe at a.org (Zoe);\nX-Gmail-Labels: A,"B,C"\n'
    + multipart(
        b"mixed",
        multipart(
            b"alternative",
            text(b"> Is it \n> far?\nbegin 644 a\n#86)C\n`\nend\n", b"plain; format=flowed; delsp=yes"),
            text(b"<p>caf=E9=\n</p>", b"html; charset=latin1", b"Content-Transfer-Encoding: quoted-printable\n"),
            boundary=b"c",
        ),
        attachment(b"%PDF-1"),
        b"Content-Type: image/png; name*0*=utf-8''%C3%A9; name*1=.png\nContent-Transfer-Encoding: x-uue\n\n#86)C\n",
        b"Content-Type: message/rfc822\n\n" + message(),
    )
)
SAVED_PAGE = b"From: <Saved by Blink>\nMIME-Version: 1.0\nDate: Mon, 4 Mar 2024 11:02:00 -0000\n" + multipart(
    b"related",
    text(PAGE, b"html", b"Content-Location: https://example.org/tides\n"),
    text(b"<p>A frame</p>", b"html", b"Content-Location: https://example.org/frame\n"),
)


class _Pipe(io.BytesIO):
    """A file that cannot seek, into which zipfile writes each member's size after its bytes."""

    def seek(self, *_):
        raise OSError


def zipped(members, method=zipfile.ZIP_DEFLATED, *, piped=False, zip64=False):
    file = _Pipe() if piped else io.BytesIO()
    with zipfile.ZipFile(file, "w", method) as archive:
        for name, data in members.items():
            with archive.open(name, "w", force_zip64=zip64) as member:
                member.write(data)
    return file.getvalue()


def tarred(members, layout=tarfile.PAX_FORMAT):
    file = io.BytesIO()
    with tarfile.open(fileobj=file, mode="w", format=layout) as archive:
        for name, data in members.items():
            header = tarfile.TarInfo(name)
            header.size = len(data)
            archive.addfile(header, io.BytesIO(data))
    return file.getvalue()


def framed(count=12):
    """By file name, the pieces of each kind of file whose records are framed one by one. Piece i holds page(i)."""
    warc = [response(page(i), url=b"https://example.org/%d" % i) for i in range(count)]
    arc = [arc_record(http(page(i)), b"http://example.org/%d" % i) for i in range(count)]
    return {
        "a.warc": warc,
        "a.warc.gz": list(map(gz, warc)),
        "a.warc.zst": list(map(zst, warc)),
        "a.arc": arc,
        "a.arc.gz": list(map(gz, arc)),
        "a.mbox": [SEPARATOR + message(page(i) + b"\n\n") for i in range(count)],
    }


def read(path, data=None):
    """All the items of a file, which is first written if `data` is given."""
    if data is not None:
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(data)
    return list(Reading(InputFile(str(path))))


def outcomes(items):
    """Each item in a word: `page`, a skip's reason, or `!` and a failure's reason."""
    return ["page" if isinstance(i, Record) else f"!{i.reason}" if isinstance(i, Failure) else i.reason for i in items]


def pages(items):
    return [item for item in items if isinstance(item, Record)]


def assert_storable(items, size):
    """What the tables need of any reading: valid Unicode, times that have a UTC, and for each page its own place."""
    for item in items:
        _assert_value(item)
        if getattr(item, "length", None) is not None and "!" not in item.source:
            assert 0 <= item.offset <= item.offset + item.length <= size
    places = [(record.source, record.offset, record.index) for record in pages(items)]
    assert len(set(places)) == len(places)


def _assert_value(value):
    if isinstance(value, str):
        value.encode()
    elif hasattr(value, "utctimetuple"):
        value.utctimetuple()
    elif isinstance(value, tuple):
        for each in value:
            _assert_value(each)
    elif hasattr(value, "__dataclass_fields__"):
        _assert_value(tuple(getattr(value, name) for name in value.__dataclass_fields__))
