"""t-SNE (van der Maaten and Hinton 2008): nodes that are alike are drawn close together."""

from functools import cache
from importlib import import_module

import numpy as np
from threadpoolctl import ThreadpoolController

from gnnviz.embedding.health import Activations, examine, scale_of
from gnnviz.embedding.pca import pca, principal_scores
from gnnviz.embedding.picture import Picture, aligned, can_follow
from gnnviz.errors import GnnvizError

FEWEST_NODES = 7  # for a perplexity of 2
_MOST_COLUMNS = 50  # wider layers are first cut to this many principal components
_GRID_FROM = 1000  # nodes, from which forces on a grid are quicker than a quadtree's
_APPROXIMATE_FROM = 100_000  # nodes, from which an index is quicker than comparing all pairs

# The spread to start from, then (steps, exaggeration of the attraction). A later frame starts
# shrunken, because points at full spread cannot pass each other to reach new neighbours.
_Schedule = tuple[float, tuple[tuple[int, float], ...]]
_FIRST: _Schedule = (1e-4, ((60, 12), (190, 1)))
_LATER: _Schedule = (1.7, ((12, 4), (36, 1)))


def tsne(
    activations: Activations, perplexity: float = 30, seed: int = 0, start: np.ndarray | None = None
) -> Picture:
    """A picture that lies like the PCA's or, in far fewer steps, moves on from the points `start`.

    Its coordinates are centred and have a standard deviation of 1, so frames share their axes.
    """
    if not perplexity >= 1:
        raise GnnvizError(f"The perplexity is {perplexity:g}, and must be 1 or more. Try 30.")
    values, health = examine(activations)
    if values is None:
        return Picture(None, "t-SNE", health)
    nodes, units = values.shape
    if nodes < FEWEST_NODES:
        flat = pca(activations, start)
        reason = f"t-SNE needs at least {FEWEST_NODES} nodes, so this picture is PCA's."
        return Picture(flat.points, flat.method, f"{reason} {flat.note}".strip())

    notes = [health]
    if perplexity > (nodes - 1) // 3:
        perplexity = (nodes - 1) // 3
        notes.append(f"With only {nodes:,} nodes, the perplexity was lowered to {perplexity}.")
    with _thread_pools().limit(limits=1):
        rows = principal_scores(values / scale_of(values), max(2, min(units, _MOST_COLUMNS)))
        rows /= rows[:, 0].std()
        if start is not None and can_follow(start, nodes):
            guide, schedule = start.astype(float), _LATER
        else:
            guide, schedule = rows[:, :2], _FIRST
        points = aligned(_optimise(rows, guide, schedule, perplexity, seed), guide)
    commonest = np.unique(rows.round(9), axis=0, return_counts=True)[1].max()
    if commonest > max(perplexity, nodes / 20):
        notes.append(
            f"{commonest:,} nodes have the very same activations; any gaps between them are "
            "t-SNE's doing."
        )
    return Picture(points / points.std(), "t-SNE", " ".join(filter(None, notes)))


@cache
def _thread_pools() -> ThreadpoolController:
    """Finding the pools is slow, and finds only those of libraries that are loaded already."""
    import_module("openTSNE")
    return ThreadpoolController()


def _optimise(
    rows: np.ndarray, guide: np.ndarray, schedule: _Schedule, perplexity: float, seed: int
) -> np.ndarray:
    # Imported here because it loads scikit-learn, which the first paint must not wait for.
    from openTSNE import TSNEEmbedding
    from openTSNE.affinity import PerplexityBasedNN

    from gnnviz.embedding.forces import Gradient

    nodes = len(rows)
    search = "exact" if nodes < _APPROXIMATE_FROM else "annoy"
    spread, phases = schedule
    centred = guide - guide.mean(axis=0)
    # The noise is what the seed changes. It also parts equal points, and points on one line.
    noise = np.random.default_rng(seed).normal(0, 0.2 if schedule is _FIRST else 1e-3, (nodes, 2))
    affinities = PerplexityBasedNN(rows, perplexity, method=search, random_state=seed % 2**31)
    on_grid = Gradient(affinities.P) if nodes >= _GRID_FROM else None
    embedding = TSNEEmbedding(
        np.ascontiguousarray(spread * (centred / centred.std() + noise)),
        affinities,
        negative_gradient_method=on_grid or "bh",
        theta=0.9,
        momentum=0.8,
        max_step_norm=5,
    )
    patience = int(np.clip(1500 // nodes, 1, 4))  # steps cost little on a small graph
    for steps, exaggeration in phases:
        if on_grid:
            on_grid.exaggeration = exaggeration
        embedding.optimize(steps * patience, exaggeration=exaggeration, inplace=True)
    return np.asarray(embedding)
