"""No graph of a visitor's is written over."""

import json
from dataclasses import replace

import pytest

from gnnviz import datasets
from gnnviz.datasets import linked
from gnnviz.datasets.built_in.generators import GENERATORS
from gnnviz.loading.sources import Source
from gnnviz.session import experiments, graphs
from gnnviz.session.data import all_data, choose_titled, read_offered, task_named, titles_to_pick
from gnnviz.session.session import Session
from gnnviz.session.visitors import Visitors


@pytest.fixture
def session():
    return Session(Visitors(), "a")


class Tab:
    """Does as assets/views/editor.js does."""

    def __init__(self, session, name):
        self.session, self.name, self.revision = session, name, 0
        shown = session.workspace.editor.open(chosen(session))
        self.drawing = json.loads(shown.drawing)
        key, version, _ = shown.line
        self.line = {"key": key or name, "version": version, "writer": name, "name": ""}

    def add_node(self, answered=True):
        session, nodes, self.revision = self.session, self.drawing["nodes"], self.revision + 1
        nodes.append(nodes[0] | {"name": f"{self.name} {self.revision}", "origin": -1})
        sent = {"author": self.name, "revision": self.revision, "drawing": self.drawing}
        if task := session.workspace.editor.receive(sent | {"line": self.line}, chosen(session)):
            session.adopt(task)
        shown = session.workspace.editor.open(chosen(session))
        if answered:
            self.line |= shown.line._asdict()
        return shown


def chosen(session):
    return task_named(session, session.selection.data)


def sizes(session):
    return {kept.name: kept.task.graph.node_count for kept in session.workspace.graphs.all()}


def generate(session, kind="Ring", **settings):
    session.adopt(GENERATORS[kind](**settings).generate(), name=kind)
    return chosen(session)


def load(session, source):
    session.workspace.offer(source)
    read_offered(session)


def pin(session):
    live = experiments.run_of(session, experiments.with_model(session, "gcn"), chosen(session))
    session.workspace.runs.pin(live)
    return live


def test_a_drawing_outlasts_generating_loading_a_link_and_an_edit_of_a_data_set(session):
    tab = Tab(session, "a")
    tab.add_node()
    tab.add_node()
    for _ in range(2):
        generate(session, nodes=9)
        load(session, Source(b"a b\nb c"))
        session.follow({"graph": linked.text_of(datasets.load("example18"))})
    assert session.workspace.graphs.displaced.name == "Pasted text"
    choose_titled(session, "Karate club")
    Tab(session, "b").add_node()
    expected = {"My graph (2)": 35, "Pasted text": 3, "From a link": 18, "Ring": 9, "My graph": 36}
    assert sizes(session) == expected
    assert titles_to_pick(session, all_data(session))[:5] == list(expected)
    choose_titled(session, "My graph")
    assert chosen(session).graph.names[-1] == "a 2"
    assert session.link()["graph"] == linked.text_of(chosen(session))


def test_a_stale_tab_gets_one_copy_and_says_so(session):
    generate(session, nodes=9)
    first, second = Tab(session, "a"), Tab(session, "b")
    assert not first.add_node(answered=False).problem
    for answered in (False, True):
        assert "“Ring” was changed in another tab" in second.add_node(answered).problem
    assert not second.add_node().problem
    assert not first.add_node().problem
    assert sizes(session) == {"Ring": 11, "Ring (2)": 12}
    assert not Tab(session, "c").add_node().problem  # which has seen every edit
    assert sizes(session) == {"Ring": 12, "Ring (2)": 12}


def test_a_change_of_the_receipt_replaces_only_a_graph_without_edits(session):
    source = Source(b"a b\nb c", "abc.txt")
    load(session, source)
    load(session, replace(source, choices=replace(source.choices, directed=True)))
    assert sizes(session) == {"abc.txt": 3}
    assert chosen(session).graph.directed
    Tab(session, "a").add_node()
    load(session, source)
    assert sizes(session) == {"abc.txt": 4, "abc.txt (2)": 3}
    assert session.workspace.graphs.displaced.name == "abc.txt"


def test_a_graph_with_a_pinned_run_outlasts_edits_and_a_full_list(session, monkeypatch):
    monkeypatch.setattr(graphs, "MOST_GRAPHS", 4)
    generate(session, nodes=9)
    live = pin(session)
    Tab(session, "a").add_node()
    for nodes in (4, 5, 6):
        generate(session, "Path", nodes=nodes)
    assert sizes(session) == {"Earlier Ring": 9, "Ring": 10, "Path (2)": 5, "Path (3)": 6}
    assert session.workspace.graphs.dropped == ["Path"]
    choose_titled(session, "Earlier Ring")
    assert chosen(session) is live.key[1]


def test_large_graphs_make_room(session, monkeypatch):
    monkeypatch.setattr(graphs, "MOST_BYTES", 20_000)
    for nodes in (101, 102, 103):
        generate(session, nodes=nodes)
    assert sorted(sizes(session).values()) == [102, 103]


def test_a_graph_keeps_its_features_however_many_others_are_opened(session):
    blocks = generate(session, "Stochastic block model")
    Tab(session, "a").add_node()
    for seed in range(1, 6):
        session.adopt(GENERATORS["Stochastic block model"]().generate(seed))
        Tab(session, "b")
    choose_titled(session, "Stochastic block model")
    features = Tab(session, "c").add_node().task.graph.features
    assert (features[:-2] == blocks.graph.features).all()


def test_names_are_short_and_tell_graphs_from_each_other_and_from_data_sets(session):
    for name in ("Karate club", " \n", "My graph", "x" * 500):
        session.workspace.graphs.take(replace(datasets.load("karate")), name, unasked=True)
    assert [*sizes(session)] == ["x" * 60, "My graph (2)", "My graph", "Karate club (2)"]
    titles = titles_to_pick(session, all_data(session))
    assert len(set(titles)) == len(titles)
