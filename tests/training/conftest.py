import json

import pytest

WORDS = ["rope", "tar", "oak", "keel", "mast", "tide", "quay", "sail", "wind", "salt", "gull"]


@pytest.fixture(scope="session")
def labelled(tmp_path_factory):
    """A folder with one set of invented pages, on each of which the true text is the part named `ballast`."""
    folder = tmp_path_factory.mktemp("corpus") / "invented"
    folder.mkdir()
    with (folder / "pages.warc").open("w", newline="") as warc, (folder / "truth.jsonl").open("w") as truth:
        for n in range(24):
            texts = [
                " ".join(WORDS[(n + p + i * (p + 1)) % len(WORDS)] + "abcdefgh"[p] for i in range(60)) for p in range(6)
            ]
            parts = [
                f'<div class="{name}"><p>{"<p>".join(texts[at : at + 3])}</div>'
                for name, at in (("ballast", 0), ("story", 3))
            ]
            body = "".join(parts[:: 1 if n % 2 else -1])
            warc.write(
                f"WARC/1.1\r\nWARC-Type: resource\r\nWARC-Record-ID: <urn:{n}>\r\nWARC-Target-URI: https://site{n}.example/\r\n"
                f"Content-Type: text/html\r\nContent-Length: {len(body)}\r\n\r\n{body}\r\n\r\n"
            )
            print(json.dumps({"record_id": f"urn:{n}", "text": "\n".join(texts[:3])}), file=truth)
    return folder.parent
