"""Training from start to end, and all that can be asked of its result."""

import warnings
from collections.abc import Mapping, Sequence
from html import escape
from typing import Any

import numpy as np
import torch

from gnnviz import atomic
from gnnviz.analysis import recording
from gnnviz.analysis.depth import depth
from gnnviz.analysis.influence import influence
from gnnviz.analysis.links import held_out_pairs
from gnnviz.analysis.network import Network
from gnnviz.analysis.response import measure, response
from gnnviz.analysis.what_if import what_if
from gnnviz.errors import GnnvizError
from gnnviz.figures.figure import Figure
from gnnviz.figures.page import filled
from gnnviz.figures.training import scores_at
from gnnviz.library import options, views
from gnnviz.library.progress import WITH_BAR, progress_bar
from gnnviz.loading import Choices
from gnnviz.loading.document import Doubt
from gnnviz.loading.sources import FilePath, NodeTables, content, task_of
from gnnviz.models.own.trained import spec_of
from gnnviz.params import Param
from gnnviz.training import run_file
from gnnviz.training.experiment import MODEL_PREFIX, Experiment
from gnnviz.training.logged import LoggedRun
from gnnviz.training.run import Run
from gnnviz.training.threads import usual_modes


class Result:
    """What `train` returns. Without an `epoch`, everything is of the kept weights."""

    notes: tuple[str, ...] = ()  # what was assumed or repaired in reading a file or an object

    def __init__(self, run: Run, notes: tuple[str, ...] = ()) -> None:
        self._finished, self.notes = run, notes

    @property
    def _run(self) -> Run:
        return self._finished

    @property
    def test(self) -> dict[str, float] | None:
        """Scores on the test items, or None if there are none."""
        return self.to_dict()["test"]

    @property
    def epochs(self) -> int:
        return self._run.epoch

    @property
    def train_seconds(self) -> float:
        return self._run.train_seconds

    @property
    def history(self) -> list[dict[str, dict[str, float]]]:
        """history[epoch][part][score]. Epoch 0 is the untrained network."""
        if isinstance(run := self._run, LoggedRun):
            run.score(range(run.epoch + 1))
        return self._run.history

    @property
    def predictions(self) -> np.ndarray:
        """The index of the class, or the number, predicted for each node, edge or graph.

        Of links, the probability of each pair that `links` lists.
        """
        network = self._network(None)
        return held_out_pairs(network)["probability"] if network.task.links else network.predictions

    def links(self, epoch: int | None = None) -> dict[str, np.ndarray]:
        """The held-out edges and the non-edges set against them, with a row for each `pair`.

        The other columns are its `split`, whether it is an `edge`, the model's `probability` of
        that, and its `adamic_adar` score.
        """
        return held_out_pairs(self._network(epoch))

    @property
    def first_failure(self) -> int | None:
        """The first epoch whose check of the fixed point failed. Only `log` makes such checks."""
        return run.checks.first_failure if isinstance(run := self._run, LoggedRun) else None

    @property
    def views(self) -> list[str]:
        """The views that `show` can draw of this run."""
        return views.views_of(self._run)

    @usual_modes()
    def show(self, view: str, epoch: int | None = None, **options: Any) -> Figure:
        """One of the app's pictures, for a notebook or a file.

        Options are named as in links, such as `layer`, `method` and `node`, and `tab` chooses a
        tab. A node is given by its index from 0 or, as text, by its name.
        """
        run = self._run
        if epoch is not None and str(view).lower() == views.CHECKS:
            wanted = int(Param(0, "", 0, run.epoch).parse("epoch", epoch))
            return views.figure(run, Network(run.setup, {}, wanted), view, options)
        return views.figure(run, self._network(epoch), view, options)

    def activations(self, epoch: int | None = None) -> dict[str, np.ndarray]:
        """[items, units] for each hidden layer, in order. Of a graph, they are pooled."""
        return self._network(epoch).activations

    def logits(self, epoch: int | None = None) -> np.ndarray:
        """[items, outputs], before any softmax."""
        return self._network(epoch).logits

    @usual_modes()
    def what_if(self, add: Any = (), remove: Any = (), epoch: int | None = None) -> np.ndarray:
        """The logits with these undirected edges added and removed, each a pair of nodes."""
        network = self._network(epoch)
        edits = options.edits_of(network.task.graph, add, remove, undirected=True)
        if (found := what_if(network, edits, WITH_BAR)).refusal and edits.edges:
            raise GnnvizError(found.refusal)
        return found.after.logits

    def state_dict(self, epoch: int | None = None) -> dict[str, torch.Tensor]:
        """A copy of the weights."""
        return {name: torch.tensor(array) for name, array in self._network(epoch).weights.items()}

    @usual_modes()
    def influence(self, node: int | str, epoch: int | None = None) -> np.ndarray:
        """[nodes]: the length of the gradient of this node's prediction, by each one's features."""
        network = self._network(epoch)
        task, graph = network.task, network.task.on_nodes.graph
        item, place = options.located(task, options.node_of(graph, node), None)
        part = network if item is None else network.on(task.only(item))
        found = influence(part, options.node_of(part.task.on_nodes.graph, place)).on_prediction
        if found is None:
            first = task.graph.node_count
            raise GnnvizError(
                f"This run predicts edges. Name one, such as {graph.name(first)!r}, or give "
                f"{first:,} plus its index."
            )
        sizes = np.zeros(graph.node_count)
        sizes[graph.owners == (item or 0)] = found
        return sizes

    @usual_modes()
    def response(self, epoch: int | None = None) -> dict[str, Any]:
        """The measured frequency response from the features to the outputs.

        `eigenvalue`, `gain` and `leak` are arrays, over the `laplacian` that leaks least. A linear
        filter g(λ)W has the gain |g(λ)| ‖W‖ / √features, which is |g(λ)| for the identity.
        """
        with progress_bar("Measuring"):
            return response(measure(self._network(epoch))).to_dict()

    @usual_modes()
    def depth(self, epoch: int | None = None) -> dict[str, Any]:
        """Five measures of each layer, and whether the network is over-smoothed or dead."""
        return depth(self._network(epoch)).to_dict()

    def to_dict(self) -> dict[str, Any]:
        """The object that `gnnviz train --json` prints."""
        return self._run.summary()

    def save(self, path: FilePath) -> None:
        """Write a run file, which `open_run` and the app open."""
        with usual_modes(), progress_bar("Saving") as report:
            atomic.write(path, recording.packed(self._run, report))

    @usual_modes()
    def resume(self, epochs: int | None = None, patience: int | None = None) -> "Result":
        """A new result, trained on to `epochs` in all, or else to the end that was planned."""
        point = self._run.checkpoint()
        run = Run(self._run.experiment.lasting(epochs, patience), self._run.whole)
        run.restore(point)
        return Result(_finished(run), self.notes)

    def __repr__(self) -> str:
        run = self._run
        trained = f"{run.experiment.model.name} on {run.experiment.data}"
        return f"<{trained}: {self.epochs} epochs, {scores_at(run, run.best_epoch)}>"

    def _repr_html_(self) -> str:
        names = ", ".join(f'"{name}"' for name in self.views)
        figure = self.show("training")._repr_html_()
        return filled("result.html", figure=figure, views=escape(names))

    def _network(self, epoch: object) -> Network:
        run = self._run
        if epoch is None:
            return Network.at(run, run.best_epoch)
        wanted = int(Param(0, "", 0, run.epoch).parse("epoch", epoch))
        if wanted not in (kept := sorted(run.snapshots.by_epoch)):
            near = [e for e in kept if e < wanted][-1:] + [e for e in kept if e > wanted][:1]
            if wanted < near[0]:
                raise GnnvizError(f"The model was lazy, and had no weights before epoch {near[0]}.")
            raise GnnvizError(
                f"To save memory, the weights of epoch {wanted} were not kept. The nearest epochs "
                f"that were are {near[0]} and {near[-1]}."
            )
        return Network.at(run, wanted)


