"""A model that trains in the user's own loop, and all that can be asked of it meanwhile."""

import math
import time
import warnings
from collections.abc import Callable, Iterable, Mapping
from dataclasses import replace
from numbers import Real
from typing import TYPE_CHECKING, Any, Never

import numpy as np
import torch
from torch import Tensor, nn

from gnnviz.datasets.outputs import fitted, with_features
from gnnviz.datasets.task import Task
from gnnviz.errors import GnnvizError
from gnnviz.graphs.collection import pieces
from gnnviz.library.monitoring import Monitoring
from gnnviz.library.progress import progress_bar
from gnnviz.library.result import Result
from gnnviz.loading.formats.geometric import is_geometric, joined
from gnnviz.loading.imported import MADE_UP
from gnnviz.loading.sources import task_of
from gnnviz.models.own import calling, copies
from gnnviz.models.own.inputs import Fields, Inputs
from gnnviz.models.own.usage import Forward, Usage
from gnnviz.models.own.watched import WatchedSpec, first_that_runs, names_of
from gnnviz.params import quoted
from gnnviz.training.experiment import Experiment, Training
from gnnviz.training.logged import LoggedRun
from gnnviz.training.snapshots import Weights
from gnnviz.training.threads import one_thread

if TYPE_CHECKING:
    from gnnviz.library.live import Live

_UNCHARTED = ("epoch", "converged", "steps_needed")
_UNUSUAL = (
    "If it is called in another way, say how, as in "
    "forward=lambda model, data: model(data.x, data.edge_index)."
)
_FEATURELESS = (
    "The data has no features. If the model needs some, give them with the graph, as in "
    "watch(model, dict(x=x, edge_index=edge_index, y=y))."
)
_GUESSED = (
    "The model takes a matrix that the data does not have, and has not been called since watch(). "
    "It is given D^-1/2 (A + I) D^-1/2. For another, put it in the data as adj."
)


class Watched(Result):
    """What `watch` returns. Without an `epoch`, everything is of the latest that was logged."""

    _live: "Live | None" = None  # once a notebook has displayed it

    def __init__(self, model: nn.Module, data: Any, forward: Any, layers: Any) -> None:
        self._module, self._began = copies.unwrapped(model), time.perf_counter()
        self._layers = None if layers is None else names_of(self._module, layers)
        notes: list[str] = []
        with progress_bar("Loading") as report:
            data = joined(data, notes) if is_geometric(data) else data
            self._data_name, task, read = task_of(data, progress=report, as_given=True)
        self._read = *notes, *read
        # A graph of its own, since the model's inputs are cached on it.
        self._task = replace(task, graph=replace(task.graph))
        if fields := _as_fields(data):
            self._task = _with_x(self._task, fields.x)
        graph, holder = self._task.graph, data if is_geometric(data) else fields
        inputs = Inputs(graph) if holder is None else Inputs.of(holder, graph)
        ways: list[tuple[Forward, Inputs]] = [*calling.guesses(self._module, inputs)]
        if forward is not None:
            ways = [(calling.Custom(forward), inputs)]
            ways += [(calling.Custom(forward, data), inputs)] * (inputs.holder is None)
        try:
            usage = self._usage(ways)
        except GnnvizError as error:
            hints = [_FEATURELESS] * any(note.startswith(MADE_UP) for note in read)
            hints += [_UNUSUAL] * (forward is None)
            raise GnnvizError(" ".join([str(error), *hints])) from error.__cause__
        self._logged, self._next_call = self._run_with(usage), None
        self._guessed = calling.GUESSED_MATRIX in usage.inputs.matrices
        if isinstance(call := usage.forward, calling.Call):
            scripted = isinstance(model, torch.jit.ScriptModule)
            if not (scripted or calling.is_certain(self._module, call, inputs)):
                self._next_call = calling.NextCall(model)
        self._inputs = inputs
        self._monitoring: Monitoring | None = None
        lazy = copies.has_lazy_weights(self._module)
        self._add(None if lazy else copies.weights_of(self._module), {})

    @property
    def _run(self) -> LoggedRun:
        self._follow_call()
        if self._guessed:
            self._guessed = False
            warnings.warn(_GUESSED, stacklevel=4)
        if not self._logged.snapshots.by_epoch:
            raise GnnvizError("The model is lazy, and has no weights yet. Run it, and call log().")
        return self._logged

    def log(self, /, *unnamed: Never, fixed_point: Any = None, **scalars: Any) -> dict[str, float]:
        """End an epoch: keep the weights as they are now, and these numbers.

        Gives the numbers with `epoch`, `weight_norm` and, if there are gradients, `gradient_norm`.
        `fixed_point=(step, start)` also checks whether z ← step(z) converges, and adds `radius`,
        `steps_needed` and `converged`. A torchdeq model is checked without it.
        """
        if unnamed:
            raise GnnvizError("Name each number, as in log(loss=loss). Give a dict as log(**dict).")
        logged = {
            name: _number(name, value) for name, value in scalars.items() if value is not None
        }
        self._follow_call()
        if self._next_call:
            self._next_call.handle.remove()
            self._next_call = None
        logged |= {name: size for name, size in _norms(self._module).items() if name not in logged}
        weights = copies.weights_of(self._module)
        self._monitoring = self._monitoring or Monitoring(self._logged, self._module)
        checked = self._monitoring.check(self._logged, weights, fixed_point)
        logged |= checked
        self._add(weights, {k: float(v) for k, v in logged.items() if k not in _UNCHARTED})
        if self._live:
            self._live.logged()
        self._monitoring.warn()
        return {"epoch": self._logged.epoch} | logged

    def _ipython_display_(self) -> None:
        from IPython import get_ipython

        if getattr(shell := get_ipython(), "kernel", None) is None:
            raise NotImplementedError  # which has IPython fall back on the plain forms
        from gnnviz.library.live import Live

        self._live = self._live or Live(self, shell)
        self._live.display()

    @property
    def _awaits_call(self) -> bool:
        """Whether its weights, or the matrix that it is given, are yet to be seen."""
        self._follow_call()
        return not self._logged.epoch and (self._guessed or not self._logged.snapshots.by_epoch)

    def _add(self, weights: Weights | None, logged: dict[str, float]) -> None:
        run = self._logged
        run.add(weights, logged)
        run.train_seconds = time.perf_counter() - self._began if run.epoch else 0.0
        if run.epoch < 2:
            run.weight_count = copies.weight_count(self._module)

    def _follow_call(self) -> None:
        """Call the model as the user has, if that works on the whole data."""
        if self._next_call is None or (seen := self._next_call.arguments) is None:
            return
        self._next_call, before = None, self._task
        call, inputs = calling.observed(self._module, self._inputs, *seen)
        if inputs.holder is None and "x" in inputs.given:
            self._task = _with_x(before, inputs.given["x"])
        try:
            run = self._run_with(self._usage([(call, inputs)]))
        except GnnvizError:
            self._task = before
            return
        run.history, run.snapshots = self._logged.history, self._logged.snapshots
        run.history[:] = [{part: row[part] for part in list(row)[:1]} for row in run.history]
        self._logged, self._guessed = run, False

    @one_thread()
    def _usage(self, ways: Iterable[tuple[Forward, Inputs]]) -> Usage:
        of_graphs, graph = self._task.level == "graph", self._task.graph
        tried = pieces(graph)[0] if of_graphs else graph
        return first_that_runs(self._module, ways, self._layers, tried, of_graphs)

    def _run_with(self, usage: Usage) -> LoggedRun:
        task, note = fitted(self._task, usage.width)
        numbers = task.values is not None
        usage = replace(
            usage, binary=usage.width == 1 and not numbers, ending="" if numbers else usage.ending
        )
        hooked = copies.foreign_hooks(self._module)
        unhooked = f"The pictures are made without your hooks on {', '.join(hooked)}."
        self.notes = (*self._read, *[note] * bool(note), *[unhooked] * bool(hooked))
        spec = WatchedSpec.named(usage.title, module=self._module, usage=usage)
        return LoggedRun(Experiment(self._data_name, spec(), Training()), task)


