"""A teacher's lessons, and what students do between the buttons."""

from urllib.parse import urlencode

import pytest

from benchmarks.visitor import Visitor
from gnnviz import datasets
from gnnviz.datasets import linked
from gnnviz.loading.imported import import_file
from gnnviz.training.experiment import Experiment
from gnnviz.training.run import Run
from tests.app.test_pages import said, texts

STEP = """
[[step]]
title = "A step"
link = "{link}"
text = "Look."
question = "{question}"
try = "seed=1"
explanation = "It has <<after.parameters>> weights, and degree <<after.degree>>."
choices = {{ Yes = "{condition}", No = "False" }}
"""
QUICK = "/train?data=karate&model=gcn&epochs=0"


def step(link=QUICK, question="Does it?", condition="True"):
    return STEP.format(link=link, question=question, condition=condition)


@pytest.fixture
def write(served_lessons):
    file = served_lessons / "1-own.toml"
    yield lambda *steps: file.write_text(f'title = "Own"\nsummary = "Ours"\n{"".join(steps)}')
    file.unlink(missing_ok=True)


async def answer(visitor, *buttons):
    await visitor.pick("radio", "predict", string_value="Yes")
    for button in buttons:
        await visitor.press(button)


def question(visitor):
    return next(radio for radio in visitor.shown("radio") if "Predict" in radio.label)


def test_an_inserted_step_is_unanswered_and_a_failing_check_leaves_a_way_on(visit, write):
    async def steps(visitor):
        write(step())
        await visitor.open("lessons", "lesson=own")
        await answer(visitor, "check")
        await said(visitor, "As you predicted")
        write(step(question="New?", condition="after.radius > 1"), step())
        await visitor.press("again")
        assert not question(visitor).disabled
        await answer(visitor, "check")
        await said(visitor, "'after.radius > 1' failed: GCN has no fixed point.")
        await visitor.press("next")
        await said(visitor, "As you predicted")

        write(step(question="Typo?", condition="after.reachd > 1"), step())
        await visitor.open("lessons")
        await said(visitor, "has a fault. Step 1: In 'after.reachd > 1': Unknown measure 'reachd'")
        await visitor.open("lessons", "lesson=own")
        await answer(visitor, "check")
        await said(visitor, "'after.reachd > 1' failed")
        await visitor.press("next")
        await said(visitor, "As you predicted")

        write(step().replace("question", "qestion"))
        await visitor.open("train", f"lesson=own&hide={visitor.link['hide']}")
        await said(visitor, "Unknown key 'qestion'")
        assert "hide" not in visitor.link

    visit(steps)


def test_what_is_no_number_is_no_prediction(visit):
    async def steps(visitor):
        await visitor.open("lessons", "lesson=network&step=2")
        for text, usable in [("2,5", True), ("two", False), ("5/2", True)]:
            await visitor.pick("text_input", "predict", string_value=text)
            (check,) = (each for each in visitor.shown("button") if each.label == "Check")
            assert check.disabled != usable
            assert any("Type a number" in each for each in texts(visitor)) != usable
        await visitor.open("graph", urlencode(visitor.link))
        await visitor.press("return")
        assert visitor.path == "network"
        await visitor.press("check")
        await said(visitor, "As you predicted")

    visit(steps)


@pytest.mark.parametrize("by_hand", [False, True])
def test_a_prediction_is_final_once_the_result_is_seen(visit, by_hand):
    async def steps(visitor):
        await visitor.open("lessons", "lesson=messages")
        await visitor.settle()
        runs = visitor.whole_runs
        for choice in ("Only its own", "All 18"):
            await visitor.pick("radio", "predict", string_value=choice)
        assert visitor.whole_runs == runs  # only the step's fragment ran
        other = Visitor(visitor.port)
        other.cookie = visitor.cookie
        async with other:
            await other.open("lessons", "lesson=messages")
            await other.settle()  # so that it goes on offering the choices
            assert not question(other).disabled
            if by_hand:
                await visitor.open("inspect", urlencode(visitor.link | {"view": "influence"}))
            else:
                await visitor.press("try")
            await visitor.press("again")
            await other.pick("radio", "predict", string_value="Its neighbours' and its own")
            for tab in (visitor, other):
                assert (question(tab).disabled, question(tab).default) == (True, 3)

    visit(steps)


@pytest.mark.parametrize(
    ("link", "students", "shown"),
    [
        ("/train?data=karate&epochs=0", "graphsage", "graphsage"),
        ("/train?data=karate&epochs=0", "treelstm-nary", "gcn"),
        ("/fixed-point?data=karate&epochs=0&model.mu=0.5", "gcn", "gnn-linear"),
        ("/fixed-point?data=karate&model=mlp&model.layers=5", "gnn-linear", "gnn-linear"),
        ("/spectral?data=karate&epochs=0", "gat", "gat"),
    ],
)
def test_a_step_is_checked_with_the_model_that_its_page_shows(visit, write, link, students, shown):
    async def steps(visitor):
        write(step(link))
        await visitor.open("lessons", f"lesson=own&model={students}")
        await answer(visitor, "try", "check")
        assert visitor.link["model"] == shown
        assert [text for text in texts(visitor) if "so this is" in text or "left out" in text] == []
        assert f"It has {weights} weights" in await said(visitor, "It has")

    weights = Run(Experiment.of("karate", shown), datasets.load("karate")).parameters
    visit(steps)


def test_a_step_is_checked_on_the_lecturers_graph(visit, write):
    star = linked.text_of(import_file(b"graph { a -- {b c d e f g h} }", "star.dot").task)

    async def steps(visitor):
        write(
            step(f"/inspect?epochs=2&epoch=1&node=a&graph={star}"),
            step("/inspect?data=mine&epochs=0&node=b"),
        )
        await visitor.open("lessons", "lesson=own")
        assert visitor.link["epoch"] == "1"
        for degree in (7, 1):
            await answer(visitor, "try", "check")
            assert f"degree {degree}." in await said(visitor, "It has")
            await visitor.press("next")

    visit(steps)


@pytest.mark.parametrize(
    ("page", "query"), [("lessons", "lesson=own"), ("train", "data=karate&lesson=own&step=1")]
)
def test_what_the_link_hides_stays_hidden_and_what_a_step_hides_does_not(visit, write, page, query):
    async def steps(visitor):
        write(step(), step(f"{QUICK}&hide=tabs"))
        await visitor.open(page, f"{query}&hide=share,settings")
        await answer(visitor)
        for button, by_step in [("try", {"data", "model"}), ("skip", {"tabs"}), ("leave", set())]:
            await visitor.press(button)
            assert set(visitor.link["hide"].split(",")) == {"share", "settings"} | by_step

    visit(steps)
