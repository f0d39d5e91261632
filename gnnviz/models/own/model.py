"""A user's module behind the interface of our models."""

import re
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager, nullcontext, suppress
from dataclasses import replace
from typing import Any, Self

import numpy as np
import torch
from torch import Generator, Tensor, nn

from gnnviz.errors import GnnvizError
from gnnviz.graphs.graph import Graph
from gnnviz.models.own import copies
from gnnviz.models.own.calling import Custom
from gnnviz.models.own.equilibrium import is_solver, problem_of, renormalise
from gnnviz.models.own.inputs import wants_gradient
from gnnviz.models.own.layers import LayerCall, Trace, first_rows, layers_and_calls, wrapped
from gnnviz.models.own.messages import opened
from gnnviz.models.own.running import CPU, keeping_activations, reported, seed_from, seeded
from gnnviz.models.own.usage import Usage, ending_of
from gnnviz.models.parts.spec import OUTPUT_LAYER, Encoding, Model, hidden_layer
from gnnviz.models.parts.workings import Step, Workings

_LACKS_GRADIENT = re.compile("(does not|doesn't) require grad")


class _Reached(BaseException):
    """Leaves the user's forward pass, past any `except Exception` in it."""


class OwnModel(Model):
    """It owns `module`, which keeps its device and its precision."""

    def __init__(self, module: nn.Module, usage: Usage) -> None:
        super().__init__()
        self.module, self.usage = module, usage
        self._last: list[Graph] = []
        self._uses_autograd = False  # in its forward pass, as to hang a backward hook on a state

    def forward(self, graph: Graph, noise: Generator | None = None) -> Encoding:
        if noise is None:
            return self._traced(graph)[0]
        with self._running(graph, seed_from(noise), training=True) as run:
            scores = self.usage.scores(run(), graph)
        return Encoding({}, scores, pooled=scores if self.usage.per_graph(scores, graph) else None)

    def backward(self, loss: Tensor) -> None:
        with seeded(), reported(f"The backward pass of {self.usage.title}"):
            loss.backward()

    def workings(self, graph: Graph) -> Workings:
        encoding, named = self._traced(graph, replayable=True)
        found: Workings = {}
        for name, call in named.items():
            with self._running(graph), torch.no_grad():
                steps = opened(call.module, self._replay(call, graph), graph.node_count)
            part = f"{call.name}, " * bool(call.name) + type(call.module).__name__
            found[name] = [replace(steps[0], equation=f"{part}: {steps[0].equation}"), *steps[1:]]
            final = encoding.hidden.get(name, encoding.scores)
            if call.output and not torch.equal(final, call.output.value):
                words = "the model's output" if name == OUTPUT_LAYER else "h′ = what is passed on"
                note = "This is after the code that follows the layer, such as a ReLU."
                found[name].append(Step(words, final, note=note))
        if OUTPUT_LAYER not in found and encoding.pooled is None:
            found[OUTPUT_LAYER] = [Step("the model's output", encoding.scores)]
        if not named:
            words = "No layer was found to open. Name the model's layers with layers=."
            last = encoding.scores if encoding.pooled is None else encoding.scores[graph.owners]
            found[OUTPUT_LAYER] = [Step(words, last)]
        return found

    def at_its_solver(
        self, graph: Graph, use: Callable[[Callable[[Any], Any], Any], object]
    ) -> None:
        """`use(step, start)` in place of torchdeq's first solve. Later, a closure may be stale."""

        def stop(_: Any, args: Any, kwargs: Any) -> None:
            use(*problem_of(args, kwargs))
            raise _Reached

        solvers = dict.fromkeys(filter(is_solver, self.module.modules()), stop)
        with suppress(_Reached), self._running(graph) as run, wrapped(solvers), torch.no_grad():
            run()

    def why_edges_stay(self, graph: Graph) -> str:
        if not len(graph.senders):
            return ""
        loops = graph.senders == graph.receivers
        labels = None if graph.edge_features is None else graph.edge_features[loops]
        ends = {name: getattr(graph, name)[loops] for name in ("senders", "receivers", "weights")}
        before = self(graph).scores
        try:
            after = self(replace(graph, edge_features=labels, **ends)).scores
        except GnnvizError as error:
            return "" if error.__cause__ else str(error)  # a failure shows that it reads them
        constant = len(before) > 1 and (before == before[0]).all()
        if constant or not torch.equal(before, after) or not self._may_hold(graph):
            return ""
        return (
            f"{self.usage.title} gives the same outputs without any edges, so it must keep the "
            "graph itself. To edit edges, have it read them from the data."
        )

    def snapshot(self) -> dict[str, np.ndarray]:
        return copies.weights_of(self.module)

    def load(self, weights: Mapping[str, np.ndarray]) -> None:
        state = self.module.state_dict()
        state.update({name: torch.tensor(array) for name, array in weights.items()})
        with seeded(), reported(f"Loading these weights into {self.usage.title}"):
            self.module.load_state_dict(state)
            renormalise(self.module)

    def to(self, *_: Any, **__: Any) -> Self:
        return self

    def examined(self, graph: Graph, layers: tuple[str, ...] | None = None, seed: int = 0) -> Usage:
        """What one pass shows. It also gives lazy weights their shapes."""
        parts = dict(self.module.named_modules())
        empty = [(n, key) for n, p in parts.items() for key, v in vars(p).items() if v is None]
        outputs = []
        with self._running(graph, seed) as run, torch.enable_grad():
            found, calls = layers_and_calls(
                self.module, lambda: outputs.append(run()), graph.node_count
            )
            scores = self.usage.scores(outputs[0], graph)
        caches = [(name, key) for name, key in empty if vars(parts[name]).get(key) is not None]
        caches += [
            (n, key) for n, p in parts.items() for key in vars(p) if key.startswith("_cached")
        ]
        return replace(
            self.usage,
            layers=found if layers is None else layers,
            calls=calls,
            caches=tuple(dict.fromkeys(caches)),
            ending=ending_of(scores),
            width=scores.shape[1],
        )

    @contextmanager
    def _running(
        self, graph: Graph, seed: int = 0, training: bool = False
    ) -> Iterator[Callable[[], Any]]:
        usage = self.usage
        like = next((p for p in self.module.parameters() if p.is_floating_point()), None)
        device, dtype = (CPU, torch.float32) if like is None else (like.device, like.dtype)
        whole = nullcontext() if training else keeping_activations(self.module)
        with seeded(seed, device), reported(usage.title), whole:
            if not any(graph is last for last in self._last):
                self._clear_caches()
            self._last[:] = [graph]
            self.module.train(training)
            yield lambda: usage.forward(self.module, usage.inputs.on(graph, device, dtype))

    def _traced(
        self, graph: Graph, replayable: bool = False
    ) -> tuple[Encoding, dict[str, LayerCall]]:
        differentiated = wants_gradient(graph)
        learning = any(weights.requires_grad for weights in self.parameters())
        tracked = torch.is_grad_enabled() and (differentiated or learning)
        if differentiated or replayable:
            self._last.clear()
        trace, scores = self._pass(graph, replayable, tracked)
        if differentiated and tracked and not scores.requires_grad:
            raise GnnvizError(
                f"This needs a gradient by the features, and {self.usage.title} does not "
                "depend on the data's x in a way that has one."
            )
        vectors, named, per_graph = [], {}, self.usage.per_graph(scores, graph)
        for place, call in enumerate(trace.calls, start=1):
            assert call.output
            vectors += [step.value for step in call.steps]
            ends = place == len(trace.calls) and not (call.followed or per_graph)
            if ends and call.output.value.shape[1] == self.usage.width:
                named[OUTPUT_LAYER] = call
            else:
                vectors.append((call.read or call.output).value)
                named[hidden_layer(len(vectors))] = call
        vectors += [seen.value for _, seen in trace.mapped]
        pooled = (trace.pooled.value if trace.pooled else scores) if per_graph else None

        def keep(value: Tensor) -> Tensor:
            """A layer that the features do not reach has a gradient too, which is zero."""
            reached = tracked and value.requires_grad
            return value if reached else value.detach().requires_grad_(tracked and differentiated)

        hidden = {hidden_layer(depth): keep(h) for depth, h in enumerate(vectors, start=1)}
        encoding = Encoding(hidden, keep(scores), pooled=None if pooled is None else keep(pooled))
        return encoding, named

    def _pass(self, graph: Graph, replayable: bool, tracked: bool) -> tuple[Trace, Tensor]:
        usage, trace = self.usage, Trace(graph.node_count, graph.graph_count, replayable)
        try:
            with (
                _with_autograd(self.module) if self._uses_autograd else nullcontext(),
                torch.set_grad_enabled(tracked or self._uses_autograd),
                self._running(graph) as run,
                trace.of(self.module, usage.layers, usage.calls),
            ):
                return trace, usage.scores(run(), graph)
        except GnnvizError as error:
            if self._uses_autograd or not _LACKS_GRADIENT.search(str(error.__cause__)):
                raise
        self._uses_autograd = True
        return self._pass(graph, replayable, tracked)

    def _replay(self, call: LayerCall, graph: Graph) -> Callable[[], Tensor]:
        def again() -> Tensor:
            self._clear_caches()
            found = first_rows(call.again(), graph.node_count)
            assert found is not None
            return found

        return again

    def _clear_caches(self) -> None:
        for name, key in self.usage.caches:
            setattr(self.module.get_submodule(name), key, None)

    def _may_hold(self, graph: Graph) -> bool:
        """Whether it could know the graph without being given it, as a plain MLP cannot."""
        held = [
            *self.module.buffers(),
            *(v for p in self.module.modules() for v in vars(p).values()),
        ]
        rows = {len(value) for value in held if isinstance(value, Tensor) and value.dim() == 2}
        custom = isinstance(self.usage.forward, Custom)
        return bool(self.usage.layers or custom or rows & {2, graph.node_count})


@contextmanager
def _with_autograd(module: nn.Module) -> Iterator[None]:
    frozen = [p for p in module.parameters() if p.is_floating_point() and not p.requires_grad]
    try:
        for weights in frozen:
            weights.requires_grad_()
        yield
    finally:
        for weights in frozen:
            weights.requires_grad_(False)
