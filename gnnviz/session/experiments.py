"""The experiment that a visitor has chosen, and its run: begun, continued, or read from a file."""

from collections.abc import Mapping
from dataclasses import replace

from gnnviz import datasets, models
from gnnviz.analysis.runner import IN_PLACE, Runner
from gnnviz.analysis.what_if import prepare
from gnnviz.datasets import stored
from gnnviz.datasets.task import Task
from gnnviz.errors import GnnvizError
from gnnviz.lessons import prepared
from gnnviz.link import FIRST_MODEL, MOMENT, OWN
from gnnviz.models.parts.spec import Kinds, ModelSpec
from gnnviz.params import Value, quoted
from gnnviz.serving import training
from gnnviz.serving.jobs import Size
from gnnviz.serving.limits import limits
from gnnviz.serving.remote_run import RemoteRun, first_turn, fitted
from gnnviz.serving.transport import digest
from gnnviz.session import recordings
from gnnviz.session.data import size_to_read
from gnnviz.session.live import LiveRun
from gnnviz.session.session import Session
from gnnviz.training import run_file
from gnnviz.training.checkpoint import Checkpoint
from gnnviz.training.experiment import Experiment
from gnnviz.training.logged import LoggedRun
from gnnviz.training.recording import Recording
from gnnviz.training.run_file import SavedRun

OF_THE_DATA = ("fold", "split", "subset", "node_features")


def of(
    session: Session, data: str, model: str, settings: Mapping[str, Value] | None = None
) -> Experiment:
    if recording := session.workspace.recordings.get(model):
        return recording.experiment
    return Experiment.of(data, model, settings, _recipe(session))


def with_model(session: Session, model: str, data: str | None = None) -> Experiment:
    """With the settings that the visitor last gave this model, and this data."""
    chosen = session.selection
    data = data or chosen.data
    changes = chosen.changes.get(model, {}) | chosen.items.get(data, {})
    changes |= {"seed": chosen.seed, "leak": chosen.leak}
    return of(session, data, model, defaults(session, data, model).settings() | changes)


def defaults(session: Session, data: str, model: str, task: Value | None = None) -> Experiment:
    """For this task or the chosen one, if the model can learn it."""
    usual, task = of(session, data, model), task or session.selection.task
    return of(session, data, model, {"task": task}) if task in usual.model.tasks else usual


def from_link(
    session: Session, data: str, settings: Mapping[str, str]
) -> tuple[Experiment, list[str]]:
    model = session.selection.model
    if recording := session.workspace.recordings.get(settings.get("model", model)):
        return recording.experiment, []
    model = model if model in models.MODELS else FIRST_MODEL
    found, problems = Experiment.from_link(data, model, settings, _recipe(session))
    if problems and recordings.could_name_one(settings.get("model", "")):
        problems[0] = "Its model came from a run file. Open that file with Share."
    return found, problems


def entry_of(experiment: Experiment) -> dict[str, Value]:
    """For a link that names further runs."""
    return {"data": experiment.data, "model": experiment.model.name, **experiment.settings()}


def from_entry(session: Session, entry: Mapping[str, str]) -> Experiment:
    settings = dict(entry)
    data = settings.pop("data", session.selection.data)
    own = data == OWN == session.selection.data
    found, problems = from_link(session, OWN if own else datasets.find(data).name, settings)
    if problems:
        raise GnnvizError(problems[0])
    return found


def for_page(session: Session, needs: Kinds, data: str) -> Experiment:
    """The chosen one or, if its model is not a `needs`, one with the first that is."""
    chosen = session.selection
    if unread := chosen.unread:
        linked, problems = from_link(session, chosen.data, unread)
        complaints, chosen.unread = chosen.complaints + problems, {}
        choose(session, linked)
        chosen.complaints = complaints
    if chosen.model not in models_that_are(ModelSpec, session):
        chosen.complaints.append(f"The model {quoted(chosen.model)} is no longer here.")
        chosen.model = FIRST_MODEL
    recording = session.workspace.recordings.get(chosen.model)
    if recording and not recordings.is_on(session, recording, chosen.data):
        chosen.model = FIRST_MODEL  # the visitor has turned to other data
    chosen.spelled_out = with_model(session, chosen.model).settings()
    offered = models_that_are(needs, session if data == chosen.data else None)
    model = chosen.model if chosen.model in offered else next(iter(offered))
    shown = with_model(session, model, data)
    if (data, model) != (chosen.data, chosen.model):
        chosen.stand_in = {"data": data, "model": model, **shown.settings()}
    return shown


