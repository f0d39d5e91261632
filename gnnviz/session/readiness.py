"""If the lessons were prepared, a class is coming. Its first minute should find all at hand."""

from contextlib import suppress
from importlib import import_module
from pkgutil import iter_modules

from gnnviz import datasets, figures
from gnnviz.analysis.runner import IN_PLACE
from gnnviz.errors import GnnvizError
from gnnviz.figures.scene import scene_of
from gnnviz.lessons import prepared
from gnnviz.serving import memory
from gnnviz.session.experiments import share_if_prepared
from gnnviz.session.session import Session
from gnnviz.session.visitors import Visitors


def expect_a_class(visitors: Visitors) -> None:
    if not (runs := prepared.runs()):
        return
    session = Session(visitors, "")
    for path in runs:
        with suppress(GnnvizError, OSError):  # the page that needs it trains it
            experiment = session.compute(prepared.experiment_in, path)
            if task := datasets.at_hand(experiment.data):
                scene_of(task)
                share_if_prepared(session, experiment, task, IN_PLACE)
    visitors.workers.preload("openTSNE")
    visitors.workers.preload(f"{__name__}:import_figures")
    with memory.loading():
        import_figures()


def import_figures() -> None:
    for module in iter_modules(figures.__path__, f"{figures.__name__}."):
        import_module(module.name)
