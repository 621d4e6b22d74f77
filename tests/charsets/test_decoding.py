import re
import tarfile

import pytest
from hypothesis import given
from hypothesis import strategies as st

from pagebeam import CharsetError, html
from pagebeam.charsets.decoding import decode
from pagebeam.charsets.encodings import lookup

FRENCH = "Après deux années, le marché a rouvert près du château."
RUSSIAN = "В субботу на набережной открылась новая городская библиотека."
JAPANESE = "土曜日に新しい図書館が開きました。"
LONG_HEAD = "<head>" + "<link rel=a>" * 500


def decision(body, **evidence):
    decoded = decode(body, **evidence)
    return decoded.text, decoded.charset, decoded.source


@pytest.mark.parametrize(
    ("text", "codec", "label", "charset", "source"),
    [
        ("<meta charset=big5>" + FRENCH, "utf-8-sig", "koi8-r", "utf-8", "bom"),
        ("<meta charset=big5>" + FRENCH, "utf-16", "koi8-r", "utf-16le", "bom"),
        ("<meta charset=big5>" + FRENCH, "utf-8", "koi8-r", "utf-8", "utf-8"),
        ("<meta charset=koi8-r>" + RUSSIAN, "cp1251", "Windows-1251", "windows-1251", "transport"),
        ("<meta charset=koi8-r>" + RUSSIAN, "koi8-r", "no-such-label", "koi8-r", "meta"),
        ("<meta charset=koi8-r>" + RUSSIAN, "koi8-r", "utf-8", "koi8-r", "meta"),
        (LONG_HEAD + "<META CHARSET='KOI8-R'>" + RUSSIAN, "koi8-r", None, "koi8-r", "meta"),
        ('<meta content="text/html; charset=sjis" http-equiv=Content-Type>猫', "cp932", None, "shift_jis", "meta"),
        ('<?xml version="1.0" encoding="ISO-8859-1"?>€' + FRENCH, "cp1252", None, "windows-1252", "meta"),
        ("<meta charset=utf-16>plain", "ascii", None, "utf-8", "meta"),
        (LONG_HEAD + "<script>'<meta charset=big5>'</script>" + RUSSIAN, "cp1251", None, "windows-1251", "detected"),
        (LONG_HEAD + "<body><meta charset=koi8-r>" + RUSSIAN, "cp1251", None, "windows-1251", "detected"),
        (RUSSIAN, "cp1251", "utf-8", "windows-1251", "detected"),
        (RUSSIAN, "cp1251", "us-ascii", "windows-1251", "detected"),
        (RUSSIAN, "cp1251", "euc-jp", "windows-1251", "detected"),
        (JAPANESE, "iso2022_jp", None, "iso-2022-jp", "detected"),
        ("<p>" + FRENCH, "utf-16be", None, "utf-16be", "detected"),
        ("<p>plain", "ascii", "utf-16", "windows-1252", "default"),
        ("plain", "ascii", "utf-8", "utf-8", "transport"),
        ("plain", "ascii", None, "windows-1252", "default"),
        ("", "ascii", None, "windows-1252", "default"),
        ("陈喆", "gbk", "gb2312", "gbk", "transport"),
        ("联通 一", "gbk", "gbk", "gbk", "transport"),
        ("一", "gbk", "gbk", "gbk", "transport"),  # these two bytes are valid UTF-8 too
    ],
    ids=range(24),
)
def test_the_order_of_evidence(text, codec, label, charset, source):
    assert decision(text.encode(codec), label=label) == (text, charset, source)


def test_utf8_forgives_a_cut_end_and_a_stray_byte():
    assert decision("é é".encode()[:-1], label="latin1") == ("é \ufffd", "utf-8", "utf-8")
    assert decision(b"\x92 " + RUSSIAN.encode(), label="utf-8") == ("\ufffd " + RUSSIAN, "utf-8", "utf-8")


@pytest.mark.parametrize(
    ("older", "codec", "label"),
    [
        ("Grüße, l’été ", "cp1252", "iso-8859-1"),
        ("Да, он ", "cp1251", "windows-1251"),
        ("<meta charset=iso-8859-2>Łódź ", "iso8859-2", "utf-8"),
    ],
)
def test_text_under_a_one_byte_label_keeps_its_letters_beside_pasted_utf8(older, codec, label):
    assert decision(older.encode(codec) + RUSSIAN.encode(), label=label) == (older + RUSSIAN, "utf-8", "utf-8")


