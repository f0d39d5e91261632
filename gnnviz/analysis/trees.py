"""Trees that are typed, swapped or rotated, and what a network says at each of their nodes."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import cast

import numpy as np
from torch.nn.functional import cosine_similarity

from gnnviz.analysis.network import Network
from gnnviz.datasets import brackets, sentences
from gnnviz.datasets.bracketing import parse_of
from gnnviz.datasets.task import UNLABELLED, Split, Task
from gnnviz.errors import GnnvizError
from gnnviz.graphs.trees import forest, tidy
from gnnviz.models.parts.spec import ModelSpec
from gnnviz.models.parts.trees import STATE, TreeNetwork
from gnnviz.training.threads import one_thread

_TYPICAL_NODES = 19


@dataclass(frozen=True, eq=False)
class Readings:
    """Each array has an entry for each node."""

    forget_gates: np.ndarray | None  # the mean, on the edge to the node's parent
    values: np.ndarray | None = None  # a predicted number or, in a pair, the cosine to the other
    second: np.ndarray | None = None  # in a pair: whether the node is of the second tree
    probabilities: np.ndarray | None = None  # [nodes, classes]
    predictions: np.ndarray | None = None


@one_thread()
def readings(network: Network) -> Readings:
    gates, scores = cast(TreeNetwork, network.model).kept(network.graph), network.encoding.scores
    if network.task.paired:
        shape, states = forest(network.graph), network.encoding.hidden[STATE]
        second = shape.postorder > shape.postorder[shape.roots[0]]
        others = states[shape.roots[1 - second.astype(int)]]
        return Readings(gates, cosine_similarity(states, others).numpy(), second)
    if network.task.values is not None:
        return Readings(gates, network.objective.predict(scores))
    guesses = scores.argmax(dim=1).numpy()
    return Readings(gates, probabilities=scores.softmax(dim=1).numpy(), predictions=guesses)


def typical_item(task: Task) -> int:
    """A tree that is neither trivial nor too large to read."""
    if task.level != "graph":
        return 0
    items = task.split.validation if len(task.split.validation) else task.split.train
    sizes = np.bincount(task.graph.owners)[items] / (1 + task.paired)
    return int(items[np.abs(sizes - _TYPICAL_NODES).argmin()])


def typed(whole: Task, texts: Sequence[str], spec: ModelSpec) -> tuple[Task, str]:
    """One tree or one pair in the data's words, and how it came about if brackets were lacking."""
    if not whole.vocabulary:
        raise GnnvizError("This data has no words, so a sentence cannot be read. Leave it out.")
    if len(texts) != 1 + whole.paired:
        wanted = "two sentences, on two lines" if whole.paired else "one sentence, on one line"
        raise GnnvizError(f"This data takes {wanted}.")
    parses, notes = zip(*(parse_of(text, whole) for text in texts), strict=True)
    graph, none = sentences.graph_of([parses], whole.vocabulary), np.zeros(0, dtype=int)
    spec.groundwork(graph)
    grades = None if whole.paired else sentences.phrase_targets([parses], whole.class_names)
    task = replace(
        whole.only(0),
        graph=graph,
        targets=np.array([UNLABELLED]) if grades is None else grades[forest(graph).roots],
        values=np.array([np.nan]) if whole.paired else None,
        split=Split(none, none, none),
        phrase_targets=grades,
    )
    return task, max(notes)


def texts_of(task: Task) -> list[str]:
    """Its trees in brackets, if they are of words."""
    return _spelled(task, *_members(task)) if task.vocabulary else []


def edits_at(task: Task, node: int) -> list[str]:
    """A rotation moves a pair of brackets, which only phrases without a head allow."""
    graph = task.graph
    below = forest(graph).children(node).tolist()
    offered = ["swap"] * (len(below) > 1)
    if task.vocabulary and below and not graph.name(node):
        ends = {"left": below[-1], "right": below[0]}
        offered += [way for way, child in ends.items() if not graph.name(child)]
    return offered


def regrouped(task: Task, node: int, edit: str) -> list[str]:
    """The texts after one of `edits_at`."""
    words, members = _members(task)
    own = members[node]
    if edit == "swap":
        places = [place for place, member in enumerate(own) if member != node]
        own[places[0]], own[places[-1]] = own[places[-1]], own[places[0]]
    elif edit == "right":  # ((a b) c) becomes (a (b c))
        *kept, moved = members[own[0]]
        members[node], members[own[0]] = [*kept, own[0]], [moved, *own[1:]]
    else:
        moved, *kept = members[own[-1]]
        members[node], members[own[-1]] = [own[-1], *kept], [*own[:-1], moved]
    return _spelled(task, words, members)


def reworded(task: Task, node: int, word: str) -> list[str]:
    if len(word.split()) != 1:
        raise GnnvizError("Type one word here. To add or remove words, edit the brackets.")
    words, members = _members(task)
    words[node] = word.strip()
    return _spelled(task, words, members)


def swapped(task: Task, node: int) -> Task:
    """A tree without words, whose children are ordered by where they are drawn."""
    graph = task.graph
    ends, points = forest(graph).children(node)[[0, -1]], tidy(graph, worded=False)
    points[ends] = points[ends[::-1]]
    return replace(task, graph=replace(graph, positions=points))


def _members(task: Task) -> tuple[list[str], list[list[int]]]:
    graph = task.graph
    parse = brackets.Parse(list(graph.names or ()), forest(graph).parents.tolist(), [])
    return parse.words, brackets.members_of(parse)


def _spelled(task: Task, words: list[str], members: list[list[int]]) -> list[str]:
    return [brackets.spelled(words, members, root) for root in forest(task.graph).roots]
