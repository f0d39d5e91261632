"""How to call a watched model: guessed from its signature, and corrected by its next real call."""

import inspect
from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass, field
from typing import Any

import torch
from torch import Tensor, nn

from gnnviz.models.own.adjacency import AS_IN_GCN, Adjacency
from gnnviz.models.own.inputs import DATA, MATRICES, Inputs

GUESSED_MATRIX = "a guessed matrix"
_FEATURES = ("x", "h", "feat", "feats", "feature", "features", "input", "inputs", "node_features")
_MATRIX = ("a", "a_hat", "a_norm", "norm_adj", "support", "laplacian")
_MODES = ("train", "training", "is_train", "is_training")  # pictures are made in evaluation mode
_OPTIONAL = ("x", "edge_index", "edge_weight", "edge_attr", "edge_type", "pos", "batch")


@dataclass(frozen=True)
class Call:
    """The names of the inputs that are its arguments."""

    args: tuple[str, ...]
    kwargs: Mapping[str, str] = field(default_factory=dict)
    method: str = "__call__"

    def __call__(self, module: nn.Module, inputs: Mapping[str, Any]) -> Any:
        named = {key: inputs.get(name) for key, name in self.kwargs.items()}
        return getattr(module, self.method)(*map(inputs.get, self.args), **named)


@dataclass(frozen=True)
class Custom:
    """The user's `forward(model, data)`."""

    forward: Callable[[nn.Module, Any], Any]
    data: Any = None  # in place of the inputs, for a function that reads the user's own object

    def __call__(self, module: nn.Module, inputs: Mapping[str, Any]) -> Any:
        return self.forward(module, inputs[DATA] if self.data is None else self.data)


def guesses(module: nn.Module, inputs: Inputs) -> Iterator[tuple[Call, Inputs]]:
    """The likeliest first."""
    needed, optional = _parameters(module)
    args = tuple(_meant(name, place, len(needed), inputs) for place, name in enumerate(needed))
    edges = _meant("edge_index", 1, 2, inputs)
    calls = [Call(args, {name: name for name in _offered(optional, inputs)}), Call(args)]
    calls += [Call(("x", edges)), Call((DATA,)), Call(("x", GUESSED_MATRIX)), Call(("x",))]
    calls += [Call(("x", edges, "batch"))]
    # A link predictor scores pairs, and its pictures are of the nodes' embeddings.
    calls += [Call(("x", edges), method="encode")] * hasattr(module, "encode")
    for place, call in enumerate(calls):
        if call in calls[:place]:
            continue
        if GUESSED_MATRIX not in call.args:
            yield call, inputs
            continue
        for layout in (torch.sparse_coo, torch.strided):
            yield call, inputs.having_matrix(GUESSED_MATRIX, Adjacency(AS_IN_GCN, layout))


def is_certain(module: nn.Module, call: Call, inputs: Inputs) -> bool:
    """Whether each argument is the user's own, by its very name, and it takes no others."""
    needed, optional = _parameters(module)
    if call.method == "encode":
        return True
    if inputs.holder is None or optional or len(needed) != len(call.args):
        return False
    return call.args == (DATA,) or all(
        name == meant and name in inputs.given
        for name, meant in zip(needed, call.args, strict=True)
    )


class NextCall:
    """A hook that notes the arguments of one call, and removes itself."""

    def __init__(self, module: nn.Module) -> None:
        self.arguments: tuple[tuple[Any, ...], dict[str, Any]] | None = None
        self.handle = module.register_forward_pre_hook(self, with_kwargs=True)

    def __call__(self, _: nn.Module, args: tuple[Any, ...], kwargs: dict[str, Any]) -> None:
        self.arguments = args, kwargs
        self.handle.remove()


def observed(
    module: nn.Module, inputs: Inputs, args: tuple[Any, ...], kwargs: Mapping[str, Any]
) -> tuple[Call, Inputs]:
    """Where the data has an argument, it is taken from there: training may sample or drop edges."""
    assert inputs.whole is not None
    whole, names = inputs.whole, [name for group in _parameters(module) for name in group]
    meant: list[str] = []
    keys = [*names[: len(args)], *[""] * (len(args) - len(names)), *kwargs]
    for key, value in zip(keys, [*args, *kwargs.values()], strict=True):
        name = f"argument {len(meant)}"
        shape = tuple(value.shape) if isinstance(value, Tensor) else None
        if key in _MODES and value is True:
            value = False
        if shape is None:
            name = DATA if hasattr(value, "edge_index") or hasattr(value, "adj_t") else name
        elif known := _known(key, value, inputs):
            name = known
        elif shape[:1] == (2,) and len(shape) == 2 and not value.is_floating_point():
            name = "edge_index"
        elif "x" not in meant and _meant(key, len(meant), 2, inputs) == "x":
            name = "x"
            if inputs.holder is None and shape[:1] == (whole.node_count,):
                inputs = inputs.having(name, value)
        elif shape == (whole.node_count,) * 2:
            inputs = inputs.having(name, value).having_matrix(name, Adjacency.like(value, whole))
        if name.startswith("argument") and name not in inputs.given:
            inputs = inputs.having(name, value)
        meant.append(name)
    return Call(
        tuple(meant[: len(args)]), dict(zip(kwargs, meant[len(args) :], strict=True))
    ), inputs


def _known(key: str, value: Tensor, inputs: Inputs) -> str:
    """The input that equals this argument or, unless it is a matrix, has its name."""
    kind = value.layout, value.dtype
    alike = {
        name: own
        for name, own in inputs.given.items()
        if isinstance(own, Tensor) and (own.layout, own.dtype) == kind
    }
    for name, own in alike.items() if value.layout == torch.strided else ():
        if torch.equal(own, value.cpu()):
            return name
    return key if key == "batch" or (key in alike and key not in inputs.matrices) else ""


def _parameters(module: nn.Module) -> tuple[list[str], list[str]]:
    """Those of `forward` that are needed, and the others."""
    try:
        found = inspect.signature(module.forward).parameters.values()
    except (TypeError, ValueError):  # TorchScript
        return [], []
    named = [p for p in found if p.kind not in (p.VAR_POSITIONAL, p.VAR_KEYWORD)]
    return [p.name for p in named if p.default is p.empty], [
        p.name for p in named if p.default is not p.empty
    ]


def _offered(optional: list[str], inputs: Inputs) -> list[str]:
    assert inputs.whole is not None
    made = {"edge_index", "x", *["batch"] * (inputs.whole.graph_count > 1)}
    return [
        name for name in optional if name in _OPTIONAL and (name in inputs.given or name in made)
    ]


def _meant(name: str, place: int, count: int, inputs: Inputs) -> str:
    """The input that a parameter stands for."""
    lower, matrices = name.lower(), [each for each in MATRICES if each in inputs.given]
    if (
        lower in ("data", "graph", "g")
        or (count == 1 and lower not in _FEATURES and name not in inputs.given)
        or (count == 1 and lower == "batch")
    ):
        return DATA
    if name in inputs.given or name in ("edge_weight", "edge_attr", "batch"):
        return name
    if lower in _FEATURES or (place == 0 and "adj" not in lower and "edge" not in lower):
        return "x"
    if "adj" in lower or lower in _MATRIX:
        # PyTorch Geometric's examples call their edges adj_t.
        return next(iter(matrices), "edge_index" if lower == "adj_t" else GUESSED_MATRIX)
    if place == 1 or "edge" in lower:
        return (
            next(iter(matrices), "edge_index") if "edge_index" not in inputs.given else "edge_index"
        )
    return name