def models_that_are(kind: Kinds, session: Session | None = None) -> dict[str, type[ModelSpec]]:
    """With a `session`, also those of the visitor's run files, which cannot be trained."""
    recorded = dict(session.workspace.recordings) if session else {}
    specs = models.MODELS | {name: type(r.experiment.model) for name, r in recorded.items()}
    return {name: spec for name, spec in specs.items() if issubclass(spec, kind)}


def choose(session: Session, experiment: Experiment) -> None:
    chosen, model = session.selection, experiment.model.name
    if recording := session.workspace.recordings.get(model):
        recordings.turn_to(session, recording)
    if experiment.data != chosen.data:
        chosen.turn_to(experiment.data)
    chosen.model, chosen.seed, chosen.complaints = model, experiment.seed, []
    chosen.task, chosen.leak = experiment.training.task, experiment.training.leak
    chosen.stand_in = {}
    remember(session, experiment)


def remember(session: Session, experiment: Experiment) -> None:
    """Only departures from the defaults are kept, since other data may have other defaults."""
    chosen, model = session.selection, experiment.model.name
    usual = defaults(session, experiment.data, model, experiment.training.task).settings()
    changes = {k: v for k, v in experiment.settings().items() if v != usual[k]}
    chosen.items[experiment.data] = {k: changes.pop(k) for k in OF_THE_DATA if k in changes}
    chosen.changes[model] = changes


def change(session: Session, experiment: Experiment, settings: Mapping[str, Value]) -> None:
    model = experiment.model.name
    if (task := settings.get("task", experiment.training.task)) != experiment.training.task:
        # Each task has its own defaults, and not every model can learn it.
        session.selection.task = task
        model = model if task in experiment.model.tasks else FIRST_MODEL
        experiment = with_model(session, model, experiment.data)
    choose(session, of(session, experiment.data, model, experiment.settings() | {**settings}))


def change_one(session: Session, shown: Experiment, key: str, value: Value) -> None:
    """Against the present selection: another widget may have changed it in the same rerun."""
    change(session, with_model(session, shown.model.name, shown.data), {key: value})


def preset_note(session: Session, experiment: Experiment) -> str:
    """The note of the preset that this experiment is, with any seed."""
    spec = experiment.model
    for preset in spec.presets:
        settings = {**preset.settings, "seed": experiment.seed}
        if experiment == of(session, preset.data, spec.name, settings):
            return preset.note
    return ""


def run_of(
    session: Session, experiment: Experiment, task: Task, runner: Runner = IN_PLACE
) -> LiveRun:
    """The visitor's run of this experiment, begun if they have none."""
    runs = session.workspace.runs
    if (live := runs.get((experiment, task))) is None:
        if recording := session.workspace.recordings.get(experiment.model.name):
            live = LiveRun(recording.resumed(), session.visitor)
        else:
            share_if_prepared(session, experiment, task, runner)
            shorter = (other for other in runs.all() if _leads_to(other, experiment, task))
            start = max(shorter, key=lambda other: other.run.epoch, default=None)
            point, playing = (start.run.checkpoint(), start.playing) if start else (None, False)
            point = point if point and point.epoch <= experiment.training.epochs else None
            live = LiveRun(_begun(session, experiment, task, runner, point), session.visitor)
            if runs.keep(live) is live and playing:
                live.play()
    live = runs.keep(live)
    live.tabs.add(session.tab)
    live.resume()
    return live


