"""The trials of a sweep, and the row that each one gives."""

import re
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from hashlib import blake2b
from statistics import fmean, pstdev
from typing import Any

from gnnviz.datasets.task import Task
from gnnviz.datasets.variations import VARIATIONS
from gnnviz.errors import GnnvizError
from gnnviz.models.own.from_file import FileSpec
from gnnviz.params import Param, Value, choose, quoted
from gnnviz.training.experiment import MODEL_PREFIX, SEED, Experiment
from gnnviz.training.exports import flat
from gnnviz.training.run import Run

Row = dict[str, Any]

SEEDS = Param(3, "Runs at each value, with seeds that count up from the given one.", 1, 1000)
MOST_TRIALS = 100_000
_SCORES = ("accuracy", "auc", "pearson", "mse")  # a task has one of these first
# The defaults of settings that came after the first release, whose sweeps must still resume.
_UNKEYED = {
    "model.residual": "off",
    "node_features": "given",
    "task": "labels",
    "latent": 16,
    "leak": "off",
}


@dataclass(frozen=True)
class Trial:
    experiment: Experiment
    setting: str = ""
    value: Value = ""

    def key(self, digest: str) -> str:
        """Equal for trials that must give equal scores. `digest` is the task's."""
        experiment = self.experiment
        settings = {k: v for k, v in experiment.settings().items() if _UNKEYED.get(k) != v}
        facts = (digest, experiment.model.name, settings, self.setting, self.value)
        return "k" + blake2b((repr(facts) + self.code).encode(), digest_size=8).hexdigest()

    @property
    def code(self) -> str:
        """Which version of which file, for a user's own model."""
        spec = self.experiment.model
        return f"{spec.source.name} {spec.source.version}" if isinstance(spec, FileSpec) else ""

    def row(self, **outcome: Any) -> Row:
        experiment = self.experiment
        return {
            "data": experiment.data,
            "model": experiment.model.name,
            "setting": self.setting,
            "value": self.value,
            "seed": experiment.seed,
            "error": "",
            **({"code": self.code} if self.code else {}),
            **outcome,
        }


def sweepable(experiments: Sequence[Experiment]) -> dict[str, Param]:
    """What can be varied, for at least one of these."""
    own = {MODEL_PREFIX + k: v for one in experiments for k, v in one.model.params().items()}
    general = {k: v for one in experiments for k, v in one.training.in_use().items() if k != "task"}
    of_labels = all(one.training.task == "labels" for one in experiments)
    return own | {name: v.param for name, v in VARIATIONS.items() if of_labels} | general


def values_in(text: str) -> list[str]:
    """As people list them. "1, 2, 4", "1 2 4" and, with decimal commas, "0,1; 0,5"."""
    words = re.findall(r"[^\s;\[\]()]+", text)
    decimals = [re.fullmatch(r"\d+,\d+,?", word) for word in words]
    if ";" in text or (len(words) > 1 and all(decimals)):
        text = re.sub(r"(?<=\d),(?=\d)", ".", text)
    elif len(words) > 1 and any(decimals):
        raise GnnvizError(
            f"It is not clear which commas in {quoted(text)} part the values. Write 0.5, 1, 2."
        )
    return re.findall(r"[^\s,;\[\]()]+", text)


def plan(
    experiments: Sequence[Experiment], setting: str, values: Sequence[object], seeds: object
) -> list[Trial]:
    """Seed by seed, so that every value has a point early. No setting compares the models."""
    if len({one.training.task for one in experiments}) > 1:
        raise GnnvizError("Some of these models predict only links. Set the task to links for all.")
    count, offered = int(SEEDS.parse("seeds", seeds)), sweepable(experiments)
    if count * len(experiments) * len(values) > MOST_TRIALS:
        raise GnnvizError(f"A sweep holds at most {MOST_TRIALS:,} runs. Use fewer values or seeds.")
    trials = [Trial(experiment) for experiment in experiments]
    if setting:
        # A model's parameter is also known without its prefix.
        short = {name.removeprefix(MODEL_PREFIX): name for name in offered} | {
            n: n for n in offered
        }
        try:
            setting = short[choose("setting", setting, short)]
        except GnnvizError:
            setting = choose("setting to vary", setting, offered)
        if not values:
            raise GnnvizError(f"Give the values of {setting} to try, as in 1, 2, 4.")
        parsed = [offered[setting].parse(setting, value) for value in values]
        trials = [_trial(one, setting, v) for one in experiments for v in dict.fromkeys(parsed)]
    SEED.parse("the last seed", max(one.seed for one in experiments) + count - 1)
    return [
        replace(trial, experiment=replace(trial.experiment, seed=trial.experiment.seed + more))
        for more in range(count)
        for trial in trials
    ]


def _trial(experiment: Experiment, setting: str, value: Value) -> Trial:
    """A model that lacks the parameter runs as it is, as a level line to compare with."""
    if setting == "epochs":
        experiment = experiment.lasting(value)
    elif setting in experiment.settings():
        changed = Experiment.of(
            "", type(experiment.model), experiment.settings() | {setting: value}
        )
        experiment = replace(changed, data=experiment.data)
    return Trial(experiment, setting, value)


def run_trial(trial: Trial, task: Task) -> Row:
    """A failure is a row too, so that the others go on."""
    experiment = trial.experiment
    try:
        if variation := VARIATIONS.get(trial.setting):
            training = experiment.training
            task = task.fold(training.fold).dealt(training.split, experiment.seed)
            task = variation.apply(task, float(trial.value), experiment.seed)
            experiment = replace(experiment, training=replace(training, fold=1, split="given"))
        run = Run(experiment, task)
        run.finish()
    except Exception as error:
        known = isinstance(error, GnnvizError)
        return trial.row(error=str(error) if known else f"{type(error).__name__}: {error}")
    return trial.row(
        epochs=run.epoch,
        best_epoch=run.best_epoch,
        parameters=run.parameters,
        train_seconds=run.train_seconds,
        **flat(run.history[run.best_epoch]),
    )


def main_score(names: Iterable[str]) -> str:
    """The score that a task with these scores goes by."""
    endings = {name.rpartition("_")[2] for name in names}
    return next((score for score in _SCORES if score in endings), _SCORES[0])


def spreads(rows: Sequence[Row], column: str) -> dict[tuple[str, str], tuple[float, float, int]]:
    """By model and value: the column's mean, its standard deviation, and how many runs gave it."""
    groups: dict[tuple[str, str], list[float]] = {}
    for row in rows:
        if row.get(column, "") != "":
            groups.setdefault((row["model"], str(row["value"])), []).append(float(row[column]))
    return {group: (fmean(found), pstdev(found), len(found)) for group, found in groups.items()}