def watch(
    model: nn.Module,
    data: Any,
    *,
    forward: Callable[[Any, Any], Any] | None = None,
    layers: Iterable[nn.Module | str] | None = None,
) -> Watched:
    """Follow a model through your own training loop, which calls `log` after each epoch.

    `data` is anything that `train` takes. The model is never changed: pictures come from copies.
    For an unusual model, `forward(model, data)` gives its outputs, and `layers` lists its layers.
    """
    if not isinstance(model, nn.Module):
        raise GnnvizError(
            f"watch takes a torch.nn.Module and then the data, not a {type(model).__name__}."
        )
    if forward is not None and not callable(forward):
        raise GnnvizError("forward must be a function of the model and the data.")
    return Watched(model, data, forward, layers)


def _as_fields(data: Any) -> Fields | None:
    """Of a dict that holds the model's own tensors, under the names that a Data would."""
    if not isinstance(data, Mapping):
        return None
    shapes = {name: value.shape for name, value in data.items() if isinstance(value, Tensor)}
    has_edges = shapes["edge_index"][0] == 2 if "edge_index" in shapes else "adj" in shapes
    return Fields(**{str(k): v for k, v in data.items()}) if has_edges and "x" in shapes else None


def _with_x(task: Task, x: Tensor) -> Task:
    """Reading may have standardised the features, and the model must be given its own."""
    return with_features(task, copies.array_of(x.to_dense()).reshape(len(x), -1))


def _number(name: str, value: Any) -> float:
    if isinstance(value, Tensor | np.ndarray | np.generic) and math.prod(value.shape) == 1:
        value = value.item()
    if not isinstance(value, Real):
        shape = (
            f"has the shape {list(value.shape)}"
            if hasattr(value, "shape")
            else f"is {quoted(value)}"
        )
        raise GnnvizError(
            f"log takes single numbers, and {quoted(name)} {shape}. Give one, such as its mean."
        )
    return float(value)


@torch.no_grad()
def _norms(module: nn.Module) -> dict[str, float]:
    weights = [p for p in module.parameters() if not nn.parameter.is_lazy(p)]
    gradients = [
        p.grad.coalesce().values() if p.grad.is_sparse else p.grad
        for p in weights
        if p.grad is not None
    ]
    named: dict[str, list[Any]] = {"weight_norm": weights, "gradient_norm": gradients}
    return {name: float(nn.utils.get_total_norm(each)) for name, each in named.items() if each}
