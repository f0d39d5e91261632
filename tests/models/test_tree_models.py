from dataclasses import replace

import numpy as np
import pytest
import torch
from hypothesis import given
from hypothesis import strategies as st
from scipy import stats
from torch.testing import assert_close

import gnnviz
from benchmarks import recursion
from gnnviz import datasets
from gnnviz.analysis.workings import products
from gnnviz.datasets import brackets, sentences
from gnnviz.datasets.task import Split, Task
from gnnviz.errors import GnnvizError
from gnnviz.graphs.graph import presetting
from gnnviz.graphs.products import Operator, features
from gnnviz.graphs.trees import MOST_HEIGHT, forest
from gnnviz.models import MODELS
from gnnviz.models.parts.trees import STATE, TreeSpec
from gnnviz.models.parts.words import Lexicon
from gnnviz.training.experiment import Experiment
from gnnviz.training.objective import Relatedness
from gnnviz.training.run import Ending, Run
from tests.models.building import built, named, side_by_side
from tests.strategies import graph_of, trees

SMALL = {"hidden": 4, "embedding": 5}
WORDS = tuple("abcd")


def chain(count):
    return graph_of(count, [(n, n + 1) for n in range(count - 1)], directed=True)


def node_task(graph):
    nodes = np.arange(graph.node_count)
    return Task(graph, nodes % 2, ("a", "b"), Split(nodes, nodes[:0], nodes[:0]))


def reading(name, *texts, paired=False):
    """A network on these trees, each an item or all one pair, and its encoding."""
    parses = list(map(brackets.read, texts))
    graph = sentences.graph_of([parses] if paired else [[parse] for parse in parses], WORDS)
    lexicon = Lexicon(np.array([True, True, True, False]), paired=paired)
    model = MODELS[name](**SMALL).build_with(lexicon, graph, 5, torch.Generator().manual_seed(0))
    return model, graph, model.double()(graph)


def torch_lstm(model, hidden):
    """`hidden` is U for i, o, u and f side by side."""
    lstm, d = torch.nn.LSTM(5, 4).double(), 4
    order = torch.arange(4 * d).view(4, d)[[0, 3, 2, 1]].flatten()
    lstm.weight_ih_l0.data = model.cell.weight.flatten(1).T[order]
    lstm.weight_hh_l0.data, lstm.bias_ih_l0.data = hidden.T[order], model.cell.bias[order]
    lstm.bias_hh_l0.data.zero_()
    return lstm


@pytest.mark.parametrize(
    ("name", "params"),
    [("childsum", {}), ("childsum", {"output_gate": "open"}), ("nary", {"children": 3})],
)
@given(trees(3), trees(3))
def test_states_and_gradients_equal_the_recursion(name, params, first, second):
    graph = side_by_side(first, second)
    model = built(f"treelstm-{name}", graph, **SMALL, **params)
    theirs = recursion.states(model.cell, graph, list(model.inputs(graph)))
    weights = [model.words.learned, *model.cell.parameters()]
    ours, theirs = (
        [h, *torch.autograd.grad(h.square().sum(), weights, materialize_grads=True)]
        for h in (model(graph).hidden[STATE], theirs)
    )
    assert_close(ours, theirs)


@pytest.mark.parametrize("name", ["treelstm-childsum", "treelstm-nary", "lstm"])
def test_on_a_chain_it_is_torchs_lstm(name):
    graph = chain(7)
    model = built(name, graph, **SMALL)
    gates = model.cell.from_slots if name == "treelstm-nary" else model.cell.from_sum
    lstm = torch_lstm(model, torch.cat([gates[:4], model.cell.to_forget[:4, :4]], dim=1))
    assert_close(model(graph).hidden[STATE], lstm(model.inputs(graph))[0])


@pytest.mark.parametrize("name", ["treelstm-childsum", "treelstm-nary", "lstm"])
def test_an_open_output_gate_lets_the_whole_cell_through(name):
    graph = chain(5)
    model = built(name, graph, **SMALL, output_gate="open")
    hidden = model(graph).hidden
    assert_close(hidden[STATE], hidden["Memory cell"].tanh())
    assert "held open" in model.workings(graph)[STATE][-2].equation


