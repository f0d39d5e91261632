"""Tree-LSTMs: a node's memory is its own news, plus what a forget gate keeps of each child's."""

from dataclasses import dataclass
from types import MappingProxyType
from typing import ClassVar

import numpy as np
import torch
from scipy import sparse
from torch import Generator, Tensor

from gnnviz.errors import GnnvizError
from gnnviz.graphs.graph import Graph, per_graph
from gnnviz.graphs.products import Operator, features
from gnnviz.graphs.trees import forest, named, words
from gnnviz.models.parts.cells import Cell, ChildSumCell, Gates, NaryCell, Schedule
from gnnviz.models.parts.pictures import Frame, Links, OnGraph, Picture
from gnnviz.models.parts.spec import Groundwork, Preset
from gnnviz.models.parts.trees import GATES, STATE, GatedSpec, TreeNetwork
from gnnviz.models.parts.words import Lexicon
from gnnviz.models.parts.workings import Arriving, Step, Terms, Workings
from gnnviz.params import param

_MEMORY = r"c_n = i \odot \tilde c + \sum_k f_k \odot c_k,\quad h_n = o \odot \tanh c_n"
_MOST_CHILDREN = 8


@dataclass(frozen=True)
class TreeLSTM(GatedSpec):
    paper = "Tai, Socher and Manning (2015)"
    hearing: ClassVar[tuple[str, str]]  # the children's term in the gates, and in a forget gate

    def cell(self, inputs: int, generator: Generator) -> Cell:
        raise NotImplementedError

    def build_with(
        self, lexicon: Lexicon | None, graph: Graph, outputs: int, generator: Generator
    ) -> TreeNetwork:
        return RisingNetwork(self, lexicon, graph, outputs, generator)


@dataclass(frozen=True)
class ChildSum(TreeLSTM):
    name = "treelstm-childsum"
    title = "Tree-LSTM, Child-Sum"
    equation = rf"\tilde h = \sum_k h_k,\quad {_MEMORY}"
    symbols = MappingProxyType(
        GATES
        | {"h̃": ("values", "The sum of the children's states, which the gates read.", "senders")}
    )
    summary = "A node's gates read the sum of its children, so their order makes no difference."
    position = 310
    hearing = ("U Σₖ hₖ", "U hₖ")

    def cell(self, inputs: int, generator: Generator) -> Cell:
        return ChildSumCell(inputs, self.hidden, self.open, generator)


@dataclass(frozen=True)
class Nary(TreeLSTM):
    name = "treelstm-nary"
    title = "Tree-LSTM, N-ary"
    equation = rf"\sum_\ell U_\ell\,h_\ell,\quad {_MEMORY}"
    symbols = MappingProxyType(
        GATES
        | dict.fromkeys("ℓl", ("index", "A child's position: first, second and so on.", "senders"))
    )
    summary = "Each position among the children has weights of its own, so their order matters."
    position = 300
    equivariant = False
    hearing = ("Σₗ Uₗ hₗ", "Σₗ Uₖₗ hₗ")
    presets = (
        Preset(
            "SST with pretrained vectors",
            "sst",
            {"model.vectors": "minilm", "model.word_dropout": 0.3, "model.tuning": 0.03},
            "The words start from MiniLM's input embeddings, a download of 90 MB.",
        ),
    )

    parse: str = param(
        "constituency",
        "Which trees, for data that has both.",
        choices=("dependency", "constituency"),
    )
    children: int = param(2, "The most children N of a node.", low=1, high=_MOST_CHILDREN)

    def groundwork(self, graph: Graph) -> Groundwork | None:
        trees = forest(graph)
        if (count := int(trees.slots.max()) + 1) > self.children:
            larger = f"set children to {count}, " if count <= _MOST_CHILDREN else ""
            place = named(graph, trees.parents[trees.slots.argmax()])
            raise GnnvizError(
                f"There are {count} children under {place}, and this Tree-LSTM has room for "
                f"{self.children}. Regroup them, {larger}or choose Child-Sum."
            )
        return None

    def cell(self, inputs: int, generator: Generator) -> Cell:
        return NaryCell(inputs, self.hidden, self.children, self.open, generator)


