"""The views of a fixed point: a built-in model's, and one that `log` has checked."""

from collections.abc import Callable

from gnnviz.analysis.fixed_point import contraction, iteration, solvers
from gnnviz.analysis.network import Network
from gnnviz.figures import convergence, fixed_point
from gnnviz.figures.payload import Payload
from gnnviz.figures.report import replayed
from gnnviz.figures.scene import scene_of
from gnnviz.figures.tabs import TABS, Tab
from gnnviz.library.progress import progress_bar, tracked
from gnnviz.link import named
from gnnviz.training.logged import LoggedRun
from gnnviz.training.run import Run


def built_in(run: Run, network: Network, *, tab: object = "forward") -> tuple[Tab, Payload]:
    chosen = TABS["fixed-point"][named("tab", tab, TABS["fixed-point"])]
    if chosen.name == "contraction":
        epochs = fixed_point.sampled_epochs(run, fixed_point.is_quick(run))
        found = tracked("Epochs", epochs, lambda e: contraction.contraction(Network.at(run, e)))
        chosen = fixed_point.with_condition(chosen, network.spec)
        return chosen, fixed_point.contraction(found, run, network.epoch)
    scene = scene_of(run.task)
    made: dict[str, Callable[[], Payload]] = {
        "forward": lambda: fixed_point.forward(network),
        "adjoint": lambda: fixed_point.adjoint(network),
        "starts": lambda: fixed_point.starts(contraction.starts(network, scene.nodes), scene),
        "solvers": lambda: fixed_point.solvers(solvers.solvers(network)),
        "report": lambda: replayed(iteration.diagnosis(network)),
    }
    with progress_bar(chosen.title):
        return chosen, made[chosen.name]()


def checked(run: Run, network: Network, *, tab: object = "contraction") -> tuple[Tab, Payload]:
    assert isinstance(run, LoggedRun)
    chosen = convergence.CHECK_TABS[named("tab", tab, convergence.CHECK_TABS)]
    return chosen, convergence.drawn(run, chosen, network.epoch)
