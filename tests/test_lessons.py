import csv
import io
import json
import re
import subprocess
import sys
import zipfile
from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest
import torch
from hypothesis import given
from hypothesis import strategies as st

import gnnviz
from gnnviz import datasets
from gnnviz.cli import main
from gnnviz.errors import GnnvizError
from gnnviz.folders import APP
from gnnviz.lessons.answers import Answers
from gnnviz.lessons.files import VARIABLE, lessons
from gnnviz.lessons.judging import judge
from gnnviz.lessons.measures import Measures
from gnnviz.lessons.outcome import Outcome, outcome
from gnnviz.lessons.proofreading import SCORES, proofread
from gnnviz.lessons.typed_numbers import readings
from gnnviz.training.objective import Classification, Regression, Relatedness
from gnnviz.training.ranking import ranking_scores

LESSONS, FAULTS = lessons()
STEPS = {f"{name}-{n}": s for name, one in LESSONS.items() for n, s in enumerate(one.steps, 1)}
RELEASED = Path(__file__).parent / "released"
MANUAL = (APP / "docs" / "teaching.md").read_text(encoding="utf-8")
(EXAMPLE,) = re.findall(r"```toml\n(.*?)```", MANUAL, re.DOTALL)
FIRST_STEP = "[[step]]".join(EXAMPLE.split("[[step]]")[:2]).replace("recap =", "#")


def right_choice(step):
    """Every other one has a reply."""
    (right,) = (choice for choice, _ in step.choices if choice not in dict(step.replies))
    return right


def own(folder, monkeypatch, text):
    (folder / "10 My Depth.TOML").write_bytes(text if isinstance(text, bytes) else text.encode())
    monkeypatch.setenv(VARIABLE, str(folder))
    return lessons()


def test_ours_have_no_faults_and_all_work_offline():
    assert FAULTS == []
    places = [place for step in STEPS.values() for place in (step.before, step.after)]
    assert not any(datasets.find(dict(place.query)["data"]).downloaded for place in places)


@pytest.mark.parametrize("lesson", LESSONS.values(), ids=LESSONS)
def test_ours_explain_before_they_ask_and_end_with_a_recap(lesson):
    assert lesson.steps[-1].title == "Recap"
    assert lesson.picture, f"Run: python -m docs.lesson_cards {lesson.name}"
    assert lesson.picture.with_stem(f"{lesson.picture.stem}-dark").is_file()
    for step in lesson.questions.values():
        assert len(step.text.split()) >= 35, step.title
        assert right_choice(step) if step.choices else "other" in dict(step.replies)


def test_released_links_lead_to_the_same_questions():
    text = (RELEASED / "lesson-steps-v1.json").read_text(encoding="utf-8")
    for name, steps in json.loads(text.replace("can sway", "can influence")).items():
        now = LESSONS[name].steps[: len(steps)]
        assert [{"question": s.question, "right": right_choice(s)} for s in now] == steps


def test_a_file_of_version_1_opens_as_it_did(tmp_path, monkeypatch):
    found, faults = own(tmp_path, monkeypatch, (RELEASED / "lesson-v1.toml").read_bytes())
    _, step, _ = found["my-depth"].steps
    assert (faults, step.before.get("hide")) == ([], "data,model,share")
    assert outcome(step).right == ("12",)
    assert outcome(step).explanation.startswith(
        "12 nodes, up from 5: all that lie within two hops."
    )


