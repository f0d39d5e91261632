"""Models in a user's file: which they are, on the command line, and after a save."""

import csv
import gc
import json
import os
import pickle
import sys
from pathlib import Path

import pytest

import gnnviz
from gnnviz import GnnvizError, models
from gnnviz.cli import main
from gnnviz.models.own.from_file import specs_in
from gnnviz.models.own.served import Served
from gnnviz.models.own.source import Source, program_of
from gnnviz.storage.parcel import Parcel
from gnnviz.training import run_file
from gnnviz.training.experiment import Experiment

EXAMPLE = (Path(__file__).parents[2] / "examples" / "my_model.py").read_text(encoding="utf-8")
LINES = EXAMPLE.count("\n")
TRAIN = ["--data", "karate", "--epochs", "3", "--model-file", "my.py"]


@pytest.fixture(autouse=True)
def save(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)

    def save(text=EXAMPLE, name="my.py"):
        (path := tmp_path / name).parent.mkdir(exist_ok=True)
        path.write_text(text, encoding="utf-8")
        return path

    save()
    return save


@pytest.fixture
def run(capsys):
    def run(*arguments):
        main(arguments)
        return capsys.readouterr()

    return run


def specs(*paths):
    return specs_in([Source.read(path) for path in paths])


HELPERS = """
from torch.nn import Linear
from dataclasses import dataclass
@dataclass
class Config:
    a: "int" = 1
    b: int = 2
class _Hidden(MyNet): pass
class FocalLoss(nn.Module):
    def forward(self, given, wanted): ...
class Scale(nn.Module):
    def forward(self, x): ...
def mlp(a, b): return nn.Sequential(Linear(a, b))
def accuracy(a, b):
    open("called", "w").close()
    return nn.CrossEntropyLoss()(a, b)
"""
THREE = """
class Wide(MyNet):
    def __init__(self, features, hidden, outputs):
        super().__init__(features, outputs, hidden)
"""


@pytest.mark.parametrize(
    ("more", "names"),
    [
        (HELPERS, ["mynet"]),
        ("class Other(MyNet): pass", ["mynet", "other"]),
        ("def wide(a, b):\n    m = MyNet(a, b, 64)\n    return m.to('cpu')", ["mynet", "wide"]),
        (f"{THREE}def made(a, b): return Wide(a, 8, b)", ["mynet", "made"]),
        (THREE, ["mynet", "wide"]),
        ("__all__ = ['MeanLayer', 'torch']", ["meanlayer"]),
        (
            "class GCN(MyNet): pass\ndef gcn(a, b): return GCN(a, b)",
            ["mynet", "my-gcn", "my-gcn-2"],
        ),
        ("if __name__ == '__main__':\n    raise SystemExit", ["mynet"]),
        ("import argparse\nargparse.ArgumentParser().parse_args()", ["mynet"]),
    ],
)
def test_a_files_models(more, names, save):
    assert [spec.name for spec in specs(save("\ufeff" + EXAMPLE + more))] == names
    assert not Path("called").exists()


def test_training_at_the_top_level_is_skipped_with_what_follows_it(save, run):
    loop = """model = MyNet(3, 2)
def step(): model(None, None).backward()
for epoch in range(200): loss = step()
torch.save(model.state_dict(), "best.pt")
BASE = 4
WIDTH = 2 * BASE
class Later(MyNet):
    def __init__(self, a, b, hidden=WIDTH): super().__init__(a, b, hidden)
"""
    save(EXAMPLE + loop)
    printed = run("train", *TRAIN, "--model", "LATER")
    assert f"line {LINES + 3}, which was skipped" in printed.err
    assert printed.out.startswith("later on karate")
    assert not Path("best.pt").exists()


def test_train_gives_the_librarys_numbers_and_a_file_without_code(save, run):
    exec(EXAMPLE, names := {})
    expected = gnnviz.train("karate", names["MyNet"], epochs=3)
    save(EXAMPLE.replace("        h = self", "        print(1)\n        h = self") + "print(2)")
    printed = json.loads(run("train", *TRAIN, "--json", "--save", "a.gnnviz", *TRAIN[-2:]).out)
    assert printed["test"] == expected.test == gnnviz.open_run("a.gnnviz").test
    assert json.loads(run("list", "--json", *TRAIN[-2:]).out)["models"][0]["name"] == "mynet"
    assert "mynet" not in models.MODELS
    with pytest.raises(SystemExit, match="cannot be resumed, since its file holds no code"):
        run("train", "--resume", "a.gnnviz")


def test_a_built_in_name_means_the_files_model_and_says_so(save, run):
    save(EXAMPLE.replace("MyNet", "GCN"))
    printed = run("--model-file", "my.py", "train", *TRAIN[:4], "--model", "gcn", "--json")
    assert json.loads(printed.out)["model"] == "my-gcn"
    assert "not the built-in one" in printed.err
    run("sweep", *TRAIN, "--model", "gcn,my-gcn", "--seeds", "1", "--jobs", "1")
    assert [row["model"] for row in rows()] == ["gcn", "my-gcn"]


