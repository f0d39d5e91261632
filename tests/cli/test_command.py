import json
import socket
import subprocess
import sys

import networkx as nx
import pytest

import gnnviz
from gnnviz.cli import main
from gnnviz.figures.training import scores_at


@pytest.fixture
def run(capsys):
    def run(*arguments):
        main([str(argument) for argument in arguments])
        return capsys.readouterr()

    return run


@pytest.fixture
def files(tmp_path):
    edges, nodes = tmp_path / "edges.csv", tmp_path / "nodes.csv"
    club = nx.karate_club_graph()
    edges.write_text("source,target\n" + "".join(f"n{u},n{v}\n" for u, v in club.edges))
    rows = (f"n{node},{club.nodes[node]['club']},{'xyz'[node % 3]}\n" for node in club)
    nodes.write_text("id,side,letter\n" + "".join(rows))
    return edges, nodes


def test_list_names_every_model_and_data_set(run):
    listed = json.loads(run("list", "--json").out)
    models, datasets = ([row["name"] for row in listed[key]] for key in ("models", "datasets"))
    assert {"gnn-linear", "gnn-nonlinear", "chebnet", "gcn", "mlp"} <= set(models)
    assert {"example18", "karate", "lesmis", "digits", "cora", "wisconsin"} <= set(datasets)
    table = run("list").out
    assert all(name in table for name in models + datasets)


def test_train_prints_one_object_with_the_librarys_numbers(run):
    flags = "--data karate --model gcn --seed 3 --epochs 80 --model.hidden 5 --model.dropout=0.1"
    output = run("train", *flags.split(), "--json")
    printed = json.loads(output.out)
    result = gnnviz.train("karate", "gcn", seed=3, epochs=80, params={"hidden": 5, "dropout": 0.1})
    assert printed["test"] == result.test
    assert printed["epochs"] == result.epochs == 80
    assert printed["train_seconds"] > 0
    assert "100%" in output.err
    assert result.test != gnnviz.train("karate", "gcn", seed=3, epochs=80).test


def test_the_librarys_predictions_are_those_that_were_scored(load_task):
    task, result = load_task("lesmis"), gnnviz.train("lesmis", "chebnet")
    right = result.predictions[task.split.test] == task.targets[task.split.test]
    assert right.mean() == pytest.approx(result.test["accuracy"])
    assert len(result.history) == result.epochs + 1


@pytest.mark.parametrize(
    ("arguments", "allowed"),
    [
        ("train --data corra --model gcn", "cora, citeseer"),
        ("train --data karate --model gnn", "gnn-linear"),
        ("train --data karate --model gcn --model.width 3", "hidden"),
        ("train --data karate --model gcn --model.hidden 0", "from 1 to"),
        ("train --data karate --model gcn --model.hidden", "needs a value"),
        ("train --data karate --model gcn --epochs -1", "from 0 to"),
        ("train --data karate --model gcn --seed 1.5", "whole number"),
        ("train --data karate --model gcn --epoch 3", "--epochs"),
        ("train --data karate --model gcn --label club", "takes no node table or columns"),
        ("train --data karate", "--model"),
        ("fit", "train"),
        ("list --yaml", "--json"),
        ("--port 70000", "from 1 to 65535"),
        ("--label club", "--data FILE"),
        ("info missing.csv", "No such file"),
    ],
)
def test_a_slip_gets_one_line_that_says_what_is_allowed(run, arguments, allowed):
    with pytest.raises(SystemExit) as refusal:
        run(*arguments.split())
    assert allowed in refusal.value.code
    assert "\n" not in refusal.value.code


def test_a_port_in_use_is_refused(run):
    with socket.create_server(("127.0.0.1", 0)) as taken, pytest.raises(SystemExit, match="--port"):
        run("--port", taken.getsockname()[1])


def test_info_prints_the_receipt(run, files):
    edges, nodes = files
    receipt = json.loads(run("info", edges, "--nodes", nodes, "--label", "Side", "--json").out)
    assert (receipt["nodes"], receipt["undirected_pairs"], receipt["classes"]) == (34, 78, 2)
    assert receipt["directed"] is False
    text = run("info", edges, "--directed").out
    assert "directed: 34 nodes, 78 joined pairs" in text
    assert "undirected" not in text.splitlines()[0]


