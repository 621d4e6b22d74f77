"""Fitting and checking the coefficients of `pages.confidence`, on pages that were scored out of fold."""

import numpy as np

_STEPS, _RIDGE = 30, 0.1


def fit_logistic(measures: np.ndarray, is_good: np.ndarray) -> np.ndarray:
    """Return the coefficients of a logistic regression, by Newton's method."""
    coefficients, ridge = np.zeros(measures.shape[1]), _RIDGE * np.eye(measures.shape[1])
    for _ in range(_STEPS):
        chances = chances_of(measures, coefficients)
        curvature = measures.T @ (measures * (chances * (1 - chances))[:, None]) + ridge
        coefficients += np.linalg.solve(curvature, measures.T @ (is_good - chances) - _RIDGE * coefficients)
    return coefficients


def chances_of(measures: np.ndarray, coefficients: np.ndarray) -> np.ndarray:
    """Return each page's confidence."""
    return 0.5 + np.tanh(measures @ coefficients / 2) / 2


def out_of_fold(measures: np.ndarray, is_good: np.ndarray, folds: np.ndarray) -> np.ndarray:
    """Return each page's confidence, by coefficients that were fitted on the other folds."""
    chances = np.empty(len(folds))
    for fold in np.unique(folds):
        own = folds == fold
        chances[own] = chances_of(measures[own], fit_logistic(measures[~own], is_good[~own]))
    return chances


def found_in_lowest_quarter(chances: np.ndarray, is_good: np.ndarray) -> float:
    """Return the share of the bad pages that lie in the quarter with the lowest confidence."""
    lowest = chances.argsort(kind="stable")[: len(chances) // 4]
    return float((~is_good[lowest]).sum() / max((~is_good).sum(), 1))


def calibration_error(chances: np.ndarray, is_good: np.ndarray) -> float:
    """Return the mean gap between the confidence and the share of good pages, over ten groups of equal size."""
    groups = [group for group in np.array_split(chances.argsort(kind="stable"), 10) if len(group)]
    return float(np.mean([abs(chances[group].mean() - is_good[group].mean()) for group in groups]))
