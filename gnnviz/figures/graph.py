"""A task's graph, or a collection's gallery, with its statistics."""

import numpy as np

from gnnviz.datasets.task import Task
from gnnviz.figures.gallery import Page, cards, gallery
from gnnviz.figures.payload import Payload
from gnnviz.figures.scene import Scene
from gnnviz.graphs.statistics import statistics


def overview(task: Task, scene: Scene, found: int | None = None) -> Payload:
    """`found` is a node of the task to point out."""
    degree, nodes = np.unique(task.graph.degrees, return_counts=True)
    values = {
        "found": None if found is None else np.searchsorted(scene.nodes, found),
        "degrees": np.append(task.graph.degrees, 0)[scene.nodes.clip(max=task.graph.node_count)],
        "histogram": {"degree": degree, "nodes": nodes},
        "facts": _facts(task),
    }
    return Payload("graph", values, (scene,))


def collection(task: Task, page: Page, chosen: int) -> Payload:
    classes = [
        (name, np.flatnonzero(task.targets == c)) for c, name in enumerate(task.class_titles)
    ]
    shown = gallery(task, [("all graphs", np.arange(len(task.targets))), *classes], page, chosen)
    large = cards(task, [chosen])["cards"][0]
    return Payload("collection", {"gallery": shown, "large": large, "facts": _facts(task)})


def _facts(task: Task) -> list[tuple[str, str, str]]:
    """Name, value and explanation."""
    graph = task.graph
    found = statistics(graph, task.on_nodes.targets[: graph.node_count])
    kinds = ["directed"] * graph.directed + ["weighted"] * found.weighted
    homophily = "–" if found.homophily is None or task.level != "node" else f"{found.homophily:.0%}"
    split = " / ".join(f"{len(part):,}" for part in task.split.parts().values())
    return [
        *[("Graphs", f"{graph.graph_count:,}", "")] * (graph.graph_count > 1),
        ("Nodes", f"{found.nodes:,}", ""),
        ("Edges", ", ".join([f"{found.edges:,}", *kinds]), "Self-loops are not counted here"),
        ("Self-loops", f"{found.self_loops:,}", ""),
        (
            "Components",
            f"{found.components:,}",
            f"The largest has {found.largest_component:,} nodes",
        ),
        ("Isolated nodes", f"{found.isolated_nodes:,}", ""),
        ("Mean / largest degree", f"{found.mean_degree:.1f} / {found.largest_degree:,}", ""),
        ("Features", f"{graph.feature_count:,}", "Numbers that describe each node"),
        ("Classes", f"{len(task.class_names):,}", "")
        if task.values is None
        else ("Target", "a number", "Colours show its ranges"),
        ("Edges within a class", homophily, "Homophily: averaging neighbours helps if it is high"),
        ("Train / val. / test", split, f"{task.level.title()}s in each part of the split"),
    ]