def test_the_baselines_read_each_phrases_own_words():
    text, spans = "((a b) (c (a b)))", {2: [0, 1], 6: [4, 5], 7: [3, 4, 5], 8: [0, 1, 3, 4, 5]}
    model, graph, encoding = reading("lstm", text)
    lstm = torch_lstm(model, torch.cat([model.cell.from_sum, model.cell.to_forget], dim=1))
    bag, _, bagged = reading("bag-of-words", text)
    for node, words in spans.items():
        assert_close(encoding.hidden[STATE][node], lstm(model.inputs(graph)[words])[0][-1])
        assert_close(bagged.hidden[STATE][node], bag.dense(bag.inputs(graph)[words].mean(0)).tanh())


@pytest.mark.parametrize("name", named(TreeSpec))
def test_only_sums_ignore_the_childrens_order(name):
    _, graph, encoding = reading(name, "((a b) c)", "(c (b a))")
    first, second = encoding.scores[forest(graph).roots]
    assert torch.allclose(first, second) == MODELS[name].equivariant


@pytest.mark.parametrize("name", named(TreeSpec))
def test_a_batch_changes_nothing_and_neither_does_the_order_of_a_pair(name):
    texts = "((a b) (c (a d)))", "((a *b) *c)"
    alone = [reading(name, text)[2].scores for text in texts]
    assert_close(reading(name, *texts)[2].scores, torch.cat(alone))
    assert_close(*(reading(name, *pair, paired=True)[2].scores for pair in (texts, texts[::-1])))


def test_a_word_that_training_never_met_is_like_any_unknown_one():
    first, second = (reading("treelstm-nary", f"(a {word})")[2].scores for word in ("d", "zebra"))
    assert_close(first, second)


@pytest.mark.parametrize("name", named(TreeSpec))
@given(trees())
def test_the_terms_that_it_shows_add_up(name, graph):
    model = built(name, graph, **SMALL).requires_grad_(False)
    steps = model.workings(graph)[STATE]
    assert_close(steps[-1].value, model(graph).hidden[STATE])
    (step,) = (step for step in steps if step.combine == "sum" and (step.own or step.arriving))
    for node in range(graph.node_count):
        arrived = products(step.arriving(node)).sum(axis=0) if step.arriving else 0
        total = sum(term[node].numpy() for term in step.own.values()) + arrived
        np.testing.assert_allclose(total, step.value[node], atol=1e-12)


