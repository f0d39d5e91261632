"""The roles that a column can be given, and the choices that give it one."""

from typing import Any

from gnnviz.loading.document import NONE, Choices, Table

ENDS = ("source", "target")
_PREDICTED = ("class", "number to predict")
_OFFERED = {
    "edge": ("weight", "time", "relation", *_PREDICTED, "feature", "split", "ignored"),
    "node": (*_PREDICTED, "feature", "time", "split", "ignored"),
    "graph": (*_PREDICTED, "split", "ignored"),
}
_FIELDS = {role: role for role in ("id", *ENDS, "weight", "time", "relation")}
_FIELDS["split"] = "split_column"


def offered(table: Table, column: str, used: Choices, collection: bool) -> list[str]:
    """Only its own, if the format fixes that."""
    role, roles = table.roles[column], list(_OFFERED[table.item])
    if column == f"({role})" or (role == "id" and table.item == "graph"):
        return [role]
    if table.item == "edge" and used.source in table.cells:
        roles = [*ENDS, *roles * (len(table.cells) > 2)]
    elif table.name:
        roles.insert(0, "id")
    predicted = "graph" if collection else "edge" if used.edge_class else "node"
    barred = () if table.item == predicted else ("split", *_PREDICTED * collection)
    return list(dict.fromkeys([*(each for each in roles if each not in barred), role]))


def changes(given: Choices, used: Choices, table: Table, column: str, role: str) -> dict[str, Any]:
    """To the choices that were `given`, which led to those that were `used`."""
    was, of_edges = table.roles[column], table.item == "edge"
    predicted, inputs = ("edge_class", "edge_labels") if of_edges else ("label", "features")
    found: dict[str, Any] = {
        name: None for name in (*_FIELDS.values(), predicted) if getattr(given, name) == column
    }
    if getattr(given, inputs) is not None:
        found[inputs] = tuple(name for name in getattr(given, inputs) if name != column)
    if was in _PREDICTED:
        found["regression"] = None
    if was == "id":
        found["id"] = NONE
    # Ignored, it is not guessed to have its old role again. A role that is chosen still holds.
    others = tuple(name for name in given.ignore if name != column)
    keep_out = role == "ignored" or (
        was not in ("feature", "ignored") and role not in ("id", *ENDS)
    )
    found["ignore"] = (*others, column) if keep_out else others

    if role in ENDS:  # taking the other end's column swaps the two
        other = ENDS[role == "source"]
        found[other] = getattr(used, role if was == other else other)
    if role in _FIELDS:
        found[_FIELDS[role]] = column
    elif role in _PREDICTED:
        found |= {"label": None, "edge_class": None, predicted: column}
        found["regression"] = role == "number to predict"
    elif role == "feature":
        found[inputs] = (*(name for name in getattr(used, inputs) or () if name != column), column)
    if role in _PREDICTED and of_edges != bool(used.edge_class):
        found["split_column"] = None
    return found
