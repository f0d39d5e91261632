"""A baseline for trees: the mean of a phrase's word vectors, in whatever order they come."""

from dataclasses import dataclass
from types import MappingProxyType

import numpy as np
import torch
from torch import Generator, Tensor

from gnnviz.graphs.graph import Graph
from gnnviz.graphs.trees import forest
from gnnviz.models.parts.layers import Dense
from gnnviz.models.parts.trees import PHRASES, STATE, TreeNetwork, TreeSpec
from gnnviz.models.parts.words import Lexicon
from gnnviz.models.parts.workings import Step, Terms, Workings


@dataclass(frozen=True)
class BagOfWords(TreeSpec):
    name = "bag-of-words"
    title = "Bag of words"
    paper = "A baseline"
    equation = r"h_n = \tanh\big(\mathrm{mean}_u\,x_u W + b\big)"
    symbols = MappingProxyType(PHRASES | {"u": ("index", "A word of the phrase.", "senders")})
    summary = "A phrase is the mean of its words, so “good but bad” is the same as “bad but good”."
    position = 330
    kept_per_unit = 1
    baseline = True

    def build_with(
        self, lexicon: Lexicon | None, graph: Graph, outputs: int, generator: Generator
    ) -> TreeNetwork:
        network = BagNetwork(self, lexicon, graph, outputs, generator)
        network.dense = Dense(network.words.width, self.hidden, generator)
        return network


class BagNetwork(TreeNetwork):
    dense: Dense

    def means(self, graph: Graph, x: Tensor) -> Tensor:
        """Phrases are runs of words, so each sum is the difference of two running sums."""
        sequence = self.sequence(graph)
        firsts, lasts = map(torch.from_numpy, forest(graph).spans(sequence))
        running = torch.nn.functional.pad(self.dense(x[sequence]).double().cumsum(0), (0, 0, 1, 0))
        sums = running.index_select(0, lasts + 1) - running.index_select(0, firsts)
        return (sums / (lasts + 1 - firsts)[:, None]).to(x.dtype)

    def encode(self, graph: Graph, noise: Generator | None) -> dict[str, Tensor]:
        return {STATE: self.means(graph, self.inputs(graph, noise)).tanh()}

    def workings(self, graph: Graph) -> Workings:
        x, sequence = self.inputs(graph), self.sequence(graph)
        (firsts, lasts), means = forest(graph).spans(sequence), self.means(graph, x)

        def arriving(node: int) -> Terms:
            held: np.ndarray = sequence[firsts[node] : lasts[node] + 1]
            return Terms(held, self.dense(x[held]), x.new_full((len(held),), 1 / len(held)))

        mean = Step("a = meanᵤ xᵤW + b", means, arriving)
        return {STATE: [mean, Step("h = tanh(a)", means.tanh())]}
