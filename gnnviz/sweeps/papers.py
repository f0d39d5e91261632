"""The published figures that `gnnviz reproduce` sets ours beside, and how each is run."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import Any

from gnnviz.models.dcnn import DCNN
from gnnviz.models.gcnii import PAPER as DEEP_GCNII
from gnnviz.models.treelstm import Nary
from gnnviz.params import Value
from gnnviz.sweeps.plan import Trial
from gnnviz.training.experiment import Experiment

SHORT = 1.5  # points below a published figure, past which a gap needs explaining
PAPERS = {
    "scarselli": "Scarselli et al. (2009)",
    "tai": "Tai, Socher and Manning (2015)",
    "atwood": "Atwood and Towsley (2016)",
    "welling": "Kipf and Welling (2016)",
    "kipf": "Kipf and Welling (2017)",
    "monti": "Monti et al. (2017)",
    "zhuang": "Zhuang and Ma (2018)",
    "levie": "Levie et al. (2019)",
    "xu": "Xu et al. (2019)",
    "chen": "Chen et al. (2020)",
}


@dataclass(frozen=True)
class Figure:
    paper: str
    model: str
    data: tuple[str, ...]  # ours is the mean over these
    published: float  # times 100
    variant: str = ""
    settings: Mapping[str, Value] = field(default_factory=dict)
    score: str = "accuracy"
    recalled: bool = False  # from memory, and not checked against the paper
    seeds: int = 5
    folds: int = 1
    quick: bool = False

    def trials(self, data: str, seed: int) -> list[Trial]:
        settings = ({**self.settings, "seed": seed, "fold": n + 1} for n in range(self.folds))
        return [Trial(Experiment.of(data, self.model, each)) for each in settings]


def _on(
    names: Sequence[str], figures: Sequence[float], paper: str, model: str, **more: Any
) -> Iterator[Figure]:
    for name, published in zip(names, figures, strict=False):
        usual: dict[str, Any] = {"seeds": _SEEDS.get(name, 5), "quick": name in _QUICK}
        yield Figure(paper, model, (name,), published, **usual | more)


def _rule(rule: str, *figures: float) -> Iterator[Figure]:
    return _on(_CITED, figures, "kipf", "gcn", variant=rule, settings={"model.rule": rule})


def _links(model: str, score: str, *figures: float) -> Iterator[Figure]:
    """Each seed hides other edges. The paper has ten."""
    return _on(_CITED, figures, "welling", model, score=score, seeds=10)


def _matching(model: str, error: float) -> Figure:
    sizes = tuple(f"subgraph-matching-{size}" for size in ("10-5", "15-7", "30-15"))
    return Figure("scarselli", model, sizes, 100 - error, seeds=3, quick=model == "mlp")


def _sick(model: str, *figures: float, **more: Any) -> Iterator[Figure]:
    for score, published in zip(("pearson", "spearman", "mse"), figures, strict=True):
        yield Figure("tai", model, ("sick",), published, score=score, seeds=3, **more)


def _gcnii(layers: int) -> dict[str, Any]:
    settings = {**DEEP_GCNII.settings, "model.layers": layers}
    return {"variant": f"{layers} layers", "settings": settings, "seeds": 3}


_CITED = ("cora", "citeseer", "pubmed", "nell")
_SST = ("sst", "sst-binary")
_SEEDS = {"pubmed": 3, "nell": 2, "nci1": 3, "sst": 2, "sst-binary": 2}
_QUICK = ("cora", "mutag")
_THIRDS: dict[str, Any] = {"variant": "random thirds", "settings": {"split": "thirds"}}
_RANDOM: dict[str, Any] = {"variant": "random split", "settings": {"split": "random"}}
_FIVE_HOPS = _THIRDS | {"settings": {"split": "thirds", "model.order": 5}}
_MANY_LABELS = _THIRDS | {"settings": DCNN.presets[0].settings}
_FEW_LABELS: dict[str, Any] = {"variant": "public split, 5 hops", "settings": {"model.order": 5}}
_TUNED = dict(Nary.presets[0].settings)
_TUNING: dict[str, Any] = {"variant": "tuned vectors", "settings": _TUNED}
_FIXED: dict[str, Any] = {"variant": "fixed vectors", "settings": _TUNED | {"model.tuning": 0}}

FIGURES = (
    _matching("gnn-nonlinear", 12.7),
    _matching("gnn-linear", 13.5),
    _matching("mlp", 22.8),
    Figure("scarselli", "gnn-nonlinear", ("mutagenesis",), 90.5, recalled=True, seeds=2, folds=10),
    *_on(_SST, (51.0, 88.0), "tai", "treelstm-nary", **_TUNING),
    *_on(_SST, (49.7, 87.5), "tai", "treelstm-nary", recalled=True, **_FIXED),
    *_on(_SST, (43.9, 82.0), "tai", "treelstm-nary", variant="from scratch", recalled=True),
    *_on(_SST, (48.4, 85.7), "tai", "treelstm-childsum", recalled=True, **_TUNING),
    *_sick("treelstm-childsum", 86.76, 80.83, 25.32, quick=True),
    *_sick("treelstm-nary", 85.82, 79.66, 27.34, recalled=True),
    *_sick("lstm", 85.28, 79.11, 28.31),
    *_on(("cora",), (86.77,), "atwood", "dcnn", **_THIRDS),
    *_on(("pubmed",), (89.76,), "atwood", "dcnn", **_MANY_LABELS),
    *_on(_CITED, (79.7, 69.4), "atwood", "dcnn", seeds=3, quick=False, **_FEW_LABELS),
    *_on(("pubmed",), (76.8,), "atwood", "dcnn", variant="public split"),
    *_on(("mutag", "nci1"), (67.0, 62.6), "atwood", "dcnn", **_FIVE_HOPS),
    *_on(("ptc_mr", "enzymes"), (56.6, 18.1), "atwood", "dcnn", recalled=True, **_THIRDS),
    *_links("gae", "auc", 91.0, 89.5, 96.4),
    *_links("gae", "average_precision", 92.0, 89.9, 96.5),
    *_links("vgae", "auc", 91.4, 90.8, 94.4),
    *_links("vgae", "average_precision", 92.6, 92.0, 94.7),
    *_on(_CITED, (81.5, 70.3, 79.0, 66.0), "kipf", "gcn"),
    *_on(_CITED, (80.1, 67.9, 78.9), "kipf", "gcn", seeds=20, **_RANDOM),  # splits vary widely
    *_on(("nell",), (58.4,), "kipf", "gcn", **_RANDOM),
    *_rule("chebyshev-2", 81.2, 69.6, 73.8),
    *_rule("chebyshev-3", 79.5, 69.8, 74.4),
    *_rule("first-order", 80.0, 68.3, 77.5),
    *_rule("not-renormalised", 79.2, 69.3, 77.4),
    *_rule("neighbours-only", 80.5, 68.7, 77.8),
    *_rule("no-graph", 55.1, 46.5, 71.4),
    *_on(("cora", "pubmed"), (81.7, 78.8), "monti", "monet"),
    *_on(_CITED, (83.5, 72.6, 80.0), "zhuang", "dgcn"),
    *_on(("nell",), (74.2,), "zhuang", "dgcn", recalled=True),
    *_on(_CITED, (81.9,), "levie", "cayleynet"),
    *_on(_CITED, (82.8, 71.7, 79.1), "xu", "gwnn"),
    *_on(_CITED, (73.3, 58.9, 73.9), "xu", "spectral-cnn"),
    *_on(("cora",), (82.2,), "chen", "gcnii", recalled=True, **_gcnii(2)),
    *_on(("cora",), (85.5,), "chen", "gcnii", quick=False, **_gcnii(64)),
)


def with_given_vectors(figure: Figure) -> Figure:
    """The paper's GloVe is a very large download, so MiniLM stands in unless it is given."""
    if "model.vectors" not in figure.settings:
        return figure
    return replace(figure, settings={**figure.settings, "model.vectors": "given"})