@usual_modes()
def train(
    data: Any,
    model: Any,
    *,
    params: Mapping[str, Any] | None = None,
    nodes: NodeTables = None,
    label: str | None = None,
    edge_class: str | None = None,
    id: str | None = None,
    source: str | None = None,
    target: str | None = None,
    weight: str | None = None,
    time: str | None = None,
    relation: str | None = None,
    features: str | Sequence[str] | None = None,
    split_column: str | None = None,
    ignore: str | Sequence[str] = (),
    regression: bool | None = None,
    two_mode: bool | None = None,
    header: bool | None = None,
    **settings: Any,
) -> Result:
    """Train the `model` that `gnnviz list` names, or your own.

    Your own is a module, which is copied, or a class or a function that makes one from two counts,
    `(features, outputs)`. It is called as `model(x, edge_index)`.

    `data` is a data set's name, a graph file's path, a networkx graph, a SciPy sparse matrix or
    PyTorch Geometric's data. `nodes` is the path of a node table, or several, and `label` the
    column or attribute of the classes. With `edge_class`, that column of the edges is predicted.
    The arguments after it give other columns their roles, as the flags of those names do. A guess
    that could well be wrong gives a warning, with the argument that settles it.

    `params` holds the model's own parameters. `settings` are `seed`, `epochs`, `learning_rate`,
    `weight_decay`, `patience`, `optimiser`, `loss`, `keep`, `fold`, `split`, `batch`, `subset`,
    `node_features`, `task`, `latent` and `leak`. Given `epochs` and no `patience`, it runs exactly
    that many. With `task="links"` it hides some of the edges, and learns to find them.
    """
    own = {MODEL_PREFIX + name: value for name, value in (params or {}).items()}
    choices = Choices(
        label=label,
        edge_class=edge_class,
        id=id,
        source=source,
        target=target,
        weight=weight,
        time=time,
        relation=relation,
        features=None if features is None else _names(features),
        split_column=split_column,
        ignore=_names(ignore),
        regression=regression,
        two_mode=two_mode,
        header=header,
    )
    if callable(model):
        if own:
            raise GnnvizError("Your own model takes no params. Give a function that builds it.")
        model = spec_of(model)
    with progress_bar("Loading") as report:
        name, task, notes = task_of(data, nodes, choices, report, doubted=_warn)
        run = Run(Experiment.of(name, model, settings | own, task.recipe), task)
    return Result(_finished(run), notes)


@usual_modes()
def open_run(path: FilePath) -> Result:
    """The run in a `.gnnviz` file, as it was when it was saved."""
    return Result(run_file.opened(content(path)).resumed())


def _names(columns: str | Sequence[str]) -> tuple[str, ...]:
    return (columns,) if isinstance(columns, str) else tuple(map(str, columns))


def _warn(doubt: Doubt) -> None:
    # Past this function, `task_of`, `train` and its decorator is the caller's line.
    warnings.warn(doubt.told(lambda name, value: f"{name}={value!r}"), stacklevel=5)


def _finished(run: Run) -> Run:
    with progress_bar("Training", run.experiment.training.epochs) as report:
        while not run.ending:
            run.advance()
            report(run.epoch + run.progress)
    run.raise_failure()
    return run
