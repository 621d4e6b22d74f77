"""What a caller can ask of the page parser."""

from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass, field

CHROME_MODES = ("model", "rules", "none")
EXTRAS = ("text", "markdown", "html", "json_ld", "blocks", "images")


@dataclass(frozen=True)
class SiteSelectors:
    """CSS selectors that overrule the chrome decision on one host and its subdomains."""

    keep: Sequence[str] = ()
    drop: Sequence[str] = ()

    def __post_init__(self) -> None:
        _as_tuples(self, "keep", "drop")


@dataclass(frozen=True, kw_only=True)
class Options:
    """How pages are read.

    `threshold` is the probability above which the model keeps a block: raise it for precision, lower it for recall.
    `select` maps a name in `Page.fields` to `CSS` (the text of each match) or `CSS@attribute`.
    `extras` names the optional parts of a page to fill. `weights` is the path of a model of one's own.
    With `plain_links`, Markdown has the text of links and images, and not their targets.
    """

    chrome: str = "model"
    threshold: float = 0.5
    keep: Sequence[str] = ()
    drop: Sequence[str] = ()
    sites: Mapping[str, SiteSelectors] = field(default_factory=dict)
    select: Mapping[str, str] = field(default_factory=dict)
    extras: Collection[str] = ()
    plain_links: bool = False
    weights: str | None = None

    def __post_init__(self) -> None:
        _as_tuples(self, "keep", "drop", "extras")
        sites = {host: SiteSelectors(**site) if isinstance(site, dict) else site for host, site in self.sites.items()}
        object.__setattr__(self, "sites", sites)
        if self.chrome not in CHROME_MODES:
            raise ValueError(f"chrome must be one of {', '.join(CHROME_MODES)}, not {self.chrome!r}")
        if not 0 < self.threshold < 1:
            raise ValueError(f"threshold must lie between 0 and 1, not {self.threshold!r}")
        if unknown := [extra for extra in self.extras if extra not in EXTRAS]:
            raise ValueError(f"extras can name {', '.join(EXTRAS)}, not {unknown[0]!r}")


def _as_tuples(options: object, *names: str) -> None:
    """A lone string stands for one item, and not for its characters."""
    for name in names:
        value = getattr(options, name)
        object.__setattr__(options, name, (value,) if isinstance(value, str) else tuple(value))
