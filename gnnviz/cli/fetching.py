"""`gnnviz fetch`: get data sets ready before a class."""

from argparse import Namespace

from gnnviz import datasets
from gnnviz.cli.experiment_options import downloading, progress_bars, tell
from gnnviz.cli.parser import Parser
from gnnviz.datasets.task import Task
from gnnviz.errors import GnnvizError
from gnnviz.graphs.disk_cache import cache_folder
from gnnviz.graphs.operators import COMBINATORIAL, NORMALISED
from gnnviz.graphs.spectrum import eigenbasis, spectrum


def configure(parser: Parser) -> None:
    parser.add_argument("names", metavar="NAME", nargs="*", help="a data set; see gnnviz list")
    parser.add_argument("--all", action="store_true", help="every data set")
    parser.set_defaults(run=run)


def run(options: Namespace) -> None:
    names = " ".join(options.names).replace(",", " ").split()
    if bool(names) == options.all:
        raise GnnvizError("Name some data sets, as in gnnviz fetch cora texas, or else give --all.")
    failed = []
    for dataset in list(map(datasets.find, datasets.DATASETS if options.all else names)):
        try:
            with progress_bars() as bars:
                task = dataset.load(downloading(bars, dataset.name))
                bars.add_task("Layouts and spectra", total=None)
                _prepare(task, str(dataset.recipe.get("model.vectors", "")))
        except GnnvizError as error:
            failed.append(dataset.name)
            tell(f"{dataset.name}: {error}")
        else:
            print(f"{dataset.name} is ready. {dataset.licence}".strip(), flush=True)
    if failed:
        raise GnnvizError(f"These could not be fetched: {', '.join(failed)}. The rest are ready.")
    print(f"The cache is {cache_folder()}")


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
