"""Small tasks that need no download."""

from typing import Any

import networkx as nx
import numpy as np

from gnnviz.datasets.features import AROUND
from gnnviz.datasets.task import Dataset, Progress, Split, Task, stratified_split
from gnnviz.graphs.graph import Graph

_EXAMPLE_EDGES = """
    1-2 1-3 1-5 2-4 3-6 3-9 4-5 4-6 4-8 5-14 7-8 7-9 7-11 8-10
    8-11 8-12 9-10 9-14 10-12 11-18 13-15 13-16 13-18 14-16
    14-18 15-16 15-18 17-18
"""
# x, then y: no edge passes close to another node, so that students can trace them.
_EXAMPLE_PLACES = (
    [0, 4, 3, 6, 3, 3, 8, 9, 6, 10, 11, 12, 6, 5, 6, 3, 9, 8],
    [13, 15, 11, 12, 9, 13, 6, 9, 9, 11, 6, 9, 3, 6, 0, 3, 1, 4],
)


# Hours a week of sport and of music, and then x and y. Dan's and Gus's own hours mislead.
_FRIENDS = {
    "Ann": (4, 1, 0, 31),
    "Ben": (5, 0, 18, 40),
    "Cat": (3, 2, 18, 22),
    "Dan": (1, 2, 39, 36),
    "Eva": (1, 4, 42, 18),
    "Fay": (0, 5, 22, 3),
    "Gus": (3, 2, 48, 0),
    "Hal": (1, 3, 1, 8),
}
_FRIENDSHIPS = "AB AC BC BD CD CF DE EF EG FG FH"
FRIENDS_FEATURES = ("sport", "music")


def _friends(_: Progress | None) -> Task:
    table = np.array(list(_FRIENDS.values()), dtype=np.float32)
    pairs = [[ord(initial) - ord("A") for initial in pair] for pair in _FRIENDSHIPS.split()]
    graph = Graph.from_edges(
        8, pairs, features=table[:, :2], names=list(_FRIENDS), positions=table[:, 2:].astype(float)
    )
    trained, tested = np.array([0, 1, 4, 7]), np.array([2, 3, 5, 6])
    return Task(graph, np.arange(8) // 4, ("Team", "Band"), Split(trained, trained[:0], tested))


def _example18(_: Progress | None) -> Task:
    pairs = np.array([edge.split("-") for edge in _EXAMPLE_EDGES.split()], dtype=int) - 1
    nodes = np.arange(18)
    trained = nodes % 6 < 3
    return Task(
        Graph.from_edges(
            18,
            pairs,
            names=[str(node + 1) for node in nodes],
            positions=np.array(_EXAMPLE_PLACES, dtype=float).T,
        ),
        targets=nodes // 6,
        class_names=("Nodes 1–6", "Nodes 7–12", "Nodes 13–18"),
        split=Split(nodes[trained], nodes[:0], nodes[~trained]),
    )


def _karate(_: Progress | None) -> Task:
    club = nx.karate_club_graph()
    targets = np.array([club.nodes[member]["club"] == "Officer" for member in club], dtype=int)
    graph = _unweighted(club, names=[str(member + 1) for member in club])
    return Task(graph, targets, ("Mr. Hi", "Officer"), stratified_split(targets, 0.25, 0.25))


def _lesmis(_: Progress | None) -> Task:
    novel = nx.les_miserables_graph()
    names = list(novel)
    graph = _unweighted(novel, names)
    # Numbered nodes, because the order of a set of strings changes from process to process.
    communities = nx.community.louvain_communities(nx.Graph(graph.pairs.tolist()), seed=0)
    targets = np.zeros(len(names), dtype=int)
    class_names = []
    for index, members in enumerate(sorted(map(sorted, communities), key=len, reverse=True)):
        targets[members] = index
        class_names.append(AROUND + names[members[graph.degrees[members].argmax()]])
    return Task(graph, targets, tuple(class_names), stratified_split(targets, 0.3, 0.2))


def _digits(_: Progress | None) -> Task:
    # Imported here because it takes a second, which the first paint must not wait for.
    from sklearn.datasets import load_digits

    pixels, targets = load_digits(return_X_y=True)
    # Distances are whole numbers and ties go by index, so every machine gets the same graph.
    squares = (pixels**2).sum(axis=1)
    distances = squares[:, None] + squares - 2 * pixels @ pixels.T
    np.fill_diagonal(distances, np.inf)
    nearest = np.argsort(distances, axis=1, kind="stable")[:, :5]
    pairs = np.column_stack([np.repeat(np.arange(len(pixels)), 5), nearest.ravel()])
    graph = Graph.from_edges(len(pixels), pairs, features=(pixels / 16).astype(np.float32))
    return Task(graph, targets, tuple("0123456789"), stratified_split(targets, 0.1, 0.2))


def _unweighted(source: Any, names: list[str]) -> Graph:
    pairs = list(nx.convert_node_labels_to_integers(source).edges)
    return Graph.from_edges(len(source), pairs, names=names)


DATASETS = (
    Dataset(
        "example18",
        "18-node example",
        "Three groups of six nodes, three labelled in each. A node's only feature is its identity.",
        "A classroom example from tutorials on Scarselli's model",
        _example18,
    ),
    Dataset(
        "friends",
        "Eight friends",
        "Students with their weekly hours of sport and of music. Who joins the team, and who the "
        "band?",
        "Made up, to be checked by hand",
        _friends,
        recipe={
            "epochs": 60,
            "learning_rate": 0.02,
            "weight_decay": 0,
            "model.hidden": 3,
            "model.dropout": 0,
        },
    ),
    Dataset(
        "karate",
        "Karate club",
        "Friendships in a club that split in two. Predict the side that each member took.",
        "Zachary (1977)",
        _karate,
    ),
    Dataset(
        "lesmis",
        "Les Misérables",
        "Characters who share a chapter. The classes are communities detected by Louvain's method.",
        "Knuth (1993)",
        _lesmis,
    ),
    Dataset(
        "digits",
        "Digits",
        "Handwritten digits of 8×8 pixels, each joined to the five most like it.",
        "Alpaydin and Kaynak (1998), as shipped with scikit-learn",
        _digits,
    ),
)
