"""Embeddings whose frames are worked out in one process and drawn in another."""

import time
from collections.abc import Sequence
from typing import NamedTuple
from weakref import WeakKeyDictionary

from cachetools import LRUCache

from gnnviz.analysis.embeddings import Embedding
from gnnviz.embedding.frames import Frame
from gnnviz.figures.embeddings import Series, coordinates, linked, side_by_side
from gnnviz.figures.payload import Payload
from gnnviz.training.run import Run

_TURN_SECONDS = 0.4
_KEPT = 4

# With their activations, which the next frame and the next click need again.
_embeddings: WeakKeyDictionary[Run, LRUCache[tuple[Series, bool], Embedding]] = WeakKeyDictionary()


class Plot(NamedTuple):
    """One scatter plot, with those of its frames that are ready."""

    run: Run
    subject: str
    series: Series
    ready: tuple[Frame, ...]
    measured: bool = True

    def embedding(self) -> Embedding:
        kept, key = _embeddings.setdefault(self.run, LRUCache(_KEPT)), (self.series, self.measured)
        if key not in kept:
            kept[key] = self.series.embedding(self.run, self.measured)
        kept[key].ready = self.ready
        if not self.measured:  # it follows training, and so has one quick frame
            kept[key].advance()
        return kept[key]


def more_frames(plot: Plot) -> tuple[tuple[Frame, ...], bool]:
    """The next frame and any that follow within a moment; and whether the last is among them."""
    embedding, deadline = plot.embedding(), time.process_time() + _TURN_SECONDS
    embedding.advance()
    while not embedding.done and time.process_time() < deadline:
        embedding.advance()
    return embedding.ready[len(plot.ready) :], embedding.done


def linked_plot(plot: Plot, places: Sequence[int], chosen: int | None, pending: str) -> Payload:
    return linked(plot.run.task, plot.subject, plot.embedding(), places, chosen, pending)


def plots_side_by_side(plots: Sequence[Plot], pending: str = "") -> Payload:
    return side_by_side([(p.run.task, p.subject, p.embedding()) for p in plots], pending)


def plotted_coordinates(plots: Sequence[Plot]) -> bytes:
    return coordinates(plots[0].run.task, {plot.subject: plot.embedding() for plot in plots})
