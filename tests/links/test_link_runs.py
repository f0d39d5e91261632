"""A run that predicts links, through the library, the command and a visitor's session."""

import csv
import io
import json
from pathlib import Path

import numpy as np
import pytest
from sklearn.metrics import average_precision_score, roc_auc_score
from torch_geometric.nn import GCN

import gnnviz
from gnnviz import cli
from gnnviz.analysis import exports
from gnnviz.analysis.network import Network
from gnnviz.errors import GnnvizError
from gnnviz.figures import compare
from gnnviz.session import comparison, experiments
from gnnviz.session.session import Session
from gnnviz.session.visitors import Visitors

RELEASED = Path(__file__).parents[1] / "released" / "links-v1.gnnviz"


@pytest.fixture(scope="module")
def result():
    return gnnviz.train("lesmis", "gae", epochs=60)


def on_test(result, column):
    table = result.links()
    test = table["split"] == "test"
    return table["edge"][test], table[column][test]


def test_scores_are_those_of_the_listed_pairs(result):
    table, z = result.links(), result.logits().astype(float)
    logits = np.einsum("ij,ij->i", *z[table["pair"].T])
    np.testing.assert_allclose(result.predictions, 1 / (1 + np.exp(-logits)), atol=1e-6)
    scored = on_test(result, "probability")
    assert result.test["auc"] == pytest.approx(roc_auc_score(*scored))
    assert result.test["average_precision"] == pytest.approx(average_precision_score(*scored))
    assert result.test["auc"] > 0.8
    assert result.test["auc"] > result.history[0]["test"]["auc"] + 0.05
    text = exports.predictions(Network.at(result._run, result._run.best_epoch)).decode("utf-8-sig")
    rows = list(csv.DictReader(io.StringIO(text)))
    assert [float(row["probability"]) for row in rows] == pytest.approx(result.predictions)


def test_the_figure_and_compare_agree_with_the_scores(result):
    data = result.show("links", node="Valjean").data
    x, y = data["test_roc"].T
    assert np.trapezoid(y, x) == pytest.approx(result.test["auc"])
    graph, z = result._run.task.graph, result.logits()
    node = graph.names.index("Valjean")
    logits = np.where(graph.adjacency.toarray()[node], -np.inf, z @ z[node])
    logits[node] = -np.inf
    np.testing.assert_allclose(logits[data["likeliest"]], np.sort(logits)[:-6:-1], rtol=1e-5)
    (row,) = compare.curves([result._run] * 2, [0, 1], "ab").values["baselines"]
    assert row["shown"]["test"] == pytest.approx(roc_auc_score(*on_test(result, "adamic_adar")))


@pytest.mark.parametrize("model", ["vgae", "appnp"])
def test_every_view_draws_or_says_why_not(model):
    result = gnnviz.train("friends", model, task="links", epochs=1)
    for view in result.views:
        assert result.show(view, **{"method": "PCA"} if view == "embeddings" else {}).data
    with pytest.raises(GnnvizError, match="this run predicts links"):
        result.show("what-if")
    with pytest.raises(GnnvizError, match='task="links"'):
        gnnviz.train("friends", "gcn", epochs=0).show("links")


def test_where_features_help_the_network_beats_the_rule(load_task):
    load_task("cora")
    result = gnnviz.train("cora", "gae", epochs=60)
    assert result.test["auc"] > roc_auc_score(*on_test(result, "adamic_adar")) + 0.1


def test_your_own_model_can_be_the_encoder_and_its_file_opens(tmp_path):
    result = gnnviz.train("karate", lambda c, f: GCN(c, 8, 2, f), task="links", latent=2, epochs=2)
    result.save(tmp_path / "a.gnnviz")
    again = gnnviz.open_run(tmp_path / "a.gnnviz")
    assert again.test == result.test
    np.testing.assert_array_equal(again.show("links").data["points"], result.logits())


def test_a_released_file_hides_the_same_edges():
    saved = gnnviz.open_run(RELEASED)
    assert roc_auc_score(*on_test(saved, "probability")) == pytest.approx(saved.test["auc"])
    assert saved.links()["pair"][:4].tolist() == [[0, 6], [26, 29], [25, 31], [1, 2]]
    assert saved.resume(epochs=5).epochs == 5


def test_the_command_trains_on_bare_edges_and_warns_of_a_leak(tmp_path, capsys):
    (file := tmp_path / "a.csv").write_text("".join(f"n{n},n{n * n % 31}\n" for n in range(31)))
    train = ["train", "--data", str(file), "--model", "gat", "--task", "links", "--epochs", "2"]
    assert not cli.main([*train, "--json", "--leak"])
    out, err = capsys.readouterr()
    assert [*json.loads(out)["test"]] == ["loss", "auc", "average_precision"]
    assert "inflated" in err
    assert "communities" not in err


def test_a_sweep_shows_that_the_leak_inflates_the_score(tmp_path, capsys):
    sweep = ["sweep", "--data", "karate", "--jobs", "1", "--out", str(out := tmp_path / "a.csv")]
    with pytest.raises(SystemExit, match="Set the task to links"):
        cli.main([*sweep, "--model", "gae,gcn"])
    varied = ["--vary", "leak", "--values", "off,on", "--epochs", "40"]
    assert not cli.main([*sweep, "--model", "gae", *varied])
    assert "Test auc" in capsys.readouterr().out
    rows = list(csv.DictReader(out.read_text(encoding="utf-8-sig").splitlines()))
    off, on = ([float(r["test_auc"]) for r in rows if r["value"] == v] for v in ("off", "on"))
    assert np.mean(on) > np.mean(off) + 0.05


def test_the_task_follows_a_visitor_from_model_to_model():
    session = Session(Visitors(), "a")

    def turn_to(model):
        experiments.choose(session, experiment := experiments.with_model(session, model))
        return experiment

    experiments.change(session, turn_to("gcn"), {"model.layers": 3})
    experiments.change(session, turn_to("gcn"), {"task": "links"})
    gcn = turn_to("gcn")
    assert (gcn.training.task, gcn.model.layers, gcn.model.dropout) == ("links", 3, 0)
    assert experiments.with_model(session, "lstm").training.task == "labels"
    rival = comparison._on_equal_terms(session, "mlp", turn_to("gae"))
    assert rival.training.task == "links"
    assert turn_to("gat").training.task == "links"
    experiments.change(session, turn_to("gae"), {"task": "labels"})
    back = experiments.with_model(session, session.selection.model)
    assert (back.model.name, back.model.layers, back.model.dropout) == ("gcn", 3, 0.5)