def test_a_doubt_is_told_by_every_way_in_with_what_settles_it(run, files):
    edges, nodes = files
    (doubt,) = json.loads(run("info", edges, "--nodes", nodes, "--json").out)["doubts"]
    assert "--label letter" in doubt
    assert doubt in run("info", edges, "--nodes", nodes).err
    train = ("train", "--model", "gcn", "--epochs", 1, "--data", edges, "--nodes", nodes)
    assert doubt in run(*train).err
    assert "Warning" not in run(*train, "--label", "side").err
    with pytest.warns(UserWarning, match="label='letter'") as caught:
        gnnviz.train(edges, "gcn", nodes=nodes, epochs=1)
    assert caught[0].filename == __file__
    ignored = json.loads(run("info", edges, "--nodes", nodes, "--ignore", "side", "--json").out)
    assert (ignored["choices"]["label"], ignored["doubts"]) == ("letter", [])


def test_a_score_on_communities_says_so(run, files):
    train = ("train", "--model", "gcn", "--epochs", 1, "--data")
    for data, detected in ((files[0], True), ("lesmis", True), ("karate", False)):
        assert ("detected communities" in run(*train, data).out) == detected
        assert json.loads(run(*train, data, "--json").out)["detected_communities"] is detected
        result = gnnviz.train(data, "gcn", epochs=1)
        assert ("detected communities" in repr(result)) == detected
        assert ("detected communities" in scores_at(result._run, 1)) == detected


def test_info_keeps_a_files_control_characters_off_the_terminal(run, tmp_path):
    path = tmp_path / "edges.csv"
    path.write_text("source,target,\x1b[2Jkind\na,b,x\nb,c,y\n")
    assert "\x1b" not in run("info", path).out


def test_a_file_trains_alike_from_the_command_and_the_library(run, files):
    edges, nodes = files
    flags = ["--data", edges, "--nodes", nodes, "--model", "gcn", "--epochs", 20, "--json"]
    by_label = {
        label: json.loads(run("train", *flags, "--label", label).out)["test"]
        for label in ("side", "letter")
    }
    assert by_label["side"] != by_label["letter"]
    assert by_label["side"] == gnnviz.train(edges, "gcn", nodes=nodes, label="side", epochs=20).test


def test_the_library_trains_on_a_networkx_graph():
    club = nx.karate_club_graph()
    result = gnnviz.train(club, "gcn", label="club")
    truth = [club.nodes[node]["club"] == "Officer" for node in club]
    assert (result.predictions == truth).mean() > 0.85
    assert any("one-hot" in note for note in result.notes)


def test_the_first_pages_need_no_torch_and_no_import_starts_a_thread():
    script = (
        "import sys, app, gnnviz.cli, gnnviz.figures.graph, gnnviz.session.focus;"
        "from gnnviz.ui.controls import editor, generator_menu, loader, save_menu;"
        "from gnnviz.ui.controls import example; from gnnviz.figures.example import Example;"
        "Example().payload();"
        "print(sorted({'torch', 'sklearn'} & set(sys.modules)));"
        "import importlib, pkgutil, threading, psutil;"
        "modules = pkgutil.walk_packages(gnnviz.__path__, 'gnnviz.');"
        "[importlib.import_module(m.name) for m in modules if m.name != 'gnnviz.__main__'];"
        "print(threading.active_count(), psutil.Process().children())"
    )
    printed = subprocess.run([sys.executable, "-c", script], capture_output=True, text=True)
    assert printed.stdout.splitlines() == ["[]", "1 []"], printed.stderr


def test_cross_validation_averages_the_folds(capsys, load_task):
    load_task("mutagenesis")
    main(["train", "--data=mutagenesis", "--model=mlp", "--epochs=1", "--cross-validate", "--json"])
    summary = json.loads(capsys.readouterr().out)
    assert [fold["settings"]["fold"] for fold in summary["folds"]] == list(range(1, 11))
    right = sum(23 * fold["test"]["accuracy"] for fold in summary["folds"])
    assert summary["test"]["accuracy"] == pytest.approx(right / 230)
    with pytest.raises(SystemExit, match="several folds"):
        main(["train", "--data=karate", "--model=mlp", "--cross-validate"])