def test_a_file_of_version_2_replies_compares_and_recaps(tmp_path, monkeypatch):
    found, faults = own(tmp_path, monkeypatch, (RELEASED / "lesson-v2.toml").read_bytes())
    chosen, typed, read, recap = (lesson := found["my-depth"]).steps
    assert (faults, lesson.group, lesson.minutes) == ([], "Week 3", 4)
    assert (list(lesson.questions), recap.before) == ([1, 2], read.after)
    assert read.before.get("hide") == "data,model,share,tabs,caption,options"

    result = outcome(chosen)
    assert result.compared[0] == ("Nodes in reach", "6", "18")  # networkx's balls of 2 and 3 hops
    assert judge(result, "More nodes") == (True, "As you predicted.", "")
    assert judge(result, "No change").reply.startswith("The third layer")

    result = outcome(typed)
    assert json.loads(json.dumps(result))[0] == ["9%"]
    for text in ("3/34", "0,09", "9 %", "9", "8.8"):
        assert judge(result, text).right, text
    assert judge(result, "6%") == (
        False,
        "Not as you predicted. The answer: 9%.",
        typed.replies[0][1],
    )
    for text in ("0.9", "-9%", "9%%", "nine", ""):
        assert judge(result, text)[::2] == (False, "Count the rows of the table."), text


@pytest.mark.parametrize(
    ("texts", "numbers"),
    [
        ("0.5|0,5|.5| ,5 |1/2|1 / 2|50%|50 %|½|5e-1|+0.50|= 0.5|０.５", [0.5]),
        ("-1.5|−1,5|-3/2|-1 1/2|-1½|- 150%", [-1.5]),
        ("1,234.5|1.234,5|1 234,5|1'234.5", [1234.5]),
        ("1,500|1.500", [1.5, 1500]),
        ("0,500", [0.5]),
        ("|.|-|%|one|1/0|1/2/3|1,2,3|nan|inf|1e999|1_0|2²|--1|" + "1" * 41, []),
    ],
)
def test_numbers_are_read_as_people_type_them(texts, numbers):
    for text in texts.split("|"):
        assert readings(text) == pytest.approx(numbers), text


@given(st.text("0123456789.,/ %-e½", max_size=8))
def test_nothing_typed_raises(text):
    assert all(np.isfinite(readings(text)))


def test_the_first_lesson_is_checked_without_torch():
    code = (
        "import sys; from gnnviz.lessons import files, outcome;"
        "first = next(iter(files.lessons()[0].values()));"
        "found = [outcome.outcome(step).right for step in first.questions.values()];"
        "print(first.name, found[0], 'torch' in sys.modules)"
    )
    printed = subprocess.check_output([sys.executable, "-c", code], cwd=APP, text=True)
    assert printed.strip() == "network ('2.5',) False"  # (5 + 3 + 1 + 1) / 4


def test_a_student_goes_on_with_the_reading_before_the_first_open_question():
    lesson, answers = LESSONS["network"], Answers()
    visited = [answers.next_step(lesson)]
    for step in lesson.questions.values():
        answers.to(lesson, step).outcome = Outcome((), "", ())
        visited.append(answers.next_step(lesson))
    assert visited == [1, 3, 4, 5, 6, 1]


def test_the_manuals_lesson_works_as_notepad_saves_it(tmp_path, monkeypatch):
    text = EXAMPLE.replace("title =", "Title =").replace("\n", "\r\n").encode("utf-8-sig")
    found, faults = own(tmp_path, monkeypatch, text)
    assert (list(found)[len(LESSONS) :], faults) == (["my-depth"], [])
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


def test_measures_are_of_the_links_epoch_and_graph():
    link = {"data": "karate", "model": "gcn", "epochs": "5"}
    history = gnnviz.train("karate", "gcn", epochs=5).history
    assert Measures(link | {"epoch": "1"}).test == history[1]["test"]
    assert Measures(link | {"pause": "2"}).train == history[2]["train"]
    link = {"data": "toy-sentiment", "model": "bag-of-words", "epochs": "0", "subset": "6"}
    logits = gnnviz.train("toy-sentiment", "bag-of-words", epochs=0, subset=6).logits()
    chances = torch.tensor(logits[3]).softmax(dim=0).tolist()
    assert Measures(link | {"item": "4"}).chances == pytest.approx(chances, abs=1e-6)


@pytest.mark.parametrize(
    ("moment", "change", "epoch"),
    [("epoch=7", "node=1", "7"), ("epoch=7", "seed=1", ""), ("epoch=7&pause=7", "seed=1", "7")],
)
def test_another_run_has_its_own_kept_epoch(tmp_path, monkeypatch, moment, change, epoch):
    text = EXAMPLE.replace("epochs=50", moment).replace("model.layers=3", change)
    assert own(tmp_path, monkeypatch, text)[0]["my-depth"].steps[0].after.get("epoch") == epoch


