import csv
import io
import re
import zipfile

import pytest

import gnnviz
from gnnviz import datasets
from gnnviz.cli import main
from gnnviz.errors import GnnvizError
from gnnviz.folders import APP
from gnnviz.lessons.answers import Answer, hand_in
from gnnviz.lessons.files import VARIABLE, lessons
from gnnviz.lessons.measures import Measures
from gnnviz.lessons.outcome import Outcome, outcome

LESSONS, FAULTS = lessons()
STEPS = {f"{name}-{n}": s for name, one in LESSONS.items() for n, s in enumerate(one.steps, 1)}
# The choice that each step's explanation is written for.
RIGHT = {
    "messages": "ccc",
    "contraction": "bacb",
    "gradients": "bc",
    "frequencies": "ccc",
    "filters": "cbb",
    "smoothing": "bbbb",
    "spatial": "cab",
    "trees": "ccaa",
    "tsne": "bcc",
}
MANUAL = (APP / "docs" / "teaching.md").read_text(encoding="utf-8")
(EXAMPLE,) = re.findall(r"```toml\n(.*?)```", MANUAL, re.DOTALL)


def own(folder, monkeypatch, text):
    (folder / "10 My Depth.TOML").write_bytes(text if isinstance(text, bytes) else text.encode())
    monkeypatch.setenv(VARIABLE, str(folder))
    return lessons()


def test_there_are_nine_and_all_work_offline():
    assert (len(LESSONS), FAULTS) == (9, [])
    places = [place for step in STEPS.values() for place in (step.before, step.after)]
    assert not any(datasets.find(dict(place.query)["data"]).downloaded for place in places)


def test_the_manuals_lesson_works_as_notepad_saves_it(tmp_path, monkeypatch):
    text = EXAMPLE.replace("title =", "Title =").replace("\n", "\r\n").encode("utf-8-sig")
    found, faults = own(tmp_path, monkeypatch, text)
    assert (list(found)[9:], faults) == (["my-depth"], [])
    assert outcome(found["my-depth"].steps[0]).right == ("More nodes",)


def test_a_lessons_figures_are_those_that_the_pictures_draw():
    link = {"Data": "Karate", "model": "gnn-linear", "epochs": "9", "node": "17", "method": "PCA"}
    measures, result = Measures(link), gnnviz.train("karate", "gnn-linear", epochs=9)
    starts, contraction, solvers = (
        result.show("fixed-point", tab=tab).data for tab in ("starts", "contraction", "solvers")
    )
    assert measures.start_gap == starts["final_gap"]
    assert measures.radius == abs(contraction["eigenvalues"][0])
    assert (measures.gradient_error.adjoint[solvers["steps"]] == solvers["adjoint"]).all()
    assert measures.reached == (result.show("influence", node="17").data["Prediction"] > 0).sum()


def test_the_manual_lists_every_measure():
    assert [
        m for m in vars(Measures) if m[0] != "_" and not re.search(rf"`{m}[`\[.]", MANUAL)
    ] == []


@pytest.mark.parametrize(
    ("old", "new", "words"),
    [
        ("question =", "qestion =", "Step 1: Unknown key 'qestion'"),
        ("/inspect", "/inspekt", "Unknown page"),
        ("data=karate&", "", "needs data="),
        ("[[step]]", "[step]", "'step' must be a list"),
        ('summary = "', "summary = ", "line 2"),
    ],
)
def test_a_faulty_lesson_is_named_and_the_others_stay(tmp_path, monkeypatch, old, new, words):
    found, (fault,) = own(tmp_path, monkeypatch, EXAMPLE.replace(old, new))
    assert words in fault
    assert found == LESSONS
    with pytest.raises(SystemExit, match="My Depth"):
        main(["--lessons", str(tmp_path)])


@pytest.mark.parametrize("wrong", ["after.reachd", "after._task", "open('x')"])
def test_a_condition_knows_only_the_measures(tmp_path, monkeypatch, wrong):
    found, _ = own(tmp_path, monkeypatch, EXAMPLE.replace('"after.reached', f'"{wrong}'))
    with pytest.raises(GnnvizError, match="failed"):
        outcome(found["my-depth"].steps[0])


def test_answers_are_handed_in_as_text():
    answers = {("messages", 2): Answer("8", "=1+1", True, Outcome(("12",), "", ()))}
    with zipfile.ZipFile(io.BytesIO(hand_in(LESSONS, answers, b"run"))) as archive:
        (row,) = csv.DictReader(io.StringIO(archive.read("answers.csv").decode("utf-8-sig")))
        assert archive.read("run.gnnviz") == b"run"
    assert [row[key] for key in ("step", "reason", "found", "right")] == ["2", "'=1+1", "12", "no"]
