"""Content F1 of a set of pages against their truth."""

import re
from collections import Counter, defaultdict
from collections.abc import Hashable, Iterable, Mapping, Sequence
from statistics import fmean

from training.corpus import Labelled
from training.labels import runs_of, words_of

_WHOLE = 0.9  # a page is whole if it keeps this share of its true words


def overlap(given: Iterable[Hashable], wanted: Iterable[Hashable]) -> tuple[float, float]:
    """The precision and recall of one bag against another."""
    given, wanted = Counter(given), Counter(wanted)
    both = (given & wanted).total()
    return both / max(given.total(), 1), both / max(wanted.total(), 1)


def f1(precision: float, recall: float) -> float:
    return 2 * precision * recall / (precision + recall) if precision + recall else 0.0


def word_f1(given: str, wanted: str) -> float:
    """Where nothing is wanted, only nothing is right."""
    given_words, wanted_words = words_of(given), words_of(wanted)
    return f1(*overlap(given_words, wanted_words)) if wanted_words else float(not given_words)


def content_scores(pages: Sequence[Labelled], contents: Mapping[str | None, str | None]) -> dict[str, float]:
    """F1 for each set; and, named after it, for its groups, over four-word shingles, and the share of whole pages.

    `contents` is by record id.
    """
    by_words, by_shingles, by_passages = defaultdict(list), defaultdict(list), defaultdict(Counter)
    for page in pages:
        content, truth = contents.get(page.record.record_id) or "", page.truth
        if "text" in truth:
            score = word_f1(content, truth["text"])
            for name in (page.set, *([f"{page.set}: {truth['group'].lower()}"] if "group" in truth else [])):
                by_words[name].append(score)
            if wanted := words_of(truth["text"]):
                by_words[f"{page.set}: whole"].append(overlap(words_of(content), wanted)[1] >= _WHOLE)
            shingles = (runs_of(re.findall(r"\w+", text)) for text in (content, truth["text"]))
            by_shingles[f"{page.set}: shingles"].append((*overlap(*shingles), bool(content)))
        else:
            flat = " ".join(content.split())
            for key in ("with", "without"):
                by_passages[page.set][key] += sum(" ".join(part.split()) in flat for part in truth.get(key, ()))
            by_passages[page.set]["wanted"] += len(truth.get("with", ()))
    scores = {name: fmean(values) for name, values in by_words.items()}
    for name, rows in by_shingles.items():
        scores[name] = f1(fmean([p for p, _, answered in rows if answered] or [0]), fmean(r for _, r, _ in rows))
    for name, count in by_passages.items():
        scores[name] = f1(count["with"] / max(count["with"] + count["without"], 1), count["with"] / count["wanted"])
    return dict(sorted(scores.items()))
