"""How far a picture can be believed."""

from typing import NamedTuple

import numpy as np
from scipy import sparse

from gnnviz.embedding.health import Activations, examine, scale_of

_BATCH = 2_000_000  # distances held at once


NEIGHBOURS = 5
SAMPLE = 500  # nodes over which each measure is averaged


class Separation(NamedTuple):
    silhouette: float  # from −1 to 1: how much nearer a node is to its own class than to the next
    accuracy: float  # of guessing a node's class by a vote of its nearest labelled neighbours


class Quality(NamedTuple):
    trustworthiness: float | None
    layer: Separation | None
    picture: Separation | None


def quality(activations: Activations, points: np.ndarray, classes: np.ndarray) -> Quality:
    trust = trustworthiness(activations, points, NEIGHBOURS, SAMPLE)
    return Quality(trust, separation(activations, classes), separation(points, classes))


def separation(values: Activations, classes: np.ndarray) -> Separation | None:
    """Over `SAMPLE` labelled nodes, each against all the others. None for under two classes."""
    labelled = np.flatnonzero(classes >= 0)
    kinds, codes, sizes = np.unique(classes[labelled], return_inverse=True, return_counts=True)
    if not 1 < len(kinds) < len(labelled):
        return None
    values, rows = _prepared(values[labelled].astype(float)), np.arange(min(SAMPLE, len(codes)))
    chosen = np.random.default_rng(0).permutation(len(codes))[:SAMPLE]
    remoteness = _remoteness(values, chosen)
    count = min(NEIGHBOURS, len(codes) - 1)
    votes = codes[np.argpartition(remoteness, count - 1, axis=1)[:, :count]]
    guesses = np.array([np.bincount(vote).argmax() for vote in votes])

    remoteness += (values * values).sum(axis=1)[chosen, None]
    remoteness[rows, chosen] = 0
    members = sparse.csr_array((np.ones(len(codes)), (np.arange(len(codes)), codes)))
    totals, own = np.sqrt(remoteness.clip(min=0)) @ members, codes[chosen]
    within = totals[rows, own] / np.maximum(1, sizes[own] - 1)
    totals[rows, own] = np.inf
    between = (totals / sizes).min(axis=1)
    widths = (between - within) / np.maximum(np.maximum(between, within), 1e-300)
    return Separation(float(np.mean(widths * (sizes[own] > 1))), float(np.mean(guesses == own)))


def nearest(activations: Activations, nodes: np.ndarray, count: int) -> np.ndarray:
    """[nodes, count]: the others whose activations are most like each one's, the nearest first."""
    values = _prepared(activations.astype(float))
    count, found = min(count, values.shape[0] - 1), []
    for batch in np.array_split(nodes, 1 + len(nodes) * values.shape[0] // _BATCH):
        remoteness = _remoteness(values, batch)
        bounds = np.partition(remoteness, count - 1, axis=1)[:, count - 1]
        for row, bound in zip(remoteness, bounds, strict=True):
            close = np.flatnonzero(row <= bound)
            found.append(close[np.argsort(row[close], kind="stable")[:count]])
    return np.array(found)


def trustworthiness(
    activations: Activations, points: np.ndarray, neighbours: int = 5, sample: int = 1000
) -> float | None:
    """1 if nodes that are neighbours in the picture truly are; about 0.5 for a random picture.

    Venna and Kaski's (2001) measure, averaged over `sample` nodes, each ranked against all. Equal
    distances share the best rank. None for under three nodes, or a layer that has no picture.
    """
    values, _ = examine(activations)
    nodes = len(points)
    neighbours = min(neighbours, (nodes - 1) // 2)
    if values is None or neighbours < 1:
        return None
    values, plane = _prepared(values), _prepared(points.astype(float))
    chosen = np.random.default_rng(0).permutation(nodes)[:sample]
    excess = 0
    for batch in np.array_split(chosen, min(len(chosen), 1 + len(chosen) * nodes // _BATCH)):
        drawn = np.argpartition(_remoteness(plane, batch), neighbours, axis=1)[:, :neighbours]
        true = _remoteness(values, batch)
        for bound in np.take_along_axis(true, drawn, axis=1).T:
            ranks = 1 + (true < bound[:, None] - 1e-13).sum(axis=1)
            excess += (ranks - neighbours).clip(min=0).sum()
    return float(1 - 2 * excess / (len(chosen) * neighbours * (2 * nodes - 3 * neighbours - 1)))


def _prepared(values: Activations) -> Activations:
    centred = values if sparse.issparse(values) else values - values.mean(axis=0)
    return centred / scale_of(centred)


def _remoteness(values: Activations, batch: np.ndarray) -> np.ndarray:
    """[batch, nodes]: squared distances less a constant in each row; infinite to oneself."""
    remoteness = (values * values).sum(axis=1) - 2 * (values[batch] @ values.T)
    remoteness[np.arange(len(batch)), batch] = np.inf
    return remoteness