@pytest.mark.parametrize("padding", range(8188, 8193))
def test_a_character_across_two_blocks_is_whole(padding):
    text = "a" * padding + "😀"
    assert decision(text.encode(), label="latin1") == (text, "utf-8", "utf-8")


def test_valid_utf8_is_passed_on_as_it_is():
    body = RUSSIAN.encode()
    assert decode(body).utf8 is body


@pytest.mark.parametrize("encoding", ["iso-8859-1", "auto", None])
def test_a_latin1_byte(encoding):
    assert html.text(b"<p>caf\xe9</p>", encoding=encoding) == "café"


def test_the_callers_encoding_is_obeyed():
    assert html.text("<meta charset=utf-8>é".encode(), encoding="latin1") == "Ã©"
    assert html.text("é".encode("utf-16be").join([b"\xfe\xff", b""]), encoding="utf-16") == "é"


@pytest.mark.parametrize("encoding", ["klingon", "utf-7", "base64", ""])
def test_an_unknown_encoding_is_named(encoding):
    with pytest.raises(CharsetError, match=f"'{encoding}'"):
        html.text(b"a", encoding=encoding)


@pytest.mark.parametrize(("text", "label"), [("é", "utf-7"), ("한국", "iso-2022-kr"), ("中文", "hz-gb-2312")])
def test_only_mail_has_the_forbidden_encodings(text, label):
    body = text.encode(label)
    assert decision(body, label=label, mail=True) == (text, label, "transport")
    assert decode(body, label=label).text == body.decode("ascii")


def test_plain_text_declares_nothing():
    assert decode(f"<meta charset=koi8-r>{RUSSIAN}".encode("cp1251"), markup=False).charset == "windows-1251"


@pytest.mark.parametrize(
    ("body", "label", "text"),
    [
        (b"\x81\x8d\x80", "latin1", "\x81\x8d€"),
        (b"\x80\x81\x30\x81\x30", "gbk", "€\x80"),
        (b"\xad\xa1", "euc-jp", "①"),
        (b"\x87\x40", "shift_jis", "①"),
        (b"\x81\x41", "euc-kr", "갂"),
        (b"\xa3\xe1", "big5", "€"),
        (b"\x81<p>", "shift_jis", "\ufffd<p>"),
    ],
)
def test_bytes_are_read_as_a_browser_reads_them(body, label, text):
    assert decode(body, encoding=label).text == text


PIECES = st.binary(max_size=8) | st.sampled_from([b"<meta charset=", b"big5>", b"\x1b$B", b"\xff\xfe", b"+2AA-", b"\0"])
LABELS = st.sampled_from([None, "utf-8", "utf-16", "utf-7", "gbk", "euc-jp", "iso-2022-jp", "x-user-defined", "hz"])


@given(st.lists(PIECES).map(b"".join), LABELS, st.booleans())
def test_any_bytes_give_valid_text(body, label, mail):
    decoded = decode(body, label=label, mail=mail)
    assert decoded.utf8.decode() == decoded.text
    assert decoded.charset


def test_html5lib_encodings(shared):
    different, count = [], 0
    with tarfile.open(shared / "formats/html5lib/html5lib-tests.tar.gz") as archive:
        for member in archive:
            data = archive.extractfile(member).read() if re.search(r"encoding/.*\.dat$", member.name) else b""
            for body, label in re.findall(rb"#data\n(.*?)\n#encoding\n(\S+)", data, re.S):
                count += 1
                if (decoded := decode(body)).charset != lookup(label.decode()):
                    different.append((label, decoded.source))
    assert count == 82
    assert different == [(b"euc-jp", "utf-8")]  # valid UTF-8 outranks a <meta> here, and not in a browser


@pytest.mark.parametrize(("text", "codec"), [(RUSSIAN, "cp1251"), (RUSSIAN, "koi8-r"), (JAPANESE, "euc-jp")])
def test_a_latin_label_on_another_script_is_passed_over(text, codec):
    assert decision(text.encode(codec), label="iso-8859-1")[::2] == (text, "detected")


def test_rows_of_signs_do_not_contradict_a_latin_label():
    text = f"{'—' * 40} {'·' * 40} {FRENCH}"
    assert decision(text.encode("cp1252"), label="iso-8859-1") == (text, "windows-1252", "transport")
