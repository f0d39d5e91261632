import pytest

from gnnviz import datasets
from gnnviz.analysis.network import Network
from gnnviz.analysis.trees import texts_of
from gnnviz.figures.trees import Sentence, tree
from gnnviz.models import MODELS
from gnnviz.session import sentences
from gnnviz.session.session import Session
from gnnviz.session.visitors import Visitors
from gnnviz.training.experiment import Experiment
from gnnviz.training.run import Run
from tests.models.test_tree_models import node_task
from tests.strategies import graph_of

NARY, CHILD_SUM = MODELS["treelstm-nary"](), MODELS["treelstm-childsum"]()


def after(*messages, spec=NARY):
    sentence = Sentence.of(datasets.load("toy-sentiment"))
    for message in ({"texts": ["((a b) c)"]}, *messages):
        sentence = sentences.after(sentence, message, spec)
    return sentence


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
    assert texts_of(after(*messages).task) == [text]


def test_a_refused_tree_leaves_the_last_one_and_another_model_keeps_the_text():
    sentence = after({"texts": ["(x (a b c))"]})
    assert (texts_of(sentence.task), "3 children under 'a b c'" in sentence.problem) == (
        ["((a b) c)"],
        True,
    )
    sentence = after({"texts": ["(x (a b c))"]}, spec=CHILD_SUM)
    sentence = sentences.under(sentence, sentence.whole, NARY)
    assert sentence.problem.endswith("You had: (x (a b c))")


def test_only_an_edit_is_called_one():
    session, task, spec = Session(Visitors(), "someone"), datasets.load("toy-sentiment"), NARY
    network = Network.at(Run(Experiment.of("toy-sentiment", spec.name), task), 0)

    def claim():
        return tree(network, sentences.sentence_of(session, task, spec)).values["change"]

    sentences.open_linked(session, task, spec, ["(not good)"])
    assert claim() is None
    sentences.receive(session, task, spec, {"node": 2, "edit": "swap"})
    swapped = claim()
    assert swapped.startswith("Before the edit")
    sentences.open_linked(session, task, spec, ["(good not)"])  # as a reload does
    assert claim() == swapped
    sentences.receive(session, task, spec, {"texts": ["( good  not )"]})
    assert claim() == swapped


@pytest.mark.parametrize(("spec", "changes"), [(NARY, True), (CHILD_SUM, False)])
def test_a_drawn_trees_children_can_be_swapped(spec, changes):
    task = node_task(graph_of(4, [(0, 1), (0, 2), (2, 3)]))
    network = Network.at(Run(Experiment.of("", spec.name), task), 0)
    shown = tree(
        network, sentences.after(Sentence.of(task), {"node": 0, "edit": "swap"}, spec)
    ).values
    assert shown["tree"]["points"][1:, 0].tolist() == [1, 0, 0]
    assert shown["change"].startswith("Before") == changes
