"""Runs' curves on one pair of charts, over a table of their scores and costs."""

from typing import Any

import numpy as np

from gnnviz.sweeps.plan import main_score
from gnnviz.ui.state.live import LiveRun
from gnnviz.ui.views.training import MOST_POINTS


def curves(compared: list[LiveRun], names: list[str]) -> dict[str, Any]:
    return {
        "runs": [_of(live) | {"name": name} for live, name in zip(compared, names, strict=True)]
    }


def _of(live: LiveRun) -> dict[str, Any]:
    run = live.run
    history = run.history[:]
    epochs = np.unique(np.linspace(0, len(history) - 1, MOST_POINTS).round().astype(int))
    score = main_score(history[0]["train"])
    # As on the Train page, the test curve shows only when there is no other.
    watched = next(part for part in ("validation", "test", "train") if part in history[0])
    return {
        "epochs": epochs,
        "score": score,
        "watched": watched,
        "losses": {
            p: np.array([history[e][p]["loss"] for e in epochs]) for p in ("train", watched)
        },
        "scores": np.array([history[e][watched][score] for e in epochs]),
        "shown": {
            part: scores[score] for part, scores in history[min(live.epoch, epochs[-1])].items()
        },
        "epoch": live.epoch,
        "trained": run.epoch,
        "seconds": run.train_seconds,
        "parameters": run.parameters,
        "failure": run.failure,
    }
