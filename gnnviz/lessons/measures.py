"""What a lesson can ask about a link. Each comes from the analysis that its page draws."""

from collections.abc import Mapping
from dataclasses import replace
from functools import lru_cache, partial
from itertools import chain

import numpy as np
from propcache.api import cached_property

from gnnviz import datasets, link
from gnnviz.analysis import signals, trees
from gnnviz.analysis.embeddings import layer_names, raw_features
from gnnviz.analysis.fixed_point.contraction import Contraction, contraction, starts
from gnnviz.analysis.fixed_point.iteration import diagnosis
from gnnviz.analysis.fixed_point.solvers import GradientErrors, solvers
from gnnviz.analysis.influence import influence
from gnnviz.analysis.links import baseline
from gnnviz.analysis.network import Network
from gnnviz.analysis.squashing import EXAMPLES, part_around, part_of_example
from gnnviz.datasets import linked
from gnnviz.datasets.task import Task
from gnnviz.embedding.quality import Quality, separation
from gnnviz.errors import GnnvizError
from gnnviz.figures.embeddings import Series, chosen_layer, method_of
from gnnviz.figures.focus import Focus
from gnnviz.figures.scene import of_points, scene_of, scene_of_items
from gnnviz.figures.signals import Filtering
from gnnviz.graphs.spectrum import Eigenbasis, eigenbasis
from gnnviz.graphs.trees import phrase
from gnnviz.lessons import limits
from gnnviz.lessons.remedies import Depths, Squashed
from gnnviz.lessons.tables import OfTheExample, Tables
from gnnviz.models.parts.recurrent import FixedPointSpec
from gnnviz.params import Value
from gnnviz.spectral import smoothing
from gnnviz.training.experiment import Experiment
from gnnviz.training.run import Run

_STEPS = 40


