"""A tree with a prediction at each node, beside the list that it was chosen from."""

from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np

from gnnviz.analysis import trees, workings
from gnnviz.analysis.network import Network
from gnnviz.analysis.predictions import worst_first
from gnnviz.datasets.task import UNLABELLED, Task
from gnnviz.figures.inspect import table_data, table_of
from gnnviz.figures.payload import Payload
from gnnviz.figures.predictions import PART_NAMES, truth, verdict
from gnnviz.graphs.trees import ROOT, forest, tidy
from gnnviz.models.parts.spec import ModelSpec
from gnnviz.models.parts.trees import STATE
from gnnviz.training.objective import Relatedness

_LISTED = 20
_MOST_DOTS = 600
_UNCHANGED = 1e-5  # sums in another order round differently


class Search(NamedTuple):
    """Among the data's sentences."""

    words: str = ""
    part: str = ""
    page: int = 0


@dataclass(frozen=True, eq=False)
class Sentence:
    """The tree, or the pair of trees, that is shown."""

    whole: Task
    task: Task
    node: int
    item: int | None  # which of the data's, unless it was typed or edited
    before: Task | None = None  # what was shown before the last edit
    note: str = ""
    problem: str = ""  # why the last edit was refused

    @classmethod
    def of(cls, whole: Task, item: int | None = None) -> "Sentence":
        item = trees.typical_item(whole) if item is None else item
        task = whole.only(item) if whole.level == "graph" else whole
        return cls(whole, task, _root(task), item)

    def retyped(self, texts: list[str], spec: ModelSpec) -> "Sentence":
        task, note = trees.typed(self.whole, texts, spec)
        return Sentence(self.whole, task, _root(task), None, self.task, note)


def tree(whole: Network, sentence: Sentence, search: Search | None = None) -> Payload:
    """`whole` is on all the data. With a `search`, what it finds is listed."""
    network, task = whole.on(sentence.task), sentence.task
    item, found = _root(task) if task.level == "node" else 0, trees.readings(network)
    values: dict[str, Any] = {
        "tree": _tree(network, found),
        "texts": trees.texts_of(task),
        "note": sentence.note,
        "problem": sentence.problem,
        "verdict": f"Predicted {verdict(network, item)}"
        + f" · true {truth(task, item)}" * bool(task.targets[item] != UNLABELLED),
        "change": sentence.before and _change(whole.on(sentence.before), network, item),
        "chosen": chosen(network, sentence.node),
        "list": _list(whole, search, sentence.item) if search and task.level == "graph" else None,
        "pair": _pair(whole, network) if isinstance(whole.objective, Relatedness) else None,
    }
    data = vars(found) | {key: values["tree"][key] for key in ("labels", "parents")}
    data |= table_data(STATE, workings.tables(network, STATE, sentence.node))
    return Payload("trees", values, data=data)


def chosen(network: Network, node: int) -> dict[str, Any]:
    return {
        "node": node,
        "title": network.label(node),
        "edits": trees.edits_at(network.task, node),
        "steps": [
            table_of(table, network.spec.symbols) for table in workings.tables(network, STATE, node)
        ],
    }


def _root(task: Task) -> int:
    return int(forest(task.graph).roots[0])


def _change(before: Network, after: Network, item: int) -> str:
    if (before.outputs[item] - after.outputs[item]).abs().max() < _UNCHANGED:
        return "The edit changed nothing in the prediction."
    return f"Before the edit: {verdict(before, item)}."


def _tree(network: Network, found: trees.Readings) -> dict[str, Any]:
    task, graph, lexicon = network.task, network.graph, network.setup.lexicon
    parents, nodes = forest(graph).parents, range(graph.node_count)
    names = list(map(graph.name, nodes))
    shape = {
        "points": tidy(graph, bool(lexicon)),
        "parents": parents,
        "names": names,
        "worded": bool(lexicon),
        "labels": list(map(network.label, nodes)),
        "unknown": lexicon and (graph.features @ lexicon.known == 0) & (np.array(names) != ""),
        "kept": found.forget_gates,
    }
    if found.probabilities is None:
        return shape | {"values": found.values} | ({"second": found.second} if task.paired else {})
    known = np.where((task.level == "node") | (parents == ROOT), task.on_nodes.targets, UNLABELLED)
    return shape | {
        "classNames": task.class_titles,
        "guesses": found.predictions,
        "sure": found.probabilities.max(axis=1),
        "truths": known if task.phrase_targets is None else task.phrase_targets,
    }


def _list(whole: Network, search: Search, shown: int | None) -> dict[str, Any]:
    task, wanted = whole.task, search.words.casefold().split()
    parts = {PART_NAMES[part]: items for part, items in task.split.parts().items() if len(items)}
    part = next(name for name in (search.part, "validation", "training") if name in parts)
    items = worst_first(whole, parts[part]).tolist()
    found = [i for i in items if all(word in task.graph_name(i).casefold() for word in wanted)]
    pages = max(1, -(-len(found) // _LISTED))
    page = min(search.page, pages - 1)
    rows = [
        {
            "item": item,
            "text": task.graph_title(item),
            "truth": truth(task, item),
            "guess": verdict(whole, item),
            "wrong": task.values is None and whole.errors[item] > 0,
        }
        for item in found[page * _LISTED :][:_LISTED]
    ]
    asked = {"parts": list(parts), "part": part, "search": search.words, "chosen": shown}
    return asked | {"rows": rows, "page": page, "pages": pages, "total": len(found)}


def _pair(whole: Network, network: Network) -> dict[str, Any]:
    objective, values = whole.objective, network.task.values
    assert isinstance(objective, Relatedness) and values is not None
    items = whole.task.split.validation[:_MOST_DOTS]
    return {
        "predicted": network.probabilities[0],
        "target": objective.spread(values)[0] if np.isfinite(values[0]) else None,
        "own": [values[0], network.predictions[0]] if np.isfinite(values[0]) else None,
        "truths": objective.values[items],
        "guesses": whole.predictions[items],
    }
