"""What becomes of the nodes' vectors from layer to layer, as arrays that a file can hold."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
import torch
from scipy import sparse
from scipy.sparse.csgraph import connected_components, dijkstra
from torch import Tensor

from gnnviz.analysis.depth_verdict import MEASURES, Depth, Finding
from gnnviz.analysis.network import Network
from gnnviz.analysis.recordable import recordable
from gnnviz.errors import GnnvizError
from gnnviz.graphs.collection import batch, nodes_of
from gnnviz.graphs.components import links
from gnnviz.graphs.graph import Graph, presetting
from gnnviz.graphs.operators import renormalised_adjacency
from gnnviz.graphs.products import MOST_DENSE_VALUES, Features, Operator, dense_features, features
from gnnviz.models.parts.spec import Encoding
from gnnviz.training.run import Run
from gnnviz.training.threads import one_thread

_NUDGED = 12  # nodes, at one forward pass each
_NUDGE = 0.1  # of the length of a typical node's features
_COLLECTION_NODES = 2000
_COLLECTION_VALUES = 8_000_000  # of features, which for sentences have a column for each word
_DRAWN_NODES = 200
_DRAWN_LAYERS = 7
_ROUNDING = 1e-6  # of float32, beside the values themselves


def depth(network: Network) -> Depth:
    return Depth(network.epoch, network.layer_names, measure(network))


def sampled_epochs(run: Run, shown: int | None) -> list[int]:
    """Closer together early, when most happens, and fewer on a large graph.

    While the run trains, none is `shown`. Those chosen then stay so, and their work is kept.
    """
    nodes, recorded = run.task.on_nodes.graph.node_count, sorted(run.snapshots.by_epoch)
    step = 1 if nodes <= 1000 else 2 if nodes <= 10_000 else 4
    wanted = {0, shown, *(2**power for power in range(2 * step - 2, 20, step))}
    wanted |= {recorded[-1]} if shown is not None else set()
    return [epoch for epoch in recorded if epoch in wanted]


def _read(arrays: dict[str, np.ndarray]) -> Finding:
    (_,) = np.stack(
        [arrays[name] for name in (*MEASURES, "own", "width", "size", "response")]
    ).shape[1:]  # one entry a layer
    return Depth(0, (), arrays).finding


@recordable("depth", _read)
@one_thread()
def measure(network: Network) -> dict[str, np.ndarray]:
    """Small arrays of numbers, with NaN for what cannot be had. Each layer has an entry in

    - `rank`, `energy`, `gradient`, `dead` and `reach`;
    - `width`, and `size`: the root mean square length of its vectors;
    - `response`: how far its vectors move when one node's features move by their own length;
    - `own`: the share of that movement that is the node's own.

    `even` is what `own` would be if it were shared evenly with the node's neighbours, and with
    its whole component. `fit` is the mean recall, R² or AUC on the training and validation
    items, and then their number.
    `points` [pictures, nodes, 2] draws the nodes `drawn` at the layers `pictured`, 0 the input.
    """
    part = _Part.of(network)
    x, encoding = _tracked_pass(network, part.seen)
    tensors = _layers(encoding)
    outputs = network.setup.outputs(encoding, part.seen)
    layers = [part.rows(h) for h in tensors]
    on_nodes = [len(h) == part.seen.node_count for h in tensors]
    gradient = _gradients(_loss(network, part, outputs), tensors)
    fit = _fit(network, part, outputs.detach())
    read = x is not None and any(h.requires_grad for h in tensors)
    del encoding, tensors, outputs

    def nudged(changed: Features) -> list[np.ndarray]:
        graph = presetting(part.seen, features, (network.dtype,), changed)
        with torch.no_grad():
            return [part.rows(h) for h in _layers(network.model(graph))]

    smoothing = renormalised_adjacency(_unsigned(part.graph))
    with np.errstate(all="ignore"):
        shapes = [
            _shape(h, smoothing if on else None) for h, on in zip(layers, on_nodes, strict=True)
        ]
        found = {name: np.array([shape[name] for shape in shapes]) for name in shapes[0]}
        found |= _spreading(part, layers, on_nodes, x if read else None, nudged)
        found |= _pictures(part, layers, on_nodes)
    return found | {"gradient": gradient, "fit": np.array(fit)}


@dataclass(frozen=True, eq=False)
class _Part:
    """What is measured: the whole graph, or a sample of a collection."""

    graph: Graph
    seen: Graph  # with any nodes that the network adds
    items: np.ndarray  # the task's index of each output
    nodes: np.ndarray  # and of each node, as the task is drawn

    @classmethod
    def of(cls, network: Network) -> "_Part":
        task = network.task
        graph, items = task.graph, np.arange(len(task.targets))
        room = min(_COLLECTION_NODES, _COLLECTION_VALUES // max(1, graph.feature_count))
        if task.level != "graph" or graph.node_count <= room:
            graph = graph if task.level == "graph" else task.on_nodes.graph
            return cls(graph, network.graph, items, np.arange(graph.node_count))
        items = np.random.default_rng(0).permutation(items)
        trained = np.isin(items, task.split.train)
        items = np.roll(items, -trained.argmax())  # so that one at least has a loss
        ends = np.bincount(graph.graph_of)[items].cumsum()
        items = np.sort(items[: max(2, np.searchsorted(ends, room))])
        few = batch(graph, items)
        return cls(few, network.setup.as_seen(few), items, nodes_of(graph, items))

    def rows(self, h: Tensor) -> np.ndarray:
        own = h[: self.graph.node_count] if len(h) == self.seen.node_count else h
        return own.detach().reshape(len(own), -1).numpy()


@dataclass(frozen=True, eq=False)
class _Tracked(Operator):
    """Features too many to make dense. What is made from them can still be differentiated."""

    def __matmul__(self, other: Tensor) -> Tensor:
        return super().__matmul__(other).requires_grad_(torch.is_grad_enabled())


def _tracked_pass(network: Network, graph: Graph) -> tuple[Features | None, Encoding]:
    """The features, or None if the model cannot take them as real numbers; and its pass."""
    x = features(graph, network.dtype)
    if isinstance(x, Operator) and graph.node_count * graph.feature_count > MOST_DENSE_VALUES:
        tracked: Features = _Tracked(**vars(x))
    else:
        x = dense_features(graph, network.dtype)
        tracked = x.clone().requires_grad_()
    try:
        return x, network.model(presetting(graph, features, (network.dtype,), tracked))
    except GnnvizError:
        return None, network.model(graph)


def _layers(encoding: Encoding) -> list[Tensor]:
    return [*encoding.hidden.values(), encoding.scores]


def _loss(network: Network, part: _Part, outputs: Tensor) -> Tensor:
    if network.task.links:
        return network.objective.loss(outputs, network.task.scored_split.train)
    rows = np.flatnonzero(np.isin(part.items, network.task.split.train))
    if len(rows):
        return network.objective.loss_of(outputs[rows], part.items[rows])
    direction = torch.randn(outputs.shape, generator=torch.Generator().manual_seed(0))
    return (outputs * (direction / direction.norm())).sum()


def _gradients(loss: Tensor, layers: list[Tensor]) -> np.ndarray:
    sizes = np.full(len(layers), np.nan)
    tracked = [k for k, h in enumerate(layers) if h.requires_grad and loss.requires_grad]
    if tracked:
        slopes = torch.autograd.grad(loss, [layers[k] for k in tracked], allow_unused=True)
        sizes[tracked] = [np.nan if s is None else s.double().norm().item() for s in slopes]
    return sizes


def _fit(network: Network, part: _Part, outputs: Tensor) -> tuple[float, int]:
    task = network.task
    if task.links:
        pairs = np.concatenate([task.links.split.train, task.links.split.validation])
        return network.objective.scores(outputs, pairs)["auc"], len(pairs)
    known = np.isin(part.items, np.concatenate([task.split.train, task.split.validation]))
    if not known.any():
        return np.nan, 0
    guesses, items = network.objective.predict(outputs)[known], part.items[known]
    if task.values is None:
        classes = np.unique(task.targets[items], return_inverse=True)[1]
        recalls = np.bincount(classes, guesses == task.targets[items]) / np.bincount(classes)
        return float(recalls.mean()), len(items)
    truth = task.values[items]
    return float(1 - np.mean((guesses - truth) ** 2) / (truth.var() or np.nan)), len(items)


def _unsigned(graph: Graph) -> Graph:
    return replace(graph, weights=abs(graph.weights)) if (graph.weights < 0).any() else graph


def _shape(layer: np.ndarray, smoothing: sparse.csr_array | None) -> dict[str, float]:
    h = layer.astype(float)
    found = {"width": h.shape[1], "dead": float(np.mean(~h.any(axis=0)))}
    if not np.isfinite(total := np.vdot(h, h)):
        return found | dict.fromkeys(("rank", "energy", "size"), np.nan)
    energy = np.nan if smoothing is None else np.maximum(0, 1 - np.vdot(h, smoothing @ h) / total)
    h -= h.mean(axis=0)
    powers = np.linalg.eigvalsh(h.T @ h if len(h) > h.shape[1] else h @ h.T)
    shares = np.sqrt(powers[powers > _ROUNDING**2 * total])
    shares /= shares.sum()
    rank = np.exp(-shares @ np.log(shares)) if len(shares) else 0
    return found | {"rank": rank, "energy": energy, "size": np.sqrt(total / len(h))}


def _spreading(
    part: _Part,
    layers: list[np.ndarray],
    on_nodes: list[bool],
    x: Features | None,
    nudged: Callable[[Features], list[np.ndarray]],
) -> dict[str, np.ndarray]:
    """By nudging the input, one pass serves every layer. Gradients would take one for each."""
    graph, random = part.graph, np.random.default_rng(0)
    component = connected_components(links(graph), directed=False)[1]
    sizes = np.bincount(component)[component]
    # Mostly from large components, since a small one has no room for a change to travel.
    nodes = random.choice(len(sizes), min(_NUDGED, len(sizes)), False, sizes / sizes.sum())
    found = np.full((3, len(nodes), len(layers)), np.nan)
    response, own, reach = found
    length = _typical_length(graph)
    for i, node in enumerate(nodes if x is not None else ()):
        assert x is not None
        hops = dijkstra(links(graph), indices=node, unweighted=True)
        joined = np.isfinite(hops)
        for k, after in enumerate(nudged(_moved(x, node, _NUDGE * length, random))):
            gaps = after - layers[k]
            moves = np.sqrt(np.einsum("ij,ij->i", gaps, gaps, dtype=float))
            response[i, k] = moves.sum() / _NUDGE
            if on_nodes[k]:
                # A node whose every unit is off keeps nothing, but not through smoothing.
                own[i, k] = moves[node] / moves.sum() if layers[k][node].any() else np.nan
                reach[i, k] = moves[joined] @ hops[joined] / moves[joined].sum()
    even = np.median(1 / np.stack([graph.degrees[nodes] + 1, sizes[nodes]]), axis=1)
    middle = np.ma.median(np.ma.masked_invalid(found[1:]), axis=1).filled(np.nan)
    return {"response": response.mean(axis=0), "own": middle[0], "reach": middle[1], "even": even}


def _typical_length(graph: Graph) -> float:
    values = graph.features.data if sparse.issparse(graph.features) else graph.features
    return float(np.linalg.norm(values)) / graph.node_count**0.5 or 1.0


def _moved(x: Features, node: int, distance: float, random: np.random.Generator) -> Features:
    """With one node's features moved in a random direction."""
    if isinstance(x, Tensor):
        values, place = x.numpy().copy(), slice(node, node + 1)
    else:
        values, place = x.values.copy(), slice(*x.pattern.offsets[node : node + 2].tolist())
    step = random.normal(size=values[place].shape)
    values[place] += step * (distance / np.linalg.norm(step))
    return torch.from_numpy(values) if isinstance(x, Tensor) else replace(x, values=values)


