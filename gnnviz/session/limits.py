"""The jobs behind the Symmetry and Attack tabs. A picture is None until its job is done."""

from collections.abc import Callable
from dataclasses import replace

from gnnviz.figures.attack import attacked
from gnnviz.figures.focus import Focus
from gnnviz.figures.payload import Payload
from gnnviz.figures.symmetry import renumbered
from gnnviz.link import PARAMS
from gnnviz.serving.jobs import Job, Size
from gnnviz.session.live import LiveRun
from gnnviz.session.network_jobs import job_on
from gnnviz.session.session import Session

_QUICK_SIZE = 500  # nodes and edges
_QUICK_WEIGHTS = 20_000

Collect = Callable[[Job[Payload]], Payload | None]


def symmetry_picture(
    session: Session, live: LiveRun, focus: Focus, collect: Collect
) -> Payload | None:
    network, key = live.network(focus.task), (focus.item, focus.smiles, focus.scene.key)
    found: Payload | None
    if is_small(live):
        found = session.compute(renumbered, network, focus, key=(live.identity, network.epoch, key))
    else:
        job = job_on(session, live, network, renumbered, key, focus, size=Size.LONG)
        session.only(renumbered, job)
        found = collect(job)
    shuffle = session.selection.option("shuffle")
    return found and replace(found, values=found.values | {"shuffle": shuffle})


def attack_picture(
    session: Session, live: LiveRun, focus: Focus, collect: Collect
) -> Payload | None:
    network, budget = live.network(focus.task), session.selection.option("budget")
    chosen = session.selection.option("node") and focus.task.level != "graph"
    node = focus.node if chosen else None
    key = (focus.item, focus.smiles, focus.scene.key, node, budget)
    size = Size.QUICK if is_small(live) and budget <= PARAMS["budget"].default else Size.LONG
    job = job_on(session, live, network, attacked, key, focus, node, budget, size=size)
    session.only(attacked, job)
    return collect(job)


def is_small(live: LiveRun) -> bool:
    run, graph = live.run, live.run.task.graph
    small = graph.node_count + len(graph.senders) <= _QUICK_SIZE
    return small and run.parameters <= _QUICK_WEIGHTS and run.experiment.model.hops is not None
