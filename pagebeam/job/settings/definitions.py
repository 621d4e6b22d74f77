"""Every setting of a job, declared once: its flag, its config key, its check and its line in the manual."""

import os
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field, fields
from difflib import get_close_matches
from typing import Any

from pagebeam.archives.options import DEFAULT_OPTIONS, ReadOptions
from pagebeam.job.faults import SettingError
from pagebeam.job.settings import validators
from pagebeam.job.settings.validators import Validator
from pagebeam.page.chunks import CHUNK_SIZE
from pagebeam.page.options import CHROME_MODES, EXTRAS, Options, SiteSelectors
from pagebeam.schemas.tables import ON_REQUEST, OPTIONAL, Table, chosen_tables
from pagebeam.storage.files import Storage

MB = 1024 * 1024
READING = ("html_column", "url_column", "id_column", "plain_text")
PORTS = ("parser", "structure_parser", "text_extractor", "metadata_parser")
FILTERS = ("urls", "skip_urls", "hosts", "skip_hosts", "languages", "min_words")
_OF_DEFAULT_PARSER = ("select", "chrome", "threshold", "weights", "keep", "drop", "sites", *PORTS[1:])
PARSING = ("extras", "plain_links", "parser", *_OF_DEFAULT_PARSER)


@dataclass(frozen=True)
class Setting:
    """What is declared of one setting. One that `shapes_rows` must stay the same for all runs into one output."""

    validator: Validator
    metavar: str
    about: str
    default: Any = None
    shapes_rows: bool = True
    key: str = ""

    @property
    def shown_default(self) -> str:
        """The default, for people."""
        return f"{self.default:g}" if isinstance(self.default, float) else str(self.default)


def _setting(validator: Validator, metavar: str, about: str, default: Any = None, **more: Any) -> Any:
    return field(default_factory=lambda: default, metadata={"": Setting(validator, metavar, about, default, **more)})


def _of_run(validator: Validator, metavar: str, about: str, default: Any = None) -> Any:
    return _setting(validator, metavar, about, default, shapes_rows=False)


