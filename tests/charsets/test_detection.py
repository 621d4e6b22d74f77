import base64
import gzip
import json

import pytest

from pagebeam.charsets.decoding import decode

TEXTS = {
    "Tickets cost £12 — or £8 if you’re under 18.": "cp1252",
    "Le marché couvert a rouvert à la fin de l’été.": "cp1252",
    "Die Fähre über den Fluss fährt größtenteils pünktlich.": "cp1252",
    "A estação de comboios está fechada até amanhã.": "cp1252",
    "Pociąg spóźnił się, więc poszliśmy pieszo wzdłuż rzeki.": "cp1250 iso8859_2",
    "Příští týden se otevře nová knihovna, určitě ji navštívíme.": "cp1250 iso8859_2",
    "A hétfői előadás után gyönyörű műsort láttunk.": "cp1250",
    "Köprünün yanındaki çarşı yarın sabah açılacağı için sıra var.": "cp1254",
    "Rytoj į mūsų miestą atvyks naujas traukinys iš Klaipėdos, žmonės džiaugiasi.": "cp1257",
    "Вчера в нашем городе открылась новая библиотека. Я там был.": "cp1251 koi8_r cp866 iso8859_5 mac_cyrillic",
    "ВНИМАНИЕ! ДВИЖЕНИЕ ПО МОСТУ ЗАКРЫТО ДО ПОНЕДЕЛЬНИКА": "cp1251 koi8_r",
    "Учора в нашому місті відкрилася нова бібліотека, її чекали всі.": "cp1251 koi8_u",
    "Άνοιξε χθες η νέα βιβλιοθήκη της πόλης μας.": "cp1253 iso8859_7",
    "הספרייה החדשה נפתחה אתמול במרכז העיר שלנו.": "cp1255",
    "افتتحت المكتبة الجديدة أمس في وسط المدينة.": "cp1256 iso8859_6",
    "ห้องสมุดแห่งใหม่เปิดเมื่อวานนี้ที่กลางเมือง": "cp874",
    "新图书馆昨天在市中心开放，很多人前来参观。": "gbk",
    "新圖書館昨天在市中心開放，很多人前來參觀。": "big5 gbk",
    "新しい図書館が昨日、町の中心に開きました。": "cp932 euc_jp",
    "새 도서관이 어제 시내에 문을 열었습니다.": "cp949",
}
CASES = [(text, codec) for text, codecs in TEXTS.items() for codec in codecs.split()]


@pytest.mark.parametrize(("text", "codec"), CASES, ids=[codec for _, codec in CASES])
@pytest.mark.parametrize("before", ["", "<script>var menu = [];</script><div class=row>" * 2000], ids=["bare", "late"])
def test_one_sentence_is_enough(text, codec, before):
    decoded = decode((before + text).encode(codec))
    assert (decoded.text[len(before) :], decoded.source) == (text, "detected")


def test_the_language_or_the_domain_breaks_a_tie():
    body = "<p>Dobro došli, večer".encode("cp1250")
    assert decode("<p>Très bien".encode("cp1252")).charset == "windows-1252"
    assert decode(b"<p>Ve\xe8er").charset == "windows-1252"
    assert decode(b"<html lang=sl><p>Ve\xe8er").text.endswith("Večer")
    assert decode(body, url="https://example.hr:8080/a.fr").charset == "windows-1250"


def test_a_byte_that_comes_late_tells_kindred_encodings_apart():
    text = "".join(f"<p>{number}: Řeka má málo vody a léto končí." for number in range(200)) + "<p>Už šel."
    assert [decode(text.encode(codec)).text for codec in ("cp1250", "iso8859_2")] == [text, text]


def test_spacers_are_no_letters():
    assert decode(b"<td>" + b"\xa0" * 200).charset == "windows-1252"


def test_a_broken_character_does_not_rule_an_encoding_out():
    body = "<p>新图书馆昨天在市中心开放，很多人前来参观。".encode("gbk")
    assert decode(body[:12] + b"..." + body).charset == "gbk"


def test_public_samples(shared):
    with gzip.open(shared / "formats/charset/samples.jsonl.gz") as lines:
        samples = [(base64.b64decode(sample["base64"]), sample["encoding"]) for sample in map(json.loads, lines)]
    assert sum(decode(body).text == body.decode(codec) for body, codec in samples) >= 0.99 * len(samples) > 0
