"""How well scores rank positives above negatives. Ties count as they do in scikit-learn."""

import numpy as np


def ranking_scores(positives: np.ndarray, negatives: np.ndarray) -> dict[str, float]:
    """The area under the ROC curve, and the mean precision at each positive."""
    positives, negatives = np.sort(positives), np.sort(negatives)
    below, not_above = (np.searchsorted(negatives, positives, side) for side in ("left", "right"))
    true = len(positives) - np.searchsorted(positives, positives)
    return {
        "auc": float(np.mean(below + not_above) / (2 * len(negatives))),
        "average_precision": float(np.mean(true / (true + len(negatives) - below))),
    }


def shares_reaching(scores: np.ndarray, thresholds: np.ndarray) -> np.ndarray:
    """For each threshold, the share of the scores that are at least as high."""
    return (len(scores) - np.searchsorted(np.sort(scores), thresholds)) / len(scores)


def roc_curve(positives: np.ndarray, negatives: np.ndarray) -> np.ndarray:
    """[thresholds, 2]: the false and the true positive rate, from (0, 0) to (1, 1)."""
    thresholds = np.append(np.inf, np.unique(np.concatenate([positives, negatives]))[::-1])
    return np.column_stack([shares_reaching(each, thresholds) for each in (negatives, positives)])
