"""How many requests reading and writing take: `python benchmarks/storage_requests.py`. It needs the extra `test`.

All servers are local. The pauses between tries are added up, and not waited for.
"""

import logging
import os
import random
import sys
import tempfile
from collections import Counter
from pathlib import Path
from unittest import mock

from timing import print_table, run_python

sys.path.insert(0, str(Path(__file__).resolve().parents[1]))

from pagebeam.archives.reading import Reading
from pagebeam.storage import http_requests
from pagebeam.storage.listing import InputFile
from tests.archives.samples import gz, http, page, response, warc_record
from tests.storage.stores import gcs_bucket, s3_bucket
from tests.storage.web_server import web_server

FILES = 10
PICTURE = warc_record(http(random.Random(1).randbytes(200_000), b"Content-Type: image/png\r\n"))
ONE_MEGABYTE = gz(response()) + gz(PICTURE, 1) * 5


def over_http(scratch: Path) -> None:
    rows, chance = [], random.Random(1)
    with web_server() as server:
        url = f"{server.url}/a.warc.gz"
        server.files["/a.warc.gz"] = ONE_MEGABYTE * 100
        for status, share in ((503, 0.7), (403, 0.02)):
            server.faults, server.requests = [status if chance.random() < share else None for _ in range(9999)], []
            with mock.patch.object(http_requests, "sleep", (pauses := []).append):
                complete = sum(len(list(Reading(InputFile(url)))) == 600 for _ in range(FILES))
            rows.append([f"{FILES} files of 100 MB, {share:.0%} {status}", complete, len(server.requests), sum(pauses)])

        server.faults, server.files["/a.warc.gz"] = [], ONE_MEGABYTE * 1000
        (scratch / "list").write_text(url)
        for name, given in (("a job on a 1 GB URL", url), ("a job on a listed 1 GB URL", f"@{scratch / 'list'}")):
            server.requests.clear()
            run_python("-m", "pagebeam", "run", given, "-o", scratch / "out", "--overwrite")
            rows.append([name, 1, len(server.requests), 0])
    print_table(["over HTTP", "files complete", "requests", "seconds of pauses"], rows)


def on_object_stores() -> None:
    rows = []
    for name, make_bucket in (("S3", s3_bucket), ("Cloud Storage", gcs_bucket)):
        with make_bucket() as (url, storage, requests):
            storage.put_bytes(b"".join(gz(response(page(number))) for number in range(100)), f"{url}/in/a.warc.gz")
            command = "-m", "pagebeam", "run", f"{url}/in/", "-o", f"{url}/out"
            for job, flags in (("one unit", ()), ("again, with nothing to do", ()), ("--overwrite", ("--overwrite",))):
                requests.clear()
                run_python(*command, *flags, "--", *storage.flags)
                count, kinds = len(requests), ", ".join(f"{n} {method}" for method, n in Counter(requests).items())
                rows.append([name, job, len(storage.list_files(f"{url}/out")), count, kinds])
    print_table(["store", "job", "objects in the output", "requests", "by method"], rows)


if __name__ == "__main__":
    os.environ.update(AWS_EC2_METADATA_DISABLED="true", NO_GCE_CHECK="true", AWS_DEFAULT_REGION="us-east-1")
    logging.disable()
    on_object_stores()
    with tempfile.TemporaryDirectory() as folder:
        over_http(Path(folder))
