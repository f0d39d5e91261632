"""A user's model that gnnviz builds and trains. It is called as `model(x, edge_index)`."""

import inspect
from collections.abc import Callable, Mapping
from dataclasses import dataclass, replace
from typing import Any, ClassVar

from torch import Generator, nn

from gnnviz.errors import GnnvizError
from gnnviz.graphs.collection import batch
from gnnviz.graphs.graph import Graph
from gnnviz.models.own.copies import private_copy, unwrapped
from gnnviz.models.own.model import OwnModel
from gnnviz.models.own.running import reported, seed_from, seeded
from gnnviz.models.own.spec import OwnSpec
from gnnviz.models.own.usage import Usage
from gnnviz.models.parts.spec import Model

Maker = Callable[[int, int], nn.Module]  # given the numbers of features and of outputs

_TRIED_GRAPHS = 7
_CALLED = (
    "To be trained here, it must take model(x, edge_index). Otherwise train it in your own loop, "
    "with gnnviz.watch."
)


@dataclass(frozen=True)
class TrainedSpec(OwnSpec):
    make: ClassVar[Maker]

    def build(self, graph: Graph, outputs: int, generator: Generator) -> Model:
        return self._built(graph, outputs, generator, of_graphs=False)

    def build_for_graphs(self, graph: Graph, outputs: int, generator: Generator) -> Model:
        few = batch(graph, range(min(_TRIED_GRAPHS, graph.graph_count)))
        return self._built(few, outputs, generator, of_graphs=True)

    def _built(self, graph: Graph, outputs: int, generator: Generator, of_graphs: bool) -> Model:
        counts = graph.feature_count, outputs
        with seeded(seed := seed_from(generator)), reported(f"{self.title}{counts}"):
            module = type(self).make(*counts)
        if not isinstance(module, nn.Module):
            raise GnnvizError(
                f"{self.title}{counts} must give a torch.nn.Module, not a {type(module).__name__}."
            )
        # A function may hand out one and the same module each time.
        module = private_copy(unwrapped(module)).to("cpu").float()
        if not any(weights.requires_grad for weights in module.parameters()):
            raise GnnvizError(
                f"{self.title} has no weights to train. Keep a list of layers in nn.ModuleList, "
                "and a weight in nn.Parameter."
            )
        model = OwnModel(module, Usage(self.title, called, of_graphs=of_graphs))
        try:
            usage = model.examined(graph, seed=seed)
        except GnnvizError as error:
            if "positional argument" not in str(error.__cause__):
                raise
            raise GnnvizError(f"{error} {_CALLED}") from error.__cause__
        binary = usage.width == 1 and outputs == 2
        if usage.width != outputs and not binary:
            raise GnnvizError(
                f"This data needs {outputs} outputs, and {self.title} gives {usage.width}. Make "
                "its last layer that wide."
            )
        model.usage = replace(usage, binary=binary, ending=usage.ending if outputs > 1 else "")
        return model


def spec_of(model: Any) -> type[TrainedSpec]:
    """Of a module, which is copied now, or of a class or a function that makes one."""
    if isinstance(model, nn.Module):
        copied = private_copy(unwrapped(model))
        return TrainedSpec.named(type(copied).__name__, make=lambda *_: copied)
    named = getattr(getattr(model, "func", model), "__name__", type(model).__name__)
    return TrainedSpec.named(named, make=model)


def called(module: nn.Module, inputs: Mapping[str, Any]) -> Any:
    """One that asks for `batch` can pool each graph's nodes itself."""
    try:
        pools = "batch" in inspect.signature(type(module).forward).parameters
    except (TypeError, ValueError, AttributeError):  # TorchScript has no signature
        pools = False
    return module(inputs["x"], inputs["edge_index"], **{"batch": inputs["batch"]} if pools else {})
