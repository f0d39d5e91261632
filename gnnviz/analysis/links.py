"""How well a network finds the held-out edges, beside a rule that needs no training."""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
from scipy.special import expit

from gnnviz.analysis.network import Network
from gnnviz.datasets.task import Links, Task
from gnnviz.errors import GnnvizError
from gnnviz.graphs import components
from gnnviz.graphs.pairs import adamic_adar
from gnnviz.training.objective import Scores, decode
from gnnviz.training.ranking import ranking_scores, roc_curve, shares_reaching
from gnnviz.training.threads import one_thread

HELD_OUT = ("validation", "test")
LIKELIEST = 5
NO_LINKS = 'This run predicts labels, not links. Train one with task="links".'


class Ranking(NamedTuple):
    """Of one part's held-out edges among its non-edges."""

    edges: np.ndarray  # [edges, 2]
    false_alarms: np.ndarray  # [edges]: the share of the non-edges that score at least as high
    roc: np.ndarray
    scores: Scores


@dataclass(frozen=True, eq=False)
class FoundLinks:
    by_part: dict[str, Ranking]
    baseline: Ranking  # Adamic–Adar's, on the test
    embeddings: np.ndarray  # [nodes, channels]
    points: np.ndarray  # [nodes, 2]
    kept: float  # the share of the embeddings' squared length that the points have
    node: int
    likeliest: np.ndarray  # the node's best new neighbours, the best first
    chances: np.ndarray  # and their scores


@one_thread()
def found_links(network: Network, node: int) -> FoundLinks:
    links, embeddings = links_of(network.task), network.outputs.numpy()
    by_part = {
        part: _ranking(links, items, decode(network.outputs, links.pairs[items]).numpy())
        for part, items in links.split.parts().items()
        if part in HELD_OUT
    }
    logits = embeddings @ embeddings[node]
    joined = components.links(network.task.graph)[[node]].indices
    others = np.delete(np.arange(len(logits)), [node, *joined])
    best = others[np.argsort(-logits[others], kind="stable")[:LIKELIEST]]
    plane, test = _flattened(embeddings), baseline(network.task, "test")
    return FoundLinks(by_part, test, embeddings, *plane, node, best, expit(logits[best]))


def baseline(task: Task, part: str) -> Ranking:
    """Adamic–Adar on the graph that the model sees."""
    links = links_of(task)
    items = links.split.parts()[part]
    return _ranking(links, items, adamic_adar(task.graph, links.pairs[items]))


@one_thread()
def held_out_pairs(network: Network) -> dict[str, np.ndarray]:
    """A table with a row for each pair of validation and test."""
    links = links_of(network.task)
    parts = [links.split.parts()[part] for part in HELD_OUT]
    items = np.concatenate(parts)
    pairs = links.pairs[items]
    return {
        "pair": pairs,
        "split": np.repeat(HELD_OUT, [len(part) for part in parts]),
        "edge": links.joined[items],
        "probability": decode(network.outputs, pairs).double().sigmoid().numpy(),
        "adamic_adar": adamic_adar(network.task.graph, pairs),
    }


def links_of(task: Task) -> Links:
    if task.links is None:
        raise GnnvizError(NO_LINKS)
    return task.links


def _ranking(links: Links, items: np.ndarray, scores: np.ndarray) -> Ranking:
    edges, others = scores[links.joined[items]], scores[~links.joined[items]]
    alarms = shares_reaching(others, edges)
    return Ranking(
        links.edges(items), alarms, roc_curve(edges, others), ranking_scores(edges, others)
    )


def _flattened(embeddings: np.ndarray) -> tuple[np.ndarray, float]:
    """The plane that best keeps the dot products. Unlike PCA's, it goes through the origin."""
    rows = embeddings.astype(float)
    if rows.shape[1] <= 2:
        return np.pad(rows, [(0, 0), (0, 2 - rows.shape[1])]), 1.0
    powers, axes = np.linalg.eigh(rows.T @ rows)
    points = rows @ axes[:, :-3:-1]
    return points, float(powers[-2:].sum() / powers.sum()) if powers.any() else 1.0
