"""Which arrays with a row for each node are the classes, and which the features."""

from gnnviz.loading.document import Column, Doubt, listed
from gnnviz.loading.formats.arrays.names import CLASSES, FEATURES, role, words
from gnnviz.params import quoted


def targets_and_inputs(
    columns: dict[str, Column], doubts: list[Doubt]
) -> tuple[list[str], list[str]]:
    """The first of each is used."""
    targets, inputs = ([n for n in columns if role(n) == r] for r in (CLASSES, FEATURES))
    spare = [n for n in columns if n not in targets + inputs and not _is_id(n)]
    if not targets and (targets := [name for name in spare if columns[name].ndim == 1]):
        said = f"No array is named like classes, so {quoted(targets[0])} is predicted."
        doubts.append(Doubt(said, {"label": [*targets, ""][1]}, {"label": targets[0]}))
    elif len(targets) > 1:
        said = f"{listed(targets)} could each be predicted, and the first is."
        doubts.append(Doubt(said, {"label": targets[1]}, {"label": targets[0]}))
    if not inputs and (inputs := [name for name in spare if columns[name].ndim == 2]):
        said = f"No array is named like features, so {quoted(inputs[0])} gives them."
        doubts.append(Doubt(said, {"ignore": (inputs[0],)}, {"features": (inputs[0],)}))
    elif len(inputs) > 1:
        said = f"{listed(inputs)} could each give the features, and the first does."
        doubts.append(Doubt(said, {"features": (inputs[1],)}, {"features": (inputs[0],)}))
    return targets, inputs


def _is_id(name: str) -> bool:
    return bool({"id", "ids", "idx", "index", "mask"} & set(words(name)))
