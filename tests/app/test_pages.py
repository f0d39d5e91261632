"""Presets and awkward graphs, played through the pages."""

import re

import pytest

from gnnviz.datasets import linked
from gnnviz.figures.tabs import TABS
from gnnviz.loading.imported import import_file


def texts(visitor):
    bodies = [each.body for kind in ("text", "markdown") for each in visitor.shown(kind)]
    return [re.sub(r"\[([^]]*)\]\(#term-[\w-]*\)", r"\1", body) for body in bodies]


async def said(visitor, words):
    return await visitor.until(lambda: next((t for t in texts(visitor) if words in t), None))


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
