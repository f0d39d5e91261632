"""t-SNE of a trained GCN's hidden layer on Cora, beside scikit-learn's default."""

import sys
from functools import partial

import numpy as np
import openTSNE  # noqa: F401  (loaded here so that the first timing does not include it)
import torch
from scipy import sparse
from sklearn.manifold import TSNE, trustworthiness
from torch.nn.functional import cross_entropy, dropout
from torch_geometric.nn import GCNConv

from benchmarks import timing
from gnnviz import datasets
from gnnviz.embedding.pca import pca
from gnnviz.embedding.tsne import tsne

TOLERANCE = 0.005  # of trustworthiness


def hidden_layers(epochs: int = 200) -> list[np.ndarray]:
    """The 2708 × 16 hidden layer after each epoch."""
    torch.set_num_threads(1)
    torch.manual_seed(0)
    task = datasets.load("cora")
    features = torch.tensor(sparse.csr_array(task.graph.features).toarray(), dtype=torch.float32)
    edges = torch.tensor(np.array([task.graph.senders, task.graph.receivers]))
    train = task.split.train
    first = GCNConv(task.graph.feature_count, 16, cached=True)
    second = GCNConv(16, len(task.class_names), cached=True)
    groups = [{"params": first.parameters(), "weight_decay": 5e-4}, {"params": second.parameters()}]
    optimiser = torch.optim.Adam(groups, lr=0.01)
    layers = []
    for _ in range(epochs):
        optimiser.zero_grad()
        hidden = first(features, edges).relu()
        scores = second(dropout(hidden, 0.5), edges)
        cross_entropy(scores[train], torch.tensor(task.targets[train])).backward()
        optimiser.step()
        layers.append(hidden.detach().numpy())
    return layers


def main() -> bool:
    layers = hidden_layers()
    last = layers[-1]
    peer_seconds, peer = timing.measure(lambda: TSNE(random_state=0).fit_transform(last))
    peer_trust = trustworthiness(last, peer)
    earlier = tsne(layers[-21]).points

    timing.header()
    met = True
    for work, start, target in [
        ("First t-SNE picture", None, 12),
        ("Next frame, from the picture of 20 epochs before", earlier, 15),
    ]:
        seconds, picture = timing.measure(partial(tsne, last, start=start))
        met &= timing.row(work, seconds, peer_seconds, target)
        trust = trustworthiness(last, picture.points)
        close = trust >= peer_trust - TOLERANCE
        met &= close
        print(
            f"  trustworthiness {trust:.4f}, peer {peer_trust:.4f}:", "met" if close else "NOT MET"
        )
    print(f"PCA: {timing.measure(lambda: pca(last), repeats=5)[0] * 1000:.1f} ms")
    return met


if __name__ == "__main__":
    sys.exit(not main())
