"""A graph as one web page that needs no server and no network."""

from importlib.resources import files

import numpy as np

from gnnviz.datasets.task import Task
from gnnviz.figures.scene import scene_of, scene_of_part
from gnnviz.folders import ASSETS
from gnnviz.graphs.sample import sample_nodes
from gnnviz.params import short
from gnnviz.saving.exported import export

MOST_NODES = 5_000  # vis-network crawls beyond these
MOST_EDGES = 30_000


def graph_page(task: Task) -> str:
    # Imported here because it takes a second, which the first paint must not wait for.
    from pyvis.network import Network

    graph = task.graph
    whole = graph.node_count <= MOST_NODES
    scene = scene_of(task) if whole else scene_of_part(task, sample_nodes(graph, MOST_NODES), "")
    task, own = task.on_nodes, scene.nodes < graph.node_count
    drawn = np.isin(graph.senders, scene.nodes) & np.isin(graph.receivers, scene.nodes)
    edges = graph.listed
    shown = np.random.default_rng(0).permutation(edges[drawn[edges]])[:MOST_EDGES]
    pixels = scene.points * [1, -1] * 70 * len(scene.nodes) ** 0.5

    network = Network(directed=graph.directed, cdn_resources="in_line")
    for node, (x, y) in zip(scene.nodes[own].tolist(), pixels[own].tolist(), strict=True):
        target, part = int(task.targets[node]), task.part_names[node]
        network.add_node(node, short(graph.name(node)), x=x, y=y, target=target, part=part)
    # Network.add_edge searches every earlier edge, which takes minutes on a large graph.
    network.edges = [
        {"from": int(graph.senders[e]), "to": int(graph.receivers[e]), "weight": graph.weights[e]}
        for e in shown
    ]
    # pyvis's own template fetches files from the network, and lets names run as script.
    network.set_template_dir(str(ASSETS), "export/graph.html")
    network.templateEnv.globals |= {
        "library": (files("pyvis") / "lib/vis-9.1.2/vis-network.min.js").read_text("utf-8"),
        "directed": graph.directed,
        "class_names": task.class_titles,
        "totals": {"nodes": graph.node_count, "edges": len(edges)},
    }
    return network.generate_html()


def graph_file(task: Task, kind: str) -> bytes:
    """The web page, or a file that loads back whole."""
    return graph_page(task).encode() if kind == "html" else export(task, kind)[1]
