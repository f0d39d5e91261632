"""One value that says what to train: the cache key, the link and the command line."""

from collections.abc import Mapping
from contextlib import suppress
from dataclasses import dataclass, replace
from typing import Any

from gnnviz import datasets, models
from gnnviz.datasets.node_features import GIVEN, KINDS
from gnnviz.datasets.task import COLLECTION_RECIPE, FOR_LINKS, LINK_RECIPE
from gnnviz.errors import GnnvizError
from gnnviz.models.parts.spec import ModelSpec
from gnnviz.params import Param, Settings, Value, choose, param

MODEL_PREFIX = "model."
SEED = Param(
    0, "Fixes the initial weights, the dropout and any hidden edges.", low=0, high=2**31 - 1
)
_OF_LABELS = ("loss", "fold", "split", "batch", "subset")
_OF_LINKS = ("latent", "leak")


@dataclass(frozen=True)
class Training(Settings):
    epochs: int = param(200, "Train for at most this many epochs.", low=0, high=10_000)
    learning_rate: float = param(0.01, "Size of the optimiser's steps.", low=0, high=1e6)
    weight_decay: float = param(5e-4, "Strength of the L2 penalty on weights.", low=0, high=10)
    patience: int = param(
        50, "Stop after this many epochs with no gain on validation; 0 never.", low=0, high=10_000
    )
    optimiser: str = param(
        "adam", "Rprop goes by the gradients' signs alone.", choices=("adam", "adagrad", "rprop")
    )
    loss: str = param(
        "cross-entropy",
        "For classes; squared aims at +1 and −1. Regression always uses the squared error.",
        choices=("cross-entropy", "hinge", "squared"),
    )
    keep: str = param(
        "accuracy",
        "Keep the weights with the best validation accuracy or loss, or the last ones.",
        choices=("accuracy", "loss", "last"),
    )
    fold: int = param(1, "Which fold, for data that comes in several.", low=1, high=100)
    split: str = param(
        "given",
        "The data's own split or, drawn by the seed, one of the same sizes or equal thirds.",
        choices=("given", "random", "thirds"),
    )
    batch: int = param(
        0, "Graphs in each update, if whole graphs are predicted; 0 all.", low=0, high=10_000
    )
    subset: int = param(
        0,
        "Train on only this many items; 0 all. A collection's other parts are cut to as many.",
        low=0,
        high=1_000_000,
    )
    task: str = param(
        "labels",
        "Predict the data's own labels, or hide some of its edges and find those links again.",
        choices=("labels", "links"),
    )
    latent: int = param(16, "For links: the numbers in each node's embedding.", low=1, high=64)
    leak: str = param(
        "off",
        "For links: let messages use the hidden edges. This is cheating, and inflates the scores.",
        choices=("off", "on"),
    )

    def in_use(self) -> dict[str, Param]:
        """The settings that have an effect on its task."""
        idle = _OF_LABELS if self.task == "links" else _OF_LINKS
        return {name: declared for name, declared in self.params().items() if name not in idle}

    node_features: str = param(
        GIVEN,
        "What each node starts with: the data's own numbers, a 1, random numbers, its place in "
        "the graph by random walks or by the Laplacian's eigenvectors, or a column of its own.",
        choices=KINDS,
    )


@dataclass(frozen=True)
class Experiment:
    data: str
    model: ModelSpec
    training: Training
    seed: int = 0

    @classmethod
    def of(
        cls,
        data: str,
        model: object,
        settings: Mapping[str, Any] | None = None,
        recipe: Mapping[str, Value] | None = None,
    ) -> "Experiment":
        """`settings` has keys as in a link: `seed`, a training setting, or `model.` and a name.

        `recipe` is the task's, for data that has no name under which to look one up.
        """
        spec = models.find(model)
        given_own, given = _grouped(settings or {})
        task = _task_of(spec, given.get("task"))
        defaults = {**spec.training, "task": task}
        recipe = datasets.DATASETS[data].recipe if data in datasets.DATASETS else recipe or {}
        if task == "links":
            kept = (key for key in recipe if key.startswith(FOR_LINKS))
            recipe = {**LINK_RECIPE, **{key.removeprefix(FOR_LINKS): recipe[key] for key in kept}}
        known = {*Training.params(), *(MODEL_PREFIX + name for name in spec.params())}
        defaults |= {key: value for key, value in recipe.items() if key in known}
        if recipe is COLLECTION_RECIPE:
            defaults |= spec.on_collections
        for preset in spec.presets:
            if preset.default and preset.data == data and task == spec.tasks[0]:
                defaults.update(preset.settings)
        own, general = _grouped(defaults)
        if "epochs" in given:
            # Whoever asks for N epochs gets N, unless they ask for early stopping too.
            general["patience"] = 0
        general |= given
        seed = int(SEED.parse("seed", general.pop("seed", SEED.default)))
        kind = f"{spec.name} parameter"
        return cls(data, spec().updated(own | given_own, kind), Training(**general), seed)

    @classmethod
    def from_link(
        cls, data: str, model: str, link: Mapping[str, str], recipe: Mapping[str, Value] | None
    ) -> tuple["Experiment", list[str]]:
        """From what is right in a link's settings, with what is wrong. It may name a `model`."""
        given, problems = dict(link), []
        try:
            model = models.find(given.pop("model", model)).name
        except GnnvizError as error:
            problems.append(str(error))
        with suppress(GnnvizError):
            return cls.of(data, model, given, recipe), problems
        accepted: dict[str, str] = {}
        for key, value in given.items():
            try:
                cls.of(data, model, accepted | {key: value}, recipe)
                accepted[key] = value
            except GnnvizError as error:
                problems.append(str(error))
        return cls.of(data, model, accepted, recipe), problems

    @property
    def data_name(self) -> str:
        """For what is handed on: a file's folder is nobody else's business."""
        return self.data.replace("\\", "/").rpartition("/")[2]

    def lasting(self, epochs: object = None, patience: object = None) -> "Experiment":
        """The same but for when it stops. Epochs without a patience are run in full."""
        changes = {} if epochs is None else {"epochs": epochs, "patience": 0}
        changes |= {} if patience is None else {"patience": patience}
        return replace(self, training=self.training.updated(changes))

    def settings(self) -> dict[str, Value]:
        """Every setting, defaults too, so that a changed default never changes an old link."""
        own = {MODEL_PREFIX + name: value for name, value in self.model.values().items()}
        return {"seed": self.seed, **self.training.values(), **own}


def _task_of(spec: type[ModelSpec], given: object) -> str:
    task = spec.tasks[0] if given is None else str(Training.params()["task"].parse("task", given))
    if task not in spec.tasks:
        raise GnnvizError(
            f"{spec.title} can only predict {spec.tasks[0]}. For {task}, choose another, like GCN."
        )
    return task


def _grouped(settings: Mapping[str, Any]) -> tuple[dict[str, Any], dict[str, Any]]:
    own, general = {}, {}
    for key, value in settings.items():
        if key.strip().lower().startswith(MODEL_PREFIX):
            own[key.strip()[len(MODEL_PREFIX) :]] = value
        else:
            general[choose("setting", key, ["seed", *Training.params(), "model.KEY"])] = value
    return own, general
