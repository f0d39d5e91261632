"""Which runs are compared, and what each is called."""

from dataclasses import replace

from gnnviz import datasets, models
from gnnviz.analysis.runner import IN_PLACE, Runner
from gnnviz.errors import GnnvizError
from gnnviz.figures.compare import setting_title
from gnnviz.models.parts.trees import TreeSpec
from gnnviz.session import experiments
from gnnviz.session.live import LiveRun
from gnnviz.session.session import Session
from gnnviz.training.experiment import Experiment

_ITEMS = ("fold", "split", "subset")
_LENGTH = ("epochs", "patience")


def compared_with(session: Session, current: LiveRun, runner: Runner = IN_PLACE) -> list[LiveRun]:
    """The pinned runs and the present one. If that is alone, a rival joins it."""
    compared = list(dict.fromkeys([*session.workspace.runs.pinned(), current]))
    if len(compared) == 1:
        for name in rivals(current):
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
    """On the same items and, if the other's length was chosen, for as long."""
    given = other.training.values()
    chosen = session.selection.changes.get(other.model.name, {})
    shared = [*_ITEMS, *(_LENGTH if "epochs" in chosen else ())]
    own = experiments.with_model(session, model, other.data)
    return replace(own, training=own.training.updated({key: given[key] for key in shared}))


def rivals(live: LiveRun) -> list[str]:
    """The baselines of its kind or, for a baseline, the other models."""
    own = live.run.experiment.model
    alike = [
        s for s in models.MODELS.values() if issubclass(s, TreeSpec) == isinstance(own, TreeSpec)
    ]
    return [spec.name for spec in alike if spec.baseline != own.baseline]


def names(compared: list[LiveRun]) -> list[str]:
    """The model, and whatever else tells a run from the others."""
    chosen = [live.run.experiment for live in compared]
    tasks = list(dict.fromkeys(live.key[1] for live in compared))
    found = []
    for live, own in zip(compared, chosen, strict=True):
        twins = [other.settings() for other in chosen if other.model.name == own.model.name]
        words = [own.model.title]
        if len(tasks) > 1:
            dataset = datasets.DATASETS.get(own.data)
            words[0] += (
                f" on {dataset.title if dataset else f'graph {tasks.index(live.key[1]) + 1}'}"
            )
        words += [
            f"{setting_title(key)} {value}"
            for key, value in own.settings().items()
            if any(twin[key] != value for twin in twins)
        ]
        if sum(other.key == live.key for other in compared) > 1:
            words.append(f"run {len(found) + 1}")
        found.append(", ".join(words))
    return found
