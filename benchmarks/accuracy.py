"""Models beside one another, with their defaults. `gnnviz reproduce` sets them beside papers."""

import sys
from argparse import ArgumentParser
from collections.abc import Callable
from dataclasses import dataclass
from itertools import product
from statistics import fmean, pstdev

import gnnviz

SCARSELLI = ("mlp", "gnn-linear", "gnn-nonlinear")
MOLECULAR = ("gin", "neural-fp", "graph-network", "mpnn", "gcn", "graphsage", "dcnn")


@dataclass(frozen=True)
class Contest:
    models: tuple[str, ...]
    target: str
    met: Callable[[dict[str, float]], bool]
    seeds: int = 3
    folds: int = 1
    score: str = "accuracy"


CONTESTS = {
    "cora": Contest(
        ("gcn", "chebnet", "gat", "appnp"),
        "`appnp` at 82.5, `gat` at 81.5, the others at 80.5",
        lambda means: (
            min(means.values()) >= 80.5 and means["gat"] >= 81.5 and means["appnp"] >= 82.5
        ),
        seeds=5,
    ),
    **dict.fromkeys(
        ("chains", "chains-100"),
        Contest(("gcn", "ignn", "eignn"), "`eignn` at 99", lambda means: means["eignn"] >= 99),
    ),
    **dict.fromkeys(
        ("cornell", "texas", "wisconsin"),
        Contest(("mlp", "gcn", "ignn", "eignn"), "None", lambda _: True, seeds=1, folds=10),
    ),
    "mutag": Contest(MOLECULAR, "`gin` at 80", lambda means: means["gin"] >= 80, seeds=1, folds=10),
    "subgraph-matching": Contest(
        SCARSELLI,
        "Both GNNs 5 above `mlp`",
        lambda means: min(means["gnn-linear"], means["gnn-nonlinear"]) >= means["mlp"] + 5,
    ),
    "mutagenesis": Contest(
        SCARSELLI,
        "A GNN at 85",
        lambda means: max(means["gnn-linear"], means["gnn-nonlinear"]) >= 85,
        folds=10,
    ),
    "web-ranking": Contest(
        SCARSELLI,
        "`gnn-linear` within 5",
        lambda means: means["gnn-linear"] <= 5,
        score="relative_error",
    ),
    "toy-sentiment": Contest(
        ("bag-of-words", "treelstm-nary"),
        "The tree 20 above the bag",
        lambda means: means["treelstm-nary"] >= means["bag-of-words"] + 20,
    ),
}


def held(data: str, contest: Contest) -> bool:
    means, cells = {}, []
    for model in contest.models:
        runs = product(range(contest.seeds), range(1, contest.folds + 1))
        results = (gnnviz.train(data, model, seed=seed, fold=fold) for seed, fold in runs)
        percent = [100 * result.to_dict()["test"][contest.score] for result in results]
        means[model] = fmean(percent)
        cells.append(f"`{model}` {means[model]:.1f} ± {pstdev(percent):.1f}")
    met = contest.met(means)
    verdict = contest.target if met else f"NOT MET: {contest.target}"
    print(f"| `{data}` | {len(percent)} | {', '.join(cells)} | {verdict} |", flush=True)
    return met


def main() -> bool:
    parser = ArgumentParser(description=__doc__)
    parser.add_argument("--data", nargs="+", default=list(CONTESTS), choices=CONTESTS)
    print("| Data | Runs of each | Test scores | Target |\n|---|--:|---|---|")
    met = [held(data, CONTESTS[data]) for data in parser.parse_args().data]
    return all(met)


if __name__ == "__main__":
    sys.exit(not main())
