import re
import shlex
from pathlib import Path

import pytest

import gnnviz
from gnnviz import cli
from gnnviz.datasets import DATASETS
from gnnviz.models import MODELS
from gnnviz.training.experiment import Training

ROOT = Path(__file__).parents[1]
PAGES = {
    page: page.read_text(encoding="utf-8") for page in [ROOT / "README.md", *ROOT.glob("docs/*.md")]
}


def blocks(page, language):
    return re.findall(rf"```{language}\n(.*?)```", PAGES[ROOT / page], re.DOTALL)


@pytest.fixture(autouse=True)
def in_an_empty_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


@pytest.mark.parametrize(
    ("page", "printed"),
    [
        ("README.md", "oscillating with period 2"),
        ("docs/getting-started.md", "oscillating with period 2"),
        ("docs/command.md", "'club'"),
        ("docs/notebooks.md", "(34, 2)"),
        ("docs/your-model.md", "Epoch 30 of 30"),
    ],
)
def test_python_examples_run(page, printed, capsys, load_task):
    load_task("cora")
    for block in blocks(page, "python"):
        exec(block, {})
    assert printed in capsys.readouterr().out


@pytest.mark.parametrize(
    "page", ["README.md", *(f"docs/{p}.md" for p in ("command", "comparing", "files", "sharing"))]
)
def test_commands_run(page, load_task, capsys):
    load_task("cora"), load_task("mutag")
    Path("edges.csv").write_text("from,to\nAnn,Bob\nBob,Cy\nCy,Di\n")
    Path("people.csv").write_text("id,team\nAnn,red\nBob,red\nCy,blue\nDi,blue\n")
    lines = re.findall(r"^gnnviz (\w.*)", "".join(blocks(page, "sh")), re.MULTILINE)
    assert lines
    for line in lines:
        shortened = ["--epochs", "2"] * ("--cross-validate" in line)
        assert not cli.main([*shlex.split(line, comments=True), *shortened]), line
        assert capsys.readouterr().out, line


def test_the_model_that_is_added_learns(monkeypatch):
    (source,) = blocks("docs/adding-a-model.md", "python")
    exec(source, names := {"__name__": "gnnviz.models"})
    monkeypatch.setitem(MODELS, "sgc", names["SGC"])
    spread, blind = (gnnviz.train("karate", "sgc", params={"order": k}) for k in (3, 0))
    assert spread.test["accuracy"] > 0.85 > blind.test["accuracy"]


def test_links_lead_somewhere():
    for page, text in PAGES.items():
        for path, anchor in re.findall(r"\]\(([\w./-]*)#?([\w-]*)\)", text):
            target = (page.parent / path).resolve() if path else page
            assert target.exists(), (page.name, path)
            if anchor:
                titles = re.findall(r"^#+ (.*)", PAGES[target], re.MULTILINE)
                assert anchor in [title.lower().replace(" ", "-") for title in titles]


def test_every_name_is_documented():
    parameters = [key for spec in MODELS.values() for key in spec.params()]
    for page, names in (("data", DATASETS), ("models", [*MODELS, *parameters, *Training.params()])):
        text = PAGES[ROOT / "docs" / f"{page}.md"]
        assert [name for name in names if not re.search(f"`{name}[`=]", text)] == []
