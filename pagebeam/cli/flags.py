"""The settings as flags."""

import argparse
from collections.abc import Iterable
from typing import Any

from pagebeam.job.faults import SettingError
from pagebeam.job.settings.config import read_config
from pagebeam.job.settings.definitions import SETTINGS, Settings

WATCH_ONLY = ("interval", "subscription")


def flag_of(name: str) -> str:
    """Return the flag of a setting."""
    return "--" + (SETTINGS[name].key or name).replace("_", "-")


def add_flags(parser: argparse.ArgumentParser, names: Iterable[str]) -> None:
    """Give a sub-command `--config` and the flags of some settings."""
    parser.add_argument("-c", "--config", metavar="FILE.toml", help="Read settings from a file. Flags win over it.")
    for name in names:
        setting = SETTINGS[name]
        about = setting.about.replace("`", "") + (f" Default: {setting.shown_default}." if setting.default else "")
        if name == "inputs":
            parser.add_argument(name, nargs="*", metavar=setting.metavar, help=about)
        elif setting.validator.flag:
            more: dict[str, Any] = {"metavar": setting.metavar} if setting.metavar else {}
            flags = ["-o"] * (name == "out") + [flag_of(name)]
            parser.add_argument(*flags, dest=name, action=setting.validator.flag, default=None, help=about, **more)


def settings_from(arguments: argparse.Namespace) -> Settings:
    """Return the config's settings with the flags laid over them. Beam's options add up, and the later of two wins."""
    values = read_config(arguments.config) if arguments.config else {}
    given = {name: value for name, value in vars(arguments).items() if name in SETTINGS and value not in (None, [])}
    given["beam"] = [*values.get("beam", ()), *given.get("beam", ())]
    return Settings.of({SETTINGS[name].key or name: value for name, value in (values | given).items()})


def job_settings(arguments: argparse.Namespace) -> Settings:
    """Return the settings of a job, which needs inputs and an output."""
    settings = settings_from(arguments)
    if not settings.inputs or not settings.out:
        missing = "-o OUT" if settings.inputs else "an INPUT"
        raise SettingError(
            f"`pagebeam {arguments.command}` needs {missing} (see `pagebeam {arguments.command} --help`)"
        )
    return settings