def _pictures(part: _Part, layers: list[np.ndarray], on_nodes: list[bool]) -> dict[str, np.ndarray]:
    nodes = np.sort(np.random.default_rng(0).permutation(part.graph.node_count)[:_DRAWN_NODES])
    offered = np.flatnonzero(on_nodes)
    # More of the early layers, where most changes.
    count = min(_DRAWN_LAYERS, len(offered))
    skipped = np.geomspace(1, len(offered) - count + 1, count).round().astype(int) - 1
    chosen = offered[np.arange(count) + skipped]
    clouds = [part.graph.features[nodes], *(layers[k][nodes] for k in chosen)]
    return {
        "drawn": part.nodes[nodes],
        "pictured": np.array([0, *chosen + 1]),
        "points": np.stack(list(map(_directions, clouds))).astype(np.float32),
    }


def _directions(vectors: Any) -> np.ndarray:
    """[nodes, 2]: PCA of the vectors at length 1, as widely spread as they are in all dimensions.

    So all layers share one scale, and a cloud is small only if its nodes are alike.
    """
    vectors = vectors.astype(float)
    products = vectors @ vectors.T
    products = products.toarray() if sparse.issparse(products) else products
    lengths = np.sqrt(products.diagonal())
    cosines = np.nan_to_num(products / lengths / lengths[:, None], posinf=0, neginf=0)
    cosines -= cosines.mean(axis=0)
    cosines -= cosines.mean(axis=1, keepdims=True)
    # One-hot features favour no axis. The noise picks two that part all the nodes.
    powers, axes = np.linalg.eigh(cosines + np.random.default_rng(0).normal(0, 1e-9, cosines.shape))
    points = (axes * np.sqrt(powers.clip(0)))[:, ::-1][:, :2]
    points *= np.sqrt(max(0, cosines.trace()) / (np.vdot(points, points) or 1))
    return np.pad(points, [(0, 0), (0, 2 - points.shape[1])])