@pytest.mark.parametrize(
    ("text", "words"),
    [
        (EXAMPLE + "def broken(:", f"my.py, line {LINES + 1}: SyntaxError"),
        (EXAMPLE + "import nowhere", f"my.py, line {LINES + 1}: ModuleNotFoundError"),
        (EXAMPLE.replace("nn.Dropout(", "nn.Dropuot("), "my.py, line 31: AttributeError"),
        (EXAMPLE.replace("hidden: int = 16", "hidden"), "line 27, must be made from two counts"),
        (EXAMPLE + "class Other(MyNet): pass", "Choose a model with --model: mynet, other"),
        (EXAMPLE + "__all__ = ['Gone']", "names Gone, which it does not define"),
        ("import torch", "my.py defines no model"),
        (None, "Cannot read .*my.py"),
    ],
    ids=range(8),
)
def test_a_slip_is_told_in_one_line(text, words, save, run):
    save(text) if text else Path("my.py").unlink()
    with pytest.raises(SystemExit, match=words):
        run("train", *TRAIN)


def test_list_tells_of_a_broken_model(save, run):
    save(EXAMPLE + "def broken(a, b): return MyNett(a, b)")
    assert f"line {LINES + 1}: NameError" in run("list", *TRAIN[-2:]).err


def rows():
    with Path("sweep.csv").open(encoding="utf-8-sig") as file:
        return list(csv.DictReader(file))


def test_a_sweep_resumes_only_the_same_code(save, run):
    sweep = ["sweep", *TRAIN, "--seeds", "1", "--jobs", "1", "--vary", "loss", "--values", "hinge"]
    run(*sweep), run(*sweep)
    (first,) = rows()
    save(EXAMPLE.replace("= 16", "= 17"))
    summary = run(*sweep).out
    assert rows()[0] == first
    assert rows()[1]["code"] != first["code"] and rows()[1]["parameters"] != first["parameters"]
    assert "± 0.0000" in summary  # of one run


def test_a_model_travels_with_the_files_beside_it(save):
    save(EXAMPLE, "parts/mean.py"), save("from parts.mean import MyNet as Base", "json.py")
    (spec,) = specs(save("import json\nclass Net(json.Base): pass"))
    sent = pickle.dumps(spec())
    assert pickle.loads(sent) == spec()
    assert "parts" not in sys.modules
    for file in list(Path().rglob("*.py")):
        file.unlink()
    # As on a cluster, which has neither the files nor what they gave.
    package = spec.program().names["__package__"]
    assert package in sys.modules
    del spec
    program_of.cache_clear(), gc.collect()
    assert package not in sys.modules
    assert pickle.loads(sent).make(3, 2).first.own.in_features == 3


def test_every_save_is_loaded_and_a_fault_keeps_the_last_models(save, monkeypatch):
    monkeypatch.setattr(models, "MODELS", models.MODELS)
    monkeypatch.setattr("gnnviz.models.own.served._WRITING_SECONDS", 0)
    beside, served = save("WIDTH = 11", "sizes.py"), Served()
    served.start([path := save("import sizes\n" + EXAMPLE.replace("= 16", "= sizes.WIDTH"))])
    first, stamp = Experiment.of("karate", "mynet"), beside.stat().st_mtime_ns
    for width in (12, 13):  # of one size and one time, and put in the old one's place
        os.utime(new := save(f"WIDTH = {width}", "new"), ns=(stamp, stamp))
        new.replace(beside)
        served.refresh()
        assert models.find("mynet").make(3, 2).first.own.out_features == width
    assert first != Experiment.of("karate", "mynet")
    assert first.model.make(3, 2).first.own.out_features == 11
    assert first.model.title == "MyNet (version 1)"
    last = models.find("mynet")
    save("\nWIDTH = )", "sizes.py"), served.refresh()
    assert "sizes.py, line 2" in served.fault
    path.unlink(), served.refresh()
    assert "Cannot read" in served.fault and models.find("mynet") is last
    save(EXAMPLE.replace("MyNet", "GCN")), served.refresh()
    assert not served.fault and models.find("gcn") is models.BUILT_IN["gcn"]
    with pytest.raises(GnnvizError, match="Unknown model"):
        models.find("mynet")


@pytest.mark.parametrize("name", ["trap", "trap.py", "trap:Net", "trap.Net", "{}/trap.py"])
def test_a_run_file_that_names_code_runs_nothing(name, save, tmp_path, monkeypatch):
    monkeypatch.syspath_prepend(tmp_path)
    save("open('ran', 'w').close()", "trap.py")
    put = Parcel.put
    with monkeypatch.context() as patch:
        named = {"model": name.format(tmp_path)}
        patch.setattr(Parcel, "put", lambda p, v: put(p, {**v, **named} if "model" in v else v))
        gnnviz.train("karate", "mlp", epochs=0).save("a.gnnviz")
    with pytest.raises(GnnvizError, match="Unknown model"):
        run_file.opened(Path("a.gnnviz").read_bytes())
    assert not Path("ran").exists()
