"""Which parts are the body, and their text."""

import email.policy
from email.headerregistry import Address
from email.message import EmailMessage

import pytest
from hypothesis import given
from hypothesis import strategies as st

from pagebeam.archives.mail import mime as parts
from pagebeam.archives.mail.message import mail_record
from pagebeam.archives.mail.values import Attachment
from tests.archives.samples import (
    PAGE,
    RICH_MESSAGE,
    SAVED_PAGE,
    SEPARATOR,
    attachment,
    message,
    mime,
    multipart,
    outcomes,
    read,
    text,
)

PLAIN, HTML = text(b"plain"), text(b"<p>rich</p>", b"html")
BASE64, QUOTED = (b"Content-Transfer-Encoding: %s\n" % name for name in (b"BASE64", b"quoted-printable"))
ATTACHED = b'Content-Disposition: attachment; filename="a.html"\n'
BODIES = {
    "html wins": (multipart(b"alternative", PLAIN, HTML), "<p>rich</p>"),
    "html first": (multipart(b"alternative", HTML, PLAIN), "<p>rich</p>"),
    "empty html": (multipart(b"alternative", PLAIN, text(b"", b"html")), "plain"),
    "html without text": (
        multipart(b"alternative", PLAIN, text(b"<style>p{}</style><body>&nbsp;<img src=cid:1></body>", b"html")),
        "plain",
    ),
    "a gateway's own html": (multipart(b"alternative", PLAIN, HTML, text(b"Scanned", b"html")), "<p>rich</p>"),
    "a footer with a token after base64": (
        text(b"cGxhaW4=\n-- \nLeave: https://a.org/" + b"0f" * 32, headers=BASE64),
        "plain-- \nLeave: https://a.org/" + "0f" * 32,
    ),
    "amp": (multipart(b"alternative", PLAIN, HTML, text(b"amp", b"x-amp-html")), "<p>rich</p>"),
    "invitation": (multipart(b"alternative", PLAIN, text(b"BEGIN:VCALENDAR", b"calendar")), "plain"),
    "texts round a file": (multipart(b"mixed", PLAIN, attachment(b"x"), text(b"more")), "plain\n\nmore"),
    "attached html": (multipart(b"mixed", PLAIN, text(PAGE, b"html", ATTACHED)), "plain"),
    "only a file": (attachment(b"x"), ""),
    "bounce": (multipart(b"report", PLAIN, b"Content-Type: message/rfc822\n\n" + mime(HTML)), "plain"),
    "digest": (multipart(b"digest", PLAIN, b"\n" + message()), "plain"),
    "part with no header": (multipart(b"mixed", b"\nplain"), "plain"),
    "no closing boundary": (multipart(b"mixed", PLAIN).removesuffix(b"--b--\n"), "plain"),
    "inner never closed": (
        multipart(b"mixed", multipart(b"related", PLAIN, boundary=b"bb")[:-7], attachment(b"x")),
        "plain",
    ),
    "boundary in brackets": (multipart(b"mixed", PLAIN, boundary=b"<<a b>>"), "plain"),
    "bare boundary": (multipart(b"mixed", PLAIN, boundary=b"--=_a/b").replace(b'"', b""), "plain"),
    "other boundary": (multipart(b"mixed", PLAIN).replace(b'"b"', b'"c"'), "plain"),
    "no parts": (b"Content-Type: multipart/mixed; boundary=b\n\nplain", "plain"),
    "lost indent": (multipart(b"mixed", PLAIN).replace(b"; ", b";\n"), "plain"),
    "no blank line": (b"Subject: s\nplain", "plain"),
    "base64 without padding": (text(b"cGxh\naW4", headers=BASE64), "plain"),
    "base64 padded by line": (text(b"cA==\nbGFpbg==", headers=BASE64), "plain"),
    "sloppy quoted-printable": (text(b"a=3db = \nc==d =zz", headers=QUOTED), "a=b c==d =zz"),
    "flowed": (text(b"one \ntwo\n> a \n> b\n", b"plain; Format=Flowed"), "one two\n> a b"),
    "flowed delsp": (text(b"pla \nin", b"plain; format=flowed; delsp=yes"), "plain"),
    "enriched": (text(b"<bold>a</bold> << b", b"enriched"), "a < b"),
    "uuencoded file": (text(b"plain\nbegin 644 a\n#86)C\n`\nend\n"), "plain"),
    "utf-7": (text(b"caf+AOk-", b"plain; charset=utf-7"), "café"),
    "false label": (text("café".encode(), b"plain; charset=iso-8859-1"), "café"),
    "a charset for each part": (
        multipart(b"mixed", text(b"\xed\xc9\xd2", b"plain; charset=koi8-r"), text(b"caf\xe9", b"plain; charset=l1")),
        "Мир\n\ncafé",
    ),
}