class RisingNetwork(TreeNetwork):
    def __init__(
        self,
        spec: TreeLSTM,
        lexicon: Lexicon | None,
        graph: Graph,
        outputs: int,
        generator: Generator,
    ) -> None:
        super().__init__(spec, lexicon, graph, outputs, generator)
        self.cell, self.hearing = spec.cell(self.words.width, generator), spec.hearing

    def rise(self, graph: Graph, parts: int, noise: Generator | None = None) -> list[Tensor]:
        heights, schedule = forest(graph).heights, _schedule(graph)
        # In a constituency tree only the leaves have words, which halves the work.
        fed = (heights <= heights[words(graph)].max()).sum() if self.worded else len(heights)
        nodes, given = schedule.order[:fed], features(graph, self.dtype)
        if noise is not None or torch.is_grad_enabled() or not isinstance(given, Operator):
            offers = self.cell.offers(self.inputs(graph, noise)[nodes])
            return self.cell.rise(offers, schedule, parts)
        # Most words recur, and without dropout or a gradient each is needed only once.
        distinct, places = _distinct_words(given, nodes, graph.feature_count)
        offers = self.cell.offers(self.words(Operator.of(distinct, self.dtype)))
        return self.cell.rise(offers, schedule, parts, torch.from_numpy(places))

    def encode(self, graph: Graph, noise: Generator | None) -> dict[str, Tensor]:
        return dict(zip((STATE, "Memory cell"), self.rise(graph, 2, noise), strict=True))

    def gates(self, graph: Graph) -> Gates:
        return Gates(*self.rise(graph, len(Gates._fields)))

    def kept(self, graph: Graph) -> np.ndarray:
        return self.gates(graph).f.mean(dim=1).numpy()

    def workings(self, graph: Graph) -> Workings:
        (h, c, i, o, u, f), (heard, each) = self.gates(graph), self.hearing

        def of_children(vectors: Tensor) -> Arriving:
            return lambda node: Terms(below := forest(graph).children(node), vectors[below])

        steps = [
            Step(f"Forget gates fₖ = σ(Wx + {each} + b)", f, of_children(f), combine="apart"),
            Step(f"Input gate i = σ(Wx + {heard} + b)", i),
            Step(f"Candidate c̃ = tanh(Wx + {heard} + b)", u),
            Step("Cell c = i ⊙ c̃ + Σₖ fₖ ⊙ cₖ", c, of_children(f * c), {"i ⊙ c̃": i * u}),
            Step(self.cell.output_step(f"σ(Wx + {heard} + b)"), o),
            Step("State h = o ⊙ tanh(c)", h),
        ]
        return {STATE: steps}

    def pictures(self, graph: Graph, node: int) -> list[Picture]:
        trees = forest(graph)
        below = trees.siblings
        frame = Frame("", links=Links(below, trees.parents[below], self.kept(graph)[below]))
        note = "A wedge is as wide as the share of the child's memory that its parent keeps."
        return [OnGraph("Forget gates", note, [frame], "Mean forget gate")]


@per_graph
def _schedule(graph: Graph) -> Schedule:
    return Schedule(forest(graph))


def _distinct_words(
    x: Operator, nodes: np.ndarray, columns: int
) -> tuple[sparse.csr_array, np.ndarray]:
    """The rows of these nodes, and each node's place among them. Equal words share a row."""
    offsets = x.pattern.offsets.numpy()
    parts = x.values, x.pattern.columns.numpy(), offsets
    rows = sparse.csr_array(parts, shape=(len(offsets) - 1, columns))[nodes]
    keys = columns + np.arange(len(nodes))  # a row that is not a single 1 stands alone
    single = np.flatnonzero(np.diff(rows.indptr) == 1)
    single = single[rows.data[rows.indptr[single]] == 1]
    keys[single] = rows.indices[rows.indptr[single]]
    _, firsts, places = np.unique(keys, return_index=True, return_inverse=True)
    return rows[firsts], places
