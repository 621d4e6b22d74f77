"""The headers of a message, as mail programs really write them."""

import pytest

from tests.archives.samples import message, read

HEADERS = [
    (b"Subject: =?utf-8?q?a_?=\n =?koi8-r?B?7cnS?= b", "subject", "a Мир b"),
    (b"Subject: Re:=?iso-8859-1?Q?caf=E9 noir?=!", "subject", "Re:café noir!"),
    (b"Subject: =?utf-8?b?Y2Fmw6k?=\0", "subject", "café"),
    (b"Subject: =?x-unknown?q?caf=C3=A9?=", "subject", "café"),
    (b"Subject: =?iso-2022-jp?b?GyRCRnwbKEI=?=\n =?iso-2022-jp?b?GyRCS1wbKEI=?=", "subject", "日本"),
    (b"Subject: \xed\xc9\xd2\nContent-Type: text/plain; charset=koi8-r", "subject", "Мир"),
    (b"Subject: Gr\xc3\xbcn\nContent-Type: text/plain; charset=gb2312", "subject", "Grün"),
    (b"a broken line\nSUBJECT : late", "subject", "late"),
    (b"Subject:", "subject", None),
    (b'From: "Marsh, Ida" <ida@a.org>', "from_name", "Marsh, Ida"),
    (b"From: Marsh, Ida <ida@a.org>", "from_name", "Marsh, Ida"),
    (b"From: ida at a.org (Ida (harbour))", "from_name", "Ida (harbour)"),
    (b"From: ida at a.org (Ida)", "from_address", "ida@a.org"),
    (b'From: "=?utf-8?q?Zo=C3=A9?=" <zoe@a.org>', "from_name", "Zoé"),
    (b"From: gus@b.org <ida@a.org>", "from_address", "ida@a.org"),
    (b"From: Ida O'Hara <ida@a.org>", "from_name", "Ida O'Hara"),
    (b"From: Mail Delivery <>", "from_address", None),
    (b"From: root (Cron Daemon)", "from_address", "root"),
    (b"Sender: ida@a.org", "from_address", "ida@a.org"),
    (b"To: undisclosed-recipients:;", "to", ()),
    (b"To: Crew: a@a.org, B <b@a.org>;, c@a.org\nTo: d@a.org", "to", ("a@a.org", "b@a.org", "c@a.org", "d@a.org")),
    (b"To: 'a@a.org'; o'hara@a.org", "to", ("a@a.org", "o'hara@a.org")),
    (b"To: a@a.org b@a.org", "to", ("a@a.org", "b@a.org")),
    (b"To: Marsh, Ida <ida@a.org>, Reed, Gus <gus@a.org>", "to", ("ida@a.org", "gus@a.org")),
    (b"Cc: =?utf-8?q?Brun,_Zo=C3=A9?= <zoe@a.org>", "cc", ("zoe@a.org",)),
    (b"Bcc: <@relay.org:a@a.org>", "bcc", ("a@a.org",)),
    (b"Reply-To: <mailto:a@a.org>", "reply_to", ("a@a.org",)),
    (b"Message-ID:\n <1@a.org> (added by a relay)", "message_id", "1@a.org"),
    (b"Message-ID: 1@a.org", "message_id", "1@a.org"),
    (b"In-Reply-To: <1@a.org>; from ida@a.org on Monday", "in_reply_to", "1@a.org"),
    (b'In-Reply-To: Message from Ida <ida@a.org> of "Monday." <1@a.org>', "in_reply_to", "1@a.org"),
    (b'To: "Marsh" </O=CORP/CN=IDA>, Gus <gus@a.org>', "to", ("/O=CORP/CN=IDA", "gus@a.org")),
    (b"From: Ida Marsh (Harbour <ida@a.org>", "from_address", "ida@a.org"),
    (b"Subject: =?IBM850?q?M=81ller?=", "subject", "Müller"),
    (b"References: <1@a.org>,<2@\n a.org>", "references", ("1@a.org", "2@a.org")),
    (b"Message-ID: <3@a>\nReferences: <1@a> <2@a>\nX-GM-THRID: 77", "thread_id", "77"),
    (b"Message-ID: <3@a>\nReferences: <1@a> <2@a>", "thread_id", "1@a"),
    (b"Message-ID: <3@a>", "thread_id", "3@a"),
    (b'List-Id: "The <rowing> crew" <crew.a.org>', "list_id", "crew.a.org"),
    (b'X-Gmail-Labels: Inbox,"Boats, old",Category\n Updates', "labels", ("Inbox", "Boats, old", "Category Updates")),
    (b"X-Gmail-Labels: =?UTF-8?Q?Envoy=C3=A9s,Ouvert?=", "labels", ("Envoyés", "Ouvert")),
]


