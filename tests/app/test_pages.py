"""Lessons and presets, played through the pages."""

import re

import pytest

from gnnviz.datasets import linked
from gnnviz.figures.tabs import TABS
from gnnviz.loading.imported import import_file
from tests.test_lessons import LESSONS, RIGHT


def texts(visitor):
    bodies = [each.body for kind in ("text", "markdown") for each in visitor.shown(kind)]
    return [re.sub(r"\[([^]]*)\]\(#term-[\w-]*\)", r"\1", body) for body in bodies]


async def said(visitor, words):
    return await visitor.until(lambda: next((t for t in texts(visitor) if words in t), None))


def number_or_text(value):
    try:
        return float(value)
    except (TypeError, ValueError):
        return value


async def arrived(visitor, place):
    """The address holds all that the step asked for, and a picture is there with no complaint."""
    view = await visitor.until(
        lambda: visitor.view().get("view") not in (None, "waiting") and visitor.view()
    )
    assert visitor.path == place.page
    for key, value in place.query:
        assert number_or_text(visitor.link.get(key, "")) == number_or_text(value), key
    assert [text.body for text in visitor.shown("text") if "left out" in text.body] == []
    if sentence := dict(place.query).get("sentence"):
        assert view["texts"] == [sentence]


def wrong_answer(name, number, step):
    """And the right choice, which is the one with no reply."""
    choices, replies = [choice for choice, _ in step.choices], dict(step.replies)
    if step.answer:
        return "-987", None
    (right,) = (
        [choice for choice in choices if choice not in replies]
        if replies
        else [choices["abcd".index(RIGHT[name][number - 1])]]
    )
    return next(choice for choice in choices if choice != right), right


@pytest.mark.parametrize("name", LESSONS)
def test_each_step_arrives_has_one_right_choice_and_its_claims_hold(visit, name):
    async def steps(visitor):
        await visitor.open("lessons", f"lesson={name}")
        for number, step in enumerate(LESSONS[name].steps, 1):
            await arrived(visitor, step.before)
            if step.asks:
                wrong, right = wrong_answer(name, number, step)
                await visitor.pick(
                    "radio" if right else "text_input", "predict", string_value=wrong
                )
            if step.after != step.before:
                await visitor.press("try")
                await arrived(visitor, step.after)
            if step.asks:
                await visitor.press("check")
                # After a wrong choice, the page lists every right one.
                verdict = await said(visitor, "you predicted")
                assert verdict.startswith("Not as you predicted. It found: ")
                assert not right or verdict.endswith(f"found: {right}.")
            assert [text for text in texts(visitor) if "<<" in text or "wrong about" in text] == []
            await visitor.press("next")
        await said(visitor, f"{len(LESSONS[name].questions)} done, 0 as predicted")

    visit(steps)


@pytest.mark.parametrize(
    ("preset", "verdict", "remedy"),
    [
        ("Crawl", "slow", "Lower μ to 0.9"),
        ("Oscillate", "oscillating with period 2", "Damp the steps"),
        ("Depend on the start", "start dependent", "Weaken the feedback"),
    ],
)
def test_presets_fail_as_they_say_and_their_remedies_work(visit, preset, verdict, remedy):
    async def steps(visitor):
        await visitor.open("fixed-point", "model=gnn-linear&epochs=0")
        await visitor.press(preset)
        await said(visitor, f"Verdict: {verdict}")
        await visitor.press(remedy)
        await said(visitor, "Verdict: converged")
        await visitor.until(lambda: visitor.view().get("ending", "").startswith("Settled"))

    visit(steps)


@pytest.mark.parametrize(
    ("text", "words"),
    [
        ("graph { a; b }", "the graph's waves"),
        ("digraph { a -> b; c -> d }", "every edge counts in both directions"),
        ("graph { a -- b [weight=-1] }", "has the negative weight -1"),
    ],
)
def test_awkward_graphs_get_a_picture_or_a_remedy(visit, text, words):
    graph = linked.text_of(import_file(text.encode(), "graph.dot").task)

    async def steps(visitor):
        for tab in TABS["spectral"]:
            await visitor.open("spectral", f"view={tab}&epochs=1&graph={graph}")
            assert bool(visitor.view()) == ("-1" not in text)
            if tab == "frequencies":
                await said(visitor, words)

    visit(steps)


def test_only_a_visitor_who_chose_a_model_hears_that_another_stands_in(visit):
    async def steps(visitor):
        for model, notes in (("gcn", 0), ("gat", 1)):
            await visitor.open("fixed-point", f"model={model}&epochs=1")
            await said(visitor, "every node updates its state")
            assert sum("has no fixed point" in text for text in texts(visitor)) == notes

    visit(steps)
