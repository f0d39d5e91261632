"""The least scores that we accept of the papers' models. Name models to run only those."""

import sys
from collections.abc import Iterator
from dataclasses import replace
from statistics import fmean

from joblib import cpu_count

from gnnviz import datasets
from gnnviz.sweeps import runners
from gnnviz.sweeps.papers import FIGURES, SHORT, Figure


def row(model: str, data: str, variant: str = "") -> Figure:
    """Of several scores, the first."""
    return next(f for f in FIGURES if (f.model, f.data, f.variant) == (model, (data,), variant))


def floors() -> Iterator[tuple[Figure, float]]:
    for data in ("cora", "citeseer", "pubmed"):
        yield replace(figure := row("gcn", data), seeds=10), figure.published - 1
    for figure in FIGURES:
        if figure.data == ("cora",) and not figure.recalled and figure != row("gcn", "cora"):
            yield figure, figure.published - SHORT
    yield (figure := row("dcnn", "mutag", "random thirds")), figure.published
    yield replace(row("treelstm-childsum", "sick"), seeds=1), 85
    yield replace(row("treelstm-nary", "sst", "from scratch"), seeds=1), 43


def held(figure: Figure, floor: float) -> bool:
    (data,) = figure.data
    trials = [trial for seed in range(figure.seeds) for trial in figure.trials(data, seed)]
    rows = [found for _, found in runners.locally(trials, datasets.load(data), cpu_count())]
    ours = fmean(100 * float(found[f"test_{figure.score}"]) for found in rows)
    name = f"{figure.model} on {data} {figure.variant}"
    verdict = "met" if ours >= floor else "NOT MET"
    print(f"{name:<44}{figure.seeds:>6}{ours:>7.1f}{floor:>7.1f}  {verdict}", flush=True)
    return ours >= floor


def main() -> bool:
    chosen = [pair for pair in floors() if pair[0].model in sys.argv[1:] or not sys.argv[1:]]
    print(f"{'':<44}{'seeds':>6}{'ours':>7}{'floor':>7}")
    met = [held(*pair) for pair in chosen]
    return bool(met) and all(met)


if __name__ == "__main__":
    sys.exit(not main())