@pytest.mark.parametrize(("header", "name", "value"), HEADERS)
def test_header(tmp_path, header, name, value):
    [record] = read(tmp_path / "a.eml", b"MIME-Version: 1.0\n" + header + b"\n\nHello.\n")
    assert (getattr(record.message, name), record.body) == (value, "Hello.\n")


@pytest.mark.parametrize(
    ("written", "moment"),
    [
        ("Mon, 4 Mar 2024 23:02:03 -0800 (PST)", "2024-03-04T23:02:03-08:00"),
        ("4 Mar 99 1:02 EDT", "1999-03-04T01:02:00-04:00"),
        ("Mon Mar  4 11:02:03 2024", "2024-03-04T11:02:03+00:00"),
        ("Mon Mar 04 11:02:03 CET 2024", "2024-03-04T11:02:03+01:00"),
        ("Monday, March 4, 2024 1:02 PM", "2024-03-04T13:02:00+00:00"),
        ("04-Mar-2024 11.02.03 GMT+05:30", "2024-03-04T11:02:03+05:30"),
        ("2024-03-04T11:02:03+01:00", "2024-03-04T11:02:03+01:00"),
        ("Sat, 4 Mar 100 23:59:60 +0000", "2000-03-04T23:59:59+00:00"),
        ("12/25/2024 11:02 AEDT", "2024-12-25T11:02:00+11:00"),
        ("25/12/2024 11:02", "2024-12-25T11:02:00+00:00"),
        ("03.04.2024 11:02 MSK", "2024-04-03T11:02:00+03:00"),
        ("03/04/2024 11:02", None),
        ("31 Feb 2024 11:02 +0000", None),
        ("soon", None),
    ],
)
def test_date(tmp_path, written, moment):
    sent = read(tmp_path / "a", message(headers=f"Date: {written}\n".encode()))[0].message.sent_at
    assert (sent and sent.isoformat()) == moment


@pytest.mark.parametrize(
    ("path", "labels"),
    [
        ("box/cur/1:2,S", ("box",)),
        ("box/.Lists.tides/new/1", ("Lists.tides",)),
        ("box/.Entw&APw-rfe/cur/1", ("Entwürfe",)),
        ("letters/new/a.eml", ()),
    ],
)
def test_a_maildir_folder_is_the_label(tmp_path, path, labels):
    assert read(tmp_path / path, message())[0].message.labels == labels


@pytest.mark.parametrize(
    "data",
    [b"\xef\xbb\xbf" + message(), b"\n\n" + message(), b"%d\n%s<?xml?><plist/>" % (len(message()), message())],
    ids=["byte order mark", "blank lines", "emlx"],
)
def test_what_stands_round_a_message_is_no_part_of_it(tmp_path, data):
    [record] = read(tmp_path / "a", data)
    assert (record.message.from_name, record.body) == ("Ida", "Hello.\n")


def test_a_thunderbird_maildir_keeps_its_label_beside_a_separator(tmp_path):
    [record] = read(tmp_path / "Inbox/cur/1614676502123456.eml", b"From - Mon Jan  1 00:00:00 2024\n" + message())
    assert record.message.labels == ("Inbox",)
