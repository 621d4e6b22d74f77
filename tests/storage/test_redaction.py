"""No credential is left in the name of an input."""

import pytest

from pagebeam.storage.redaction import redact


@pytest.mark.parametrize(
    ("url", "shown"),
    [
        ("https://abc:SECRET@example.org:8080/a", "https://redacted-ba7816bf8f01@example.org:8080/a"),
        ("https://:SE@CRET@example.org/a#SECRET", "https://example.org/a"),
        (
            "https://example.org/get?file=crawl/a.warc.gz&download",
            "https://example.org/get?file=crawl/a.warc.gz&download",
        ),
        ("s3://AKIA:SE/CR#ET@bucket/a?b", "s3://bucket/a?b"),
        ("https://example.org/a?AWSAccessKeyId=SECRET&Expires=1&Signature=SECRET", "https://example.org/a"),
        ("https://example.org/a?sv=2024&se=2025&sp=r&sig=SECRET&page=2", "https://example.org/a?page=2"),
        ("https://example.org:8080/mail/ida@example.org", "https://example.org:8080/mail/ida@example.org"),
        ("@https://example.org/paths.gz?X-Goog-Signature=SECRET", "@https://example.org/paths.gz"),
        ("/home/ida/a?token=1", "/home/ida/a?token=1"),
    ],
)
def test_redact(url, shown):
    assert redact(url) == shown


@pytest.mark.parametrize(
    "url",
    [
        *(f"https://example.org/get?{name}={{}}" for name in ("api_key", "pass", "pw", "t", "md5", "sig", "id")),
        "https://example.org/get?{}",
        "https://example.org/get?{}==",
        "https://example.org/get?path=/a%3Ftoken%3D{}",
        "https://example.org/get?part=1;token={}",
        "https://example.org/get;jsessionid={}",
        "https://{}:x@example.org/get",
    ],
)
def test_unknown_values_are_hidden_but_still_tell_files_apart(url):
    first, second = redact(url.format("SECRET1")), redact(url.format("SECRET2"))
    assert first != second
    assert "SECRET" not in first
    assert redact(first) == first
