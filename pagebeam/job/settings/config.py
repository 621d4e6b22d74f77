"""A config file: TOML whose keys are the settings."""

import tomllib
from pathlib import Path
from typing import Any

from pagebeam.job.faults import SettingError
from pagebeam.job.settings.definitions import SETTINGS, Settings
from pagebeam.storage.redaction import redact


def read_config(path: str) -> dict[str, Any]:
    """Return the settings that a file names, checked, as keywords for `Settings.of` and for the Beam steps."""
    try:
        values = tomllib.loads(Path(path).expanduser().read_text(encoding="utf-8-sig"))
        settings = Settings.of(values)
    except OSError as error:
        raise SettingError(f"cannot read the config {redact(path)}: {error.strerror}") from None
    except UnicodeError:
        raise SettingError(f"{path} is not UTF-8 text") from None
    except tomllib.TOMLDecodeError as error:
        raise SettingError(f"{path} is not TOML: {error}") from None
    except SettingError as error:
        raise SettingError(f"{path}: {error}") from None
    return {name: value for name, value in vars(settings).items() if value != SETTINGS[name].default}
