"""The runs that a visitor has: begun, continued, pinned, or opened from a file."""

from dataclasses import replace

from gnnviz import datasets
from gnnviz.datasets.files import stored
from gnnviz.datasets.task import Task
from gnnviz.errors import GnnvizError
from gnnviz.graphs.graph import Graph
from gnnviz.models.parts.spec import ModelSpec
from gnnviz.serving.limits import limits
from gnnviz.training import run_file
from gnnviz.training.experiment import Experiment
from gnnviz.training.run import Run
from gnnviz.training.setup import Setup
from gnnviz.ui import jobs
from gnnviz.ui.controls import model_picker
from gnnviz.ui.state import own_graph, selection, workspace
from gnnviz.ui.state.live import LiveRun
from gnnviz.ui.state.visitor import identity

MOST_PINS = 4


def run_of(experiment: Experiment, task: Task) -> LiveRun:
    """The visitor's run of this experiment, begun if they have none."""
    runs = workspace.current().runs
    live = runs.get((experiment, task))
    if live is None:
        prepare(experiment.model, Setup(experiment, task).graph)
        live = LiveRun(Run(experiment, task), identity())
        shorter = (other for other in runs.values() if _leads_to(other, experiment, task))
        if start := max(shorter, key=lambda other: other.run.epoch, default=None):
            live.run.restore(start.settled(Run.checkpoint))
    return _kept(live)


def prepare(spec: ModelSpec, graph: Graph) -> None:
    """Have a worker do the slow work that this model needs on this graph."""
    if slow := spec.groundwork(graph):
        jobs.prepared(slow.title, slow.work, graph, slow.arguments, slow.seconds)


def reset(live: LiveRun) -> None:
    _kept(LiveRun(Run(*live.key), identity())).touched = True


def pinned() -> list[LiveRun]:
    work = workspace.current()
    return [work.runs[key] for key in work.pins if key in work.runs]


def toggle_pin(live: LiveRun) -> None:
    pins = workspace.current().pins
    if live.key in pins:
        pins.remove(live.key)
    elif len(pins) < MOST_PINS:
        pins.append(live.key)


def open_saved() -> None:
    """Select the run that a file gave. Its data is the visitor's own, unless the server has it."""
    work = workspace.current()
    saved, work.saved_run = work.saved_run, None
    saved = run_file.opened(saved) if isinstance(saved, bytes) else saved
    name, task = saved.experiment.data, saved.task
    if datasets.is_at_hand(name) and stored.digest(datasets.load(name)) == stored.digest(task):
        task = datasets.load(name)
    else:
        name = selection.OWN
    saved = replace(saved, task=task, experiment=replace(saved.experiment, data=name))
    prepare(saved.experiment.model, Setup(saved.experiment, task).graph)
    _kept(LiveRun(saved.resumed(), identity())).touched = True
    if name == selection.OWN:
        own_graph.adopt(task, received=True)
    model_picker.choose(saved.experiment)
    selection.current().unread = {}


def _leads_to(live: LiveRun, experiment: Experiment, task: Task) -> bool:
    """Whether it has ended, and the experiment only asks for more epochs of it."""
    own, epochs = live.run.experiment, experiment.training.epochs
    same = live.key[1] is task and own.lasting(epochs, own.training.patience) == experiment
    return same and bool(live.run.ending) and not live.run.failure and live.run.epoch < epochs


def _kept(live: LiveRun) -> LiveRun:
    """As the newest. The oldest that are not pinned make room for it."""
    work, most = workspace.current(), limits().run_megabytes * 2**20
    runs = work.runs
    if runs.get(live.key) is live:
        runs[live.key] = runs.pop(live.key)
        return live
    others = [run for key, run in runs.items() if key != live.key]
    spare = [run for run in others if run.key not in work.pins]
    needed = live.run.most_bytes + sum(run.run.most_bytes for run in others if run not in spare)
    if needed > most:
        raise GnnvizError(
            f"This run and your pinned ones need {needed >> 20:,} MB, past the limit of "
            f"{most >> 20:,} MB. Choose a smaller model or less data, or unpin a run."
        )
    if live.key in runs:
        runs.pop(live.key).close()
    runs[live.key] = live
    while len(runs) > limits().runs or sum(run.run.most_bytes for run in runs.values()) > most:
        runs.pop(spare.pop(0).key).close()
    return live
