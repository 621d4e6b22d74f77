"""What a caller can ask of the page parser."""

from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass, field

CHROME_MODES = ("model", "rules", "none")
EXTRAS = ("text", "markdown", "html", "blocks")


@dataclass(frozen=True)
class SiteSelectors:
    """CSS selectors that overrule the chrome decision on one host and its subdomains."""

    keep: Sequence[str] = ()
    drop: Sequence[str] = ()


@dataclass(frozen=True, kw_only=True)
class Options:
    """How pages are read.

    `threshold` is the probability above which the model keeps a block: raise it for precision, lower it for recall.
    `select` maps a name in `Page.fields` to `CSS` (the text of each match) or `CSS@attribute`.
    """

    chrome: str = "model"
    threshold: float = 0.5
    keep: Sequence[str] = ()
    drop: Sequence[str] = ()
    sites: Mapping[str, SiteSelectors] = field(default_factory=dict)
    select: Mapping[str, str] = field(default_factory=dict)
    extras: Collection[str] = ()
