"""What models of trees share: word vectors below, and a classifier or a pair's head on top."""

from dataclasses import dataclass
from types import MappingProxyType

import numpy as np
import torch
from torch import Generator, Tensor, nn

from gnnviz.graphs import trees
from gnnviz.graphs.graph import Graph
from gnnviz.graphs.neighbours import Groups
from gnnviz.graphs.products import features
from gnnviz.models.parts.layers import Dense, dropout
from gnnviz.models.parts.spec import Encoding, Groundwork, Model, ModelSpec
from gnnviz.models.parts.words import Lexicon, Words
from gnnviz.params import param

STATE = "Hidden state"
_PAIR_UNITS = 50

PHRASES: dict[str, tuple[str, ...]] = {
    "n": ("index", "The phrase whose state is being computed.", "node"),
    "x": ("values", "The vector of a word.", "features"),
    "h": (
        "values",
        "The state of a phrase: a vector for its meaning, from which its class is predicted.",
        "output",
    ),
}
GATES = PHRASES | {
    "k": ("index", "A child of the phrase.", "senders"),
    "c": ("values", "The memory cell, which carries information on without squeezing it.", "cell"),
    "c̃": (
        "values",
        "The candidate: the new content that may be written to the memory cell.",
        "candidate",
    ),
    "i": (
        "function",
        "The input gate: how much of the candidate is written, from 0 to 1.",
        "input-gate",
    ),
    "f": (
        "function",
        "The forget gate: how much of an earlier memory cell is kept, from 0 to 1.",
        "forget-gate",
    ),
    "o": (
        "function",
        "The output gate: how much of the memory cell shows in the state, from 0 to 1.",
        "output-gate",
    ),
    "σ": (
        "function",
        "The sigmoid activation, which squeezes each number into the range from 0 to 1.",
        "activation",
    ),
    "U": ("weights", "The learned weights on the states that are read."),
}


@dataclass(frozen=True)
class TreeSpec(ModelSpec):
    kept_per_unit = 9  # a cell has several gates
    tasks = ("labels",)
    training = MappingProxyType(
        {"optimiser": "adagrad", "learning_rate": 0.05, "weight_decay": 1e-4}
    )

    hidden: int = param(150, "Size of each node's state.", low=1, high=300)
    embedding: int = param(300, "Size of word vectors that are learned.", low=1, high=300)
    vectors: str = param(
        "learned",
        "Word vectors: from scratch, GloVe for SICK's words, MiniLM's input embeddings, or those "
        "given to the command as --vectors.",
        choices=("learned", "sick-glove", "minilm", "given"),
    )
    tuning: float = param(0.05, "AdaGrad's step for word vectors; 0 freezes them.", low=0, high=10)
    dropout: float = param(0.5, "Share of the state zeroed before the output.", low=0, high=0.95)
    word_dropout: float = param(
        0.0, "Share of the word vectors' entries zeroed in training.", low=0, high=0.95
    )
    parse: str = param(
        "dependency", "Which trees, for data that has both.", choices=("dependency", "constituency")
    )

    def groundwork(self, graph: Graph) -> Groundwork | None:
        trees.forest(graph)
        return None

    def build(self, graph: Graph, outputs: int, generator: Generator) -> Model:
        return self.build_with(None, graph, outputs, generator)

    def build_with(
        self, lexicon: Lexicon | None, graph: Graph, outputs: int, generator: Generator
    ) -> "TreeNetwork":
        """Without a lexicon, the nodes have features in place of words."""
        raise NotImplementedError

    def pool(self, scores: Tensor, graph: Graph) -> Tensor:
        """The root's row; for a pair, the mean of both."""
        roots = trees.forest(graph).roots
        return Groups(graph.owners[roots], graph.graph_count).mean(scores[roots])


@dataclass(frozen=True)
class GatedSpec(TreeSpec):
    output_gate: str = param(
        "learned",
        "Learn the gate o, or hold it open at 1, as the authors' code does for SICK.",
        choices=("learned", "open"),
    )

    @property
    def open(self) -> bool:
        return self.output_gate == "open"


class TreeNetwork(Model):
    def __init__(
        self,
        spec: TreeSpec,
        lexicon: Lexicon | None,
        graph: Graph,
        outputs: int,
        generator: Generator,
    ) -> None:
        super().__init__()
        self.spec, self.worded = spec, lexicon is not None
        lexicon = lexicon or Lexicon(np.ones(graph.feature_count, dtype=bool))
        self.words = Words(lexicon, spec.embedding, spec.tuning > 0, generator)
        self.compare = Dense(2 * spec.hidden, _PAIR_UNITS, generator) if lexicon.paired else None
        self.output = Dense(_PAIR_UNITS if lexicon.paired else spec.hidden, outputs, generator)

    def encode(self, graph: Graph, noise: Generator | None) -> dict[str, Tensor]:
        """Each node's `STATE`, and any other layers."""
        raise NotImplementedError

    def kept(self, graph: Graph) -> np.ndarray | None:
        """[nodes]: the mean forget gate on the edge to each node's parent, if there are such."""
        return None

    def inputs(self, graph: Graph, noise: Generator | None = None) -> Tensor:
        return dropout(self.words(features(graph, self.dtype)), self.spec.word_dropout, noise)

    def sequence(self, graph: Graph) -> np.ndarray:
        """The nodes that hold a word, in reading order; or else all, children first."""
        return trees.words(graph) if self.worded else trees.forest(graph).postorder.argsort()

    def forward(self, graph: Graph, noise: Generator | None = None) -> Encoding:
        hidden = self.encode(graph, noise)
        if self.compare is None:
            return Encoding(hidden, self.output(dropout(hidden[STATE], self.spec.dropout, noise)))
        left, right = hidden[STATE][trees.forest(graph).roots].unflatten(0, (-1, 2)).unbind(1)
        both = dropout(torch.cat([left * right, (left - right).abs()], 1), self.spec.dropout, noise)
        compared = self.compare(both).sigmoid()
        return Encoding(hidden, self.output(compared), pooled=compared)

    def tables(self) -> list[tuple[nn.Parameter, float]]:
        return [] if self.words.learned is None else [(self.words.learned, self.spec.tuning)]
