"""How much each node's features sway one node's layers and its prediction, by gradients."""

from dataclasses import dataclass

import numpy as np
import torch
from scipy.sparse.csgraph import dijkstra
from torch import Tensor

from gnnviz.analysis.network import Network
from gnnviz.graphs.components import links
from gnnviz.graphs.graph import presetting
from gnnviz.graphs.products import dense_features, features
from gnnviz.training.threads import one_thread


@dataclass(frozen=True, eq=False)
class Influence:
    """Arrays have an entry for each node of the task as it is drawn."""

    by_layer: dict[str, np.ndarray]  # the length of the gradient of a layer's vector
    on_prediction: np.ndarray | None  # the same for the prediction, if this node has one
    support: np.ndarray | None  # gradient · features: above 0, they speak for the prediction
    hops: np.ndarray  # from the node; infinite where no path leads

    def share_by_hop(self, sizes: np.ndarray) -> np.ndarray:
        joined = np.isfinite(self.hops)
        return np.bincount(self.hops[joined].astype(int), sizes[joined]) / (sizes.sum() or 1)


@one_thread()
def influence(network: Network, node: int) -> Influence:
    dtype, drawn = network.dtype, network.task.on_nodes.graph
    x = dense_features(network.graph, dtype).clone().requires_grad_()
    graph = presetting(network.graph, features, (dtype,), x)
    own = slice(drawn.node_count)  # without any nodes that the network adds
    hops = dijkstra(links(drawn), indices=node, unweighted=True)

    def gradient(number: Tensor) -> Tensor:
        return torch.autograd.grad(number, x, retain_graph=True, materialize_grads=True)[0][own]

    with torch.enable_grad():
        encoding = network.model(graph)
        by_layer = {
            name: _lengths(gradient(_probed(h[node]))) for name, h in encoding.hidden.items()
        }
        if network.task.links:  # what a node gives is its embedding
            return Influence(
                by_layer, _lengths(gradient(_probed(encoding.scores[node]))), None, hops
            )
        if (item := network.item(node)) is None:
            return Influence(by_layer, None, None, hops)
        scores = network.setup.outputs(encoding, graph)[item]
        if network.task.paired:  # the predicted number is the mean of a distribution
            scores = (scores.softmax(dim=0) @ torch.arange(len(scores), dtype=dtype))[None]
        slopes = gradient(lead(scores))
    support = (slopes * x.detach()[own]).sum(dim=1).numpy()
    return Influence(by_layer, _lengths(slopes), support, hops)


def lead(scores: Tensor) -> Tensor:
    """How far the predicted class is ahead of the runner-up; or the one predicted number."""
    if len(scores) == 1:
        return scores[0]
    first, second = scores.topk(2).values
    return first - second


def _probed(vector: Tensor) -> Tensor:
    """Along a fixed random direction: a sum or a length would be constant in some layers."""
    direction = torch.randn(len(vector), generator=torch.Generator().manual_seed(0))
    return vector @ (direction / direction.norm()).to(vector.dtype)


def _lengths(rows: Tensor) -> np.ndarray:
    return torch.linalg.vector_norm(rows, dim=1, dtype=torch.float64).numpy()
