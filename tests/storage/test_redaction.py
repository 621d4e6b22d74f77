"""No credential is left in the name of an input."""

import pytest

from pagebeam.storage.redaction import redact


@pytest.mark.parametrize(
    ("url", "shown"),
    [
        ("https://ida:SECRET@example.org:8080/a", "https://example.org:8080/a"),
        ("https://SECRET@example.org/a#SECRET", "https://example.org/a"),
        ("https://ida:SE@CRET@example.org/a", "https://example.org/a"),
        ("s3://AKIA:SE/CR#ET@bucket/a?b", "s3://bucket/a?b"),
        ("https://example.org/a?AWSAccessKeyId=SECRET&Expires=1&Signature=SECRET", "https://example.org/a"),
        ("https://example.org/a?sv=2024&se=2025&sp=r&sig=SECRET&page=2", "https://example.org/a?page=2"),
        ("https://example.org/a?password=SECRET", "https://example.org/a"),
        ("https://example.org:8080/mail/ida@example.org", "https://example.org:8080/mail/ida@example.org"),
        ("@https://ida:SECRET@example.org/paths.gz?sig=SECRET", "@https://example.org/paths.gz"),
        ("/home/ida/a?token=1", "/home/ida/a?token=1"),
    ],
)
def test_redact(url, shown):
    assert redact(url) == shown


def test_tokens_are_hidden_but_still_tell_files_apart():
    first, second = (redact(f"https://example.org/get?api_key={key}") for key in ("SECRET1", "SECRET2"))
    assert first != second
    assert "SECRET" not in first
    assert redact(first) == first