def share_if_prepared(session: Session, experiment: Experiment, task: Task, runner: Runner) -> None:
    """A page that starts this run by itself then finds it trained."""
    if training.finished(experiment, task) or experiment.data not in datasets.DATASETS:
        return
    path = prepared.path_of("gnnviz", experiment)
    if path.exists() and (point := session.compute(prepared.checkpoint, path, task)):
        ended = _begun(session, experiment, task, runner, point)
        training.share(training.Training(session.workers, ended))


def _begun(
    session: Session,
    experiment: Experiment,
    task: Task,
    runner: Runner = IN_PLACE,
    point: Checkpoint | None = None,
) -> RemoteRun:
    """At epoch 0 or at the `point`. Workers do all that grows with the data or the settings."""
    # A result that is kept for others would keep a visitor's own graph alive.
    key = digest(experiment, task) if experiment.data in datasets.DATASETS else None
    setup = session.compute(fitted, experiment, task, limits(), key=key)
    prepare(experiment.model, setup.graph, runner)
    blank = RemoteRun(experiment, task, setup)
    if point:
        return (blank := blank.at(point)).after(session.compute(first_turn, blank))
    return blank.after(session.compute(first_turn, blank, key=key and digest(setup)))


def show(session: Session, live: LiveRun, start: bool) -> None:
    """Take the run to the epoch that a link asks for, and keep its epoch in the address."""
    chosen = session.selection
    if "epoch" not in chosen.acted_on:
        live.go_to(*map(chosen.asked, MOMENT))
    if start:
        live.start_by_itself()
    for key, value in live.moment.items():
        chosen.tell(key, value)


def reset(session: Session, live: LiveRun) -> None:
    _put(session, _begun(session, *live.key))


def open_saved(session: Session, runner: Runner = IN_PLACE) -> None:
    """Select the run that a file gave. Its data is the visitor's own, unless the server has it."""
    work = session.workspace
    with work.lock:
        given, work.saved_run = work.saved_run, None
    if given is None:
        return
    size = size_to_read(given) if isinstance(given, bytes) else Size.PAGE
    saved = session.compute(_read, given, size=size)
    name = saved.experiment.data
    task = saved.task if name == OWN else datasets.load(name)
    if isinstance(saved, Recording):
        _put(session, (saved := recordings.add(session, replace(saved, task=task))).resumed())
    else:
        _put(session, _begun(session, saved.experiment, task, runner, saved.checkpoint))
    if name == OWN:
        session.adopt(task, received=True)
    choose(session, saved.experiment)
    session.selection.unread = {}
    session.selection.forget(*MOMENT)


def _read(given: SavedRun | Recording | bytes) -> SavedRun | Recording:
    """Checked, and under the name of its data set if the server has that."""
    saved = run_file.opened(given) if isinstance(given, bytes) else given
    name = saved.experiment.data
    # A file may be from a time when its data set had only the first fold.
    forms = [known, replace(known, other_splits=())] if (known := datasets.at_hand(name)) else []
    name = name if stored.digest(saved.task) in map(stored.digest, forms) else OWN
    if isinstance(saved, SavedRun):
        fitted(saved.experiment, saved.task, limits())
        saved.resumed()
    return replace(saved, experiment=replace(saved.experiment, data=name))


def _put(session: Session, run: RemoteRun | LoggedRun) -> None:
    """It waits to be started."""
    live = LiveRun(run, session.visitor)
    live.touched = True
    session.workspace.runs.replace(live)


def _recipe(session: Session) -> Mapping[str, Value] | None:
    own = session.workspace.own
    return own.recipe if own else None


def _leads_to(live: LiveRun, experiment: Experiment, task: Task) -> bool:
    """Whether a new run of the experiment would come to where this one is."""
    run, wanted = live.run, experiment.training
    same = run.experiment.lasting(wanted.epochs, wanted.patience) == experiment
    as_patient = wanted.patience == 0 or wanted.patience >= run.experiment.training.patience > 0
    usable = not run.failure and 0 < run.epoch <= wanted.epochs
    return live.key[1] is task and same and as_patient and usable
