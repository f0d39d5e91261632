"""Whether a network is too deep, judged from its measures alone and without the model."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any, Literal, NamedTuple

import numpy as np

MEASURES = ("rank", "energy", "gradient", "dead", "reach")

_NOTHING = 1e-8  # too little to change a softmax in float32, and below Adam's ε
_FAINT = 1e-4  # of a layer's size. What works passes on a tenth or more.
_SOLVED = 0.9
_UNSEEN = (
    "The network is not dead, but over-smoothing cannot be ruled out, since it shows no hidden "
    "layer to measure."
)


class Finding(NamedTuple):
    verdict: Literal["healthy", "over-smoothed", "dead"]
    layer: int | None  # counted from 1
    sentence: str


@dataclass(frozen=True, eq=False)
class Depth:
    epoch: int
    layers: Sequence[str]  # the hidden ones, and then the output
    measures: Mapping[str, np.ndarray]  # from `depth.measure`

    def to_dict(self) -> dict[str, Any]:
        arrays = {name: np.array(self.measures[name]) for name in MEASURES}
        return {"layers": list(self.layers), **arrays, **self.finding._asdict()}

    @property
    def finding(self) -> Finding:
        return self._dead() or self._smoothed()

    @property
    def forgotten_below(self) -> float:
        """The own share under which a node has forgotten itself.

        That is a third of what one even average with its neighbours leaves it. A small graph
        never gets so low, and there it is nearly the share of any other node.
        """
        among_neighbours, among_all = self.measures["even"]
        return float(min(0.5, max(among_neighbours / 3, 1.5 * among_all)))

    @property
    def _solved(self) -> bool:
        """Within a standard error, since among few items one mistake weighs much."""
        fit, items = self.measures["fit"]
        return bool(items and fit >= _SOLVED - np.sqrt(_SOLVED * (1 - _SOLVED) / items))

    def _dead(self) -> Finding | None:
        """The features no longer arrive: at the output, or at the last hidden layer."""
        size, response = self.measures["size"], self.measures["response"]
        if layer := _lasting(~np.isfinite(size)):
            why = "its numbers have overflowed, so try a lower learning rate"
        else:
            if np.isnan(response).all():
                silent = np.maximum.accumulate(size <= _NOTHING) & (not self._solved)
            else:
                silent = (response <= _NOTHING + _FAINT * size) | (size == 0)
            layer = _lasting(silent) or _lasting(silent[:-1])
            why = (
                "next to nothing of the features gets that far, so try fewer layers, less weight "
                "decay or a lower learning rate"
            )
        sentence = f"The network is dead from layer {layer}: {why}."
        return Finding("dead", layer, sentence) if layer else None

    def _smoothed(self) -> Finding:
        """Nodes forget themselves, and their vectors lose their variety, with the task unsolved.

        No one sign will do. A good classifier also keeps few directions, and a wide filter also
        forgets the node. On a tiny graph a good classifier does both.
        """
        rank, width, own, energy = (
            self.measures[k][:-1] for k in ("rank", "width", "own", "energy")
        )
        known = np.isfinite(own)
        # Without the features to nudge, the sign of mixing is that neighbours have grown alike.
        mixed = np.where(known, own < self.forgotten_below, energy < np.fmax.accumulate(energy) / 4)
        # Any vectors that differ have rank 1, and a narrow layer cannot keep more than its width.
        most = np.minimum(np.fmax.accumulate(rank), width)
        layer = _lasting(mixed & (rank - 1 < (most - 1) / 2))
        # An output that also reads earlier layers still knows the node.
        if layer and not self._solved and not self.measures["own"][-1] >= self.forgotten_below:
            sign = (
                f"only {_percent(own[-1])} of a change to a node stays with it"
                if known[-1]
                else "neighbours have grown alike"
            )
            sentence = (
                f"The network is over-smoothed from layer {layer}: by layer {len(rank)} the rank "
                f"has fallen from {_figure(np.nanmax(rank))} to {_figure(rank[-1])}, and {sign}."
            )
            return Finding("over-smoothed", layer, sentence)
        if layer:
            why = "its deep layers blend the nodes, but keep the differences that the task needs"
        elif len(rank):
            why = "its layers do not blend the nodes together"
            why += f", and the last hidden one has a rank of {_figure(rank[-1])}"
        elif not self.measures["reach"][-1] <= 1:  # further than one layer reaches, or unknown
            return Finding("healthy", None, _UNSEEN)
        else:
            why = "it has no hidden layer in which nodes could blend together"
        return Finding("healthy", None, f"The network's depth is healthy: {why}.")


def _lasting(holds: np.ndarray) -> int | None:
    """The layer from which it holds without a break to the end."""
    streak = int(np.minimum.accumulate(holds[::-1]).sum())
    return len(holds) - streak + 1 if streak else None


def _figure(value: float) -> str:
    return f"{value:.0f}" if value >= 10 else f"{value:.1f}"


def _percent(share: float) -> str:
    return f"{_figure(100 * share)}%"
