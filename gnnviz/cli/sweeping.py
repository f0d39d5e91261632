"""`gnnviz sweep`: many runs into one CSV file."""

from argparse import Namespace
from collections.abc import Iterator, Sequence
from typing import TYPE_CHECKING, Any

from rich import box
from rich.console import Console
from rich.progress import Progress
from rich.table import Table

from gnnviz.cli import experiment_options, model_files
from gnnviz.cli.parser import Parser
from gnnviz.cli.terminal import progress_bars, tell
from gnnviz.datasets import stored
from gnnviz.datasets.task import Task
from gnnviz.errors import GnnvizError
from gnnviz.params import Param

if TYPE_CHECKING:
    from gnnviz.models.parts.spec import ModelSpec
    from gnnviz.sweeps.ledger import Ledger
    from gnnviz.sweeps.plan import Row, Trial
    from gnnviz.training.experiment import Experiment

_JOBS = Param(1, "processes on this machine (default: one a core)", low=1, high=1024)


def configure(parser: Parser) -> None:
    from gnnviz.sweeps.plan import SEEDS

    experiment_options.configure(parser, "one model, or several as in gcn,mlp")
    parser.add_argument(
        "--vary", metavar="SETTING", help="a setting or model.KEY, label_rate or homophily"
    )
    parser.add_argument("--values", metavar="V", nargs="+", help="as in 1,2,4")
    parser.add_argument("--seeds", metavar="N", default=SEEDS.default, help=SEEDS.help)
    parser.add_argument(
        "--out", metavar="FILE", default="sweep.csv", help="resumed if it exists (%(default)s)"
    )
    configure_workers(parser)
    parser.set_defaults(run=run)


def configure_workers(parser: Parser) -> None:
    where = parser.add_mutually_exclusive_group()
    where.add_argument("--jobs", metavar="N", help=_JOBS.help)
    where.add_argument("--scheduler", metavar="ADDRESS", help="run on this Dask cluster")


def run(options: Namespace) -> None:
    from gnnviz.sweeps.ledger import Ledger
    from gnnviz.sweeps.plan import plan, values_in

    values = values_in(" ".join(options.values or ()))
    if values and not options.vary:
        raise GnnvizError("--values needs --vary SETTING. To compare models, use --model A,B.")
    names, files = values_in(options.model or ""), model_files.given(options)
    if (options.vary or "").strip().lower() == "model":
        names, options.vary, values = [*names, *values], "", []
    if not names and not files:
        raise GnnvizError("Give --model or --model-file. See gnnviz sweep --help.")
    specs = model_files.chosen(names, model_files.loaded(files))
    # A slip is refused before any download.
    plan(_experiments(specs, options, "", None), options.vary, values, options.seeds)
    ledger = Ledger(options.out, tell)
    with progress_bars() as bars, model_files.prints_aside():
        name, task, notes = experiment_options.load(options, bars)
        trials = plan(_experiments(specs, options, name, task), options.vary, values, options.seeds)
        rows = completed(trials, task, ledger, options, bars)
    tell(*experiment_options.with_caveats(notes, [t.experiment for t in trials]))
    Console(markup=False).print(_summary(rows))
    if task.on_communities and trials[0].experiment.training.task == "labels":
        print(experiment_options.ON_COMMUNITIES)
    ledger.finish()
    if failed := [row for row in rows if row["error"]]:
        raise GnnvizError(
            f"{len(failed)} of {len(rows)} runs failed, and the CSV says why. "
            f"The first: {failed[0]['error']}"
        )


def completed(
    trials: "Sequence[Trial]", task: Task, ledger: "Ledger", options: Namespace, bars: Progress
) -> "list[Row]":
    """Each trial's row, from the ledger or from running it."""
    digest = stored.digest(task)
    waiting = [trial for trial in trials if not ledger.is_done(trial.key(digest))]
    bar = bars.add_task("Runs", total=len(trials), completed=len(trials) - len(waiting))
    for trial, row in _results(waiting, task, options) if waiting else ():
        ledger.add(trial.key(digest), row)
        bars.advance(bar)
    bars.remove_task(bar)
    return [ledger.rows[trial.key(digest)] for trial in trials]


def _results(
    trials: "list[Trial]", task: Task, options: Namespace
) -> "Iterator[tuple[Trial, Row]]":
    from joblib import cpu_count

    from gnnviz.sweeps import runners

    if options.scheduler is not None:
        return runners.on_cluster(trials, task, options.scheduler)
    jobs = cpu_count() if options.jobs is None else int(_JOBS.parse("--jobs", options.jobs))
    return runners.locally(trials, task, jobs)


def _experiments(
    specs: "list[type[ModelSpec]]", options: Namespace, data: str, task: Task | None
) -> "list[Experiment]":
    """A model's parameter goes to those models that have it."""
    from gnnviz.training.experiment import MODEL_PREFIX, Experiment

    given = experiment_options.settings(options)

    def has(spec: Any, key: str) -> bool:
        return key.removeprefix(MODEL_PREFIX).lower().replace("-", "_") in spec.params()

    def own(spec: Any) -> dict[str, Any]:
        return {k: v for k, v in given.items() if has(spec, k) or not any(has(s, k) for s in specs)}

    recipe = task.recipe if task else None
    return [Experiment.of(data, spec, own(spec), recipe) for spec in specs]


def _summary(rows: "list[Row]") -> Table:
    from gnnviz.sweeps.plan import main_score, spreads

    score = main_score(name for row in rows for name, cell in row.items() if cell != "")
    parts = {part: spreads(rows, f"{part}_{score}") for part in ("train", "validation", "test")}
    parts = {part: found for part, found in parts.items() if found}
    parts = dict(list(parts.items())[-2:])
    names = ["Model", rows[0]["setting"], "Runs", *(f"{part.title()} {score}" for part in parts)]
    table = Table(*names, box=box.SIMPLE_HEAD)
    for group, (_, _, count) in next(iter(parts.values()), {}).items():
        scores = ("{:.4f} ± {:.4f}".format(*found[group]) for found in parts.values())
        table.add_row(*group, str(count), *scores)
    return table