class Measures:
    """docs/teaching.md lists the public names, which teachers' lessons rely on."""

    def __init__(self, query: Mapping[str, str], own: Task | None = None) -> None:
        self._link = given = link.Link.of(query)
        self._option = partial(link.option, given.options)
        self._data = link.OWN if given.data == link.OWN else datasets.find(given.data).name
        self._task = own or linked_task(self._data, given.graph)
        self._example = OfTheExample(query)

    # Of the small example.

    @property
    def table(self) -> Tables:
        return self._example.table

    @property
    def heard(self) -> dict[str, int]:
        return self._example.heard

    @property
    def mean_loss(self) -> float:
        return self._example.mean_loss

    # Of the graph.

    @property
    def degree(self) -> int:
        focus = self._focus(self._task)
        return int(focus.task.on_nodes.graph.degrees[focus.node])

    @property
    def eigenvalue(self) -> dict[int, float]:
        return dict(enumerate(self._basis.values.tolist(), 1))

    @property
    def sign_match(self) -> dict[int, float]:
        """The share of the nodes that each eigenvector's sign sorts into the first class or not."""
        first = self._filtering.domain.targets == 0
        shares = ((self._basis.vectors > 0) == first[:, None]).mean(axis=0)
        return dict(enumerate(np.maximum(shares, 1 - shares).tolist(), 1))

    @property
    def label_frequency(self) -> float:
        return signals.label_frequency(self._filtering.domain) or 0.0

    @property
    def energy(self) -> list[float]:
        return self._repeated(smoothing.RENORMALISED_RULE).energies

    @property
    def size(self) -> list[float]:
        return self._repeated(smoothing.RENORMALISED_RULE).lengths

    @property
    def size_unnormalised(self) -> list[float]:
        return self._repeated(smoothing.FIRST_ORDER_RULE).lengths

    # Of the trained network, at the link's epoch or else the one that is kept.

    @property
    def train(self) -> dict[str, float]:
        return self._run.history[self._network.epoch]["train"]

    @property
    def test(self) -> dict[str, float]:
        return self._run.history[self._network.epoch]["test"]

    @property
    def adamic_adar(self) -> dict[str, float]:
        return baseline(self._run.task, "test").scores

    @property
    def parameters(self) -> int:
        return self._run.parameters

    @cached_property
    def reached(self) -> int:
        focus = self._focus(self._run.task)
        found = influence(self._network.on(focus.task), focus.node).on_prediction
        return 0 if found is None else int(np.count_nonzero(found))

    @property
    def share(self) -> dict[str, float]:
        """The factor on each message to the node, by its sender, in the first sum that has any."""
        focus = self._focus(self._run.task)
        network = self._network.on(focus.task)
        for step in chain.from_iterable(network.workings.values()):
            if step.arriving and (terms := step.arriving(focus.node)).factors is not None:
                senders = map(network.label, terms.senders.tolist())
                return dict(zip(senders, terms.factors.tolist(), strict=True))
        raise GnnvizError(f"{network.spec.title} puts no factors on its messages.")

    @property
    def prediction(self) -> str:
        return self._task.class_names[int(np.argmax(self.chances))]

    @cached_property
    def chances(self) -> list[float]:
        """Of each class, for the sentence or else the node."""
        if self._option("sentence"):
            return self._on_sentence.probabilities[0].tolist()
        focus = self._focus(self._run.task)
        network = self._network.on(focus.task)
        if (item := network.item(focus.node)) is None:
            raise GnnvizError("Nothing is predicted at the link's node. Name an edge.")
        return network.probabilities[item].tolist()

    @property
    def phrase(self) -> dict[str, str]:
        """The prediction for each phrase of the sentence, by its words."""
        graph, found = self._on_sentence.graph, trees.readings(self._on_sentence).predictions
        guesses = [] if found is None else found.tolist()
        return {phrase(graph, node): self._task.class_names[c] for node, c in enumerate(guesses)}

    # Of its limits.

    @cached_property
    def shuffle(self) -> limits.OfTheShuffle:
        return limits.of_the_shuffle(self._network, self._focus(self._run.task), self._option)

    @cached_property
    def pair(self) -> limits.OfThePair:
        return limits.of_the_pair(self._task, self._option)

    @cached_property
    def attack(self) -> limits.OfTheAttack:
        return limits.of_the_attack(self._network, self._focus(self._run.task), self._option)

    @property
    def at_depth(self) -> Depths:
        return Depths(self._experiment, self._task)

    @cached_property
    def squashing(self) -> Squashed:
        if (shape := self._option("shape")) in EXAMPLES:
            return Squashed(part_of_example(shape), shape, self._option("remedy"))
        focus = self._focus(self._task)
        return Squashed(part_around(focus.task.graph, focus.node), shape, self._option("remedy"))

    # Of its fixed point.

    @cached_property
    def verdict(self) -> str:
        return diagnosis(self._recurrent).verdict

    @property
    def iterations(self) -> int:
        return len(self._contraction.residuals)

    @property
    def norm(self) -> float:
        return self._contraction.norm

    @property
    def radius(self) -> float:
        return self._contraction.radius

    @cached_property
    def start_gap(self) -> float:
        return starts(self._recurrent, scene_of(self._run.task).nodes).final_gap

    @cached_property
    def gradient_error(self) -> GradientErrors:
        if errors := solvers(self._recurrent, np.arange(_STEPS + 1)).gradients:
            return errors
        raise GnnvizError("This network has no fixed point, and so no true gradient.")

    # Of its embedding.

    @cached_property
    def embedding(self) -> Quality | None:
        layer = chosen_layer(layer_names(self._network), self._option("layer"))
        series = Series("", self._network.epoch, layer, method_of(self._option))
        (embedding := series.embedding(self._run)).advance()
        return embedding.ready[0].quality

    @cached_property
    def feature_accuracy(self) -> float | None:
        task = self._task
        features = raw_features(task, scene_of_items(task).nodes)
        found = separation(features, of_points(task, task.targets))
        return found.accuracy if found else None

    def _focus(self, task: Task) -> Focus:
        name, focus = self._option("node"), Focus.on(task, self._item(task))
        return focus.named(name) if name else focus

    def _item(self, task: Task) -> int:
        if task.level != "graph":
            return 0
        items = replace(link.PARAMS["item"], high=task.graph.graph_count)
        return int(items.parse("item", self._option("item"))) - 1

    def _repeated(self, rule: smoothing.Rule) -> signals.Smoothing:
        return signals.repeated(self._filtering.domain, rule, self._filtering.signal, _STEPS)

    @cached_property
    def _filtering(self) -> Filtering:
        return Filtering.on(self._task)

    @property
    def _basis(self) -> Eigenbasis:
        return eigenbasis(self._filtering.domain.graph)

    @cached_property
    def _experiment(self) -> Experiment:
        given, task = self._link, self._task
        experiment, problems = Experiment.from_link(
            self._data, link.FIRST_MODEL, given.settings, task.recipe
        )
        if problems := given.problems + problems:
            raise GnnvizError(problems[0])
        return experiment

    @cached_property
    def _run(self) -> Run:
        return trained(self._experiment, self._task, self._link.options.get("pause"))

    @cached_property
    def _network(self) -> Network:
        run = self._run
        return Network.at(run, int(self._link.options.get("epoch", run.shown_epoch)))

    @property
    def _recurrent(self) -> Network:
        if not isinstance(spec := self._network.spec, FixedPointSpec):
            raise GnnvizError(f"{spec.title} has no fixed point.")
        return self._network

    @cached_property
    def _on_sentence(self) -> Network:
        texts, network = self._option("sentence").split("\n"), self._network
        return network.on(trees.typed(network.task, texts, network.spec)[0])

    @cached_property
    def _contraction(self) -> Contraction:
        return contraction(self._recurrent)


@lru_cache(maxsize=4)
def linked_task(data: str, graph: str) -> Task:
    return linked.task_of(graph) if data == link.OWN else datasets.load(data)


@lru_cache(maxsize=4)
def trained(experiment: Experiment, task: Task, pause: Value | None) -> Run:
    run = Run(experiment, task)
    while not run.ending and run.epoch != pause:
        run.step()
    run.raise_failure()
    return run