@pytest.mark.parametrize("name", named(TreeSpec))
@pytest.mark.parametrize("directed", [True, False])
def test_it_learns_a_drawn_tree(name, directed):
    graph = graph_of(7, [((n - 1) // 2, n) for n in range(1, 7)], directed=directed)
    task = node_task(replace(graph, features=np.eye(7)))
    run = Run(Experiment.of("", name, {"epochs": 60, "model.hidden": 16}), task)
    while not run.ending:
        run.step()
    assert run.history[-1]["train"]["accuracy"] == 1


@pytest.mark.parametrize("name", named(TreeSpec))
def test_a_chain_at_the_limit_trains_and_a_longer_one_is_refused(name):
    experiment = Experiment.of("", name, {"epochs": 1, "model.hidden": 2, "model.embedding": 2})
    if name != "lstm":  # which runs the same code as Child-Sum
        run = Run(experiment, node_task(chain(MOST_HEIGHT + 1)))
        run.step()
        assert run.ending is Ending.COMPLETED
    with pytest.raises(GnnvizError, match="past the limit of 5,000"):
        Run(experiment, node_task(chain(MOST_HEIGHT + 2)))


@pytest.mark.parametrize(
    ("pairs", "directed", "message"),
    [
        ([(0, 1), (1, 2), (2, 0), (2, 3)], False, "from '1' to '2' closes a cycle"),
        ([(1, 2), (2, 3), (3, 1), (0, 1)], True, "from '1' to '2' closes a cycle"),
        ([(0, 1), (1, 1)], False, "from '1' to '1' closes a cycle"),
        ([(0, 1), (2, 3)], True, "2 roots, such as node '1' and node '3'"),
        ([(0, 1), (0, 2), (3, 2)], True, "node '0' has two parents, node '1' and node '2'"),
        ([(0, 1), (0, 2), (0, 3)], False, "3 children under node '0'.*set children to 3"),
    ],
)
def test_what_is_no_binary_tree_is_refused_with_the_place(pairs, directed, message):
    with pytest.raises(GnnvizError, match=message):
        Run(Experiment.of("", "treelstm-nary"), node_task(graph_of(4, pairs, directed=directed)))


def test_drawn_children_go_from_left_to_right():
    places = np.array([[0, 1], [1, 0], [-1, 0]])
    assert forest(graph_of(3, [(0, 1), (0, 2)], positions=places)).children(0).tolist() == [2, 1]


@given(st.lists(st.floats(1, 5), min_size=3, max_size=9, unique=True))
def test_relatedness_has_the_score_as_its_mean_and_scipys_measures(values):
    objective, items = Relatedness(values := np.array([1, 5, *values])), np.arange(len(values))
    targets = objective.spread(values)
    np.testing.assert_allclose([targets.sum(axis=1), targets @ range(1, 6)], [items**0, values])
    outputs = torch.randn(len(values), 5, generator=torch.Generator().manual_seed(0)).double()
    guesses, chances = objective.predict(outputs), outputs.softmax(dim=1).numpy()
    assert objective.scores(outputs, items) == pytest.approx(
        {
            "loss": stats.entropy(targets, chances, axis=1).mean(),
            "pearson": stats.pearsonr(guesses, values).statistic,
            "spearman": stats.spearmanr(guesses, values).statistic,
            "mse": np.mean((guesses - values) ** 2),
        }
    )


def test_trees_beat_a_bag_of_words_on_the_toy_grammar():
    tree, bag = (
        gnnviz.train("toy-sentiment", name).test for name in ("treelstm-nary", "bag-of-words")
    )
    assert tree["accuracy"] > 0.9 > 0.75 > bag["accuracy"]


@pytest.mark.parametrize("name", ["treelstm-childsum", "treelstm-nary"])
def test_sick_trains_on_each_models_own_trees(load_task, name):
    load_task("sick")
    result = gnnviz.train("sick", name, subset=100, epochs=2, params={"hidden": 20})
    assert result.test.keys() == {"loss", "pearson", "spearman", "mse"}
    assert result.history[2]["train"]["loss"] < result.history[0]["train"]["loss"]
    assert (len(result.predictions), "non-commercial" in result.notes[0]) == (300, True)
    with pytest.raises(GnnvizError, match="no way to compare two sentences"):
        gnnviz.train("sick", "gcn")


def test_batches_taken_one_at_a_time_make_the_same_epoch():
    task = datasets.load("toy-sentiment")
    whole, gradual = (Run(Experiment.of("toy-sentiment", "lstm"), task) for _ in range(2))
    whole.step()
    shares = []
    while not gradual.epoch:
        shares.append(gradual.progress)
        gradual.advance()
    assert (gradual.history, shares[-1]) == (whole.history, pytest.approx(1))
    assert len(shares) > 20


@pytest.mark.parametrize("name", named(TreeSpec))
@pytest.mark.parametrize("end", ["low", "high"])
def test_each_number_works_at_its_limits(name, end):
    for key, declared in MODELS[name].params().items():
        if not declared.choices:
            experiment = Experiment.of(
                "", name, {"epochs": 1, f"model.{key}": getattr(declared, end)}
            )
            (run := Run(experiment, node_task(chain(3)))).step()
            assert run.ending is Ending.COMPLETED, key


@pytest.mark.parametrize("name", ["treelstm-nary", "treelstm-childsum"])
@pytest.mark.parametrize("first", [1.0, 0.0, 2.0])
@pytest.mark.parametrize("dense", [False, True])
def test_a_word_that_recurs_gives_the_same_gates_without_a_gradient(name, first, dense):
    model, graph, _ = reading(name, "((a b) (a (d a)))", "(b (c a))")
    changed = graph.features.copy()  # as an analysis hands the network other features
    changed.data[0] = first
    x = torch.tensor(changed.toarray()).double() if dense else Operator.of(changed, torch.float64)
    graph = presetting(graph, features, (torch.float64,), x)
    with torch.no_grad():
        shared = model.gates(graph)
    assert_close(shared, model.gates(graph))
