"""Which runs are compared, and what each is called."""

from collections.abc import Callable

from gnnviz import link, models
from gnnviz.analysis.runner import IN_PLACE, Runner
from gnnviz.datasets.task import Task
from gnnviz.errors import GnnvizError
from gnnviz.figures.compare import setting_title
from gnnviz.link import MOMENT, OWN, parsed
from gnnviz.models.parts.spec import ModelSpec
from gnnviz.models.parts.trees import TreeSpec
from gnnviz.params import Value
from gnnviz.session import experiments
from gnnviz.session.data import title_of
from gnnviz.session.live import LiveRun
from gnnviz.session.runs import MOST_PINS
from gnnviz.session.session import Session
from gnnviz.training.experiment import Experiment

_LENGTH = ("epochs", "patience")
_TERMS = ("seed", "task", "latent", "leak")


def pins_shown(
    session: Session, current: LiveRun, task_named: Callable[[str], Task], runner: Runner = IN_PLACE
) -> list[LiveRun]:
    """The visitor's own, unless a link has brought others."""
    chosen, runs = session.selection, session.workspace.runs
    if text := chosen.asked("pins"):
        session.linked_pins = None
        with chosen.following():
            _follow(session, text, current, task_named, runner)
    elif "pins" not in chosen.options:
        session.linked_pins = None
    pins = runs.pinned() if session.linked_pins is None else session.linked_pins
    entries = (
        {**experiments.entry_of(live.key[0]), **live.moment} for live in linkable(pins, current)
    )
    chosen.tell("pins", link.spelled(entries))
    return pins


def linkable(pins: list[LiveRun], current: LiveRun) -> list[LiveRun]:
    """A link holds one graph of the visitor's own: the one that is chosen."""
    return [live for live in pins if live.key[0].data != OWN or live.key[1] is current.key[1]]


def _follow(
    session: Session, text: str, current: LiveRun, task_named: Callable[[str], Task], runner: Runner
) -> None:
    runs, entries = session.workspace.runs, link.entries_in(text, "pins", MOST_PINS)
    moments = [{k: parsed(k, e.pop(k)) if k in e else None for k in MOMENT} for e in entries]
    wanted, own = [experiments.from_entry(session, entry) for entry in entries], runs.pinned()
    # By their entries, since a pinned run may be of an earlier version of the model's file.
    pinned = (live.key[0] for live in linkable(own, current))
    if [*map(experiments.entry_of, wanted)] == [*map(experiments.entry_of, pinned)]:
        return
    linked = [experiments.run_of(session, one, task_named(one.data), runner) for one in wanted]
    for live, moment in zip(linked, moments, strict=True):
        if live is not current:
            live.go_to(**moment)
        if not own:
            runs.pin(live)
    session.linked_pins = linked if own else None


def compared_with(
    session: Session, pins: list[LiveRun], current: LiveRun, runner: Runner = IN_PLACE
) -> list[LiveRun]:
    """The pinned runs and the present one. If that is alone, a rival joins it."""
    compared = list(dict.fromkeys([*pins, current]))
    if len(compared) == 1:
        for name in rivals(current.run.experiment.model):
            try:
                experiment = _on_equal_terms(session, name, current.run.experiment)
                compared.append(experiments.run_of(session, experiment, current.key[1], runner))
                break
            except GnnvizError:
                continue
    for live in compared:
        live.start_by_itself()
    return compared


def _on_equal_terms(session: Session, model: str, other: Experiment) -> Experiment:
    """With its defaults, on the same items and, if the other's length was chosen, for as long."""
    chosen = session.selection.changes.get(other.model.name, {})
    return experiments.of(session, other.data, model, equal_terms(other, "epochs" in chosen))


def equal_terms(other: Experiment, as_long: bool) -> dict[str, Value]:
    shared = [*_TERMS, *experiments.OF_THE_DATA, *(_LENGTH if as_long else ())]
    return {key: other.settings()[key] for key in shared}


def rivals(own: ModelSpec) -> list[str]:
    """The baselines of its kind or, for a baseline, the other models."""
    alike = [
        s for s in models.MODELS.values() if issubclass(s, TreeSpec) == isinstance(own, TreeSpec)
    ]
    return [spec.name for spec in alike if spec.baseline != own.baseline]


def names(session: Session, compared: list[LiveRun]) -> list[str]:
    """The model, and whatever else tells a run from the others."""
    chosen = [live.run.experiment for live in compared]
    tasks = list(dict.fromkeys(live.key[1] for live in compared))
    found: list[str] = []
    for live, own in zip(compared, chosen, strict=True):
        words = [own.model.title]
        if len(tasks) > 1:
            words[0] += f" on {title_of(session, own.data, live.key[1])}"
        words += differences(own, chosen)
        if sum(other.key == live.key for other in compared) > 1:
            words.append(f"run {len(found) + 1}")
        found.append(", ".join(words))
    return found


def differences(own: Experiment, compared: list[Experiment]) -> list[str]:
    """The settings that tell it from the other runs of its model."""
    twins = [other.settings() for other in compared if other.model.name == own.model.name]
    return [
        f"{setting_title(key)} {value}"
        for key, value in own.settings().items()
        if any(twin[key] != value for twin in twins)
    ]
