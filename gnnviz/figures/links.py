"""A run that predicts links: held-out edges on the graph, their ROC curves and the embedding."""

from typing import Any

import numpy as np

from gnnviz.analysis.links import Ranking, found_links, links_of
from gnnviz.analysis.network import Network
from gnnviz.figures import training
from gnnviz.figures.payload import Payload, Quantised
from gnnviz.figures.scene import scene_of
from gnnviz.params import short
from gnnviz.training.run import Run

LEAKED = (
    "Leak: messages use the held-out edges, so the model has seen the answers and these scores "
    "are inflated."
)
BASELINE = "Adamic–Adar"
_MOST_DRAWN = 20_000  # held-out edges
_ROC_POINTS = 200


def links(run: Run, network: Network, node: int) -> Payload:
    """It opens on this node's likeliest new neighbours."""
    task, found, curves = run.task, found_links(network, node), training.curves(run, network.epoch)
    scene, parts = scene_of(task), found.by_part.values()
    edges = np.concatenate([part.edges for part in parts])
    alarms = np.concatenate([part.false_alarms for part in parts])
    drawn = np.flatnonzero((scene.places(edges) >= 0).all(axis=1))[:_MOST_DRAWN]
    hidden = edges[(edges == found.node).any(axis=1)]
    rankings = {**found.by_part, BASELINE: found.baseline}
    values = {
        "leak": LEAKED * links_of(task).leaked,
        "hidden": scene.places(edges[drawn]),
        "hiddenCount": len(edges),
        "falseAlarms": alarms[drawn],
        "rocs": [_roc(name, ranking) for name, ranking in rankings.items()],
        "embeddings": Quantised(found.embeddings[scene.nodes]),
        "points": found.points[scene.nodes],
        "kept": found.kept,
        "ids": scene.nodes if scene.note else None,
        "node": scene.place(found.node),
        "nodeName": short(task.graph.name(found.node)),
        "likeliest": [
            {
                "node": scene.place(other),
                "name": short(task.graph.name(other)),
                "chance": chance,
                "hidden": other in hidden,
            }
            for other, chance in zip(found.likeliest.tolist(), found.chances, strict=True)
        ],
    }
    data = {
        "held_out_edges": edges,
        "false_alarms": alarms,
        "embeddings": found.embeddings,
        "points": found.points,
        "likeliest": found.likeliest,
        "likeliest_probabilities": found.chances,
        "adamic_adar_roc": found.baseline.roc,
        **{f"{name}_roc": part.roc for name, part in found.by_part.items()},
    }
    return Payload("links", curves.values | values, (scene,), curves.data | data)


def _roc(name: str, ranking: Ranking) -> dict[str, Any]:
    """Thinned evenly along its length, with both ends of each long step that ties make."""
    along = ranking.roc.sum(axis=1)
    ends = np.searchsorted(along, np.linspace(0, 2, _ROC_POINTS))
    x, y = ranking.roc[np.union1d(ends, (ends - 1).clip(0))].T
    return {"name": name, "x": x, "y": y, "auc": ranking.scores["auc"]}
