"""Filters that a person designs, as functions of the normalised Laplacian's eigenvalue.

assets/spectral/families.js draws and applies the same curves.
"""

from dataclasses import dataclass
from typing import Any

import numpy as np
from scipy.special import expit

from gnnviz.errors import GnnvizError

TOP = 2.0
FAMILIES = ("Low-pass", "High-pass", "Band-pass", "Heat", "By hand")
KNOTS = 13
WIDTHS = (0.04, 2.0)  # a narrower filter would need a polynomial of far higher order
GAINS = (-0.25, 1.25)


@dataclass(frozen=True)
class Filter:
    family: str = FAMILIES[0]
    centre: float = 0.5  # where a low- or high-pass gives ½, and a band-pass peaks
    width: float = 0.1  # for heat, one over the time
    gains: tuple[float, ...] = (1.0,) * KNOTS  # by hand: g at evenly spaced eigenvalues

    @classmethod
    def of(cls, settings: Any) -> "Filter":
        """From a mapping of every field, with numbers brought within their ranges."""
        try:
            family = FAMILIES[FAMILIES.index(settings["family"])]
            numbers = np.array([settings["centre"], settings["width"], *settings["gains"]], float)
        except (KeyError, TypeError, ValueError, OverflowError):
            numbers = np.zeros(0)
        if numbers.shape != (2 + KNOTS,) or not np.isfinite(numbers).all():
            raise GnnvizError(
                f"A filter needs a family ({', '.join(FAMILIES)}), a centre, a width and "
                f"{KNOTS} gains, all finite."
            )
        centre, width = float(numbers[0].clip(0, TOP)), float(numbers[1].clip(*WIDTHS))
        return cls(family, centre, width, tuple(numbers[2:].clip(*GAINS).tolist()))

    def __call__(self, eigenvalues: np.ndarray) -> np.ndarray:
        offsets = (eigenvalues - self.centre) / self.width
        match self.family:
            case "Low-pass":
                return expit(-offsets)
            case "High-pass":
                return expit(offsets)
            case "Band-pass":
                return np.exp(-(offsets**2) / 2)
            case "Heat":
                return np.exp(-eigenvalues / self.width)
        from scipy.interpolate import CubicHermiteSpline  # slow to import, and seldom needed

        knots = np.linspace(0, TOP, KNOTS)
        return CubicHermiteSpline(knots, self.gains, np.gradient(self.gains, knots))(eigenvalues)
