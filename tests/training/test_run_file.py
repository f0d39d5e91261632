import csv
import io
import json
import runpy
import zipfile
from pathlib import Path

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from safetensors.numpy import load, save

import gnnviz
from gnnviz import atomic, datasets
from gnnviz.analysis.exports import activations, predictions
from gnnviz.analysis.network import Network
from gnnviz.datasets import linked, stored
from gnnviz.datasets.built_in.generators import BlockModel, ErdosRenyi
from gnnviz.errors import GnnvizError
from gnnviz.loading.imported import import_file
from gnnviz.models.parts.trees import TreeSpec
from gnnviz.storage.parcel import Parcel, unpacked
from gnnviz.training import exports, run_file
from gnnviz.training.experiment import Experiment
from gnnviz.training.run import Run
from tests.models.building import ON_ANY_GRAPH, named

RELEASED = Path(__file__).parents[1] / "released"
OFFLINE = [name for name, dataset in datasets.DATASETS.items() if not dataset.downloaded]


def begun(data, model, **settings):
    return Run(Experiment.of(data, model, settings), datasets.load(data))


def assert_same(run, other):
    assert (run.history, run.best_epoch, run.ending) == (
        other.history,
        other.best_epoch,
        other.ending,
    )
    np.testing.assert_equal(run.snapshots.by_epoch, other.snapshots.by_epoch)


@pytest.fixture(scope="module")
def saved():
    run = begun("karate", "gcn", epochs=3)
    run.finish()
    return run_file.packed(run)


def altered(data, change):
    with zipfile.ZipFile(io.BytesIO(data)) as archive:
        header, arrays = (
            json.loads(archive.read("gnnviz.json")),
            load(archive.read("arrays.safetensors")),
        )
    change(header, arrays)
    with zipfile.ZipFile(out := io.BytesIO(), "w", zipfile.ZIP_DEFLATED) as archive:
        archive.writestr("gnnviz.json", json.dumps(header))
        archive.writestr("arrays.safetensors", save(arrays))
    return out.getvalue()


@pytest.mark.parametrize(
    ("data", "model", "settings"),
    [
        *(("karate", name, {}) for name in ON_ANY_GRAPH),
        *(("toy-sentiment", name, {"subset": 40}) for name in named(TreeSpec)),
        ("karate", "vgae", {}),
        ("karate", "gcn", {"optimiser": "rprop", "split": "thirds"}),
        ("karate", "gcn", {"patience": 2, "learning_rate": 5}),
        ("toy-bond-count", "gin", {"fold": 2, "optimiser": "adagrad"}),
        ("bridges", "dcnn", {}),
    ],
)
def test_a_resumed_run_equals_an_unbroken_one(data, model, settings):
    unbroken, broken = (begun(data, model, epochs=5, seed=3, **settings) for _ in range(2))
    unbroken.finish()
    broken.step()
    broken.advance()  # saved in the middle of an epoch
    resumed = run_file.opened(run_file.packed(broken)).resumed()
    assert resumed.epoch == 2
    resumed.finish()
    assert_same(resumed, unbroken)


def test_the_library_saves_opens_and_trains_on(tmp_path):
    gnnviz.train("karate", "gcn", epochs=300).save(file := tmp_path / "a.gnnviz")
    opened, whole = gnnviz.open_run(file), gnnviz.train("karate", "gcn", epochs=600)
    assert_same(opened.resume(600)._run, whole._run)
    assert opened.epochs == 300
    with pytest.raises(GnnvizError, match="at epoch 300"):
        opened.resume(10)


def test_word_vectors_travel_in_the_file(tmp_path, monkeypatch):
    (tmp_path / "v.txt").write_text("good 1 2\nbad -1 0.5\nnot 0 3\n")
    monkeypatch.setenv("GNNVIZ_VECTORS", str(tmp_path / "v.txt"))
    result = gnnviz.train("toy-sentiment", "lstm", params={"vectors": "given"}, epochs=1, subset=30)
    result.save(tmp_path / "a.gnnviz")
    monkeypatch.delenv("GNNVIZ_VECTORS")
    assert (gnnviz.open_run(tmp_path / "a.gnnviz").predictions == result.predictions).all()


@pytest.mark.parametrize("name", [*OFFLINE, "cora", "mutag", "sick"])
def test_every_kind_of_task_comes_back_bit_for_bit(name, load_task):
    stored.store(task := load_task(name), parcel := Parcel())
    with unpacked(parcel.packed(), "It") as found:
        back = stored.restore(found)
    assert back.graph.fingerprint == task.graph.fingerprint
    assert back.graph.features.dtype == task.graph.features.dtype
    assert not (back.graph.features != task.graph.features).sum()
    assert stored.digest(back) == stored.digest(task)


