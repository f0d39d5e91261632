"""Checks in a run file. Those of all epochs lie end to end in a few arrays."""

import math

import numpy as np

from gnnviz.convergence.diagnosis.report import Report
from gnnviz.convergence.monitor.check import MAX_STEPS, Check, Pass
from gnnviz.convergence.monitor.checks import MOST_REPORTS, Checks
from gnnviz.errors import GnnvizError
from gnnviz.storage.parcel import Parcel

VERSION = 1
_NO_PASS = Pass(False, np.zeros(0, np.float32), np.zeros(0, int), np.zeros((0, 0), np.uint8))


def store(checks: Checks, parcel: Parcel) -> None:
    each = list(checks.by_epoch.values())
    eigenvalues = [np.column_stack([c.eigenvalues.real, c.eigenvalues.imag]).ravel() for c in each]
    parcel.put(
        {
            "version": VERSION,
            "epochs": np.array([*checks.by_epoch]),
            "converged": np.array([check.converged for check in each], dtype=int),
            "steps_needed": np.array([check.steps_needed for check in each], dtype=float),
            "has_backward": np.array([check.backward is not None for check in each], dtype=int),
            "reports": np.array([*checks.reports], dtype=int),
        }
    )
    _put_rows(parcel.part("eigenvalues"), eigenvalues)
    _store_passes([check.forward for check in each], parcel.part("forward"))
    _store_passes([check.backward or _NO_PASS for check in each], parcel.part("backward"))
    for epoch, report in checks.reports.items():
        parcel.put({f"report {epoch}": np.frombuffer(report._dumped(), np.uint8)})


def restore(parcel: Parcel, last_epoch: int, nodes: int) -> Checks:
    if (version := parcel.get("version", int)) > VERSION:
        raise GnnvizError(
            f"The run file holds checks of version {version}, and this gnnviz reads up to "
            f"{VERSION}. Upgrade gnnviz to open it."
        )
    epochs = parcel.indices("epochs", last_epoch + 1, None, low=1).tolist()
    parcel.require(epochs and epochs == sorted(set(epochs)), "epochs")
    count, checks = len(epochs), Checks()
    converged, backs = (parcel.indices(name, 2, count) for name in ("converged", "has_backward"))
    needed = parcel.array("steps_needed", "f", (count,))
    parcel.require((needed >= 0).all(), "steps_needed")
    pairs = _rows(parcel.part("eigenvalues"), count, "f", 64)
    parcel.require(not any(len(row) % 2 for row in pairs), "eigenvalues")
    forward, backward = (_passes(parcel.part(way), count, nodes) for way in ("forward", "backward"))
    for i, epoch in enumerate(epochs):
        eigenvalues, steps = pairs[i][::2] + 1j * pairs[i][1::2], float(needed[i])
        back = backward[i] if backs[i] else None
        steps = steps if math.isinf(steps) else int(steps)
        checks.by_epoch[epoch] = Check(bool(converged[i]), steps, eigenvalues, forward[i], back)
    reported = parcel.indices("reports", last_epoch + 1, None).tolist()
    parcel.require(len(reported) <= MOST_REPORTS and set(reported) <= set(epochs), "reports")
    for epoch in reported:
        checks.reports[epoch] = Report.load(parcel.array(f"report {epoch}", "u", (None,)).tobytes())
    return checks


def _store_passes(passes: list[Pass], parcel: Parcel) -> None:
    parcel.put({"settled": np.array([each.settled for each in passes], dtype=int)})
    for name in ("residuals", "iterations", "codes"):
        _put_rows(parcel.part(name), [getattr(each, name).ravel() for each in passes])


def _passes(parcel: Parcel, count: int, nodes: int) -> list[Pass]:
    found = []
    for settled, residuals, iterations, codes in zip(
        parcel.indices("settled", 2, count),
        _rows(parcel.part("residuals"), count, "f", MAX_STEPS),
        _rows(parcel.part("iterations"), count, "iu", MAX_STEPS),
        _rows(parcel.part("codes"), count, "u", MAX_STEPS * nodes),
        strict=True,
    ):
        parcel.require(len(codes) in (0, len(iterations) * nodes) and codes.itemsize == 1, "codes")
        steps = np.append(0, iterations)
        parcel.require((np.diff(steps) > 0).all() and steps[-1] <= len(residuals), "iterations")
        frames = codes.reshape(len(iterations), nodes if len(codes) else 0)
        found.append(Pass(bool(settled), residuals, iterations.astype(int), frames))
    return found


def _put_rows(parcel: Parcel, rows: list[np.ndarray]) -> None:
    parcel.put({"lengths": np.array([*map(len, rows)]), "values": np.concatenate(rows)})


def _rows(parcel: Parcel, count: int, kinds: str, longest: int) -> list[np.ndarray]:
    lengths = parcel.indices("lengths", longest + 1, count)
    values = parcel.array("values", kinds, (int(lengths.sum()),))
    parcel.require(np.isfinite(values).all(), "values")
    return np.split(values, lengths.cumsum()[:-1])
