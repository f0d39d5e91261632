"""Values to colour nodes by, each [frames, nodes]. assets/widgets/colouring.js reads them."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from gnnviz.figures.payload import Quantised
from gnnviz.params import short

Field = dict[str, Any]

_DECADES = 6


def signed(name: str, frames: np.ndarray, limit: float | None = None) -> Field:
    """On a scale that is even about zero, and that a few outliers do not bleach."""
    frames = frames.clip(-1e30, 1e30)
    sizes = np.abs(frames)
    limit = limit or float(np.quantile(sizes[-1], 0.98)) or float(sizes.max()) or 1.0
    return {
        "name": name,
        "scale": "signed",
        "frames": Quantised(frames),
        "low": -limit,
        "high": limit,
    }


def ranged(name: str, frames: np.ndarray, low: float, high: float) -> Field:
    return {"name": name, "scale": "ranged", "frames": Quantised(frames), "low": low, "high": high}


def logarithmic(name: str, frames: np.ndarray) -> Field:
    """For sizes that shrink or grow by a factor at each step."""
    positive = frames[frames > 0]
    high = np.ceil(np.log10(positive.max())) if len(positive) else 0
    low = np.floor(np.log10(np.quantile(positive, 0.02))) if len(positive) else -1
    low = min(high - 1, max(low, high - _DECADES))
    logs = np.log10(np.maximum(frames.astype(float), 10.0**low))
    return {"name": name, "scale": "log", "frames": Quantised(logs), "low": low, "high": high}


def reach(name: str, frames: np.ndarray) -> Field:
    """Sizes on a logarithmic scale, with exact zeros set apart."""
    field = logarithmic(name, np.abs(frames))
    logs = np.where(frames == 0, field["low"] - 1, field["frames"].values)
    return field | {"frames": Quantised(logs), "zeros": True}


def classes(name: str, frames: np.ndarray, names: Sequence[str] | None = None) -> Field:
    """Of the task, unless they have `names` of their own. −1 is none."""
    titles = names and [short(each, 60) for each in names]
    return {"name": name, "scale": "classes", "frames": frames.astype(np.int16), "names": titles}


def amounts(name: str, values: np.ndarray) -> Field:
    """One frame of numbers, in which NaN is none."""
    known = np.isfinite(values)
    low, high = np.quantile(values[known], [0, 0.99]) if known.any() else (0, 1)
    field = ranged(name, np.where(known, values, low)[None], low, high)
    return field | {"frames": field["frames"].values, "missing": None if known.all() else ~known}
