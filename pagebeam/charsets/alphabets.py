"""The languages that were written in legacy encodings, and how surprising a text would be in each."""

import unicodedata
from functools import cache
from math import exp, log
from typing import NamedTuple


class Alphabet(NamedTuple):
    """A language's letters past ASCII, commonest first. `signs` are its language tags and top-level domains."""

    signs: str
    letters: str
    level_one: tuple[str, bytes, bytes] | None = None  # a codec, and its range of everyday ideographs or syllables


_WESTERN = (
    Alphabet("en uk us au nz ie", "’\xa0“”–—£é‘©…·®»•°™€×èáöüíóñçäàï«½"),
    Alphabet("fr be ca", "éèàêôçîâùûœëï"),
    Alphabet("de at ch", "üäößé"),
    Alphabet("es mx ar cl gl", "óáíéñúºªü"),
    Alphabet("pt br", "ãçéáíóêõúàâôºª"),
    Alphabet("it", "àèùòéì"),
    Alphabet("nl af be", "éëïóèöü"),
    Alphabet("ca", "óàéíèçòúïü"),
    Alphabet("sv se fi", "äöåé"),
    Alphabet("da dk no nb nn", "åøæé"),
    Alphabet("is fo", "ðáíóþæúöéýø"),
    Alphabet("et ee", "äõüöšž"),
    Alphabet("sq al", "ëç"),
)
_CENTRAL = (
    Alphabet("pl", "łężąóśćńź"),
    Alphabet("cs cz", "íáěéřýčžšůúňťďó"),
    Alphabet("sk", "áíčýéžšúťľôňäóďĺŕ"),
    Alphabet("hu", "éáóöőíüúű"),
    Alphabet("ro md", "ăţşîâ"),
    Alphabet("hr sl si bs ba sr rs", "čšžćđ"),
)
_BALTIC = (Alphabet("lt", "ėšųįžąūčę"), Alphabet("lv", "āēīšūņļžķģč"))
_TURKISH = (Alphabet("tr az", "ıüşçğöâî"),)
_RUSSIAN = (
    Alphabet("ru su kz xn--p1ai", "оеаинтсрвлкмдпуяыьгзбчйхжшюцщэфёъ"),
    Alphabet("bg", "аоеитнрсвлкдпмзяъубгчцжйщхшфюь"),
)
_UKRAINIAN = (Alphabet("uk ua", "оаниівтерскдлупмязьбгчхцйжюїшєщфґ"),)
_CYRILLIC = (
    *_RUSSIAN,
    *_UKRAINIAN,
    Alphabet("be by", "анірыеклстводупмязцьўгбчэйшхжюёф"),
    Alphabet("sr rs mk", "аиоентрсвкдјупмлзгбчшцњжћљхфђќѓџѕ"),
)
_GREEK = (Alphabet("el gr cy", "αοτεινρσπκμηυςλίάέόγδήχθύωφώβξζψϊΐ"),)
_HEBREW = (Alphabet("he iw il yi", "יוהלמארתבשנעםדקחפכסגטצןזךףץ"),)
_ARABIC = (
    Alphabet("ar sa eg ae", "اليمونرتبةعدفهسقكأحجشطصىخإذثزضغئءظؤآ"),
    Alphabet("fa ir ur pk", "ايردنهومتبسلشكکزفگعخقجحآپصطچضظغذثئژ"),
)
_THAI = (Alphabet("th", "านร่อกเง้มยัวีดลทิตสะหบปคแจพขไใชุืู็โ์ำถึผซศณธญษภฟฉๆฐฝ"),)
_SIMPLIFIED = Alphabet(
    "zh zh-cn zh-hans cn sg",
    "的一是不了在人有我他这个们中来上大为和国地到以说时要就出会可也你对生能而子那得于着下自之年过发后作里用道行所然家种事成方多"
    "经么去法学如都同现当没动面起看定天分还进好小部其些主样理心本前开但因只从想实日者意无力与长把机十民第公此已工使情明性知全三"
    "关点正业外将两高间由问很最重并物手应向头文体新网页首",
    ("gb2312", b"\xb0\xa1", b"\xd7\xf9"),
)
_TRADITIONAL = Alphabet(
    "zh zh-tw zh-hk zh-hant tw hk mo",
    "的一是不了在人有我他這個們中來上大為和國地到以說時要就出會可也你對生能而子那得於著下自之年過發後作裡用道行所然家種事成方多"
    "經麼去法學如都同現當沒動面起看定天分還進好小部其些主樣理心本前開但因只從想實日者意無力與長把機十民第公此已工使情明性知全三"
    "關點正業外將兩高間由問很最重並物手應向頭文體新網頁台",
    ("big5", b"\xa4\x40", b"\xc6\x7e"),
)
_JAPANESE = Alphabet(
    "ja jp",
    "のいにしたとるてはなでをがかーすまンっれらもこうりスんくあきトルさだけイつせおよラッリクそえわどめやシプタちみフ日ドアロレ"
    "ジろテマカバコメィブサムグデ人ばねじ本年大一ず中出ョへごほ会国行見ウキオビニャュパチナミエげびむゃょ月事時者上生分用",
    ("euc_jp", b"\xa4\xa1", b"\xcf\xd3"),
)
_KOREAN = Alphabet(
    "ko kr",
    "이다는의에을하가고지로한기서를은사도리자시대어수나인있정일으해스들아그것부라니적보제전게과만상주요구면장소원성우동여없했내"
    "오마문경용국화신습합위트거세비연무않개드계회학",
    ("euc_kr", b"\xb0\xa1", b"\xc8\xfe"),
)

