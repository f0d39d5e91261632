"""Patterns in the second half of a run: a trend in its steps, a steady velocity, a period."""

from dataclasses import dataclass

import numpy as np

from gnnviz.convergence.diagnosis.jacobian import NEUTRAL
from gnnviz.convergence.diagnosis.orbit import Orbit

MAX_PERIOD = 5000
WINDOWS = 4


def _smooth(series: np.ndarray) -> np.ndarray:
    """Averages in overlapping bell-shaped windows, in which oscillations cancel very well."""
    hop = len(series) // (WINDOWS + 1)
    if not hop:
        return series[np.linspace(0, len(series) - 1, WINDOWS).round().astype(int)]
    bell = np.sin(np.pi * (np.arange(2 * hop) + 0.5) / (2 * hop)) ** 2
    ends = len(series) - hop * np.arange(WINDOWS)[::-1]
    return np.array([bell @ series[end - 2 * hop : end] for end in ends]) / bell.sum()


def _levels(lengths: np.ndarray) -> np.ndarray:
    return np.sqrt(_smooth(lengths**2)) + 1e-300


@dataclass(frozen=True)
class Trend:
    """How the length of the steps changes."""

    direction: int
    """1 or −1, or 0 if the change could be rounding or chance."""
    rates: np.ndarray
    """The logarithm of the factor per step, between each window and the next."""
    hop: int

    @property
    def factor(self) -> float:
        return float(np.exp(self.rates[-1]))

    @property
    def geometric(self) -> bool:
        return bool(np.ptp(self.rates) <= 0.02 * abs(self.rates).max())

    @property
    def bend(self) -> float:
        """1/a for steps that go like t^±a, so 0 for a geometric trend. Large if it levels off."""
        return float((1 / abs(self.rates[-1]) - 1 / abs(self.rates[0])) / (2 * self.hop))


class Motion:
    def __init__(self, orbit: Orbit, eps: float) -> None:
        self._orbit = orbit
        self._half = orbit.steps // 2
        self._unit = orbit.lengths[self._half :].max() or 1.0
        self._moves = orbit.moves[self._half :] / self._unit
        self._places = np.cumsum(self._moves, axis=0)
        self._neutral = max(2 * eps, NEUTRAL)
        # Rounding error as a share of a step.
        self._grain = eps * orbit.sizes[-1] / (orbit.residuals[self._half :].max() or 1.0)
        self.trend = self._trend()

    @property
    def straightness(self) -> float:
        """The distance covered over the length of the path."""
        path = np.linalg.norm(self._moves, axis=1).sum()
        return float(np.linalg.norm(self._places[-1]) / (path or 1))

    def holds_velocity(self, within: float = 0.02) -> bool:
        """Whether the state, with its oscillations averaged out, moves at a constant velocity."""
        shifts = np.diff(_smooth(self._places), axis=0)
        speed = np.linalg.norm(shifts[-1])
        if len(self._moves) <= WINDOWS:
            shifts, speed = self._moves, np.linalg.norm(self._moves[-1])
        wobble = np.linalg.norm(self._moves.std(axis=0)) * np.sqrt(self.trend.hop)
        allowed = within * speed + min(2 * wobble, 0.3 * speed)
        spread = np.linalg.norm(self._places.std(axis=0))
        change = np.linalg.norm(shifts - shifts[-1], axis=1).max()
        return bool(speed > 0.1 * spread and change <= allowed)

    def exact_period(self) -> int | None:
        """The shortest lag at which the last states repeat to within rounding."""
        moves = self._orbit.moves[-2 * MAX_PERIOD :] / self._unit
        # Measured back from the end, so that a huge start costs no digits.
        places = np.vstack([np.zeros(moves.shape[1]), np.cumsum(moves[::-1], axis=0)])
        distances = np.linalg.norm(places, axis=1)
        lags = np.arange(len(places))
        reach = np.maximum.accumulate(distances)
        allowed = np.minimum(2 * self._neutral * lags + 4 * self._grain, 0.02) * reach
        span = int(np.clip(len(places) // 8, 2, 24))
        for lag in np.flatnonzero(distances <= allowed).tolist():
            if not 2 <= lag <= min(MAX_PERIOD, len(places) - span):
                continue
            gaps = np.linalg.norm(places[lag : lag + span] - places[:span], axis=1)
            if gaps.max() <= 2 * allowed[lag]:
                # A cycle that is approached from alternate sides repeats first at twice its period.
                divisors = (k for k in range(2, lag) if lag % k == 0)
                return next((k for k in divisors if self._closes(k)), lag)
        return None

    def approached_period(self) -> int | None:
        """The shortest lag at which the states repeat better and better."""
        lags = range(2, min(len(self._places) // 4, 256) + 1)
        return next((lag for lag in lags if self._closes(lag)), None)

    def _closes(self, lag: int) -> bool:
        places = self._places[-2 * MAX_PERIOD :]
        if len(places) - lag < 2 * WINDOWS:
            return False
        gaps = np.linalg.norm(places[lag:] - places[:-lag], axis=1)
        # Chaos can shadow a cycle for a while, but its misses do not fall block after block.
        blocks = np.array_split(gaps, np.clip(len(gaps) // lag, 2, 12))
        peaks = np.array([block.max() for block in blocks])
        if (peaks[1:] > 1.05 * np.maximum(peaks[:-1], 8 * self._grain)).any():
            return False
        strides = _levels(np.linalg.norm(np.diff(places, axis=0), axis=1)[lag - 1 :])
        misses = _levels(gaps) / strides
        rates = np.diff(np.log(misses))
        if misses[-1] < 0.01 and misses[-1] < 0.05 * misses[0]:
            return True
        steady = rates.max() < -0.01 and rates[-1] < 0.4 * rates.min()
        return bool(misses[-1] < 0.2 and steady and np.ptp(rates) < 0.6 * abs(rates).max())

    def _trend(self) -> Trend:
        lengths = self._orbit.lengths[self._half :] / self._unit
        hop = len(lengths) // (WINDOWS + 1)
        changes = np.diff(np.log(_levels(lengths)))
        if len(lengths) <= WINDOWS:  # too few for windows, so compare the last two steps
            last = self._orbit.lengths[-2:]
            hop, changes = 1, np.full(WINDOWS - 1, np.log(last[-1] / last[0]))
        total = abs(changes.sum())
        sign = int(np.sign(changes.sum()))
        detrended = lengths * np.exp(-changes.mean() / hop * np.arange(-len(lengths), 0))
        chance = 6 * detrended.std() / detrended.mean() / np.sqrt(2 * hop)
        rounding = min(self._neutral * hop + self._grain / 2, 0.1)
        consistent = (sign * changes > rounding).all()
        even = np.ptp(changes) < 0.1 * abs(changes).max()
        real = (consistent and (even or total > chance)) or (total > 4 and sign * changes[-1] > 1)
        return Trend(sign if real else 0, changes / hop, hop)
