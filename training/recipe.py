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

_TEACHERS = 2
_teacher = partial(fit, width=64, epochs=28, dropout=0.1)
_student = partial(fit, width=24, epochs=52, dropout=0)

_inherited: list[Callable[[Any], Any]] = []


def examples_by_lot(pages: Sequence[Labelled]) -> list[list[list[Example]]]:
    """Pages borrow parts only within their lot, so that no fold holds anything of another."""
    return on_all_cores(lambda lot: examples_of([page for page in pages if page.lot == lot]), range(LOTS))


def train_each(sets: Sequence[Sequence[Sequence[Example]]], seed: int) -> list[dict[str, np.ndarray]]:
    """Return the arrays of a weights file for each set of pages. One seed gives the same on any number of cores."""
    jobs = [(number, seed + 1 + teacher) for number in range(len(sets)) for teacher in range(_TEACHERS)]
    teachers = on_all_cores(lambda job: _teacher(sets[job[0]], job[1]), jobs)

    def student(number: int) -> dict[str, np.ndarray]:
        own_teachers = teachers[number * _TEACHERS : (number + 1) * _TEACHERS]
        return _student(taught(sets[number], own_teachers), seed).arrays()

    return on_all_cores(student, range(len(sets)))


def on_all_cores(work: Callable[[Any], Any], items: Iterable[Any]) -> list[Any]:
    """Map in forked processes, which inherit the work and its examples rather than being sent them."""
    _inherited[:] = [work]
    with ProcessPoolExecutor(mp_context=get_context("fork")) as pool:
        return list(pool.map(_do_inherited, items))


def _do_inherited(item: Any) -> Any:
    torch.set_num_threads(1)
    torch.set_flush_denormal(True)
    return _inherited[0](item)
