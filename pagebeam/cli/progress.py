"""Progress and the closing summary, on standard error."""

import sys
import time
from collections.abc import Mapping
from typing import TYPE_CHECKING, Any

from pagebeam.cli.terminal import tell

if TYPE_CHECKING:
    from pagebeam.pipelines.batch import Progress

_BAR_WIDTH = 24
_SECONDS_BETWEEN_LINES = 10
_LEAST_SECONDS_FOR_A_RATE = 1.0
_MOST_NAMES = 5


class ProgressView:
    """A bar that redraws itself on a terminal; elsewhere, a plain line now and then."""

    def __init__(self) -> None:
        self._is_terminal = sys.stderr.isatty()
        self._last_line = time.monotonic()
        self._started: float | None = None
        self._share = 0.0
        self._width = 0

    def __call__(self, progress: "Progress") -> None:
        now = time.monotonic()
        self._started = self._started or now
        seconds = max(now - self._started, _LEAST_SECONDS_FOR_A_RATE)
        share = self._share = max(self._share, progress.share)  # a unit that starts over takes nothing back
        line = f"{int(100 * share):3}%"
        if progress.pages is not None:
            line += f"  {_counted(progress.pages, 'page')}  {progress.pages / seconds:,.0f}/s"
        if 0 < share < 1:
            line += f"  {_duration(seconds * (1 / share - 1))} left"
        if self._is_terminal:
            self._draw(f"[{'#' * int(share * _BAR_WIDTH):<{_BAR_WIDTH}}] {line}")
        elif now - self._last_line >= _SECONDS_BETWEEN_LINES:
            self._last_line = now
            tell(line)

    def close(self) -> None:
        """Wipe the bar. The next call starts a new one."""
        self._started, self._share = None, 0.0
        if self._width:
            self._draw("")

    def _draw(self, line: str) -> None:
        tell(line.ljust(self._width), end="\r")
        self._width = len(line)


def summary_lines(summary: Mapping[str, Any]) -> list[str]:
    """Return lines on what an output holds, and what the user should know of its inputs."""
    lines = [
        f"{_counted(summary['records'], 'record')} in {_counted(summary['files'], 'file')}: "
        f"{_counted(summary['pages'], 'page')}, "
        f"{sum(summary['skipped'].values()):,} skipped{_reasons(summary['skipped'])}, "
        f"{_counted(sum(summary['errors'].values()), 'error')}{_reasons(summary['errors'])}"
    ]
    for key, about in (
        ("unknown_files", "of no known format"),
        ("gone_files", "gone from the inputs or replaced, with rows that stay (--prune removes them)"),
        ("half_read_files", "gone before all was read, so the output is not finished (--prune forgets them)"),
        ("failed_files", "failed"),
    ):
        if count := summary[key]["count"]:
            lines += [
                f"{_counted(count, 'file')} {about}:",
                *(f"  {name}" for name in summary[key]["names"][:_MOST_NAMES]),
            ]
            if count > _MOST_NAMES:
                lines.append(f"  and {count - _MOST_NAMES:,} more; see summary.json")
    if migrated := summary["migrated_pages"]:
        lines.append(f"{_counted(migrated, 'page')} of schema version 1: the newer columns are null there")
    if why := summary.get("not_pruned"):
        lines.append(f"Nothing was pruned: {why}")
    return lines


def _counted(count: int, noun: str) -> str:
    return f"{count:,} {noun}{'s' * (count != 1)}"


def _reasons(counts: Mapping[str, int]) -> str:
    return f" ({', '.join(f'{reason} {count:,}' for reason, count in counts.items())})" if counts else ""


def _duration(seconds: float) -> str:
    minutes, rest = divmod(round(seconds), 60)
    return f"{minutes // 60}:{minutes % 60:02}:{rest:02}"
