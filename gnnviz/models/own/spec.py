"""What pages know of a user's model."""

import re
from dataclasses import dataclass
from types import MappingProxyType
from typing import Any, Self

from gnnviz.models.parts.spec import ModelSpec

_LONGEST_TITLE = 40


@dataclass(frozen=True)
class OwnSpec(ModelSpec):
    """Each of a user's models has a subclass, which `named` makes."""

    paper = "Your own model"
    equation = r"H^{(k)} = \mathrm{layer}_k\left(H^{(k-1)}, A\right)"
    symbols = MappingProxyType(
        {
            "layer": ("weights", "One layer of your model."),
            "x": ("values", "The vector that a sender offers.", "input"),
            "w": ("graph", "The weight that this node gives to a sender."),
            "message": ("values", "The vector that arrives from one sender.", "senders"),
            "k": ("index", "Counts the layers."),
            "H": ("values", "The vectors of all nodes after a layer, with a row for each."),
        }
    )
    summary = "Each layer turns the vectors of a node and its neighbours into the node's next one."
    position = 0
    portable = False

    @classmethod
    def named(cls, given: str, **more: Any) -> type[Self]:
        """The title is fit to stand in Markdown and in a link."""
        title = re.sub(r"[\W_]+", "-", given).strip("-")[:_LONGEST_TITLE] or "Model"
        return type(title, (cls,), {"name": title.lower(), "title": title, **more})
