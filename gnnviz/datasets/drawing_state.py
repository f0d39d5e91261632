"""A drawing as the editor holds it, and the checks on one that a browser sends."""

import sys
from collections import Counter
from typing import Any, TypedDict

from gnnviz.datasets.features import FALLBACKS
from gnnviz.datasets.task import UNLABELLED
from gnnviz.errors import GnnvizError
from gnnviz.params import quoted

MOST_NODES = 1_000
MOST_EDGES = 50_000
MOST_CLASSES = 1_000
LONGEST_NAME = 200
FARTHEST = 1e6

UNMARKED, TRAIN, VALIDATION, TEST, UNUSED = range(5)
NEW = -1  # as the origin of a node that the source does not have
ORIGINAL = "original"  # as the kind of features: the source's


class Node(TypedDict):
    name: str
    x: float
    y: float
    target: int  # an index into the classes, or UNLABELLED
    mark: int  # UNMARKED, TRAIN, VALIDATION, TEST or UNUSED
    signal: float
    origin: int  # its index in the source, or NEW


class Drawing(TypedDict):
    """Plain JSON. assets/editor/edits.js changes it."""

    nodes: list[Node]
    edges: list[list[Any]]  # sender, receiver and weight; an undirected edge stands once
    directed: bool
    classes: list[str]
    features: str  # ORIGINAL or one of FALLBACKS
    source: str  # names the task that it began as, if that has features or columns of its own


def blank() -> Drawing:
    return Drawing(nodes=[], edges=[], directed=False, classes=[], features="one-hot", source="")


def checked(given: Any) -> Drawing:
    """`given`, if it is a drawing within the limits. Otherwise raises GnnvizError."""
    _check_keys(given, Drawing, "The drawing")
    for part, most in (("nodes", MOST_NODES), ("edges", MOST_EDGES), ("classes", MOST_CLASSES)):
        if not isinstance(given[part], list):
            raise GnnvizError(f"The drawing's {part} must be a list.")
        if len(given[part]) > most:
            raise GnnvizError(f"A drawing holds at most {most:,} {part}. Delete some.")
    if not isinstance(given["directed"], bool):
        raise GnnvizError("Whether the drawing is directed must be true or false.")
    if given["features"] not in (ORIGINAL, *FALLBACKS):
        raise GnnvizError(f"The features must be one of {', '.join((ORIGINAL, *FALLBACKS))}.")
    if not isinstance(given["source"], str) or len(given["source"]) > LONGEST_NAME:
        raise GnnvizError("The drawing's source must be a short text.")
    _check_names(given["classes"], "class")
    for node in given["nodes"]:
        _check_keys(node, Node, "Each node")
        _check_number(node["x"], "A position", FARTHEST)
        _check_number(node["y"], "A position", FARTHEST)
        _check_number(node["signal"], "A signal")
        _check_index(node["target"], "A node's class", UNLABELLED, len(given["classes"]))
        _check_index(node["mark"], "A node's mark", UNMARKED, UNUSED + 1)
        _check_index(node["origin"], "A node's origin", NEW, MOST_NODES)
    _check_names([node["name"] for node in given["nodes"]], "node")
    _check_edges(given)
    return given


def _check_edges(drawing: Drawing) -> None:
    nodes, seen = drawing["nodes"], set()
    for edge in drawing["edges"]:
        if not isinstance(edge, list) or len(edge) != 3:
            raise GnnvizError("Each edge must be a sender, a receiver and a weight.")
        *ends, weight = edge
        for end in ends:
            _check_index(end, "An edge's end", 0, len(nodes))
        _check_number(weight, "A weight")
        pair = tuple(ends if drawing["directed"] else sorted(ends))
        if pair in seen:
            sender, receiver = (quoted(nodes[end]["name"]) for end in ends)
            raise GnnvizError(f"The edge from {sender} to {receiver} is there twice. Delete one.")
        seen.add(pair)


def _check_keys(given: Any, kind: type, what: str) -> None:
    if not isinstance(given, dict) or given.keys() != kind.__annotations__.keys():
        raise GnnvizError(f"{what} must have exactly: {', '.join(kind.__annotations__)}.")


def _check_number(given: Any, what: str, largest: float = sys.float_info.max) -> None:
    if type(given) not in (int, float) or not abs(given) <= sys.float_info.max:
        raise GnnvizError(f"{what} must be a finite number, not {quoted(given)}.")
    if abs(given) > largest:
        raise GnnvizError(f"{what} must be within ±{largest:,.0f}, not {quoted(given)}.")


def _check_index(given: Any, what: str, low: int, end: int) -> None:
    if type(given) is not int or not low <= given < end:
        raise GnnvizError(
            f"{what} must be a whole number from {low} and below {end}, not {quoted(given)}."
        )


def _check_names(names: list[Any], noun: str) -> None:
    for name in names:
        if not isinstance(name, str) or not name.strip():
            raise GnnvizError(f"Every {noun} needs a name.")
        if len(name) > LONGEST_NAME:
            raise GnnvizError(f"{quoted(name)} has over {LONGEST_NAME} characters. Shorten it.")
        if any("\ud800" <= character <= "\udfff" for character in name):
            raise GnnvizError(f"{quoted(name)} holds half of a character. Type it again.")
    for name, count in Counter(names).most_common(1):
        if count > 1:
            raise GnnvizError(f"More than one {noun} is called {quoted(name)}. Rename one.")
