"""Outlook's items as records. Whole files are other projects', so those tests need the shared folder."""

import random
from datetime import UTC, datetime

import pytest

from pagebeam.archives.mail.values import Attachment
from pagebeam.archives.outlook import rtf
from pagebeam.archives.outlook.message import outlook_record
from pagebeam.archives.outlook.properties import BINARY, STRING8, UNICODE, Id, Properties, StoredFile, StoredMessage
from pagebeam.archives.record import Skip
from tests.archives.samples import outcomes, read


def properties(**values):
    def stored(value):
        if isinstance(value, str):
            return UNICODE, value.encode("utf-16-le")
        if isinstance(value, int):
            return 3, value.to_bytes(8, "little")
        return value if isinstance(value, tuple) else (STRING8, value)

    return Properties({Id[name.upper()]: stored(value) for name, value in values.items()})


def test_message_that_never_left_exchange():
    inner = StoredMessage(properties(subject="Terms", author_name="Pia", body="A rebate."))
    item = StoredMessage(
        properties(
            subject="\x01\x05RE: Kiln\0",
            author_name="Nora Vale",
            author_address="/O=MILL/CN=NORA",
            sender_name="Nora Vale",
            sender_smtp_address="nora@mill.example",
            submit_time=133540200000000000,
            message_id="<2@mill>",
            in_reply_to="<1@mill>",
            body="Yes.\r\n",
        ),
        recipients=[
            properties(recipient_type=1, address="/O=MILL/CN=OTTO"),
            properties(recipient_type=3, address="g@a"),
        ],
        files=[StoredFile(properties(file_name="a.PDF"), 5), StoredFile(properties(attach_method=5), None, inner)],
    )
    record = outlook_record(item, "a.pst", folder="Inbox", index=7)
    mail = record.message
    assert (record.body, record.record_id, mail.subject, mail.thread_id) == ("Yes.\n", "2@mill", "RE: Kiln", "1@mill")
    assert (mail.from_address, mail.to, mail.bcc) == ("nora@mill.example", ("/O=MILL/CN=OTTO",), ("g@a",))
    assert (mail.sent_at, mail.labels) == (datetime(2024, 3, 4, 10, tzinfo=UTC), ("Inbox",))
    assert mail.attachments == (Attachment("a.PDF", "application/pdf", 5), Attachment(None, "message/rfc822", None))
    assert [text for _, text in mail.forwarded] == ["From: Pia\nSubject: Terms", "A rebate."]


@pytest.mark.parametrize(("code_page", "text"), [(950, "格式測試"), (932, "予定表"), (1251, "Печь"), (949, "회의록")])
def test_code_pages(code_page, text):
    data = text.encode(f"cp{code_page}")
    item = properties(subject=data, html=(BINARY, data), code_page=code_page, internet_code_page=code_page)
    record = outlook_record(StoredMessage(item), "a.msg")
    assert (record.message.subject, record.body, record.content_type) == (text, text, "text/html")


@pytest.mark.parametrize("kind", ["IPM.Contact", "IPM.Task", "IPM.Appointment"])
def test_other_items_are_skips(kind):
    assert outlook_record(StoredMessage(properties(message_class=kind)), "a.pst") == Skip("record_type")


def test_text_of_rtf():
    source = rb"{\rtf1\ansicpg1252{\fonttbl{\f1\fswiss\fcharset204 Arial;}}{\*\generator X;}caf\'e9 {\f1\'e4\'e0}\par"
    source += rb" \{\u-10179?\u-9139?\}\uc2\u26085\'93\'fa.}" + b"\0"
    assert rtf.unwrap(source) == "café да\n{👍}日."


@pytest.mark.parametrize("name", ["testMSG_att_doc.msg", "testPST_variousBodyTypes.pst"])
def test_damaged_file_gives_rows_and_raises_nothing(shared, tmp_path, name):
    whole, chance = next(shared.glob(f"formats/outlook/*/{name}")).read_bytes(), random.Random(0)
    seen = set(outcomes(read(tmp_path / name, whole[:5000])))
    for _ in range(60):
        data = bytearray(whole)
        for at in chance.sample(range(8, len(data) - 8), 12):
            data[at : at + 4] = chance.randbytes(4)
        items = read(tmp_path / name, bytes(data))
        assert items
        seen.update(outcomes(items))
    assert {"page", "!damaged"} <= seen
