"""Fuzz the readers with atheris, by hand: `python -m tests.archives.fuzz TARGET CORPUS -max_total_time=600`.

The targets are web, bodies, mail and containers. CORPUS is a scratch folder, which is given seeds and keeps what is
found. Further arguments go to libFuzzer.
"""

import importlib
import pkgutil
import sys
import tarfile
import tempfile
import zipfile
from pathlib import Path


def targets():
    """For each target: its seeds, and the files that it makes of an input."""
    from tests.archives import samples as s

    def web(data):
        pieces = data.split(b"|")[:8]  # checksums stop most mutations of compressed bytes, so compress them here too
        compressed = b"".join(map(s.gz if len(data) % 2 else s.zst, pieces))
        return {"a.arc" if b"http://" in data else "a.warc": data, "b.warc.gz": compressed}

    framed = s.framed(3)
    web_seeds = [b"".join(pieces) for pieces in framed.values()]
    web_seeds += [b"|".join(framed["a.warc"]), b"|".join([s.ARC_HEADER, *framed["a.arc"]])]
    body_seeds = [s.http(s.PAGE, b"Content-Range: bytes 0-9/99\r\nContent-Length: 99\r\n", b"206 Part")]
    for name, code in s.CODINGS.items():
        headers = b"Content-Type: text/html; charset=utf-8\r\nContent-Encoding: %s\r\n" % name
        body_seeds.append(s.http(code(s.PAGE), headers))
        body_seeds.append(s.http(s.chunked(code(s.PAGE)), headers + b"Transfer-Encoding: chunked\r\n"))
    mbox = b"".join(framed["a.mbox"]) + s.SEPARATOR + s.message(b">From me\n", b"Content-Length: 9\n")
    members = {"a.html": s.PAGE, "é" * 60 + "/cur/1": s.message(), "a.warc.gz": framed["a.warc.gz"][0]}
    packed = [s.zipped(members, how, piped=piped, zip64=piped) for how in (0, zipfile.ZIP_DEFLATED) for piped in (0, 1)]
    packed += [s.tarred(members, layout).rstrip(b"\0") for layout in (tarfile.PAX_FORMAT, tarfile.GNU_FORMAT)]
    return {
        "web": (web_seeds, web),
        "bodies": (body_seeds, lambda data: {"a.warc": s.warc_record(data)}),
        "mail": (
            [s.RICH_MESSAGE, s.SEPARATOR + s.RICH_MESSAGE, s.SAVED_PAGE, mbox, s.PAGE],
            lambda data: {"a.eml" if len(data) % 2 else "a.mbox": data},
        ),
        "containers": ([*packed, s.zipped({"in.zip": packed[0]})], lambda data: {"a": data, "a.gz": s.gz(data)}),
    }


def main(target, corpus, *flags):
    import atheris

    with atheris.instrument_imports(include=["pagebeam.archives"]):
        package = importlib.import_module("pagebeam.archives")
        for module in pkgutil.walk_packages(package.__path__, "pagebeam.archives."):
            if not module.name.endswith(("remote", "download")):
                importlib.import_module(module.name)
    from tests.archives.samples import assert_storable, read

    seeds, files_of = targets()[target]
    Path(corpus).mkdir(parents=True, exist_ok=True)
    for number, seed in enumerate(seeds):
        Path(corpus, f"seed-{number}").write_bytes(seed)

    with tempfile.TemporaryDirectory() as scratch:

        def read_one(data):
            for name, content in files_of(data).items():
                assert_storable(read(Path(scratch, name), content), len(content))

        atheris.Setup([sys.argv[0], corpus, f"-artifact_prefix={corpus}/", "-max_len=8192", *flags], read_one)
        atheris.Fuzz()


if __name__ == "__main__":
    main(*sys.argv[1:])