def test_a_link_may_be_the_home_page_and_a_try_only_a_path(tmp_path, monkeypatch):
    text = FIRST_STEP.replace("/inspect", "http://host:8501/").replace("model.layers=3", "/train")
    (step,) = own(tmp_path, monkeypatch, text)[0]["my-depth"].steps
    assert (step.before.page, step.after.page) == ("network", "train")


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
        ('summary = "', "summary = ", "line 3"),
        ('"after.reached >', '"after.reachd >', "Unknown measure 'reachd'"),
        ('"after.reached >', '"after._task >', "Unknown measure '_task'"),
        ('"after.reached >', '"afterr.reached >', "Unknown name 'afterr'"),
        ('"after.reached >', "\"open('x') >", "Unknown name 'open'"),
        ('"after.reached >', '"after.embedding.layer.silhouete >', "Choose from: silhouette"),
        ('"after.reached >', '"after.gradient_error.ajoint[1] >', "Unknown measure 'ajoint'"),
        ("reached == 6", "reached = 6", "In 'before.reached = 6': invalid syntax"),
        ("reached == 6", "reached in [6]", "cannot hold '[6]'"),
        ("<<after.reached", "<<after.Reached", "Unknown measure 'Reached'"),
        ("'accuracy'", "'acuracy'", "Unknown score 'acuracy'"),
        (":.0%", ":percent", "not a format"),
        ("data=karate", "data=karat", "Unknown data set"),
        ("data=karate", "graph=abc", "The graph in the link"),
        ("model=gcn", "model=gnc", "Unknown model"),
        ("model=gcn&epochs", "epocs", "Unknown setting 'epocs'"),
        ("view=influence", "view=influense", "Unknown view"),
        ("view=influence", "hide=all", "Unknown control"),
        ("model.layers=3", "model.layers=-1", "layers must be"),
        ('= "reached"', '= "reachd"', "Unknown measure 'reachd'"),
        ("passes on", "<<after.x>>", "Unknown measure 'x'"),
        ("passes on", r"$\frac{1}{2}$", "has lost a backslash"),
        ("can influence", r"$2 \times 3$", "has lost a backslash"),
    ],
)
def test_a_faulty_lesson_is_named_and_the_others_stay(tmp_path, monkeypatch, old, new, words):
    found, (fault,) = own(tmp_path, monkeypatch, FIRST_STEP.replace(old, new))
    assert words in fault
    # Only a file that cannot be read is left out.
    unreadable = new in ("qestion =", "/inspekt", "", "[step]", "summary = ")
    assert (found.pop("my-depth", None) is None) == unreadable == ("left out" in fault)
    assert found == LESSONS
    with pytest.raises(SystemExit, match="My Depth"):
        main(["--lessons", str(tmp_path)])


@pytest.mark.parametrize(
    ("old", "new", "words"),
    [
        ("version = 2", "version = 3", "Upgrade gnnviz"),
        ("passes on", r"$\hat A$", "with LaTeX in single quotes"),
        ('"Depth"', "“Depth”", "line 2, column 9). A text needs straight quotes"),
        ("summary =", "# =", "'summary' is missing"),
        ("other =", "explanation =", "Step 2: Move the line 'explanation' above [step.replies]"),
        ("version = 2", "", "needs the line version = 2"),
        ('"No change" = "The', '"No chnage" = "The', "'No chnage' has no choice"),
        ("beside = true", 'beside = "yes"', "true or false"),
        ("beside = true", 'answer = "1"', "either 'choices' or"),
        ('question = "What does', '# "', "needs a 'question'"),
        ("within = 0.01", "within = nan", "0 or more"),
        ('["settings"]', '["setings"]', "Step 3: Unknown control"),
    ],
)
def test_a_misused_key_is_explained(tmp_path, monkeypatch, old, new, words):
    (fault,) = own(tmp_path, monkeypatch, EXAMPLE.replace(old, new))[1]
    assert words in fault


