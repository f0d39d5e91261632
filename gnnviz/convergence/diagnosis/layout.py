"""Where the nodes are in a state: which of its arrays hold them, and along which axis."""

import math
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from numbers import Integral
from typing import Any

import numpy as np

from gnnviz.convergence.diagnosis import structure
from gnnviz.errors import GnnvizError

Shape = tuple[int, ...]
LONGEST_NAME = 80
_PARTS_TOLD = 8


@dataclass(frozen=True)
class Part:
    """One array of the state. With neither axis it is global."""

    name: str
    shape: Shape
    node_axis: int | None = None
    edge_axis: int | None = None

    @property
    def size(self) -> int:
        return math.prod(self.shape)


@dataclass(frozen=True, eq=False)
class Layout:
    frame: Any
    parts: tuple[Part, ...]
    node_count: int
    assumed: str = ""
    """A sentence, unless the nodes' place was given or is beyond doubt."""

    @classmethod
    def of(
        cls,
        start: Any,
        node_axis: Any = None,
        node_count: int | None = None,
        edge_count: int | None = None,
        *,
        or_more: bool = False,
    ) -> "Layout":
        """`node_axis` is one axis, or an axis or None for each part, built as `start` is.

        With `or_more` the count is only what a list of edges shows, which omits isolated nodes.
        """
        frame = structure.skeleton(start)
        found = zip(structure.paths(frame), structure.leaves(frame, start), strict=True)
        parts = [Part(printable(name), _shape(leaf)) for name, leaf in found]
        if not parts or not all(part.size for part in parts):
            raise GnnvizError("start is empty. Give a state with at least one node and channel.")
        choices = _choices(frame, parts, node_axis)
        count = _count(parts, choices, node_count, or_more)
        one_each = isinstance(node_axis, tuple | list | Mapping)
        placed = tuple(
            _placed(part, axes, count, edge_count, one_each)
            for part, axes in zip(parts, choices, strict=True)
        )
        doubt = not one_each and _in_doubt(placed, node_axis, count == node_count)
        return cls(frame, placed, count, _assumption(placed, count) if doubt else "")

    def leaves(self, state: Any) -> list[Any]:
        try:
            return structure.leaves(self.frame, state)
        except ValueError as error:
            raise GnnvizError(
                f"The state must be built as start is, with {error}, but it is "
                f"{type(state).__name__}."
            ) from None

    def rebuilt(self, leaves: Iterable[Any]) -> Any:
        return structure.rebuilt(self.frame, iter(leaves))

    def by_node(self, leaves: Sequence[np.ndarray]) -> np.ndarray:
        """[nodes, channels] of the node parts. A batch counts as more channels."""
        blocks = [
            (np.moveaxis(leaf, part.node_axis, 0) if part.node_axis else leaf).reshape(
                self.node_count, -1
            )
            for part, leaf in zip(self.parts, leaves, strict=True)
            if part.node_axis is not None
        ]
        return blocks[0] if len(blocks) == 1 else np.hstack(blocks)

    def worst_by_node(self, scores: np.ndarray, edges: np.ndarray | None = None) -> np.ndarray:
        """[nodes]: the largest of a flat vector's scores. An edge's count for both of its ends."""
        leaves = self.split(scores)
        worst = self.by_node(leaves).max(axis=1)
        for part, leaf in zip(self.parts, leaves, strict=True):
            if part.edge_axis is not None and edges is not None:
                by_edge = np.moveaxis(leaf, part.edge_axis, 0).reshape(edges.shape[1], -1)
                for ends in edges:
                    np.maximum.at(worst, ends, by_edge.max(axis=1))
        return worst

    def split(self, flat: np.ndarray) -> list[np.ndarray]:
        """Views of a vector that holds the parts one after another."""
        if len(self.parts) == 1:
            return [flat.reshape(self.parts[0].shape)]
        views, at = [], 0
        for part in self.parts:
            views.append(flat[at : at + part.size].reshape(part.shape))
            at += part.size
        return views


def printable(name: str) -> str:
    """A user's name for a node or a part, fit for one line of a report."""
    short = name if len(name) <= LONGEST_NAME else name[: LONGEST_NAME - 1] + "…"
    return "".join(letter if letter.isprintable() else " " for letter in short)


def _shape(leaf: Any) -> Shape:
    try:
        return tuple(leaf.shape if hasattr(leaf, "shape") else np.shape(leaf))
    except (TypeError, ValueError, RuntimeError) as error:
        raise GnnvizError(f"start must be a tensor or an array of real numbers: {error}") from error


