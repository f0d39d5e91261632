"""Whoever opens the address sees what its sender saw."""

from urllib.parse import urlencode

import numpy as np
import pytest

from gnnviz.models import MODELS
from gnnviz.training.experiment import Training
from tests.app.test_pages import said, texts

QUICK = "data=karate&epochs=12"


def without_times(value):
    if isinstance(value, dict):
        return {key: without_times(each) for key, each in value.items() if key != "seconds"}
    if isinstance(value, list | np.ndarray):
        return [without_times(each) for each in value]
    return str(value)


async def screen(visitor):
    await visitor.settle()
    sliders = [slider.label for slider in visitor.shown("slider")]
    return visitor.path, visitor.link, sliders, without_times(visitor.view())


@pytest.fixture
def sent(visit):
    """Play the steps, and give their screen, once a stranger has seen the same at its address."""

    def send(steps):
        screens = []

        async def sender(visitor):
            await steps(visitor)
            screens.append(await screen(visitor))

        async def stranger(visitor):
            await visitor.open(screens[0][0], urlencode(screens[0][1]))
            assert await screen(visitor) == screens[0]
            assert [text for text in texts(visitor) if "left out" in text] == []

        visit(sender)
        visit(stranger)
        return screens[0]

    return send


def test_a_paused_run_and_its_scrubbed_epoch(sent):
    async def steps(visitor):
        await visitor.open("train", QUICK)
        for _ in range(3):
            await visitor.press("step")
        await visitor.pick("slider", "epoch", string_array_value={"data": ["2"]})

    _, link, (label,), _ = sent(steps)
    assert (link["epoch"], link["pause"]) == ("2", "3")
    assert label.startswith("Paused: epoch 2 of 12 ")


def test_an_epoch_and_a_graph_of_a_collection(sent):
    async def steps(visitor):
        await visitor.open("inspect", "data=toy-bond-count&model=gin&epochs=3&epoch=1")
        await visitor.settle()
        await visitor.pick("number_input", "graph", double_value=14)

    _, link, (label,), _ = sent(steps)
    assert link["item"] == "14"
    assert "epoch 1 of 3" in label


def test_the_edits_of_what_if(sent):
    async def steps(visitor):
        await visitor.open("inspect", "epochs=0&view=what-if&edits=0_33~2_1_4.5~0_99")

    _, link, _, view = sent(steps)
    assert link["edits"] == "0_33~2_1_4.5"
    assert (len(view["edges"]), len(view["features"])) == (1, 1)


def test_pins_which_leave_the_receivers_own_alone(sent, visit):
    async def steps(visitor):
        await visitor.open("train", f"{QUICK}&model=gat&split=thirds")
        await visitor.press("step")
        await visitor.press("pin")
        await visitor.open("compare", f"{QUICK}&model=gin")

    def names(visitor):
        return [run["name"] for run in visitor.view()["runs"]]

    _, link, _, view = sent(steps)
    assert [(run["name"], run["trained"]) for run in view["runs"]] == [("GAT", "1"), ("GIN", "12")]

    async def receiver(visitor):
        await visitor.open("train", f"{QUICK}&model=mlp")
        await visitor.press("pin")
        await visitor.open("compare", urlencode(link))
        assert names(visitor) == ["GAT", "GIN"]
        await visitor.press("Show mine")
        assert names(visitor) == ["MLP (no graph)", "GIN"]

    visit(receiver)


def test_a_sweep_which_names_its_own_data(sent):
    async def steps(visitor):
        design = "vary:model.layers,values:1 3,seeds:1;data:karate,model:gcn,epochs:2,patience:0"
        await visitor.open("compare", f"{QUICK}&view=sweep&{urlencode({'sweep': design})}")
        await visitor.pick("selectbox", "choice-Data", string_value="Les Misérables")
        await said(visitor, "are of other data")

    _, link, _, view = sent(steps)
    assert link["data"] == "lesmis"
    assert view["subject"] == "On Karate club: GCN with epochs 2, patience 0. Seed 0."
    assert (view["values"], view["status"]) == (["1", "3"], "2 of 2 runs")


def test_the_spectrum_and_the_overlay_that_were_chosen(sent):
    async def spectrum(visitor):
        await visitor.open("spectral", "data=karate&view=frequencies")
        await visitor.pick("selectbox", "Laplacian", string_value="Combinatorial Laplacian")
        await visitor.pick("selectbox", "Show", string_value="Rebuild a signal")

    async def overlay(visitor):
        await visitor.open("spectral", f"{QUICK}&model=gcn")
        await visitor.pick("multiselect", "overlay", string_array_value={"data": ["ChebNet"]})

    link = sent(spectrum)[1]
    assert (link["laplacian"], link["show"]) == ("combinatorial", "rebuilt")
    assert "model:chebnet" in sent(overlay)[1]["overlay"]


def test_the_address_names_what_stands_in_and_the_choice_stays(visit):
    async def steps(visitor):
        await visitor.open("trees", "epochs=0")
        assert (visitor.link["data"], visitor.link["model"]) == ("toy-sentiment", "treelstm-nary")
        await visitor.open("train")
        assert (visitor.link["data"], visitor.link["model"]) == ("karate", "gcn")
        assert "item" not in visitor.link

    visit(steps)


@pytest.mark.parametrize(
    ("page", "query", "words"),
    [
        ("compare", "pins=model:gcnn", "gcnn"),
        ("compare", "pins=data:mine", "mine"),
        ("compare", "pins=%3B%3B%3B%3B", "at most 4"),
        ("compare", "view=sweep&sweep=none", "at least one model"),
        ("inspect", "edits=0_x", "not like 0_7"),
        ("inspect", "data=toy-bond-count&model=gin&item=99999", "item must be"),
    ],
)
def test_a_wrong_part_is_named_and_left_out(visit, page, query, words):
    async def steps(visitor):
        await visitor.open(page, f"epochs=0&{query}")
        assert words in await said(visitor, "Part of the link was left out")
        assert visitor.view()

    visit(steps)


def test_no_choice_holds_a_mark_that_parts_a_links_entries():
    every = [Training.params(), *(spec.params() for spec in MODELS.values())]
    choices = {choice for params in every for one in params.values() for choice in one.choices}
    assert [choice for choice in choices if set(choice) & set(",;: ")] == []