def test_ours_pass_the_proofreading_that_they_are_spared():
    for step in STEPS.values():
        assert replace(proofread(step), models=()) == step


def test_proofreading_knows_every_score():
    objectives = Classification(datasets.load("karate")), Relatedness(np.arange(1.0, 4))
    items = np.arange(3)
    found = (
        objective.scores(torch.eye(3, objective.outputs), items)
        for objective in (*objectives, Regression(np.ones(3), items))
    )
    assert set(ranking_scores(np.ones(1), np.zeros(1))).union(*found) == set(SCORES)


@pytest.mark.parametrize("wrong", ["after.reachd", "after._task", "open('x')"])
def test_a_condition_knows_only_the_measures(wrong):
    with pytest.raises(GnnvizError, match="failed"):
        outcome(replace(STEPS["messages-1"], choices=(("It", wrong),)))


def test_files_go_by_their_numbers_and_none_is_lost(tmp_path, monkeypatch):
    for stem in ("10-late", "4-week", "3-week", "2-early", "4 week", "a_b", "a-b"):
        (tmp_path / f"{stem}.toml").write_text(EXAMPLE.replace("Depth", stem), encoding="utf-8")
    monkeypatch.setenv(VARIABLE, str(tmp_path))
    assert [(name, lesson.title) for name, lesson in lessons()[0].items()][len(LESSONS) :] == [
        ("early", "2-early"),
        ("week", "3-week"),
        ("4-week", "4 week"),
        ("4-week-2", "4-week"),
        ("late", "10-late"),
        ("a-b", "a-b"),
        ("a_b-2", "a_b"),
    ]


def test_a_step_without_its_graph_takes_the_visitors_if_it_is_the_one(tmp_path, monkeypatch):
    text = FIRST_STEP.replace("epochs=50", "epochs=1")
    (step,) = own(tmp_path, monkeypatch, text.replace("=karate", "=mine"))[0]["my-depth"].steps
    assert outcome(step, datasets.load("karate"))[:3:2] == (("More nodes",), ())
    other = replace(step, before=step.before.with_defaults(graph="large-0"))
    for arguments in ((step, None), (other, datasets.load("karate"))):
        with pytest.raises(GnnvizError, match="graph is not here"):
            outcome(*arguments)


def handed_in(answers, known):
    with zipfile.ZipFile(io.BytesIO(answers.hand_in(known, b"run"))) as archive:
        assert archive.read("run.gnnviz") == b"run"
        return list(csv.DictReader(io.StringIO(archive.read("answers.csv").decode("utf-8-sig"))))


def answered(lesson, number):
    answer = (answers := Answers()).to(lesson, lesson.steps[number - 1])
    answer.prediction, answer.reason, answer.outcome = "8", "=1+1", Outcome(("12",), "", ())
    return answers, answer


def test_answers_are_handed_in_as_text():
    (row,) = handed_in(answered(LESSONS["messages"], 2)[0], LESSONS)
    assert [row[key] for key in ("step", "reason", "found", "right")] == ["2", "'=1+1", "12", "no"]


def test_an_answer_stays_with_its_question_when_the_lesson_is_edited():
    lesson = LESSONS["messages"]
    (answers, answer), (first, asked, last, *_) = answered(lesson, 2), lesson.steps
    same_words = replace(asked, before=last.before)
    longer = replace(lesson, steps=(first, same_words, last, asked))
    assert answers.checked(longer) == {4: answer}
    assert [row["step"] for row in handed_in(answers, {lesson.name: longer})] == ["4"]

    reworded = replace(lesson, steps=(first, replace(asked, question="Why?")))
    assert answers.checked(reworded) == {}
    (row,) = handed_in(answers, {lesson.name: reworded})
    assert (row["step"], row["question"], row["prediction"]) == ("", asked.question, "8")

    assert answers.to(lesson, replace(asked, explanation="Mended")) is answer
    assert (answer.prediction, answer.outcome) == ("8", None)
