"""Finding a record again by its row."""

import pytest

import pagebeam
from tests.archives.samples import PAGE, RICH_MESSAGE, SAVED_PAGE, framed, gz, read, response, tarred, zipped

FILES = {name: b"".join(pieces) for name, pieces in framed(3).items()}
FILES |= {"a.eml": RICH_MESSAGE, "a.mhtml": SAVED_PAGE, "hello!.html": PAGE}
FILES |= {"a.zip": zipped(FILES), "a.tar": tarred({"in!side.zip": zipped(FILES)})}


@pytest.mark.parametrize("name", FILES)
def test_each_record_is_found_again(tmp_path, name):
    records = read(tmp_path / name, FILES[name])
    assert records
    assert [pagebeam.read_record(r.source, r.offset, r.length) for r in records] == records


def test_damaged_record_comes_back_as_it_is_stored(tmp_path):
    good = gz(response())
    bad = good[:40] + bytes(20) + good[60:]
    failure = read(tmp_path / "a", good + bad + good)[1]
    record = pagebeam.read_record(failure.source, failure.offset, failure.length)
    assert (record.body, record.content_type) == (bad, "application/octet-stream")


@pytest.mark.parametrize(
    ("name", "offset", "length", "cause"),
    [
        ("gone", 0, 9, "cannot read"),
        ("a.warc", 5, 9, "has the file changed"),
        ("a.warc", 10**9, 9, "has the file changed"),
        ("a.warc", None, None, "one stream"),
        ("a.zip!gone", 0, 9, "no member"),
    ],
)
def test_a_wrong_place_is_an_error_that_says_why(tmp_path, name, offset, length, cause):
    for made in ("a.warc", "a.zip"):
        (tmp_path / made).write_bytes(FILES[made])
    with pytest.raises(pagebeam.PagebeamError, match=cause):
        pagebeam.read_record(f"{tmp_path}/{name}", offset, length)
