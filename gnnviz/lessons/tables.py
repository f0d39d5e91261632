"""The numbers that the small example draws, by the letters above its tables. It needs no torch."""

from collections.abc import Mapping
from typing import Any

import numpy as np

from gnnviz.figures.example import Example, read

Tables = dict[str, dict[str | int, list[float]]]  # by letter, and then by a node's name

_OF_A_LAYER = {"aggregate": "M", "weights": "Z", "relu": "H"}
_SINGLE = {"input": "X", "softmax": "P", "loss": "L"}


class OfTheExample:
    def __init__(self, query: Mapping[str, str]) -> None:
        self._query = query

    @property
    def table(self) -> Tables:
        """The rows of weights go by their place, from 0."""
        values = self._values
        frame = int(np.abs(np.array(values["epochs"]) - int(self._query.get("epoch", 0))).argmin())
        found: Tables = {}
        layer = 0
        for stage in values["stages"]:
            layer += (kind := stage["kind"]) == "aggregate"
            letter = _SINGLE.get(kind) or f"{_OF_A_LAYER[kind]}{layer}"
            found[letter] = dict(zip(values["names"], stage["values"][frame].tolist(), strict=True))
            if kind == "weights":
                found[f"W{layer}"] = dict(enumerate(stage["weights"][frame].tolist()))
        return found

    @property
    def mean_loss(self) -> float:
        return float(np.nanmean(list(self.table["L"].values())))

    @property
    def heard(self) -> dict[str, int]:
        """For each node, how many nodes' features are in its row of the last stage shown."""
        names = self._values["names"]
        heard = [{row} for row in range(len(names))]
        for stage in self._values["stages"][: int(self._query.get("stages", 0)) or None]:
            if "senders" in stage:
                heard = [set().union(*(heard[u] for u in senders)) for senders in stage["senders"]]
        return dict(zip(names, map(len, heard), strict=True))

    @property
    def _values(self) -> dict[str, Any]:
        text = self._query.get("example")
        return (read(text) if text else Example()).payload().values
