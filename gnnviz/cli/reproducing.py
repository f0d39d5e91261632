"""`gnnviz reproduce`: our figures beside the published ones."""

from argparse import Namespace
from collections.abc import Mapping, Sequence
from dataclasses import replace
from statistics import fmean, pstdev
from typing import TYPE_CHECKING

from gnnviz import datasets
from gnnviz.cli import sweeping, vectors_option
from gnnviz.cli.parser import Parser
from gnnviz.cli.terminal import new_bar, progress_bars, tell
from gnnviz.errors import GnnvizError
from gnnviz.params import choose

if TYPE_CHECKING:
    from gnnviz.sweeps.papers import Figure
    from gnnviz.sweeps.plan import Row, Trial

_QUICK_SEEDS = 2


def configure(parser: Parser) -> None:
    from gnnviz.sweeps.papers import PAPERS

    parser.add_argument("paper", metavar="PAPER", nargs="?", help=f"one of {', '.join(PAPERS)}")
    parser.add_argument("--quick", action="store_true", help="small data and two seeds only")
    parser.add_argument(
        "--out", metavar="FILE", default="reproduce.csv", help="resumed if it exists (%(default)s)"
    )
    vectors_option.configure(parser)
    sweeping.configure_workers(parser)
    parser.set_defaults(run=run)


def run(options: Namespace) -> None:
    from gnnviz.sweeps.ledger import Ledger
    from gnnviz.sweeps.papers import FIGURES, PAPERS, SHORT, with_given_vectors

    papers = PAPERS if options.paper is None else [choose("paper", options.paper, PAPERS)]
    figures = [figure for figure in FIGURES if figure.paper in papers]
    if options.quick:
        figures = [replace(figure, seeds=_QUICK_SEEDS) for figure in figures if figure.quick]
    if vectors_option.offered(options):
        figures = list(map(with_given_vectors, figures))
    ledger, rows = Ledger(options.out, tell), dict["Trial", "Row"]()
    for data in dict.fromkeys(name for figure in figures for name in figure.data):
        seeded = [(f, seed) for f in figures if data in f.data for seed in range(f.seeds)]
        trials = list(
            dict.fromkeys(t for figure, seed in seeded for t in figure.trials(data, seed))
        )
        tell(f"{data}: {len(trials)} runs. {datasets.DATASETS[data].licence}".strip())
        with progress_bars() as bars:
            try:
                task = datasets.DATASETS[data].load(new_bar(bars, data))
            except GnnvizError as error:
                rows |= {trial: trial.row(error=str(error)) for trial in trials}
                continue
            rows |= zip(
                trials, sweeping.completed(trials, task, ledger, options, bars), strict=True
            )
    print("| Paper | Model | Data | Ours | Published | Gap |\n|---|---|---|--:|--:|--:|")
    for figure in figures:
        print("|", " | ".join(_cells(figure, rows)), "|")
    print(f"\nTest scores times 100, ± over seeds. Bold is more than {SHORT} short. * is recalled.")
    if options.quick:
        print("Two seeds are a rough guide. Leave out --quick before you judge a gap.")
    ledger.finish()
    if errors := dict.fromkeys(row["error"] for row in rows.values() if row["error"]):
        raise GnnvizError(f"Some runs failed. {' '.join(errors)}")


def _cells(figure: "Figure", rows: "Mapping[Trial, Row]") -> Sequence[str]:
    from gnnviz.sweeps.papers import SHORT

    by_seed = [
        [rows[trial] for data in figure.data for trial in figure.trials(data, seed)]
        for seed in range(figure.seeds)
    ]
    score = "" if figure.score == "accuracy" else figure.score
    named = [
        figure.paper.title(),
        ", ".join(filter(None, [f"`{figure.model}`", figure.variant])),
        ", ".join(filter(None, [*(f"`{name}`" for name in figure.data), score])),
    ]
    published = f"{figure.published:.1f}" + "*" * figure.recalled
    if any(row["error"] for found in by_seed for row in found):
        return [*named, "failed", published, ""]
    ours = [fmean(100 * float(row[f"test_{figure.score}"]) for row in found) for found in by_seed]
    lead = (fmean(ours) - figure.published) * (-1 if figure.score == "mse" else 1)
    gap = f"{lead:+z.1f}".replace("-", "−")
    spread = f"{fmean(ours):.1f} ± {pstdev(ours):.1f}"
    return [*named, spread, published, f"**{gap}**" if round(lead, 1) < -SHORT else gap]
