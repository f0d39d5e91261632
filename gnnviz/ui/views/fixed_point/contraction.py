"""How much F contracts, at each epoch of a run."""

from typing import Any

import numpy as np

from gnnviz.figures import fields
from gnnviz.training.probe import Probe
from gnnviz.training.run import Run

MOST_EPOCHS = 40
EIGENVALUES = 12


def sampled_epochs(run: Run, most: int) -> list[int]:
    """Those chosen early stay chosen as training goes on, so that their work is kept."""
    recorded = sorted(run.snapshots.by_epoch)
    stride = 2 ** max(0, int(np.ceil(np.log2((recorded[-1] + 1) / most))))
    kept = {recorded[-1], run.best_epoch} if run.ending else {recorded[-1]}
    return [epoch for epoch in recorded if epoch % stride == 0 or epoch in kept]


def measures(probe: Probe) -> dict[str, Any]:
    eigenvalues, residuals = probe.eigenvalues(EIGENVALUES), probe.forward.residuals
    return {
        "norm": probe.norm,
        "radius": float(abs(eigenvalues[0])),
        "eigenvalues": np.column_stack([eigenvalues.real, eigenvalues.imag]),
        "residuals": residuals / (residuals[:1].sum() or 1),
    }


def contraction(by_epoch: dict[int, dict[str, Any]], epoch: int, mu: float) -> dict[str, Any]:
    epochs, found = np.array(list(by_epoch)), list(by_epoch.values())
    residuals = np.zeros((max(1, *(len(each["residuals"]) for each in found)), len(found)))
    for column, each in enumerate(found):
        residuals[: len(each["residuals"]), column] = each["residuals"]
    curves = {name: np.array([each[name] for each in found]) for name in ("norm", "radius")}
    lost = {name: next(iter(epochs[~(values < 1)]), None) for name, values in curves.items()}
    return curves | {
        "epochs": epochs,
        "epoch": epoch,
        "mu": mu,
        "lengths": [len(each["residuals"]) for each in found],
        "lost": lost,
        "eigenvalues": [each["eigenvalues"] for each in found],
        "residuals": fields.logarithmic("Residual, beside the first", residuals),
    }
