"""A molecule's prediction, and the atoms that swayed it, on its skeletal formula."""

import numpy as np

from gnnviz.analysis.influence import influence
from gnnviz.analysis.network import Network
from gnnviz.analysis.what_if import readings
from gnnviz.datasets.molecules import novelties, scheme_of
from gnnviz.figures.focus import Focus
from gnnviz.figures.payload import Payload
from gnnviz.figures.predictions import PART_NAMES, truth, verdict
from gnnviz.figures.tabs import Tab
from gnnviz.training.objective import Regression

TAB = Tab(
    "molecule",
    "Molecule",
    "A stronger colour means that the atom matters more. Its attribution is its features times "
    "the gradient of the prediction. A corner without a letter is a carbon.",
    r"\text{attribution}_u = x_u \cdot \nabla_{x_u}\, y",
    {
        "attribution": (
            "values",
            "How much the atom adds to the prediction, to first order: gradient times input.",
        ),
        "u": ("index", "An atom.", "nodes"),
        "y": ("values", "The prediction for the whole molecule.", "scores"),
    },
)
_MOST_CLASSES = 6


def molecule(network: Network, focus: Focus) -> Payload:
    """`network` is on the focus's task, which is a molecule."""
    task, formula, scheme = focus.task, focus.formula, scheme_of(focus.whole)
    found = influence(network, focus.node)
    assert formula and scheme and found.support is not None
    unit = network.objective.unit if isinstance(network.objective, Regression) else 1
    sway, read = found.support * unit, readings(network)[0]
    ranked = np.argsort(-read, kind="stable")[:_MOST_CLASSES]
    names = scheme.feature_names
    new = ", ".join(novelties(focus.whole, task)) if focus.smiles else ""
    values = {
        "title": task.graph_title(0),
        "smiles": focus.smiles,
        "formula": vars(formula) | {"elements": task.graph.names},
        "labels": list(map(network.label, range(len(sway)))),
        "features": [_described(task.graph.features[[n]], names) for n in range(len(sway))],
        "sway": sway,
        "verdict": verdict(network, 0),
        "classes": [
            {"name": task.class_titles[c], "value": read[c]}
            for c in (ranked if task.values is None else ())
        ],
        "shares": network.objective.gives_probabilities,
        "warning": f"Do not trust this. No training molecule has: {new}." if new else "",
        "notes": _notes(focus, by_element=scheme.by_element is not None),
    }
    data = {"Prediction": found.on_prediction, "sway": sway, "outputs": read, "hops": found.hops}
    data |= found.by_layer | {"elements": task.graph.names, "points": formula.points}
    return Payload("molecule", values, (), data)


def _described(row: np.ndarray, names: tuple[str, ...]) -> str:
    """What the network is told of an atom."""
    numbered = enumerate(row.sum(axis=0).tolist())
    told = [(names[column], value) for column, value in numbered if value]
    return ", ".join(f"{name} {v:+g}" if name == "charge" else name for name, v in told)


def _notes(focus: Focus, by_element: bool) -> list[str]:
    whole, task, notes = focus.whole, focus.task, []
    if not focus.smiles:
        part = PART_NAMES.get(task.part_names[0])
        notes.append(f"True: {truth(task, 0)}." + f" It is in the {part} set." * bool(part))
    if whole.values is not None and len(trained := whole.values[whole.split.train]):
        notes.append(
            f"The training molecules range from {trained.min():.3g} to {trained.max():.3g}."
        )
    unseen = "charges, hydrogens or stereochemistry" if by_element else "stereochemistry"
    drawn = "" if focus.smiles else ", so none is drawn"
    return [*notes, f"The network is told nothing of {unseen}{drawn}."]
