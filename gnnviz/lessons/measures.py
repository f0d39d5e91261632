"""What a lesson can ask about a link. Each is worked out as its page does, when first asked for."""

from collections.abc import Mapping
from functools import lru_cache
from typing import Any

import numpy as np
from propcache.api import cached_property

from gnnviz import datasets
from gnnviz import link as options
from gnnviz.datasets import sentences
from gnnviz.datasets.bracketing import parse_of
from gnnviz.embedding.frames import Method, frames
from gnnviz.embedding.quality import Quality, separation
from gnnviz.errors import GnnvizError
from gnnviz.graphs.graph import Graph
from gnnviz.graphs.operators import NORMALISED
from gnnviz.graphs.spectrum import eigenbasis
from gnnviz.graphs.trees import phrase
from gnnviz.inspection.influence import influence
from gnnviz.inspection.subject import Subject
from gnnviz.params import choose
from gnnviz.spectral import fourier, signals, smoothing
from gnnviz.training.experiment import Experiment
from gnnviz.training.gradients import GradientErrors, gradient_errors
from gnnviz.training.moment import Moment
from gnnviz.training.probe import Probe
from gnnviz.training.run import Run

_STEPS = 40


class Measures:
    """docs/teaching.md lists the public names, which teachers' lessons rely on."""

    def __init__(self, link: Mapping[str, str]) -> None:
        self._link, self._task = link, datasets.load(link["data"])

    # Of the graph.

    @property
    def degree(self) -> int:
        return int(self._task.graph.degrees[self._node])

    @property
    def eigenvalue(self) -> dict[int, float]:
        return dict(enumerate(eigenbasis(self._task.graph).values.tolist(), 1))

    @property
    def sign_match(self) -> dict[int, float]:
        """The share of the nodes that each eigenvector's sign sorts into the first class or not."""
        signs = eigenbasis(self._task.graph).vectors > 0
        shares = (signs == (self._task.targets == 0)[:, None]).mean(axis=0)
        return dict(enumerate(np.maximum(shares, 1 - shares).tolist(), 1))

    @property
    def label_frequency(self) -> float:
        labels = signals.labels(self._task.targets, np.eye(len(self._task.class_names)))
        return fourier.mean_frequency(NORMALISED.matrix(self._task.graph), labels)

    @property
    def energy(self) -> list[float]:
        found = self._repeated(smoothing.RENORMALISED_RULE)
        return list(map(smoothing.dirichlet_energy(self._task.graph, loops=True), found))

    @property
    def size(self) -> list[float]:
        return np.linalg.norm(self._repeated(smoothing.RENORMALISED_RULE), axis=1).tolist()

    @property
    def size_unnormalised(self) -> list[float]:
        return np.linalg.norm(self._repeated(smoothing.FIRST_ORDER_RULE), axis=1).tolist()

    # Of the trained network, at the epoch that is kept.

    @property
    def train(self) -> dict[str, float]:
        return self._run.summary()["train"]

    @property
    def test(self) -> dict[str, float]:
        return self._run.summary()["test"]

    @property
    def parameters(self) -> int:
        return self._run.parameters

    @cached_property
    def reached(self) -> int:
        subject = Subject(self._run.setup, self._moment.model, self._run.task)
        return int(np.count_nonzero(influence(subject, self._node).sway))  # type: ignore[arg-type]

    @property
    def prediction(self) -> str:
        return self._task.class_names[int(np.argmax(self.chances))]

    @cached_property
    def chances(self) -> list[float]:
        """Of each class, for the sentence or else the node."""
        if "sentence" not in self._link:
            return self._moment.outputs[self._node].softmax(dim=0).tolist()
        graph = self._sentence
        return self._run.setup.outputs(self._moment.model(graph), graph)[0].softmax(dim=0).tolist()

    @property
    def phrase(self) -> dict[str, str]:
        """The prediction for each phrase of the sentence, by its words."""
        guesses = self._moment.model(self._sentence).scores.argmax(dim=1).tolist()
        return {phrase(self._sentence, n): self._task.class_names[c] for n, c in enumerate(guesses)}

    # Of its fixed point.

    @cached_property
    def verdict(self) -> str:
        return self._probe.diagnosis().verdict

    @property
    def iterations(self) -> int:
        return len(self._probe.forward.residuals)

    @property
    def norm(self) -> float:
        return self._probe.norm

    @cached_property
    def radius(self) -> float:
        return float(np.abs(self._probe.eigenvalues(2)).max())

    @cached_property
    def start_gap(self) -> float:
        ends = np.array([run.value for run in self._probe.from_other_starts(5, 200)])
        return float(np.ptp(ends, axis=0).max() / np.abs(ends).max())

    @cached_property
    def gradient_error(self) -> GradientErrors:
        if errors := gradient_errors(self._probe, np.arange(_STEPS + 1)):
            return errors
        raise GnnvizError("This network has no fixed point, and so no true gradient.")

    # Of its embedding.

    @cached_property
    def embedding(self) -> Quality | None:
        layers: dict[str, Any] = {**self._moment.layers, "Raw features": self._task.graph.features}
        named = {options.slug(name): rows for name, rows in layers.items()}
        layer = named[choose("layer", self._link.get("layer", next(iter(named))), named)]
        method = Method(*(self._option(key) for key in ("method", "perplexity", "picture_seed")))
        return frames([layer], None, method, self._task.targets)[0].quality

    @cached_property
    def feature_accuracy(self) -> float | None:
        found = separation(self._task.graph.features, self._task.targets)
        return found.accuracy if found else None

    @cached_property
    def _sentence(self) -> Graph:
        parse, _ = parse_of(self._link["sentence"], self._task)
        return sentences.graph_of([[parse]], self._task.vocabulary)

    def _option(self, key: str) -> Any:
        return options.parsed(key, self._link.get(key, str(options.PARAMS[key].default)))

    def _repeated(self, rule: smoothing.Rule) -> np.ndarray:
        graph = self._task.graph
        signal = signals.patch(graph, int(graph.degrees.argmax()))
        return np.array(list(smoothing.repeated(graph, rule, signal, _STEPS)))

    @cached_property
    def _node(self) -> int:
        names = list(map(self._task.graph.name, range(self._task.graph.node_count)))
        return names.index(choose("node", self._link.get("node", ""), names))

    @cached_property
    def _run(self) -> Run:
        settings = {k: v for k, v in self._link.items() if k not in (*options.KEYS, "view")}
        data, model = datasets.find(settings.pop("data")).name, settings.pop("model", None)
        return _trained(Experiment.of(data, model, settings))

    @cached_property
    def _moment(self) -> Moment:
        return Moment(self._run, self._run.best_epoch)

    @cached_property
    def _probe(self) -> Probe:
        return Probe(self._run.setup, self._run.snapshots.by_epoch[self._run.best_epoch])


@lru_cache(maxsize=4)
def _trained(experiment: Experiment) -> Run:
    run = Run(experiment, datasets.load(experiment.data))
    run.finish()
    return run
