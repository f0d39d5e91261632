"""A visitor's embeddings as they become ready: PCA at once, and t-SNE a few frames at a time."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from threading import Lock
from typing import Any

from gnnviz.analysis.embeddings import RAW, layer_names
from gnnviz.analysis.runner import QUICK_NODES
from gnnviz.datasets.task import Task
from gnnviz.embedding.frames import Frame, Method
from gnnviz.figures.embeddings import Series, chosen_layer
from gnnviz.figures.gallery import CARDS
from gnnviz.figures.plots import Plot, more_frames, plotted_coordinates
from gnnviz.figures.scene import scene_of_items
from gnnviz.serving.jobs import Job, Size
from gnnviz.serving.transport import digest
from gnnviz.session import focus
from gnnviz.session.live import LiveRun
from gnnviz.session.network_jobs import fact
from gnnviz.session.pictures import with_scenes
from gnnviz.session.session import Session


@dataclass
class _Frames:
    """Of one series of one run, for all who show it."""

    ready: tuple[Frame, ...] = ()
    done: bool = False
    adding: Lock = field(default_factory=Lock)


class Scatter:
    """One that follows `training` is PCA's, and is not measured."""

    def __init__(self, live: LiveRun, subject: str, series: Series, training: bool) -> None:
        self.live, self.subject, self.training = live, subject, training
        self.series = series._replace(method=Method()) if training else series
        self.frames = _Frames(done=True) if training else live.remember(series, _Frames)

    @property
    def plot(self) -> Plot:
        return Plot(self.live.run, self.subject, self.series, self.frames.ready, not self.training)


def layers_of(session: Session, live: LiveRun) -> list[str]:
    return fact(session, live, layer_names)


def layer_of(session: Session, live: LiveRun) -> str:
    return chosen_layer(layers_of(session, live), session.selection.option("layer"))


def advance(session: Session, scatters: Sequence[Scatter]) -> list[Job[Any]] | None:
    """Take in what is ready. Gives None if all are done, and else the jobs to wait for."""
    waited = [job for scatter in scatters if (job := _advance(session, scatter))]
    session.only(Scatter, *waited)
    unfinished = sum(not scatter.frames.done for scatter in scatters)
    return (waited if len(waited) == unfinished else []) if unfinished else None


def warm_up(session: Session) -> None:
    """Have the workers load t-SNE while the run still trains."""
    session.workers.preload("openTSNE")


def table(session: Session, plots: Sequence[Plot]) -> bytes:
    return bytes(session.compute(*with_scenes(plotted_coordinates, plots)))


def selected(session: Session, task: Task) -> list[int]:
    return session.points.get(scene_of_items(task).key, [])


def receive(session: Session, task: Task, message: Any) -> None:
    """The first selected point is also the focus, on which the Inspect page opens."""
    focus.receive(session, task, message)
    match message:
        case {"places": list(places)}:
            scene = scene_of_items(task)
            known = range(len(scene.nodes))
            kept = [place for place in places[:CARDS] if isinstance(place, int) and place in known]
            session.points[scene.key] = kept
            if kept:
                kind = "graph" if task.level == "graph" else "node"
                focus.receive(session, task, {kind: int(scene.nodes[kept[0]])})


def _advance(session: Session, scatter: Scatter) -> Job[Any] | None:
    frames, series, task = scatter.frames, scatter.series, scatter.live.run.task
    size = Size.QUICK if len(scene_of_items(task).nodes) <= QUICK_NODES else Size.LONG
    # The raw features are the same for every run on the task.
    whose = digest(task) if (series.over, series.layer) == ("", RAW) else scatter.live.identity
    while not frames.done:
        plot = scatter.plot
        key, call = (more_frames, whose, series, len(plot.ready)), with_scenes(more_frames, plot)
        if series.method.name == "PCA":
            made, done = session.compute(*call, key=key)
        elif (job := session.submit(key, *call, size=size)).done():
            made, done = session.result(job)
        else:
            warm_up(session)
            return job
        with frames.adding:
            if len(frames.ready) == len(plot.ready):  # unless another page has added them
                frames.ready, frames.done = plot.ready + made, done
        if series.method.name == "PCA":
            break  # so that the page shows what there is
    return None
