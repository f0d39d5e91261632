"""Figures without a browser: what they hold, and what is refused."""

import gzip
import io
import re
import time
from base64 import b64decode
from functools import cache

import networkx as nx
import numpy as np
import pytest
import torch
from bs4 import BeautifulSoup
from rich.console import Console

import gnnviz
from gnnviz import GnnvizError
from gnnviz.figures.page import standalone_page
from gnnviz.figures.payload import Payload
from gnnviz.figures.tabs import TABS
from gnnviz.library import progress
from gnnviz.models import MODELS
from tests.figures.test_payload import unpack

EVERYWHERE = {
    "training",
    "network",
    "embeddings",
    "filters",
    "equation",
    "influence",
    "picture",
    "what-if",
    "depth",
    "telling-graphs-apart",
    "over-squashing",
}
TABBED = {
    "training": ["progress"],
    "embeddings": TABS["embeddings"],
    "fixed-point": TABS["fixed-point"],
}


@cache
def trained(data, model):
    return gnnviz.train(data, model, epochs=2, subset=12 if data.startswith("toy") else 0)


def sent(figure):
    """The payload that a notebook gets."""
    page = BeautifulSoup(figure._repr_html_(), "html.parser").iframe["srcdoc"]
    return unpack(gzip.decompress(b64decode(re.search(r'data-payloads="([^ "]+)', page)[1])))


def clicked(figure, **message):
    values = sent(figure)
    (reply,) = [each for each in values.pop("replies") if each["message"] == message]
    return values | reply["values"]


def every_figure(result):
    for view in result.views:
        for tab in TABBED.get(view, [None]):
            if tab != "iterations" or "fixed-point" in result.views:
                options = {"embeddings": {"method": "PCA"}, "attack": {"budget": 1}}.get(view, {})
                yield result.show(view, **options, **({"tab": tab} if tab else {}))


@pytest.mark.parametrize(
    ("data", "model", "own"),
    [
        ("example18", "gnn-linear", {"fixed-point"}),
        ("example18", "cayleynet", set()),
        ("example18", "gwnn", set()),
        ("example18", "spectral-cnn", set()),
        ("example18", "mlp", set()),
        ("bridges", "chebnet", set()),
        ("toy-bond-count", "gnn-nonlinear", {"fixed-point"}),
        ("toy-molecules", "gcn", set()),
        ("toy-sentiment", "treelstm-nary", {"tree"}),
    ],
)
def test_every_view_that_is_offered_draws_and_needs_no_care_about_threads(data, model, own):
    result, counts, before = trained(data, model), set(), torch.get_num_threads()
    refused = {"toy-bond-count": {"attack"}, "toy-sentiment": {"attack", "symmetry"}}.get(data, ())
    refused = {"attack"} if model == "spectral-cnn" else set(refused)
    assert set(result.views) == EVERYWHERE | own | ({"symmetry", "attack"} - refused)
    hook = torch.nn.modules.module.register_module_forward_pre_hook(
        lambda module, _: counts.add(torch.get_num_threads())
    )
    torch.set_num_threads(2)
    try:
        for figure in every_figure(result):
            assert figure.caption
            assert figure.data
            assert all(values.dtype != object for values in figure.data.values())
            assert sent(figure)["view"]
        assert (counts, torch.get_num_threads()) == ({1}, 2)
    finally:
        hook.remove()
        torch.set_num_threads(before)


@pytest.mark.parametrize("name", MODELS)
def test_every_models_equation_is_typeset_whole(name):
    """The typesetter drops in silence what it does not know, such as the argument of mathrel."""

    def glyphs(equation):
        page = standalone_page(Payload("waiting", {}), "", "", equation, "")
        return re.findall(r'<use [^>]*href="([^"]+)"', page)

    equation, (plus,) = MODELS[name]().formula, glyphs("+")
    assert glyphs(equation).count(plus) == equation.count("+")
    assert glyphs("=")[0] in glyphs(equation)


@pytest.mark.parametrize(
    ("model", "view"),
    [
        *(("gat", view) for view in ("equation", "influence", "picture", "what-if")),
        ("cayleynet", "filters"),
        ("gwnn", "filters"),
    ],
)
def test_a_recorded_click_gives_what_python_would(model, view):
    result = trained("example18", model)
    asked = sent(result.show(view, node=11))
    message = {"node": 11} | ({"pair": asked["pair"]} if "pair" in asked else {})
    found = clicked(result.show(view), **message)
    del asked["replies"]
    if "impulse" in asked:  # many impulses at once round differently
        own, other = found.pop("impulse"), asked.pop("impulse")
        np.testing.assert_allclose(own["frames"], other["frames"], atol=1e-6)
    np.testing.assert_equal(found, asked)


def test_a_clicked_point_has_its_nearest_in_the_layer():
    result = trained("lesmis", "gcn")
    hidden = result.activations()["Hidden layer 1"].astype(float)
    (near,) = clicked(result.show("embeddings", method="PCA"), places=[10])["neighbours"]
    distances = np.linalg.norm(hidden - hidden[10], axis=1)  # some nodes are twins
    np.testing.assert_allclose(distances[near], np.sort(distances)[1:9])


