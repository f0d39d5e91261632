"""Which runs are compared, and what each is called."""

from dataclasses import replace

from gnnviz import datasets, models
from gnnviz.errors import GnnvizError
from gnnviz.models.parts.trees import TreeSpec
from gnnviz.training.experiment import MODEL_PREFIX, Experiment
from gnnviz.ui.controls import model_picker
from gnnviz.ui.state import runs, selection
from gnnviz.ui.state.live import LiveRun

_ITEMS = ("fold", "split", "subset")
_LENGTH = ("epochs", "patience")


def lineup(current: LiveRun) -> list[LiveRun]:
    """The pinned runs and the present one. If that is alone, a rival joins it."""
    compared = list(dict.fromkeys([*runs.pinned(), current]))
    if len(compared) == 1:
        for name in rivals(current):
            try:
                experiment = _on_equal_terms(name, current.run.experiment)
                compared.append(runs.run_of(experiment, current.key[1]))
                break
            except GnnvizError:
                continue
    for live in compared:
        live.start_by_itself()
    return compared


def _on_equal_terms(model: str, other: Experiment) -> Experiment:
    """On the same items and, if the other's length was chosen, for as long."""
    given = other.training.values()
    chosen = selection.current().changes.get(other.model.name, {})
    shared = [*_ITEMS, *(_LENGTH if "epochs" in chosen else ())]
    own = model_picker.experiment_with(model, other.data)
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
    experiments = [live.run.experiment for live in compared]
    tasks = list(dict.fromkeys(live.key[1] for live in compared))
    found = []
    for live, own in zip(compared, experiments, strict=True):
        twins = [other.settings() for other in experiments if other.model.name == own.model.name]
        words = [own.model.title]
        if len(tasks) > 1:
            dataset = datasets.DATASETS.get(own.data)
            words[0] += (
                f" on {dataset.title if dataset else f'graph {tasks.index(live.key[1]) + 1}'}"
            )
        words += [
            f"{key.removeprefix(MODEL_PREFIX).replace('_', ' ')} {value}"
            for key, value in own.settings().items()
            if any(twin[key] != value for twin in twins)
        ]
        found.append(", ".join(words))
    return found
