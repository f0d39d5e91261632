"""A user's names cannot stretch a view, or reorder the words around them."""

import json

import networkx as nx
import pytest

import gnnviz
from gnnviz.library import views
from gnnviz.params import short

OVERRIDE = "\N{RIGHT-TO-LEFT OVERRIDE}"


def header(packed):
    return json.dumps(json.loads(packed[4 : 4 + int.from_bytes(packed[:4], "little")]))


@pytest.mark.parametrize("settings", [{"model": "gcn"}, {"model": "gae", "task": "links"}])
def test_every_view_cuts_long_names_and_drops_overrides(settings):
    graph = nx.relabel_nodes(nx.barbell_graph(5, 0), lambda n: f"{n}{OVERRIDE}{'w' * 5000}")
    classes = {name: OVERRIDE + "ab"[int(name[0]) // 5] + "w" * 5000 for name in graph}
    nx.set_node_attributes(graph, classes, "label")
    result = gnnviz.train(graph, epochs=1, **settings)
    for view in views.views_of(result._run):
        payload = result.show(view, **{"method": "PCA"} if view == "embeddings" else {})._payload
        sent = "".join(map(header, [payload.packed(), *(s.payload for s in payload.scenes)]))
        assert "w" * 100 not in sent, view
        assert "\\u202e" not in sent, view
    assert result._run.task.graph.names == tuple(graph)  # files keep them whole


def test_a_right_to_left_name_keeps_its_letters_and_its_place_in_a_list():
    assert short("שלום") == "שלום\N{LEFT-TO-RIGHT MARK}"
    assert [short(name) for name in ("Zoë", "x" * 40, "x" * 41)] == [
        "Zoë",
        "x" * 40,
        "x" * 39 + "…",
    ]