@pytest.mark.parametrize("line_end", [b"\n", b"\r\n"])
@pytest.mark.parametrize(("entity", "body"), BODIES.values(), ids=BODIES)
def test_body(tmp_path, entity, body, line_end):
    [record] = read(tmp_path / "a", mime(entity).replace(b"\n", line_end))
    assert record.body.strip() == body
    assert record.content_type == ("text/html" if "<p>" in body else "text/plain")


def test_plain_text_beside_html_stays_text_and_gets_its_links(tmp_path):
    [record] = read(tmp_path / "a", mime(multipart(b"mixed", HTML, text(b"Leave <b> at https://a.org/"))))
    assert 'Leave &lt;b&gt; at <a href="https://a.org/">' in record.body


def test_attachments_are_listed_and_forwarded_text_is_kept(tmp_path):
    [record] = read(tmp_path / "a", RICH_MESSAGE)
    assert record.message.attachments == (
        Attachment("a.bin", "application/pdf", 6),
        Attachment("é.png", "image/png", 3),
        Attachment(None, "message/rfc822", len(message())),
    )
    assert record.message.forwarded == (("text/plain", "From: Ida <ida@example.org>"), ("text/plain", "Hello.\n"))


def test_nesting_past_the_limit_is_one_error(tmp_path):
    deep = b"".join(b"Content-Type: multipart/mixed; boundary=%d\n\n--%d\n" % (n, n) for n in range(5000))
    carried = b"Content-Type: message/rfc822\n\n" * 5000
    data = b"".join(SEPARATOR + mime(entity) + b"\n" for entity in (deep, carried, PLAIN))
    assert outcomes(read(tmp_path / "a", data)) == ["!limit", "page", "page"]


def test_mhtml_is_its_root_document(tmp_path):
    [record] = read(tmp_path / "a", SAVED_PAGE)
    assert (record.body, record.url, record.message) == (PAGE, "https://example.org/tides", None)


def test_mail_with_the_parts_of_mhtml_is_mail(tmp_path):
    [record] = read(tmp_path / "a", SAVED_PAGE.replace(b"<Saved by Blink>", b"ida@example.org"))
    assert (record.url, record.message.from_address) == (None, "ida@example.org")


WORDS = st.lists(st.text('abé日本,"(<.;:=?_', min_size=1, max_size=12), min_size=1, max_size=4).map(" ".join)
WORDS = WORDS.filter(lambda words: "=?" not in words and words[0] != '"')


@given(
    WORDS,
    WORDS,
    st.text("ab é日=-.\n", max_size=300),
    st.binary(max_size=9000),
    st.sampled_from(["base64", "quoted-printable", "8bit"]),
    st.integers(1, 5000),
)
def test_reads_what_pythons_email_writes_in_pieces_of_any_size(subject, name, body, file, encoding, size):
    written = EmailMessage(email.policy.SMTP.clone(max_line_length=998))
    written["Subject"], written["From"] = subject, Address(name, "ida", "example.org")
    written.set_content(f"Hi {body}.", cte=encoding)
    written.add_attachment(file, "image", "png", filename=f"{subject}.png")
    data = bytes(written)
    record = mail_record(parts.parse(data[at : at + size] for at in range(0, len(data), size)), "a", 0, len(data))
    assert (record.message.subject, record.message.from_name, record.body) == (subject, name, f"Hi {body}.\n")
    assert record.message.attachments == (Attachment(f"{subject}.png", "image/png", len(file)),)


@pytest.mark.parametrize(
    ("parameters", "name"),
    [
        (b"filename=Invoice (1).pdf", "Invoice (1).pdf"),
        (b"filename=a.pdf (a comment); size=1", "a.pdf"),
        (b'filename="lo.pdf"; filename*0="long "; filename*1="name.pdf"', "long name.pdf"),
    ],
)
def test_the_name_of_an_attachment(tmp_path, parameters, name):
    [record] = read(tmp_path / "a", mime(text(b"x", headers=b"Content-Disposition: attachment; %s\n" % parameters)))
    assert [file.name for file in record.message.attachments] == [name]


def test_a_draft_with_related_parts_is_mail(tmp_path):
    [record] = read(tmp_path / "a.eml", b"Subject: Tides\nCc: gus@a.org\n" + multipart(b"related", HTML))
    assert record.message.subject == "Tides"
