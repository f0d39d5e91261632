"""A module that the user's own loop trains. Pictures are made from copies of it."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from typing import Any, ClassVar

from torch import Generator, nn

from gnnviz.errors import GnnvizError
from gnnviz.graphs.graph import Graph
from gnnviz.models.own.copies import private_copy
from gnnviz.models.own.inputs import Inputs
from gnnviz.models.own.model import OwnModel
from gnnviz.models.own.running import reported, seeded
from gnnviz.models.own.spec import OwnSpec
from gnnviz.models.own.usage import Forward, Usage
from gnnviz.models.parts.spec import Model
from gnnviz.params import quoted


@dataclass(frozen=True)
class WatchedSpec(OwnSpec):
    watched = True
    module: ClassVar[nn.Module]
    usage: ClassVar[Usage]

    def build(self, graph: Graph, outputs: int, generator: Generator) -> Model:
        return _copied(self.module, self.usage)


def first_that_runs(
    module: nn.Module,
    ways: Iterable[tuple[Forward, Inputs]],
    layers: tuple[str, ...] | None,
    graph: Graph,
    of_graphs: bool,
) -> Usage:
    """If none does, the first one's error is raised."""
    errors = []
    for forward, inputs in ways:
        model = _copied(module, Usage(type(module).__name__, forward, inputs, of_graphs))
        try:
            return model.examined(graph, layers)
        except GnnvizError as error:
            errors.append(error)
    raise errors[0]


def names_of(module: nn.Module, layers: Any) -> tuple[str, ...]:
    """Of the parts that `layers` lists, as modules or by their names."""
    if isinstance(layers, Mapping | nn.ModuleDict):
        layers = layers.values()
    if isinstance(layers, str) or not isinstance(layers, Iterable):
        layers = [layers]
    parts = dict(module.named_modules())
    names: dict[Any, str] = {name: name for name in parts} | {id(p): n for n, p in parts.items()}
    found: list[str] = []
    for layer in layers:
        key = layer.removeprefix("_orig_mod.") if isinstance(layer, str) else id(layer)
        if key not in names:
            offered = ", ".join([name for name in parts if name][:20])
            raise GnnvizError(f"{quoted(layer)} is no part of the model. Choose from: {offered}.")
        part = parts[names[key]]
        found += names_of(module, part) if isinstance(part, nn.ModuleList) else [names[key]]
    return tuple(dict.fromkeys(found))


def _copied(module: nn.Module, usage: Usage) -> OwnModel:
    with seeded(), reported(f"Copying {usage.title}"):
        return OwnModel(private_copy(module), usage)
