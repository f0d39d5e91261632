"""A tree with a prediction at each node, beside the list that it was chosen from."""

from typing import Any

import numpy as np
from torch.nn.functional import cosine_similarity

from gnnviz.datasets.task import UNLABELLED
from gnnviz.graphs import trees
from gnnviz.inspection.subject import Subject
from gnnviz.inspection.table import table
from gnnviz.models.parts.trees import STATE, TreeNetwork
from gnnviz.training.moment import Moment
from gnnviz.training.objective import Relatedness
from gnnviz.ui.state.reader import Reader
from gnnviz.ui.views.gallery import truth
from gnnviz.ui.views.predictions import PART_NAMES, verdict

_LISTED = 20
_MOST_DOTS = 600
_UNCHANGED = 1e-5  # sums in another order round differently


def reading(moment: Moment, reader: Reader) -> dict[str, Any]:
    setup, task = moment.run.setup, reader.shown
    subject, node = Subject(setup, moment.model, task), reader.node
    item = int(trees.forest(task.graph).roots[0]) if task.level == "node" else 0
    return {
        "tree": _tree(subject),
        "texts": reader.texts(),
        "note": reader.note,
        "problem": reader.problem,
        "verdict": f"Predicted {_said(subject, item)} · true {truth(task, item)}",
        "change": reader.before
        and _change(Subject(setup, moment.model, reader.before), subject, item),
        "chosen": {
            "node": node,
            "title": subject.label(node),
            "edits": reader.edits_at(node),
            "steps": table(subject, subject.workings[STATE], node),
        },
        "list": _list(moment, reader) if task.level == "graph" else None,
        "pair": _pair(moment, subject) if isinstance(setup.objective, Relatedness) else None,
    }


def _said(subject: Subject, item: int) -> str:
    return verdict(subject.task, subject.setup.objective, subject.outputs, item)


def _change(before: Subject, after: Subject, item: int) -> str:
    if (before.outputs[item] - after.outputs[item]).abs().max() < _UNCHANGED:
        return "The edit changed nothing in the prediction."
    return f"Before the edit: {_said(before, item)}."


def _tree(subject: Subject) -> dict[str, Any]:
    task, graph, model, lexicon = subject.task, subject.graph, subject.model, subject.setup.lexicon
    assert isinstance(model, TreeNetwork)
    shape, nodes = trees.forest(graph), range(graph.node_count)
    names = list(map(graph.name, nodes))
    found = {
        "points": trees.tidy(graph, bool(lexicon)),
        "parents": shape.parents,
        "names": names,
        "worded": bool(lexicon),
        "labels": list(map(subject.label, nodes)),
        "unknown": lexicon and (graph.features @ lexicon.known == 0) & (np.array(names) != ""),
        "kept": model.kept(graph),
    }
    scores = subject.encoding.scores
    if task.paired:
        states, second = (
            subject.encoding.hidden[STATE],
            shape.postorder > shape.postorder[shape.roots[0]],
        )
        others = states[shape.roots[1 - second.astype(int)]]
        return found | {"second": second, "values": cosine_similarity(states, others).numpy()}
    if task.values is not None:
        return found | {"values": subject.setup.objective.predict(scores)}
    judged = (task.level == "node") | (shape.parents == trees.ROOT)
    known = np.where(judged, task.on_nodes.targets, UNLABELLED)
    return found | {
        "classNames": task.class_names,
        "guesses": scores.argmax(dim=1).numpy(),
        "sure": scores.softmax(dim=1).amax(dim=1).numpy(),
        "truths": known if task.phrase_targets is None else task.phrase_targets,
    }


def _list(moment: Moment, reader: Reader) -> dict[str, Any]:
    task, errors = moment.run.task, moment.errors
    parts = {PART_NAMES[part]: items for part, items in task.split.parts().items() if len(items)}
    part = next(name for name in (reader.part, "validation", "training") if name in parts)
    wanted = reader.search.casefold().split()
    items = parts[part][np.argsort(-errors[parts[part]], kind="stable")].tolist()
    found = [i for i in items if all(word in task.graph_name(i).casefold() for word in wanted)]
    pages = max(1, -(-len(found) // _LISTED))
    page = min(reader.page, pages - 1)
    rows = [
        {
            "item": item,
            "text": task.graph_name(item),
            "truth": truth(task, item),
            "guess": verdict(task, moment.run.objective, moment.outputs, item),
            "wrong": task.values is None and errors[item] > 0,
        }
        for item in found[page * _LISTED :][:_LISTED]
    ]
    shown = {"parts": list(parts), "part": part, "search": reader.search, "chosen": reader.item}
    return shown | {"rows": rows, "page": page, "pages": pages, "total": len(found)}


def _pair(moment: Moment, subject: Subject) -> dict[str, Any]:
    objective, split, values = moment.run.objective, moment.run.task.split, subject.task.values
    assert isinstance(objective, Relatedness) and values is not None
    items = split.validation[:_MOST_DOTS]
    return {
        "predicted": subject.outputs[0].softmax(dim=0).numpy(),
        "target": objective.spread(values)[0] if np.isfinite(values[0]) else None,
        "own": [values[0], subject.predictions[0]] if np.isfinite(values[0]) else None,
        "truths": objective.values[items],
        "guesses": moment.predictions[items],
    }
