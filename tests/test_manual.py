import re
import shlex
from pathlib import Path

import pytest

import gnnviz
from gnnviz import cli
from gnnviz.datasets import DATASETS
from gnnviz.figures import example
from gnnviz.lessons.files import BUILT_IN, lessons_in
from gnnviz.models import MODELS
from gnnviz.sweeps.papers import FIGURES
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


def test_the_readme_leads_to_every_page():
    """`make site` checks the links of the other pages."""
    paths = re.findall(r'(?:\]\(|src=")([\w./-]+)[)"]', PAGES[ROOT / "README.md"])
    linked = {ROOT / path for path in paths}
    assert [path for path in linked if not path.exists()] == []
    assert PAGES.keys() - linked == {ROOT / "README.md", ROOT / "docs" / "index.md"}


def test_the_readmes_two_lines_are_those_of_the_example_that_is_run():
    (lines,), whole = blocks("README.md", "py"), blocks("docs/your-model.md", "python")[0]
    assert [line.partition("  #")[0] in whole for line in lines.splitlines()] == [True, True]


def test_the_published_figures_are_counted_rightly():
    recalled = sum(figure.recalled for figure in FIGURES)
    readme, results = PAGES[ROOT / "README.md"], PAGES[ROOT / "docs" / "results.md"]
    assert re.search(
        rf"\[{len(FIGURES)} published figures.*of which {recalled} are recalled", readme
    )
    table = results[results.index("| Paper |") :].partition("\n\n")[0].splitlines()[2:]
    assert (len(table), sum(bool(re.search(r"\d\* ", row)) for row in table)) == (
        len(FIGURES),
        recalled,
    )


@pytest.mark.parametrize("name", MODELS)
def test_a_models_idea_and_equation_are_those_of_the_app(name):
    spec = MODELS[name]
    section = PAGES[ROOT / "docs" / "models.md"].partition(f"### {spec.title}\n\n")[2]
    idea, equation, source = section.split("\n\n")[:3]
    assert (idea, equation) == (spec.summary, f"$$\n{spec.equation}\n$$")
    assert source.endswith(f'"{spec.title}") · `{name}` · {spec.paper}')
    assert f"model={name}&" in source or name == example.MODEL


def test_the_course_has_every_lesson_once():
    rows = re.findall(
        r"\| \[(.*)\]\(.*lesson=(.*)\) \| (\d+) \| (.*) \|", PAGES[ROOT / "docs/course.md"]
    )
    built_in = lessons_in(BUILT_IN)[0].values()
    assert sorted(rows) == sorted((e.title, e.name, str(e.minutes), e.summary) for e in built_in)


def test_the_worked_example_has_the_networks_numbers():
    text = PAGES[ROOT / "docs" / "what-is-a-gnn.md"].replace("−", "-")
    values = example.Example().payload().values
    features, mean, weighted, bent, *_, chances, _ = (stage["values"] for stage in values["stages"])
    for column in features[0].T:
        assert " | ".join(f"{hours:g}" for hours in column) in text
    dan = values["names"].index("Dan")
    assert "| **{:g}** | **{:g}** |".format(*mean[0, dan]) in text
    for row in (weighted[0, dan], bent[0, dan]):
        assert "{:g}, {:g} and {:g}".format(*row.round(2)) in text
    assert f"a chance of {chances[0, dan, 0]:.0%} for the team" in text
    assert f"the team is {chances[-1, dan, 0]:.0%}, and all eight" in text
    assert chances[-1].argmax(1).tolist() == list(values["targets"])


def test_every_name_is_documented():
    parameters = [key for spec in MODELS.values() for key in spec.params()]
    for page, names in (("data", DATASETS), ("models", [*MODELS, *parameters, *Training.params()])):
        text = PAGES[ROOT / "docs" / f"{page}.md"]
        assert [name for name in names if not re.search(f"`{name}[`=]", text)] == []