# Each encoding's rarity among undeclared pages, in nats, and what is written in it. Of equals, the first wins.
ENCODINGS: dict[str, tuple[float, tuple[Alphabet, ...]]] = {
    "windows-1252": (0, _WESTERN),
    "windows-1251": (1, _CYRILLIC),
    "gbk": (1, (_SIMPLIFIED, _TRADITIONAL)),
    "shift_jis": (1.5, (_JAPANESE,)),
    "euc-kr": (1.5, (_KOREAN,)),
    "euc-jp": (2, (_JAPANESE,)),
    "big5": (2, (_TRADITIONAL,)),
    "windows-1250": (2, _CENTRAL),
    "iso-8859-2": (2, _CENTRAL),
    "windows-1254": (2.5, _TURKISH),
    "windows-1256": (2.5, _ARABIC),
    "windows-874": (3, _THAI),
    "windows-1255": (3, _HEBREW),
    "windows-1253": (3, _GREEK),
    "iso-8859-7": (3, _GREEK),
    "windows-1257": (3.5, _BALTIC),
    "koi8-r": (3, _RUSSIAN),
    "iso-8859-15": (4, _WESTERN),
    "koi8-u": (5, _UKRAINIAN),
    "ibm866": (5, _RUSSIAN),
    "iso-8859-5": (5, _CYRILLIC),
    "iso-8859-6": (5, _ARABIC),
    "iso-8859-13": (6, _BALTIC),
    "iso-8859-4": (7, _BALTIC),
    "x-mac-cyrillic": (6, _CYRILLIC),
}

_PUNCTUATION = dict.fromkeys("\xa0’，。、", 3.0) | dict.fromkeys(
    "‘“”„«»‹›–—―…•·©®™°€£§№¿¡´×½²\xad،؟\u3000：；！？（）「」『』《》【】・～〜", 4.5
)
_HALF_WIDTH, _LEVEL_ONE, _RARE, _RARE_WIDE, _ERROR = 7.0, 9.0, 9.0, 14.0, 18.0
_REMEMBERED = 20_000  # characters for each alphabet


@cache
def is_latin(alphabet: Alphabet) -> bool:
    """Return whether an alphabet's letters are mixed with those of ASCII within words."""
    return min(alphabet.letters) < "ɐ"


class Surprises(dict[str, float]):
    """For each character past ASCII, about the negative logarithm of its chance in one alphabet."""

    def __init__(self, alphabet: Alphabet) -> None:
        ranks = range(len(alphabet.letters))
        # A script that lies wholly past ASCII has a steeper tail, and punctuation is a smaller share of it.
        if is_latin(alphabet) or alphabet.level_one:
            offset, share = (10, 0.5) if alphabet.level_one else (2, 1.0)  # the listed ideographs are half of a text
            weights, capital, extra = [1 / (rank + offset) for rank in ranks], 2.0, 0.0
        else:
            weights, capital, extra, share = [exp(-3.3 * rank / len(ranks)) for rank in ranks], 1.5, 3.0, 1.0
        total = sum(weights) / share
        small = {letter: log(total / weight) for letter, weight in zip(alphabet.letters, weights, strict=True)}
        capitals = {"İ" if letter == "ı" else letter.upper(): cost + capital for letter, cost in small.items()}
        super().__init__({mark: cost + extra for mark, cost in _PUNCTUATION.items()} | capitals | small)
        self._rare = _RARE + extra
        self._level_one = alphabet.level_one

    def __missing__(self, char: str) -> float:
        cost = self._of_unlisted(char)
        if len(self) < _REMEMBERED:
            self[char] = cost
        return cost

    def _of_unlisted(self, char: str) -> float:
        if char == "\ufffd" or unicodedata.category(char) in ("Cc", "Co", "Cn"):
            return _ERROR
        if self._level_one is None:
            return self._rare
        if "ｦ" <= char <= "ﾟ":  # half-width kana take one byte each
            return _HALF_WIDTH
        codec, first, last = self._level_one
        return _LEVEL_ONE if first <= char.encode(codec, "ignore") <= last else _RARE_WIDE


surprises = cache(Surprises)
