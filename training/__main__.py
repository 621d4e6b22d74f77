"""Build the content model from a folder of labelled pages, or score that recipe out of fold."""

import argparse
import json
import tempfile
from collections.abc import Sequence
from pathlib import Path

import numpy as np

from pagebeam import DefaultPageParser
from pagebeam.page.model.scoring import SHIPPED
from pagebeam.page.options import Options
from training.corpus import Labelled, read_corpus
from training.examples import Example
from training.recipe import examples_by_lot, train
from training.scores import content_scores


def main() -> None:
    parser = argparse.ArgumentParser("python -m training", description=__doc__)
    parser.add_argument("action", choices=("build", "score"))
    parser.add_argument("folder", type=Path)
    parser.add_argument("-o", "--output", type=Path, help="for the weights (by default the package's), or the scores")
    parser.add_argument("--folds", type=int, choices=(2, 3, 5, 6, 10), default=5)
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument("--never-train", nargs="*", default=["daniel"], metavar="SET", help="default: daniel")
    arguments = parser.parse_args()
    pages = read_corpus(arguments.folder)
    lots = examples_by_lot([page for page in pages if page.set not in arguments.never_train])
    if not any(lots):
        raise SystemExit("no page to learn from: none holds the text that its truth gives")
    if arguments.action == "build":
        _save(train([page for lot in lots for page in lot], arguments.seed), arguments.output or SHIPPED)
        print(f"Trained on {sum(map(len, lots))} pages: {arguments.output or SHIPPED}")
        return
    scores = content_scores(pages, _out_of_fold(pages, lots, arguments.folds, arguments.seed))
    print(*(f"{score:.3f}  {name}" for name, score in scores.items()), sep="\n")
    if arguments.output:
        arguments.output.write_text(
            json.dumps({name: round(score, 4) for name, score in scores.items()}, indent=1) + "\n"
        )


def _save(arrays: dict[str, np.ndarray], path: Path) -> None:
    with path.open("wb") as file:  # given a name, numpy would add a suffix
        np.savez(file, **arrays)


def _out_of_fold(
    pages: Sequence[Labelled], lots: Sequence[list[list[Example]]], folds: int, seed: int
) -> dict[str | None, str | None]:
    """Each page's content, by weights that saw no page of its site."""
    contents = {}
    with tempfile.TemporaryDirectory() as scratch:
        for fold in range(folds):
            weights = Path(scratch, f"{fold}.npz")
            _save(train([page for n, lot in enumerate(lots) if n % folds != fold for page in lot], seed), weights)
            parser = DefaultPageParser(Options(weights=str(weights)))
            for page in (page for page in pages if page.lot % folds == fold):
                contents[page.record.record_id] = parser.finish([page.draft()])[0].content
    return contents


if __name__ == "__main__":
    main()
