"""What a worker draws equals what is drawn in place."""

import numpy as np

from gnnviz import datasets
from gnnviz.figures import inspect, training
from gnnviz.figures.focus import Focus
from gnnviz.figures.scene import scene_of
from gnnviz.session import experiments, focus, pictures
from gnnviz.session.session import Session
from gnnviz.session.visitors import Visitors
from gnnviz.training.experiment import Experiment


def test_a_picture_is_drawn_once_for_all_and_needs_no_page():
    visitors, task = Visitors(), datasets.load("lesmis")
    ann, bob = Session(visitors, "Ann"), Session(visitors, "Bob")
    live = experiments.run_of(ann, Experiment.of("lesmis", "gat"), task)
    live.finish_epoch()
    scene = scene_of(task)

    def picture(session):
        return pictures.drawn(session, training.progress, live.run, live.network())

    first = picture(ann)
    assert picture(bob) is first
    assert first.scenes == (scene,)
    assert first.packed() == training.progress(live.run, live.network()).packed()
    live.finish_epoch()
    assert picture(ann).values["epoch"] == 2


def test_a_node_of_a_large_graph_is_found_by_a_worker(monkeypatch):
    monkeypatch.setattr(pictures, "_SMALL_SIZE", 0)
    session, task = Session(Visitors(), "Ann"), datasets.load("lesmis")
    live = experiments.run_of(session, Experiment.of("lesmis", "gcn"), task)
    focus.find(session, task, "javert")
    there, here = focus.focus_on(session, task), Focus.on(task).named("Javert")
    assert (there.whole, there.node, there.scene) == (task, here.node, here.scene)
    draw = inspect.BY_TAB["influence"]
    drawn = pictures.drawn(session, draw, live.network(), there)
    np.testing.assert_equal(drawn.packed(), draw(live.network(), here).packed())
