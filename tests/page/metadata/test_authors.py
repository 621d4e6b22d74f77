import pytest

from pagebeam.page.metadata.authors import byline_names, declared_names

NORA, TOBY = "Nora Quill", "Toby Ashby"


@pytest.mark.parametrize(
    ("value", "names"),
    [
        ("By Nora Quill", [NORA]),
        ("Autorin: Nora Quill", [NORA]),
        ("Quill, Nora", [NORA]),
        ("Nora Quill, Ph.D.", [NORA]),
        ("Nora Quill, Senior Editor, Estuary Post", [NORA]),
        ("Nora Quill (Harbour desk)", [NORA]),
        ("Nora (Nell) Quill", [NORA]),
        ("Nora Quill for the Estuary Post", [NORA]),
        ("Nora Quill; Toby Ashby; Nora Quill", [NORA, TOBY]),
        ("Nora Quill und Toby Ashby", [NORA, TOBY]),
        ("Ida Marsh, Nora Quill, and Toby Ashby", ["Ida Marsh", NORA, TOBY]),
        ("Toby Ashby, Jr.", ["Toby Ashby, Jr."]),
        ("Byron van der Meer", ["Byron van der Meer"]),
        ("Jean le Carré", ["Jean le Carré"]),
        ("Office for Ships and Harbours", ["Office for Ships and Harbours"]),
        ("Channel 9 News", ["Channel 9 News"]),
        ("McAdam, Ida", ["Ida McAdam"]),
        ("Quill, Nora; Ashby, Toby", [NORA, TOBY]),
        ("Di Marsh", ["Di Marsh"]),
        ("Von Nora Quill", [NORA]),
        ("Von Miller", ["Von Miller"]),
        ("By Von Miller and Nora Quill", ["Von Miller", NORA]),
        ("文／记者林小禾", ["林小禾"]),
        ("（本报记者 林小禾 方 敏 通讯员 王明）", ["林小禾", "方敏"]),
        ("記者林小禾／台北報導", ["林小禾"]),
        ("林小禾 王明 台北報導", ["林小禾", "王明"]),
        ("作者：林小禾 来源：老街日报", ["林小禾"]),
        ("文天祥", ["文天祥"]),
        ("José Ortega y Gasset", ["José Ortega y Gasset"]),
        ("王小明、李华", ["王小明", "李华"]),
        ("https://example.org/nora", []),
        ("desk@example.org", []),
        ("{{ author }}", []),
        ("Unknown", []),
        ("10432", []),
    ],
)
def test_stated(value, names):
    assert declared_names([value]) == names


@pytest.mark.parametrize(
    ("pieces", "names"),
    [
        (["Written by", NORA, "Staff writer"], [NORA]),
        (["by", NORA, ",", TOBY, "on", "14 March"], [NORA, TOBY]),
        (["NQ", NORA], [NORA]),
        (["By Nora Quill | 14 March 2021"], [NORA]),
        (["By Nora Quill March 14, 2021"], [NORA]),
        (["By Nora Quill Sunday, 14 March 2021"], [NORA]),
        (["By Nora May 14 March 2021"], ["Nora May"]),
        (["March 14, 2021"], []),
        (["View all posts"], []),
        (["By the time that the boat came"], []),
        (["Head of Marketing"], []),
    ],
)
def test_byline(pieces, names):
    assert byline_names(pieces, handles=False) == names
