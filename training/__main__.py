"""Build the content model from a folder of labelled pages, or score that recipe out of fold."""

import argparse
import json
import tempfile
from collections.abc import Sequence
from pathlib import Path

import numpy as np

import pagebeam
from pagebeam.page.chrome.confidence import GOOD_F1
from pagebeam.page.model.scoring import SHIPPED
from pagebeam.page.options import Options
from training import calibration
from training.corpus import Labelled, read_corpus
from training.recipe import examples_by_lot, train_each
from training.scores import content_scores, word_f1

_NEVER_TRAINED = ["daniel", "cleaneval", "dragnet"]


def main() -> None:
    parser = argparse.ArgumentParser("python -m training", description=__doc__)
    parser.add_argument("action", choices=("build", "score"))
    parser.add_argument("folder", type=Path)
    parser.add_argument("-o", "--output", type=Path, help="for the weights (by default the package's), or the scores")
    parser.add_argument("--folds", type=int, choices=(2, 3, 5, 6, 10), default=5)
    parser.add_argument("--fold-weights", type=Path, metavar="DIR", help="keep each fold's weights here, or reuse them")
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument("--never-train", nargs="*", default=_NEVER_TRAINED, metavar="SET", help="default: %(default)s")
    arguments = parser.parse_args()
    pagebeam.compile_ahead()
    pages = read_corpus(arguments.folder)
    trained = [page for page in pages if page.set not in arguments.never_train]
    if arguments.action == "build":
        _train(trained, {None: arguments.output or SHIPPED}, arguments.folds, arguments.seed)
        print(f"The weights are in {arguments.output or SHIPPED}")
        return
    with tempfile.TemporaryDirectory() as scratch:
        folder = arguments.fold_weights or Path(scratch)
        folder.mkdir(parents=True, exist_ok=True)
        files = {fold: folder / f"{fold}.npz" for fold in range(arguments.folds)}
        _train(
            trained, {fold: file for fold, file in files.items() if not file.exists()}, arguments.folds, arguments.seed
        )
        scores = _score(pages, list(files.values()))
    print(*(f"{score:.3f}  {name}" for name, score in scores.items()), sep="\n")
    if arguments.output:
        arguments.output.write_text(
            json.dumps({name: round(score, 4) for name, score in scores.items()}, indent=1) + "\n"
        )


def _train(pages: Sequence[Labelled], files: dict[int | None, Path], folds: int, seed: int) -> None:
    """Write each file's weights, trained without the fold that is its key."""
    if not files:
        return
    lots = examples_by_lot(pages)
    if not any(lots):
        raise SystemExit("no page to learn from: none holds the text that its truth gives")
    sets = [[page for number, lot in enumerate(lots) if number % folds != fold for page in lot] for fold in files]
    for path, arrays in zip(files.values(), train_each(sets, seed), strict=True):
        with path.open("wb") as file:  # given a name, numpy would add a suffix
            np.savez(file, **arrays)


def _score(pages: Sequence[Labelled], files: Sequence[Path]) -> dict[str, float]:
    """Return the scores of each page's content and confidence, by weights that saw no page of its site."""
    parsers = [pagebeam.DefaultPageParser(Options(weights=str(file))) for file in files]
    contents, judged = {}, []
    for page in pages:
        record, fold, analyses = page.record, page.lot % len(files), []
        known = {"label": record.charset, "media_type": record.content_type}
        try:
            content = parsers[fold].read(record.body, record.url, on_analysis=analyses.append, **known).content
        except pagebeam.PagebeamError:
            continue  # it counts as empty
        contents[record.record_id] = content
        if "text" in page.truth and analyses[-1].measures:
            judged.append(
                (analyses[-1].measures, word_f1(content or "", page.truth["text"]) >= GOOD_F1, fold, page.set)
            )
    scores = content_scores(pages, contents)
    if judged:
        measures, is_good, folds, sets = map(np.array, zip(*judged, strict=True))
        print(
            "The coefficients of the confidence:", tuple(calibration.fit_logistic(measures, is_good).round(3).tolist())
        )
        chances = calibration.out_of_fold(measures, is_good, folds)
        scores["confidence: calibration error"] = calibration.calibration_error(chances, is_good)
        for name in np.unique(sets).tolist():
            found = calibration.found_in_lowest_quarter(chances[sets == name], is_good[sets == name])
            scores[f"confidence: bad pages in the lowest quarter of {name}"] = found
    return scores


if __name__ == "__main__":
    main()
