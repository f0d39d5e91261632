"""Features and classes for a graph that has none. Both ignore direction and weights."""

import numpy as np
from scipy import sparse

from gnnviz.graphs.graph import Graph
from gnnviz.params import choose

FALLBACKS = ("one-hot", "degree", "structural")
MOST_ONE_HOT = 20_000  # nodes; past this, a model's first layer would be mostly one row a node
MOST_COMMUNITIES = 12

DETECTED = "Detected community"
AROUND = "Around "  # begins the name of a detected community that is called after a member
_DEGREE_BINS = np.concatenate([np.arange(1, 9), 2 ** np.arange(4, 20)])


def fallback_features(graph: Graph, kind: str) -> np.ndarray | sparse.csr_array:
    """[nodes, channels]: each node's identity, its degree's bin, or its place in the graph."""
    kind = choose("kind of features", kind, FALLBACKS)
    if kind == "one-hot":
        return sparse.eye_array(graph.node_count, dtype=np.float32, format="csr")
    if kind == "degree":
        used, bins = np.unique(np.digitize(graph.degrees, _DEGREE_BINS), return_inverse=True)
        return np.eye(len(used), dtype=np.float32)[bins]
    return _structural(graph)


def kind_of_features(graph: Graph) -> str:
    """Which of the fallbacks its features are, or "" if they are its own."""
    own = graph.features
    for kind in FALLBACKS:
        made = fallback_features(graph, kind)
        # A file may have rounded them.
        if made.shape == own.shape and abs(sparse.csr_array(made - own)).max() < 1e-4:
            return kind
    return ""


def is_structural_for_size(graph: Graph) -> bool:
    """Whether it has the features that a large file without any gets. Quick: it reads only two."""
    own = graph.features
    if graph.node_count <= MOST_ONE_HOT or sparse.issparse(own) or own.shape[1] != 7:
        return False
    return np.allclose(own[:, :2], _standardised(np.log1p(graph.degrees)[:, None]), atol=1e-4)


def _structural(graph: Graph) -> np.ndarray:
    """One; then log degree, its neighbours' mean, spread, least and greatest; and PageRank."""
    links, count = _links(graph), graph.node_count
    own = np.log1p(graph.degrees)
    share = 1 / np.maximum(graph.degrees, 1)
    mean = share * (links @ own)
    spread = np.sqrt(np.maximum(share * (links @ own**2) - mean**2, 0).round(10))
    least, greatest = np.zeros((2, count))
    joined = graph.degrees > 0
    least[joined] = np.minimum.reduceat(own[links.indices], links.indptr[:-1][joined])
    greatest[joined] = np.maximum.reduceat(own[links.indices], links.indptr[:-1][joined])
    rank = np.ones(count)
    for _ in range(30):
        rank = 0.15 + 0.85 * (links @ (share * rank))
    return _standardised(np.column_stack([own, mean, spread, least, greatest, np.log(rank)]))


def _standardised(measures: np.ndarray) -> np.ndarray:
    """After a column of ones."""
    scale = measures.std(axis=0)
    standard = (measures - measures.mean(axis=0)) / np.where(scale > 1e-9, scale, np.inf)
    return np.column_stack([np.ones(len(measures)), standard]).astype(np.float32)


def communities(graph: Graph) -> tuple[np.ndarray, tuple[str, ...]]:
    """Targets and class names by Louvain's method, largest first. The smallest share one class."""
    generator = np.random.default_rng(0)
    links, member_of = _links(graph), np.arange(graph.node_count)
    while links.nnz:
        groups = np.unique(_move_nodes(links, generator), return_inverse=True)[1]
        if groups.max() + 1 == len(groups):
            break
        member_of, merge = groups[member_of], _indicator(groups)
        links = (merge.T @ links @ merge).tocsr()
    sizes = np.bincount(member_of)
    targets = np.argsort(np.argsort(-sizes, kind="stable"))[member_of]
    names = [f"{DETECTED} {n + 1}" for n in range(min(len(sizes), MOST_COMMUNITIES))]
    if len(sizes) > MOST_COMMUNITIES:
        names[-1] = "Other detected communities"
    return np.minimum(targets, MOST_COMMUNITIES - 1), tuple(names)


def are_communities(graph: Graph, targets: np.ndarray, names: tuple[str, ...]) -> bool:
    """Whether these classes are just what `communities` gives."""
    if names[:1] != (f"{DETECTED} 1",):
        return False
    found, found_names = communities(graph)
    return names == found_names and np.array_equal(targets, found)


def _move_nodes(links: sparse.csr_array, generator: np.random.Generator) -> np.ndarray:
    """Move nodes to the neighbouring group that gains most modularity, a batch at a time."""
    count = links.shape[0]
    strength = links.sum(axis=1)
    total = strength.sum()
    others = (links - sparse.diags_array(links.diagonal())).tocsr()
    joined = np.flatnonzero(np.diff(others.indptr))
    group = np.arange(count)
    if not len(joined):
        return group
    # Neighbours that move at once can undo each other, so batches are small shares of the graph.
    batches = np.array_split(generator.permutation(joined), min(len(joined), 48))
    rows = [others[batch] for batch in batches]
    volume = strength.copy()
    for _ in range(10):
        moved = 0
        for batch, row in zip(batches, rows, strict=True):
            ties = sparse.csr_array(
                (row.data, group[row.indices], row.indptr), row.shape, copy=True
            )
            ties.sum_duplicates()
            owner = np.repeat(np.arange(len(batch)), np.diff(ties.indptr))
            own, home = strength[batch], ties.indices == group[batch][owner]
            gain = ties.data - own[owner] * (volume[ties.indices] - home * own[owner]) / total
            staying = np.bincount(owner, ties.data * home, len(batch))
            staying -= own * (volume[group[batch]] - own) / total
            best = np.maximum.reduceat(gain, ties.indptr[:-1])
            winners = np.flatnonzero((gain == best[owner]) & (best > staying + 1e-9)[owner])
            movers, first = np.unique(owner[winners], return_index=True)
            np.subtract.at(volume, group[batch[movers]], own[movers])
            group[batch[movers]] = ties.indices[winners[first]]
            np.add.at(volume, group[batch[movers]], own[movers])
            moved += len(movers)
        if moved <= len(joined) // 100:
            break
    return group


def _links(graph: Graph) -> sparse.csr_array:
    ends = np.concatenate([graph.pairs, graph.pairs[:, ::-1]]).T
    return sparse.csr_array((np.ones(ends.shape[1]), tuple(ends)), (graph.node_count,) * 2)


def _indicator(groups: np.ndarray) -> sparse.csr_array:
    return sparse.csr_array((np.ones(len(groups)), groups, np.arange(len(groups) + 1)))
