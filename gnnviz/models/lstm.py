"""A baseline for trees: an LSTM that reads each phrase from left to right."""

from dataclasses import dataclass
from types import MappingProxyType

import numpy as np
import torch
from torch import Generator, Tensor

from gnnviz.errors import GnnvizError
from gnnviz.graphs.graph import Graph
from gnnviz.graphs.trees import MOST_HEIGHT, ROOT, forest, forest_of
from gnnviz.models.parts.cells import ChildSumCell, Gates, Schedule
from gnnviz.models.parts.trees import GATES, STATE, GatedSpec, TreeNetwork
from gnnviz.models.parts.words import Lexicon
from gnnviz.models.parts.workings import Step, Workings

_MOST_STEPS = 200_000


@dataclass(frozen=True)
class ChainLSTM(GatedSpec):
    name = "lstm"
    title = "Chain LSTM"
    paper = "The baseline in Tai, Socher and Manning (2015)"
    equation = r"c_t = i \odot \tilde c + f \odot c_{t-1},\quad h_t = o \odot \tanh c_t"
    symbols = MappingProxyType(
        GATES
        | {
            "t": ("index", "Counts the words of the phrase, from the left."),
            "h": ("values", "The state: what the words so far have come to mean.", "output"),
        }
    )
    summary = (
        "Each phrase is read from left to right. The tree only says which phrases to classify."
    )
    position = 320
    equivariant = False

    def build_with(
        self, lexicon: Lexicon | None, graph: Graph, outputs: int, generator: Generator
    ) -> TreeNetwork:
        network = ChainNetwork(self, lexicon, graph, outputs, generator)
        network.cell = ChildSumCell(network.words.width, self.hidden, self.open, generator)
        return network


class ChainNetwork(TreeNetwork):
    """On a chain, a Tree-LSTM is an LSTM. Phrases that start at one word share a chain."""

    cell: ChildSumCell

    def read(self, graph: Graph, x: Tensor, parts: int) -> list[Tensor]:
        """The gates at each phrase's last word."""
        sequence = self.sequence(graph)
        firsts, lasts = forest(graph).spans(sequence)
        lengths = np.zeros(len(sequence), dtype=int)
        np.maximum.at(lengths, firsts, lasts - firsts + 1)
        if lengths.sum() > _MOST_STEPS or lengths.max() > MOST_HEIGHT + 1:
            raise GnnvizError(
                f"Reading every phrase afresh passes the limit of {_MOST_STEPS:,} steps, or "
                f"{MOST_HEIGHT:,} in a row. Choose a Tree-LSTM, which reads each node once."
            )
        starts = lengths.cumsum() - lengths
        steps = np.arange(lengths.sum()) - starts.repeat(lengths)
        onward = np.where(steps == lengths.repeat(lengths) - 1, ROOT, np.arange(len(steps)) + 1)
        schedule = Schedule(forest_of(onward, steps))
        read = torch.from_numpy((np.arange(len(sequence)).repeat(lengths) + steps)[schedule.order])
        offers = self.cell.offers(x[sequence]).index_select(0, read)
        ends = torch.from_numpy(starts[firsts] + lasts - firsts)
        return [gate.index_select(0, ends) for gate in self.cell.rise(offers, schedule, parts)]

    def encode(self, graph: Graph, noise: Generator | None) -> dict[str, Tensor]:
        x = self.inputs(graph, noise)
        return dict(zip((STATE, "Memory cell"), self.read(graph, x, 2), strict=True))

    def workings(self, graph: Graph) -> Workings:
        h, c, i, o, u, _ = self.read(graph, self.inputs(graph), len(Gates._fields))
        terms = {"i ⊙ c̃": i * u, "f ⊙ c, from before": c - i * u}
        steps = [
            Step("Last word: input gate i = σ(Wx + Uh + b)", i),
            Step("Candidate c̃ = tanh(Wx + Uh + b)", u),
            Step("Cell c = i ⊙ c̃ + f ⊙ c", c, own=terms),
            Step(self.cell.output_step("σ(Wx + Uh + b)"), o),
            Step("State h = o ⊙ tanh(c)", h),
        ]
        return {STATE: steps}
