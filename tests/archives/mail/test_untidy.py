"""Mail as archives, gateways and old programs leave it."""

import pickle

import pytest

from pagebeam.archives.mail.values import Attachment
from tests.archives.samples import message, mime, multipart, read, text


@pytest.fixture
def record_of(tmp_path):
    return lambda data, name="a.eml": read(tmp_path / name, data)[0]


def test_missing_date_is_the_first_received_stamp(record_of):
    stamps = b"Received: by c\nReceived: by b;\n 5 Mar 2024 10:00 +0100\nReceived: by a; 4 Mar 2024 09:00 +0000\n"
    assert record_of(message(headers=stamps)).message.sent_at.isoformat() == "2024-03-05T10:00:00+01:00"


def test_masked_sender_keeps_the_name(record_of):
    sender = record_of(b"From: nor@ @end|ng |rom m|||@ex@mp|e (Nora Vale)\nSubject: a\n\nHi").message
    assert (sender.from_name, sender.from_address) == ("Nora Vale", None)


@pytest.mark.parametrize(("field", "parent"), [(b" <1@a>", "1@a"), (b"", None)])
def test_address_in_an_old_in_reply_to_is_no_id(record_of, field, parent):
    headers = b'In-Reply-To: Message from Ida <ida@example.org> of "Monday"%s\n' % field
    assert record_of(message(headers=headers)).message.thread_id == parent


def test_stubs_are_attachments_unless_quoted(record_of):
    stubs = b"A non-text attachment was scrubbed...\nName: a\n b.pdf\nType: application/pdf\nSize: 5 bytes\n"
    stubs += b"----- next part -----\nAn HTML attachment was scrubbed...\nURL: <https://a.org/>\n"
    found = record_of(message(stubs + b"\n> " + stubs.replace(b"\n", b"\n> "))).message.attachments
    assert found == (Attachment("a b.pdf", "application/pdf", 5), Attachment(None, "text/html", None))


@pytest.mark.parametrize("quote", [b'"', b""])
@pytest.mark.parametrize("name", ["あ資料.pdf", "予定表", "ソ表示.xls"])
@pytest.mark.parametrize("charset", ["iso-2022-jp", "shift_jis"])
def test_raw_japanese_file_name(record_of, charset, name, quote):
    body = b"Content-Type: text/plain; charset=%s\n\n%s" % (charset.encode(), "送ります。".encode(charset))
    file = b"Content-Type: application/pdf; name=%s%s%s; x=y\n\n1" % (quote, name.encode(charset), quote)
    assert record_of(mime(multipart(b"mixed", body, file))).message.attachments[0].name == name


def test_jis_body_with_a_utf8_footer(record_of):
    body = "会議は明日です。\n".encode("iso-2022-jp") + "配信停止はこちら".encode()
    record = record_of(message(body, b"Content-Type: text/plain; charset=iso-2022-jp\n"))
    assert (record.body, record.charset) == ("会議は明日です。\n配信停止はこちら", "iso-2022-jp")


@pytest.mark.parametrize("headers", [b"", b"Content-Type: multipart/alternative; boundary=gone\n"])
def test_eudora(record_of, headers):
    record = record_of(message(b"<x-html>\n<p>Hi</p></x-html>", headers))
    assert (record.content_type, record.body) == ("text/html", "<p>Hi</p>")


def test_saved_page_whose_root_is_labelled_as_a_file(record_of):
    root = b"Content-Type: application/octet-stream\nContent-Location: https://a.org/x.php\n\n<html><p>Hi"
    record = record_of(b"From: <Saved by a browser>\n" + multipart(b"related", root), "a.mht")
    assert (record.url, record.body, record.message) == ("https://a.org/x.php", b"<html><p>Hi", None)


@pytest.mark.parametrize(("depth", "is_opened"), [(55, True), (300, False)])
def test_deeply_nested_forward(record_of, depth, is_opened):
    data = message(b"Innermost")
    for level in range(depth):
        carried = b"Content-Type: message/rfc822\n\n" + data
        data = mime(multipart(b"mixed", text(b"See below"), carried, boundary=b"b%d" % level))
    record = record_of(data)
    assert record.body == "See below"
    assert (("text/plain", "Innermost") in record.message.forwarded) == is_opened


def test_headers_are_decoded_in_order(record_of):
    record = record_of(message(headers=b"X-Note: =?utf-8?q?caf=C3=A9?=\n"))
    assert list(record.headers)[1:] == [("To", "gus@example.com"), ("X-Note", "café")]
    assert pickle.loads(pickle.dumps(record)) == record
