import pytest

from gnnviz import datasets
from gnnviz.models import MODELS
from gnnviz.training.experiment import Experiment
from gnnviz.training.moment import Moment
from gnnviz.training.run import Run
from gnnviz.ui.state.reader import Reader
from gnnviz.ui.views.trees import reading
from tests.models.test_tree_models import node_task
from tests.strategies import graph_of

NARY, CHILD_SUM = MODELS["treelstm-nary"](), MODELS["treelstm-childsum"]()


def after(*messages, spec=NARY):
    reader = Reader(datasets.load("toy-sentiment"))
    for message in ({"texts": ["((a b) c)"]}, *messages):
        reader.receive(message, spec)
    return reader


@pytest.mark.parametrize(
    ("messages", "text"),
    [
        ([{"node": 4, "edit": "swap"}], "(c (a b))"),
        ([{"node": 4, "edit": "right"}], "(a (b c))"),
        ([{"node": 4, "edit": "right"}, {"node": 4, "edit": "left"}], "((a b) c)"),
        ([{"node": 4, "edit": "left"}, {"node": 9}, {"texts": [1]}, {"item": -1}], "((a b) c)"),
        ([{"node": 1, "word": " (x) "}], "((a -LRB-x-RRB-) c)"),
        ([{"texts": ["(a *b c)"]}, {"node": 1, "edit": "swap"}], "(c *b a)"),
    ],
)
def test_edits(messages, text):
    assert after(*messages).texts() == [text]


def test_a_refused_tree_leaves_the_last_one_and_another_model_keeps_the_text():
    reader = after({"texts": ["(x (a b c))"]})
    assert (reader.texts(), "3 children under 'a b c'" in reader.problem) == (["((a b) c)"], True)
    reader = after({"texts": ["(x (a b c))"]}, spec=CHILD_SUM)
    reader.turn_to(reader.whole, NARY)
    assert reader.problem.endswith("You had: (x (a b c))")


@pytest.mark.parametrize(("spec", "changes"), [(NARY, True), (CHILD_SUM, False)])
def test_a_drawn_trees_children_can_be_swapped(spec, changes):
    task = node_task(graph_of(4, [(0, 1), (0, 2), (2, 3)]))
    moment, reader = Moment(Run(Experiment.of("", spec.name), task), 0), Reader(task)
    reader.receive({"node": 0, "edit": "swap"}, spec)
    shown = reading(moment, reader)
    assert shown["tree"]["points"][1:, 0].tolist() == [1, 0, 0]
    assert shown["change"].startswith("Before") == changes
