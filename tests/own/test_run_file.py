"""A watched run in a file: all that it showed, and no model."""

import json
import zipfile
from pathlib import Path

import numpy as np
import pytest
import torch

import gnnviz
from gnnviz import GnnvizError
from gnnviz.storage.parcel import Parcel, unpacked
from gnnviz.training import run_file
from tests.own.zoo import Net, karate, trained

RELEASED = Path(__file__).parents[1] / "released"


@pytest.fixture(scope="module")
def both(tmp_path_factory):
    model, data, file = Net(), karate(), tmp_path_factory.mktemp("own") / "run.gnnviz"
    run = gnnviz.watch(model, data)
    trained(model, data, lambda m: m(data.x, data.edge_index), 5, lambda loss: run.log(loss=loss))
    run.save(file)
    return run, gnnviz.open_run(file), file


def test_it_gives_what_the_run_gave(both):
    run, opened, file = both
    assert zipfile.ZipFile(file).namelist() == ["gnnviz.json", "arrays.safetensors"]
    assert (opened.history, opened.to_dict()) == (run.history, run.to_dict())
    for epoch in (0, 4, None):
        for member in ("logits", "activations", "depth", "response"):
            np.testing.assert_equal(getattr(opened, member)(epoch), getattr(run, member)(epoch))
        torch.testing.assert_close(opened.state_dict(epoch), run.state_dict(epoch), rtol=0, atol=0)
    assert opened.views == ["training", "embeddings", "filters", "depth"]
    for view in opened.views:
        options = {"method": "PCA", "tab": "epochs"} if view == "embeddings" else {}
        np.testing.assert_equal(opened.show(view, **options).data, run.show(view, **options).data)
    opened.save(again := file.with_name("again.gnnviz"))
    assert again.read_bytes() == file.read_bytes()


@pytest.mark.parametrize(
    "act",
    [
        lambda run: run.show("equation"),
        lambda run: run.show("what-if"),
        lambda run: run.influence(0),
        lambda run: run.what_if(add=[(0, 9)]),
        lambda run: run.depth(3),
    ],
)
def test_what_needs_the_model_says_so(both, act):
    with pytest.raises(GnnvizError, match="needs the live model"):
        act(both[1])


@pytest.mark.parametrize(
    ("name", "value", "words"),
    [
        ("version", 2, "Upgrade gnnviz"),
        ("best_epoch", 9, "damaged"),
        ("history", [{"logged": {"loss": "low"}}], "damaged"),
        ("epoch 5/layers", ["**Hidden**", "Output layer"], "damaged"),
        ("epoch 5/layers/1", np.zeros((34, 9), np.float32), "damaged"),
        ("epoch 5/depth/0", np.zeros((2, 2, 2)), "damaged"),
    ],
)
def test_an_altered_file_is_refused(both, name, value, words, tmp_path):
    with unpacked(both[2].read_bytes(), "It") as parcel:
        assert f"recording/{name}" in parcel
        altered = Parcel(parcel.entries | {f"recording/{name}": value}).packed()
    (tmp_path / "run.gnnviz").write_bytes(altered)
    with pytest.raises(GnnvizError, match=words):
        gnnviz.open_run(tmp_path / "run.gnnviz").depth()


def test_a_title_in_a_file_stays_plain(both):
    with unpacked(both[2].read_bytes(), "It") as parcel:
        altered = Parcel(parcel.entries | {"recording/title": "![x](http://127.0.0.1/)"}).packed()
    assert run_file.opened(altered).experiment.model.title == "x-http-127-0-0-1"


def test_the_version_1_file_opens_whole():
    run = gnnviz.open_run(RELEASED / "watched-v1.gnnviz")
    found = {
        "logits": run.logits(3)[0].tolist(),
        "hidden": run.activations()["Hidden layer 1"][0].tolist(),
        "rank": run.depth()["rank"].tolist(),
        "gain": run.response()["gain"][:4].tolist(),
        "radius": run.show("convergence").data["radius"].tolist(),
        "history": run.history,
    }
    assert found == json.loads((RELEASED / "watched-v1.json").read_text())
    assert all(run.show(view).data for view in ("training", "filters", "depth"))
    assert "\nEpoch: " in (text := repr(run.show("convergence", tab="report"))).split("Verdict")[0]
    assert "oscillating with period 2" in text