def test_the_data_are_the_numbers_drawn():
    result = trained("example18", "gcn")
    figure = result.show("embeddings", 1, tab="Layers", method="pca")
    np.testing.assert_allclose(figure.data["points"], sent(figure)["points"], atol=1e-7)
    assert figure.data["frames"].tolist() == ["Raw features", "Hidden layer 1", "Output layer"]
    sums = result.show("equation", node=3).data
    channels, terms = (sums[f"Output layer/step 1/{key}"] for key in ("channels", "terms"))
    np.testing.assert_allclose(terms.sum(axis=0), result.logits()[3, channels], atol=1e-6)
    filters, theta = result.show("filters").data, result.state_dict()["layers.1.theta"][:, 0]
    lines = np.outer(theta[*filters["Layer 2/pairs"].T], 1 - filters["Layer 2/eigenvalues"])
    np.testing.assert_allclose(filters["Layer 2/responses"][-1], lines, atol=1e-6)


def test_what_if_equals_the_same_weights_on_the_edited_graph():
    graph = nx.Graph(nx.karate_club_graph().edges)
    results = []
    for edges in ([], [(16, 33)]):
        (edited := nx.empty_graph(34)).add_edges_from([*graph.edges, *edges])
        nx.set_node_attributes(edited, {node: node % 2 == 0 for node in edited}, "even")
        results.append(gnnviz.train(edited, "gcn", label="even", epochs=0))
    data = results[0].show("what-if", add=[(16, 33)]).data
    for key, result in zip(("before", "after"), results, strict=True):
        np.testing.assert_allclose(data[key], torch.tensor(result.logits()).softmax(1), atol=1e-6)


@pytest.mark.parametrize(
    ("view", "options", "words"),
    [
        ("fixed-point", {}, "GCN has no fixed point. Choose from: training, embeddings, filters,"),
        ("tsne", {}, "Unknown view 'tsne'. Choose from: training, embeddings, filters, equation"),
        ("embeddings", {"colour": 1}, "Choose from: tab, layer, method, perplexity"),
        ("embeddings", {"tab": "iterations"}, "Choose from: picture, epochs, layers, before-and"),
        ("embeddings", {"layer": 1}, "Choose from: hidden-layer-1, output-layer, raw-features"),
        ("embeddings", {"method": "UMAP"}, "Choose from: t-SNE, PCA"),
        ("embeddings", {"perplexity": 0}, "from 2 to 200"),
        ("influence", {"node": 18}, "an index from 0 to 17"),
        ("influence", {"node": -1}, "an index from 0 to 17"),
        ("influence", {"node": True}, "an index from 0 to 17"),
        ("influence", {"node": "Ann"}, "No node is named 'Ann'"),
        ("influence", {"item": 0}, "this is one graph"),
        ("influence", {"layer": "x"}, "Choose from: hidden-layer-1, prediction"),
        ("what-if", {"add": (0, 5)}, "a list of pairs"),
        ("what-if", {"remove": [(0, 17)]}, "There is no edge"),
    ],
)
def test_what_does_not_fit_is_refused_with_what_does(view, options, words):
    with pytest.raises(GnnvizError, match=re.escape(words)):
        trained("example18", "gcn").show(view, **options)


def test_a_typed_sentence_is_read_or_refused():
    result = trained("toy-sentiment", "treelstm-nary")
    assert result.show("tree", sentence="(not good)").data["parents"].tolist() == [2, 2, -1]
    for sentence, words in (("((a b) c", "never closed"), (["a", "b"], "takes one sentence")):
        with pytest.raises(GnnvizError, match=words):
            result.show("tree", sentence=sentence)


def test_a_files_names_stay_text_and_its_folder_stays_private(tmp_path):
    (file := tmp_path / "<img src=x>$data@data@.csv").write_text('a,"</script><img>"\nb,a\nb,c\n')
    figure = gnnviz.train(file, "gcn", epochs=1).show("influence")
    figure.save(tmp_path / "figure.HTML")
    for markup in (figure._repr_html_(), (tmp_path / "figure.HTML").read_text(encoding="utf-8")):
        soup = BeautifulSoup(markup, "html.parser")
        assert not soup.find("img")
        assert f"GCN on {file.name}: influence" in soup.get_text()
        assert tmp_path.name not in markup
    with pytest.raises(GnnvizError, match=r"must end in \.html"):
        figure.save(tmp_path / "figure.png")


@pytest.mark.parametrize("terminal", [True, False])
def test_long_work_draws_a_bar_on_a_terminal_and_nothing_into_a_pipe(terminal, monkeypatch):
    console = Console(file=io.StringIO(), force_terminal=terminal, force_interactive=terminal)
    monkeypatch.setattr(progress, "Console", lambda stderr: console)
    monkeypatch.setattr(progress, "_QUIET_SECONDS", 0)
    progress.tracked("Counting", [0, 0.1], time.sleep)
    assert bool(re.search("Counting.*100%", console.file.getvalue())) == terminal
    assert bool(console.file.getvalue()) == terminal
