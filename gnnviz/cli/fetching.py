"""`gnnviz fetch`: get data sets and lessons ready before a class."""

from argparse import Namespace

from gnnviz import datasets
from gnnviz.cli.parser import Parser
from gnnviz.cli.serving import offer_lessons
from gnnviz.cli.terminal import new_bar, progress_bars, tell
from gnnviz.datasets.task import Task
from gnnviz.errors import GnnvizError
from gnnviz.graphs.disk_cache import cache_folder
from gnnviz.graphs.operators import COMBINATORIAL, NORMALISED
from gnnviz.graphs.spectrum import eigenbasis, spectrum


def configure(parser: Parser) -> None:
    parser.add_argument("names", metavar="NAME", nargs="*", help="a data set; see gnnviz list")
    parser.add_argument("--all", action="store_true", help="every data set, and the lessons")
    parser.add_argument(
        "--lessons",
        metavar="FOLDER",
        nargs="?",
        const="",
        help="prepare the lessons too, with those in this folder; the default if nothing is named",
    )
    parser.set_defaults(run=run)


def run(options: Namespace) -> None:
    names = " ".join(options.names).replace(",", " ").split()
    if names and options.all:
        raise GnnvizError("Name some data sets, as in gnnviz fetch cora texas, or else give --all.")
    if options.lessons:
        offer_lessons(options.lessons)
    failed = []
    for dataset in list(map(datasets.find, datasets.DATASETS if options.all else names)):
        try:
            with progress_bars() as bars:
                task = dataset.load(new_bar(bars, dataset.name))
                bars.add_task("Layouts and spectra", total=None)
                _prepare(task, str(dataset.recipe.get("model.vectors", "")))
        except GnnvizError as error:
            failed.append(dataset.name)
            tell(f"{dataset.name}: {error}")
        else:
            print(f"{dataset.name} is ready. {dataset.licence}".strip(), flush=True)
    if options.lessons is not None or not names:
        failed += _prepare_lessons()
    if failed:
        raise GnnvizError(f"These are not ready: {', '.join(failed)}. The rest are.")
    print(f"The cache is {cache_folder()}")


def _prepare_lessons() -> list[str]:
    """Gives the names of those that could not be."""
    from gnnviz.lessons import preparing
    from gnnviz.lessons.files import lessons

    (found, faults), failed = lessons(), []
    for fault in faults:
        tell(fault)
    preparing.drop_other_editions()
    for lesson in found.values():
        title, outcomes = f"The lesson {lesson.name}", []
        try:
            with progress_bars() as bars:
                for step in bars.track(lesson.steps, description=title):
                    outcomes.append(preparing.prepare(step))
        except GnnvizError as error:
            failed.append(f"the lesson {lesson.name}")
            tell(f"{title}, step {len(outcomes) + 1}: {error}")
        else:
            print(f"{title} is ready.", flush=True)
        for number, outcome in enumerate(outcomes, 1):
            for slip in outcome.slips if outcome else ():
                tell(f"{title}, step {number}, {slip}")
    return failed


def _prepare(task: Task, vectors: str) -> None:
    """What the pages would otherwise work out on first use. It is kept on disk."""
    from gnnviz.datasets.vectors import vectors_for
    from gnnviz.figures.scene import scene_of
    from gnnviz.figures.signals import Filtering

    if vectors:
        vectors_for(vectors, task.vocabulary)
    scene_of(task)
    if task.level != "graph":
        graph = Filtering.on(task).domain.graph
        for laplacian in (NORMALISED, COMBINATORIAL):
            spectrum(graph, laplacian)
            eigenbasis(graph, laplacian)
