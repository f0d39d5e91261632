"""Presets and awkward graphs, played through the pages."""

import re
from functools import partial

import pytest

from gnnviz.datasets import linked
from gnnviz.figures.tabs import TABS
from gnnviz.loading.imported import import_file
from gnnviz.training.objective import LinkPrediction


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


def test_the_data_list_names_data_only_above_a_pair_that_is_made_of_it(visit):
    def names_data(visitor):
        return visitor.shown("selectbox")[0].HasField("default")

    async def steps(visitor):
        await visitor.open("limits", "view=telling-graphs-apart&data=karate")
        assert (visitor.view()["pair"], names_data(visitor)) == ("hexagon", False)
        await visitor.pick("selectbox", "choice-Data", string_value="Karate club")
        assert (visitor.view()["pair"], names_data(visitor)) == ("data", True)

    visit(steps)


def test_symmetry_says_why_links_cannot_be_shuffled(visit):
    async def steps(visitor):
        await visitor.open("limits", "view=symmetry&data=lesmis&task=links&epochs=2")
        await said(visitor, LinkPrediction.refusal)

    visit(steps)


def test_the_test_score_is_given_only_at_the_kept_epoch(visit):
    async def label(visitor, words):
        sliders = partial(visitor.shown, "slider")
        return await visitor.until(
            lambda: next((s.label for s in sliders() if words in s.label), "")
        )

    async def steps(visitor):
        await visitor.open("inspect", "data=karate&model=gcn&epochs=6")
        assert "test accuracy" in await label(visitor, "Finished")
        await visitor.pick("slider", "epoch", string_array_value={"data": ["0"]})
        assert "validation accuracy" in await label(visitor, "epoch 0 of")
        await visitor.open("compare", "data=karate&model=gcn&epochs=6&epoch=0")
        assert list(visitor.view()["runs"][0]["shown"]) == ["train", "validation"]
        assert visitor.view()["runs"][0]["withheld"]

    visit(steps)
