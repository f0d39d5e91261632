"""Time and memory at 2,000 and 20,000 nodes. Name work on the command line to run only that."""

import math
import multiprocessing
import os
import sys
from collections.abc import Callable
from functools import partial
from tempfile import TemporaryDirectory
from typing import Any

import numpy as np
import torch
from torch_geometric.data import Data

import gnnviz
from benchmarks import timing
from gnnviz.embedding.tsne import tsne
from gnnviz.graphs.layout import layout
from gnnviz.graphs.positional import laplacian_coordinates
from gnnviz.loading.sources import task_of
from gnnviz.models import MODELS
from gnnviz.models.graph_transformer import GraphTransformer
from gnnviz.models.parts.trees import TreeSpec

SIZES = (2_000, 20_000)
EPOCHS = 10
GROUPS = 8
MOST_GROWTH = 20  # for ten times the nodes; a quadratic step would show as 100
# Models that are quadratic on a random graph, each with a size past the limit that it states.
PAST_LIMIT = {"gwnn": 21_000, "graph-transformer": 3_200}
MOST_REFUSAL_SECONDS = 1
NOISE_MB = 10  # less than this comes from memory that the process already holds


def planted(nodes: int) -> Data:
    """Three edges a node, four in five within a group, and 32 features that hint at the group."""
    generator = np.random.default_rng(0)
    ends = generator.integers(nodes, size=(2, 3 * nodes))
    inside = ends[1] // GROUPS * GROUPS + ends[0] % GROUPS
    ends[1] = np.where(generator.random(3 * nodes) < 0.8, inside, ends[1])
    group = np.arange(nodes) % GROUPS
    features = generator.normal(size=(nodes, 32)) + 2 * np.eye(32)[group]
    edges = torch.tensor(np.unique(np.hstack([ends, ends[::-1]]), axis=1))
    return Data(x=torch.tensor(features).float(), edge_index=edges, y=torch.tensor(group))


def lattice(nodes: int) -> Data:
    """The same nodes on a square grid, where a wavelet reaches as many nodes at any size."""
    data, width, node = planted(nodes), math.isqrt(nodes), torch.arange(nodes)
    across, down = node[node % width > 0], node[width:]
    ends = torch.stack([torch.cat([across, down]), torch.cat([across - 1, down - width])])
    data.edge_index = torch.cat([ends, ends.flip(0)], dim=1)
    return data


def debugged(data: Data) -> None:
    def step(z: torch.Tensor) -> torch.Tensor:
        senders, receivers = data.edge_index
        return torch.tanh(0.1 * z.index_add(0, receivers, z[senders]) + data.x[:, :16])

    gnnviz.diagnose(step, torch.zeros(data.num_nodes, 16), edges=data.edge_index)


WORK: dict[str, Callable[[Data], Any]] = {
    "layout": lambda data: layout(task_of(data)[1].graph),
    "t-SNE": lambda data: tsne(data.x.numpy()),
    "diagnose": debugged,
    "laplacian": lambda data: laplacian_coordinates(task_of(data)[1].graph),
} | {
    name: partial(gnnviz.train, model=name, epochs=EPOCHS)
    for name, spec in MODELS.items()
    if not issubclass(spec, TreeSpec | GraphTransformer)
}
GRAPHS = {"gwnn": lattice}


def cost(name: str, nodes: int) -> tuple[float, float]:
    graph = GRAPHS.get(name, planted)
    with TemporaryDirectory() as os.environ["GNNVIZ_CACHE"]:
        WORK[name](graph(200))
        return timing.cost(partial(WORK[name], graph(nodes)))[:2]


def refuses(name: str) -> bool:
    data = planted(PAST_LIMIT[name])

    def attempt() -> str:
        try:
            gnnviz.train(data, model=name, epochs=0)
        except gnnviz.GnnvizError as error:
            return str(error)
        return ""

    seconds, reason = timing.measure(attempt)
    met = MODELS[name].title.lower() in reason.lower() and seconds <= MOST_REFUSAL_SECONDS
    print(f"{data.num_nodes:,} nodes, {seconds:.2f} s:", reason or name, "" if met else "NOT MET")
    return met


def main() -> bool:
    sizes = " | ".join(f"{size:,} nodes" for size in SIZES)
    print(f"| Work | {sizes} | Time | Memory |\n|---|--:|--:|--:|--:|")
    met, names = True, sys.argv[1:] or [*(WORK | PAST_LIMIT)]
    with multiprocessing.get_context("fork").Pool(1, maxtasksperchild=1) as fresh:
        for name in (name for name in names if name in WORK or name not in PAST_LIMIT):
            (quick, small), (slow, large) = (fresh.apply(cost, (name, size)) for size in SIZES)
            growth = slow / quick, large / max(small, NOISE_MB)
            within = max(growth) <= MOST_GROWTH
            met &= within
            cells = [f"{quick:.2f} s, {small:.0f} MB", f"{slow:.1f} s, {large:.0f} MB"]
            cells += [f"{factor:.1f}×" for factor in growth]
            title = f"`{name}`" + " on a grid" * (name in GRAPHS)
            print(f"| {title} | {' | '.join(cells)} |", "" if within else "NOT MET", flush=True)
        for name in (name for name in names if name in PAST_LIMIT):
            met &= fresh.apply(refuses, (name,))
    return met


if __name__ == "__main__":
    sys.exit(not main())