@dataclass(frozen=True, kw_only=True)
class Settings:
    """The settings of a job. `Settings.of` checks them."""

    inputs: tuple[str, ...] = _of_run(
        validators.PATHS, "INPUT", "Files, folders, globs, URLs, or `@list` files of these.", ()
    )
    out: str = _of_run(validators.PATH, "OUT", "The folder or URL that gets the tables.", "")
    base_url: str | None = _of_run(validators.PATH, "URL", "What the relative lines of an `@list` are relative to.")
    overwrite: bool = _of_run(validators.SWITCH, "", "Remove what pagebeam wrote in `out`, and start again.", False)
    prune: bool = _of_run(validators.SWITCH, "", "Remove the rows of records that are in none of the inputs.", False)
    limit: int | None = _of_run(validators.COUNT, "N", "Stop after this many pages. Such a trial is never resumed.")
    workers: int | None = _of_run(validators.COUNT, "N", "Worker processes on a machine. Default: one for each core.")
    unit_mb: float | None = _of_run(
        validators.AMOUNT, "MB", "The size of a work unit. Default: 4 to 64, by the input; a remote file is not split."
    )

    html_column: str = _setting(
        validators.TEXT,
        "NAME",
        "The column of a Parquet or JSON Lines input that holds the page.",
        DEFAULT_OPTIONS.html_column,
    )
    url_column: str = _setting(validators.TEXT, "NAME", "The column that holds its URL.", DEFAULT_OPTIONS.url_column)
    id_column: str | None = _setting(validators.TEXT, "NAME", "The column that fills `record_id`.")
    plain_text: bool = _setting(
        validators.SWITCH, "", "Take `text/plain` and `text/markdown` responses as pages.", False
    )

    extras: tuple[str, ...] = _setting(
        validators.some_of(ON_REQUEST),
        "NAMES",
        f"More columns and tables: {validators.listed(ON_REQUEST)}.",
        (),
        key="with",
    )
    without: tuple[str, ...] = _setting(
        validators.some_of(OPTIONAL), "NAMES", f"Tables to leave out: {validators.listed(OPTIONAL)}.", ()
    )
    plain_links: bool = _setting(
        validators.SWITCH, "", "In `markdown`, write links and images as their text, without targets.", False
    )
    chunk_size: int = _setting(validators.COUNT, "N", "The longest passage in `chunks`, in code points.", CHUNK_SIZE)
    select: Mapping[str, str] = _setting(
        validators.SELECTORS,
        "NAME=CSS",
        "Fill `fields[NAME]` with the text of each match, or with `CSS@attribute`.",
        {},
    )

    chrome: str = _setting(
        validators.one_of(CHROME_MODES),
        "MODE",
        f"What tells content from chrome: {validators.listed(CHROME_MODES)}.",
        Options.chrome,
    )
    threshold: float = _setting(
        validators.SHARE,
        "P",
        "The model keeps a block above this. Higher is cleaner; lower keeps more.",
        Options.threshold,
    )
    weights: str | None = _setting(validators.FILE, "FILE", "A content model of your own. Each worker reads this path.")
    keep: tuple[str, ...] = _setting(validators.TEXTS, "CSS", "What this matches is content.", ())
    drop: tuple[str, ...] = _setting(validators.TEXTS, "CSS", "What this matches is chrome.", ())
    sites: Mapping[str, Mapping[str, tuple[str, ...]]] = _setting(
        validators.SITES, "", "`keep` and `drop` for one host and its subdomains.", {}
    )

    urls: tuple[str, ...] = _setting(
        validators.PATTERNS, "REGEX", "Only pages whose URL holds a match of one of these.", ()
    )
    skip_urls: tuple[str, ...] = _setting(
        validators.PATTERNS, "REGEX", "No pages whose URL holds a match of one of these.", ()
    )
    hosts: tuple[str, ...] = _setting(validators.HOSTS, "HOSTS", "Only pages of these hosts and their subdomains.", ())
    skip_hosts: tuple[str, ...] = _setting(
        validators.HOSTS, "HOSTS", "No pages of these hosts and their subdomains.", ()
    )
    languages: tuple[str, ...] = _setting(
        validators.LANGUAGES, "CODES", "Only pages in these languages, such as `en,de`.", ()
    )
    min_words: int | None = _setting(validators.WHOLE, "N", "Only pages whose content has at least this many words.")

    parser: object = _setting(validators.IMPORT, "MODULE:NAME", "Your own `PageParser`.")
    structure_parser: object = _setting(validators.IMPORT, "MODULE:NAME", "Your own `StructureParser`.")
    text_extractor: object = _setting(validators.IMPORT, "MODULE:NAME", "Your own `TextExtractor`.")
    metadata_parser: object = _setting(validators.IMPORT, "MODULE:NAME", "Your own `MetadataParser`.")

    deadline: float = _of_run(validators.AMOUNT, "SECONDS", "The time that one record may take.", 5.0)
    deadline_per_mb: float = _of_run(validators.ALLOWANCE, "SECONDS", "More time for each MB of the record.", 1.0)
    memory_mb: float = _of_run(
        validators.AMOUNT, "MB", "The memory that a worker may hold while it parses a record.", 2048.0
    )

    interval: float = _of_run(
        validators.AMOUNT, "SECONDS", "For `watch`: the time between two polls of the inputs.", 10.0
    )
    subscription: str | None = _of_run(
        validators.TEXT, "PATH", "For `watch` with `--streaming`: a Pub/Sub subscription to notices of new files."
    )
    beam: tuple[str, ...] = _of_run(
        validators.BEAM_FLAGS, "", "Beam's options. On the command line they follow `--`.", ()
    )

    @classmethod
    def of(cls, values: Mapping[str, Any]) -> "Settings":
        """Return settings from config keys or keywords. An unknown key or a wrong value is a `SettingError`."""
        names = {key: name for name, setting in SETTINGS.items() for key in (name, setting.key or name)}
        checked = {}
        for key, value in values.items():
            name = names.get(key.replace("-", "_"))
            if name is None:
                hint = "".join(f"; did you mean {near!r}?" for near in get_close_matches(key.lower(), names, 1))
                raise SettingError(f"unknown setting {key!r}{hint}")
            try:
                if value is not None:
                    checked[name] = SETTINGS[name].validator.check(value)
            except ValueError as error:
                raise SettingError(f"{key}: {error}") from None
        settings = cls(**checked)
        if settings.parser:
            for name in _OF_DEFAULT_PARSER:
                if getattr(settings, name) != SETTINGS[name].default:
                    raise SettingError(f"{name} is a setting of the default parser, and cannot be used with `parser`")
        return settings

    @classmethod
    def of_step(cls, step: str, values: Mapping[str, Any], allowed: Sequence[str]) -> "Settings":
        """Return the settings of a Beam step, which refuses those that it would not obey."""
        settings = cls.of(values)
        for name, setting in SETTINGS.items():
            if name not in allowed and getattr(settings, name) != setting.default:
                raise SettingError(f"{step} has no setting {name!r}; it takes {', '.join(allowed)}")
        return settings

    @property
    def tables(self) -> tuple[Table, ...]:
        """The tables to write."""
        can_fill_fields = bool(self.select or self.parser)
        return chosen_tables((*self.extras, *["fields"] * can_fill_fields), self.without)

    @property
    def storage(self) -> Storage:
        """The way to the inputs and the output."""
        return Storage(self.beam)

    @property
    def read_options(self) -> ReadOptions:
        """What the readers take for a page."""
        return ReadOptions(**{name: getattr(self, name) for name in READING})

    @property
    def limits(self) -> list[float]:
        """The limits on time and memory. A record that has failed often is tried again when one of them is higher."""
        return [self.deadline, self.deadline_per_mb, self.memory_mb]

    @property
    def options(self) -> Options:
        """What is asked of the default page parser."""
        return Options(
            chrome=self.chrome,
            threshold=self.threshold,
            weights=self.weights,
            keep=self.keep,
            drop=self.drop,
            sites={host: SiteSelectors(**selectors) for host, selectors in self.sites.items()},
            select=self.select,
            extras=[extra for extra in self.extras if extra in EXTRAS],
            plain_links=self.plain_links,
        )

    @property
    def plugins(self) -> dict[str, object]:
        """The user's own parsers, by setting."""
        return {name: getattr(self, name) for name in PORTS if getattr(self, name) is not None}

    @property
    def worker_count(self) -> int:
        """The number of workers on this machine."""
        return self.workers or (
            len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1
        )

    def seconds_for(self, size: int) -> float:
        """Return the deadline of a record of this many bytes."""
        return self.deadline + self.deadline_per_mb * size / MB

    def stated(self, wanted: Callable[[Setting], bool]) -> dict[str, Any]:
        """Return some settings by config key, as JSON values without credentials."""
        return {
            setting.key or name: setting.validator.state(getattr(self, name))
            for name, setting in SETTINGS.items()
            if wanted(setting)
        }


SETTINGS: dict[str, Setting] = {item.name: item.metadata[""] for item in fields(Settings)}