@pytest.mark.parametrize(
    ("change", "words"),
    [
        (lambda h, a: h.update(version=2), "version 2.*Upgrade"),
        (lambda h, a: h.update(model="gnn-2040"), "newer gnnviz"),
        (lambda h, a: h["settings"].update({"model.hidden": 5}), "weights and its settings"),
        (lambda h, a: h["history"][1].pop("test"), "history"),
        (lambda h, a: h.update(snapshots=[0, 9]), "damaged at 'snapshots'"),
        (lambda h, a: h.update(padding="x" * 70_000_000), "too large"),
        (lambda h, a: a["task/graph/edges"].fill(34), "task/graph/edges"),
        (lambda h, a: a["task/graph/columns"].fill(-1), "task/graph/columns"),
        (lambda h, a: a["noise"].fill(0), "random state"),
        (lambda h, a: a.update({f"optimiser/{h['optimiser'][1]}": np.ones(2)}), "optimiser"),
    ],
)
def test_a_faulty_file_is_refused_with_its_cause(saved, change, words):
    with pytest.raises(GnnvizError, match=words):
        run_file.opened(altered(saved, change)).resumed()


def test_no_missing_or_mistyped_entry_gives_a_traceback(saved):
    with unpacked(saved, "It") as parcel:
        names = list(parcel.entries)
    refused = 0
    for name in names:
        for value in (None, "x", [], [[1]], -1, {}):

            def change(header, arrays, name=name, value=value):
                arrays.pop(name, None)
                header[name] = value

            try:
                run_file.opened(altered(saved, change)).resumed().finish()
            except GnnvizError:
                refused += 1
    assert refused > 5 * len(names)


@given(st.floats(0, 1, exclude_max=True))
def test_a_cut_or_a_flipped_bit_never_changes_a_run_silently(saved, share):
    place, flipped = int(share * len(saved)), bytearray(saved)
    flipped[place] ^= 4
    with pytest.raises(GnnvizError, match=r"damaged|not a run file"):
        run_file.opened(saved[:place])
    try:
        run = run_file.opened(bytes(flipped)).resumed()
    except GnnvizError:
        return
    assert_same(run, run_file.opened(saved).resumed())


def test_a_failed_write_leaves_the_earlier_file(tmp_path, monkeypatch):
    atomic.write(file := tmp_path / "a", b"old")

    def full(_):
        raise OSError(28, "No space left on device")

    monkeypatch.setattr("os.fsync", full)
    with pytest.raises(GnnvizError, match="No space"):
        atomic.write(file, b"new")
    assert [path.read_bytes() for path in tmp_path.iterdir()] == [b"old"]


def test_a_link_holds_200_nodes_with_their_features():
    task = BlockModel(nodes=200).generate()
    text = linked.text_of(task)
    assert len(text) < 8000
    runs = [Run(Experiment.of("", "gcn", {"epochs": 3}), t) for t in (task, linked.task_of(text))]
    for run in runs:
        run.finish()
    assert_same(*runs)
    assert not linked.text_of(ErdosRenyi(200, 0.5).generate()).startswith(linked.TOO_LARGE)
    assert linked.text_of(BlockModel(nodes=201).generate()).startswith(linked.TOO_LARGE)
    for bad in (text[:-40], text[:-41], "é", "x"):
        with pytest.raises(GnnvizError, match="link is damaged or cut short"):
            linked.task_of(bad)


def test_the_version_1_file_opens_and_trains_on_as_it_did():
    expected = json.loads((RELEASED / "expected-v1.json").read_text())
    opened = gnnviz.open_run(RELEASED / "run-v1.gnnviz")
    assert opened.to_dict()["settings"].items() >= expected["settings"].items()
    assert (opened.epochs, opened.predictions.tolist()) == (6, expected["predictions"])
    losses = [row["train"]["loss"] for row in opened.resume(12).history]
    assert losses == pytest.approx(expected["losses"], rel=1e-4)


def rows(table):
    return list(csv.DictReader(io.StringIO(table.decode("utf-8-sig"))))


def test_tables_hold_the_run_and_keep_names_as_text():
    task = import_file(
        b"a,b\n=1+1,b\nb,c\nc,@d\n", "g.csv", b"id,class\n=1+1,+x\nb,+x\nc,y\n@d,y\n"
    ).task
    run = Run(Experiment.of("", "gcn", {"epochs": 4, "model.hidden": 3}), task)
    run.finish()
    network = Network.at(run, 4)
    losses = [float(row["train_loss"]) for row in rows(exports.metrics(run))]
    assert losses == [row["train"]["loss"] for row in run.history]
    found = {row["node"]: row["true"] for row in rows(predictions(network))}
    assert found.items() >= {"'=1+1": "'+x", "'@d": "y"}.items()
    units = [row["hidden layer 1 unit 3"] for row in rows(activations(network))]
    assert (np.array(units, dtype=np.float32) == network.layers["Hidden layer 1"][:, 2]).all()


@pytest.mark.parametrize("name", ["karate", "mine"])
def test_the_script_repeats_the_run(name, tmp_path, monkeypatch):
    run = Run(Experiment.of(name, "gat", {"epochs": 4, "seed": 7}), datasets.load("karate"))
    run.finish()
    monkeypatch.chdir(tmp_path)
    Path("run.py").write_text(exports.script(run.experiment))
    Path(exports.RUN_FILE).write_bytes(run_file.packed(run))
    assert runpy.run_path("run.py")["result"].history == run.history
