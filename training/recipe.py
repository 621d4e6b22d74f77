"""From labelled pages to weights: a few wide teachers learn from the labels, and one narrow network from them."""

from collections.abc import Callable, Iterable, Sequence
from concurrent.futures import ProcessPoolExecutor
from functools import partial
from multiprocessing import get_context
from typing import Any

import numpy as np
import torch

from training.corpus import LOTS, Labelled
from training.examples import Example, examples_of
from training.fitting import fit, taught

_TEACHERS = 4
_teacher = partial(fit, width=64, epochs=28, dropout=0.1)
_student = partial(fit, width=24, epochs=52, dropout=0)

_inherited: list[Callable[[Any], Any]] = []


def examples_by_lot(pages: Sequence[Labelled]) -> list[list[list[Example]]]:
    """Pages borrow parts only within their lot, so that no fold holds anything of another."""
    return on_all_cores(lambda lot: examples_of([page for page in pages if page.lot == lot]), range(LOTS))


def train(pages: Sequence[Sequence[Example]], seed: int) -> dict[str, np.ndarray]:
    """The arrays of a weights file. One seed gives the same weights on any number of cores."""
    seeds = range(seed + 1, seed + 1 + _TEACHERS)
    teachers = on_all_cores(partial(_teacher, pages), seeds)
    return on_all_cores(lambda seed: _student(taught(pages, teachers), seed).arrays(), [seed])[0]


def on_all_cores(work: Callable[[Any], Any], items: Iterable[Any]) -> list[Any]:
    """Map in forked processes, which inherit the work and its examples rather than being sent them."""
    _inherited[:] = [work]
    with ProcessPoolExecutor(mp_context=get_context("fork")) as pool:
        return list(pool.map(_do_inherited, items))


def _do_inherited(item: Any) -> Any:
    torch.set_num_threads(1)
    torch.set_flush_denormal(True)
    return _inherited[0](item)