def _length(part: Part, axis: int) -> int:
    return (part.shape or (1,))[axis]


def _choices(frame: Any, parts: list[Part], node_axis: Any) -> list[list[int]]:
    """For each part, the axes that may be the nodes', the likeliest first."""
    # A lone number is one node. Beside arrays it is global.
    ranks = [len(part.shape) for part in parts]
    ranks = ranks if any(ranks) else [1] * len(parts)
    if node_axis is None:
        batched = [rank > 2 and part.shape[0] == 1 for part, rank in zip(parts, ranks, strict=True)]
        return [[*range(b, rank), *range(b)] for b, rank in zip(batched, ranks, strict=True)]
    one_each = frame is not None and isinstance(node_axis, tuple | list | Mapping)
    try:
        axes = structure.leaves(frame, node_axis) if one_each else [node_axis] * len(parts)
    except ValueError as error:
        raise GnnvizError(f"node_axis must be one axis, or {error} as start is.") from None
    choices: list[list[int]] = []
    for part, rank, axis in zip(parts, ranks, axes, strict=True):
        if axis is not None and (not isinstance(axis, Integral) or isinstance(axis, bool)):
            raise GnnvizError(f"node_axis must be a whole number, such as 0 or -1, not {axis!r}.")
        exists = axis is not None and -rank <= int(axis) < rank
        if one_each and axis is not None and not exists:
            raise GnnvizError(f"node_axis is {axis}, but {part.name} has shape {part.shape}.")
        choices.append([int(axis) % rank] if axis is not None and exists else [])
    if not any(choices):
        raise GnnvizError(f"node_axis={node_axis!r} names no axis of start: {_shapes(parts)}.")
    return choices


def _count(parts: list[Part], choices: list[list[int]], known: int | None, or_more: bool) -> int:
    lengths = [_length(p, axis) for p, axes in zip(parts, choices, strict=True) for axis in axes]
    if known is None:
        return lengths[0]
    if known in lengths:
        return known
    if or_more and max(lengths) > known:
        return lengths[0] if lengths[0] > known else min(n for n in lengths if n > known)
    graph = f"edges names node {known - 1}" if or_more else f"The graph has {known:,} nodes"
    raise GnnvizError(
        f"{graph}, but start has no axis for so many: {_shapes(parts)}. Check that the graph is "
        "this state's, and that any node_axis is right."
    )


def _placed(part: Part, axes: list[int], nodes: int, edges: int | None, told: bool) -> Part:
    node_axis = next((axis for axis in axes if _length(part, axis) == nodes), None)
    if told and axes and node_axis is None:
        raise GnnvizError(
            f"node_axis gives {part.name} {_length(part, axes[0]):,} nodes, where there are "
            f"{nodes:,}. Write None for a part that is not the nodes'."
        )
    if node_axis is None and edges in part.shape:
        return replace(part, edge_axis=part.shape.index(edges))
    return replace(part, node_axis=node_axis)


def _in_doubt(parts: tuple[Part, ...], node_axis: Any, counted: bool) -> bool:
    if len(parts) > 1:
        return True
    (part,) = parts
    if node_axis is not None or len(part.shape) < 2:
        return False
    rivals = [n for n in part.shape[1:] if (n == part.shape[0] if counted else n > 1)]
    return bool(part.node_axis or rivals)


def _assumption(parts: tuple[Part, ...], count: int) -> str:
    roles = []
    for part in parts[:_PARTS_TOLD]:
        where = f"{part.name if len(parts) > 1 else 'the state'} ({_shape_text(part)})"
        if part.node_axis is not None:
            nodes = f"{count:,} nodes" if count > 1 else "one node"
            roles.append(f"axis {part.node_axis} of {where} is the {nodes}")
        elif part.edge_axis is not None:
            roles.append(f"axis {part.edge_axis} of {where} is the edges")
        else:
            roles.append(f"{where} belongs to no node")
    text = ", ".join(roles) + ", and so on" * (len(parts) > _PARTS_TOLD)
    return f"It is assumed that {text}; if not, pass node_axis."


def _shape_text(part: Part) -> str:
    return " × ".join(map(str, part.shape)) or "one number"


def _shapes(parts: list[Part]) -> str:
    return ", ".join(f"{part.name} is {_shape_text(part)}" for part in parts[:_PARTS_TOLD])
