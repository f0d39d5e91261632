"""Weights from past epochs, within a memory budget."""

import numpy as np

Arrays = dict[str, np.ndarray]
Weights = Arrays

BUDGET_BYTES = 24 * 2**20
MOST = 256
FEWEST = 8


class Recorded(Weights):
    """For want of the model: with each layer's activations, and with measures by their kind."""

    def __init__(self, weights: Weights, layers: Arrays, measures: dict[str, Arrays]) -> None:
        super().__init__(weights)
        self.layers, self.measures = layers, measures


def size_of(weights: Weights) -> int:
    layers = weights.layers if isinstance(weights, Recorded) else {}
    return sum(array.nbytes for array in (*weights.values(), *layers.values()))


class Snapshots:
    """Evenly spaced epochs, the latest and the best."""

    def __init__(self, budget_bytes: int = BUDGET_BYTES) -> None:
        self.budget_bytes = budget_bytes
        self.stride = 1
        self.by_epoch: dict[int, Weights] = {}

    def room(self, size: int) -> int:
        return min(MOST, max(FEWEST, self.budget_bytes // max(1, size)))

    def add(self, epoch: int, weights: Weights, best_epoch: int) -> None:
        size = size_of(weights)
        while epoch // self.stride + 3 > self.room(size):
            self.stride *= 2
        kept = {
            old: stored
            for old, stored in self.by_epoch.items()
            if old % self.stride == 0 or old == best_epoch
        }
        # A new dictionary, since a checkpoint may share the old one.
        self.by_epoch = kept | {epoch: weights}

    def nearest(self, epoch: int) -> tuple[int, Weights]:
        stored = self.by_epoch
        found = min(stored, key=lambda recorded: abs(recorded - epoch))
        return found, stored[found]
