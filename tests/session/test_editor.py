"""The server's side of the editor."""

import json

import numpy as np
import pytest

from gnnviz import datasets
from gnnviz.datasets.built_in.generators import GENERATORS
from gnnviz.session.editor import Editor
from gnnviz.session.graphs import Graphs

KARATE = datasets.load("karate")


def opened(task=KARATE):
    editor = Editor(Graphs())
    return editor, json.loads(editor.open(task).drawing)


def message(drawing, revision=1):
    return {"author": "a tab", "revision": revision, "drawing": drawing}


def test_an_untouched_drawing_is_the_same_task():
    editor, drawing = opened()
    task = editor.receive(message(drawing), KARATE)
    assert task.graph.fingerprint == KARATE.graph.fingerprint
    assert (task.graph.names, task.class_names) == (KARATE.graph.names, KARATE.class_names)
    assert np.array_equal(task.targets, KARATE.targets)
    assert np.array_equal(task.split.validation, KARATE.split.validation)


def test_nodes_keep_their_own_features_when_others_come_and_go():
    blocks = GENERATORS["Stochastic block model"]().generate()
    editor, drawing = opened(blocks)
    new = drawing["nodes"][0] | {"name": "new", "origin": -1}
    drawing |= {"nodes": [drawing["nodes"][7], new], "edges": []}
    features = editor.receive(message(drawing), blocks).graph.features
    assert features.tolist() == [blocks.graph.features[7].tolist(), [0, 0, 0]]


def test_a_late_message_does_not_undo_a_newer_one():
    editor, drawing = opened()
    newer = editor.receive(message(drawing | {"edges": []}, 2), KARATE)
    assert editor.receive(message(drawing, 1), newer) is newer
    assert not len(newer.graph.pairs)


@pytest.mark.parametrize(
    ("change", "words"),
    [
        ({"edges": [[0, 99, 1]]}, "An edge's end"),
        ({"edges": [[0, 1, float("nan")]]}, "finite"),
        ({"edges": [[0, 1, 1], [1, 0, 1]]}, "twice"),
        ({"nodes": [{}] * 1001}, "at most 1,000 nodes"),
        ({"classes": ["a", "a"]}, "More than one class"),
        ({"extra": 1}, "exactly"),
    ],
)
def test_a_bad_drawing_is_refused_and_the_graph_stays(change, words):
    editor, drawing = opened()
    assert editor.receive(message(drawing | change), KARATE) is None
    assert words in editor.open(KARATE).problem


def test_what_an_edit_would_lose_is_said_beforehand():
    assert "into classes" in Editor(Graphs()).open(datasets.load("web-ranking")).summary
    assert "An edit" not in Editor(Graphs()).open(KARATE).summary
