import re

import pytest

from pagebeam.cli.flags import flag_of
from pagebeam.job.faults import SettingError
from pagebeam.job.settings.config import read_config
from pagebeam.job.settings.definitions import SETTINGS, Settings
from tests.job.jobs import ROOT, write


@pytest.mark.parametrize(
    ("values", "words"),
    [
        ({"worker": 2}, "unknown setting 'worker'; did you mean 'workers'"),
        ({"workers": 0}, "workers: needs a whole number above 0"),
        ({"workers": True}, "workers: needs a whole number"),
        ({"deadline": "nan"}, "deadline: needs a number"),
        ({"deadline": "inf"}, "deadline: needs a number"),
        ({"out": "a\0"}, "out: needs text"),
        ({"threshold": 1}, "between 0 and 1"),
        ({"with": "text,pictures"}, "'pictures' is not one of"),
        ({"without": "pages"}, "'pages' is not one of"),
        ({"overwrite": "no"}, "needs true or false"),
        ({"select": "a[rel=next]"}, "is not NAME=CSS"),
        ({"select": ["a=b", "a=c"]}, "given twice"),
        ({"urls": "("}, "not a regular expression"),
        ({"hosts": "https://example.org/"}, "not a host name"),
        ({"languages": "english"}, "not an ISO 639 code"),
        ({"sites": {"example": {"org": {"drop": "p"}}}}, 'write [sites."example.org"]'),
        ({"weights": "no-such.npz"}, "no such file"),
        ({"parser": "a:B", "drop": "p"}, "cannot be used with `parser`"),
    ],
)
def test_a_wrong_setting_is_refused_by_name(values, words):
    with pytest.raises(SettingError, match=re.escape(words)):
        Settings.of(values)


def test_spellings_of_one_setting_are_equal():
    spellings = [{"with": "text, Blocks"}, {"with": ["blocks", "text"]}, {"extras": ("text,blocks", "text")}]
    spellings.append({"with": iter(["text", "blocks"])})
    assert {Settings.of(values).extras for values in spellings} == {("blocks", "text")}


def test_weights_are_known_by_their_bytes(tmp_path):
    def stated(name, data):
        return Settings.of({"weights": write(tmp_path / name, data)}).stated(lambda setting: setting.shapes_rows)

    assert stated("a", b"one") == stated("b", b"one") != stated("a", b"two")


def test_stated_settings_hold_no_credential():
    values = {
        "inputs": "https://ida:hunter2@example.org/a?X-Amz-Signature=hunter2",
        "base_url": "https://example.org/?token=hunter2",
        "beam": ["--s3_secret_access_key=hunter2", "--s3_session_token", "hunter2"],
    }
    assert "hunter2" not in repr(Settings.of(values).stated(lambda _: True))


def test_a_config_as_windows_saves_it(tmp_path):
    path = write(tmp_path / "c.toml", b'\xef\xbb\xbf\r\nunit-mb = 8\r\n[select]\r\nprice = ".price"\r\n')
    assert read_config(str(path)) == {"unit_mb": 8, "select": {"price": ".price"}}


@pytest.mark.parametrize(
    ("data", "words"), [(b"a =", "is not TOML"), ("a=1".encode("utf-16"), "not UTF-8"), (b"a=1", "unknown setting 'a'")]
)
def test_a_wrong_config_is_refused_with_its_name(tmp_path, data, words):
    with pytest.raises(SettingError, match=rf"c\.toml.*{words}"):
        read_config(str(write(tmp_path / "c.toml", data)))


def reference():
    """The table of docs/settings.md."""
    lines = ["| key | flag | default | fixed | meaning |", "|---|---|---|---|---|"]
    for name, setting in SETTINGS.items():
        flag = f"`{flag_of(name)} {setting.metavar}`".replace(" `", "`") if setting.validator.flag else ""
        default, fixed = setting.shown_default if setting.default else "", "yes" * setting.shapes_rows
        lines.append(f"| `{setting.key or name}` | {flag} | {default} | {fixed} | {setting.about} |")
    return "\n".join(lines) + "\n\n"


def test_the_manual_has_each_setting_as_declared():
    assert reference() in (ROOT / "docs/settings.md").read_text(), f"it should hold:\n{reference()}"
