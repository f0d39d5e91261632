"""A run file of a user's own model, among a visitor's models."""

from pathlib import Path

import pytest

from gnnviz import models
from gnnviz.errors import GnnvizError
from gnnviz.models.parts.spec import ModelSpec
from gnnviz.session import data, experiments
from gnnviz.session.session import Session
from gnnviz.session.visitors import Visitors

FILE = (Path(__file__).parents[1] / "released" / "watched-v1.gnnviz").read_bytes()


def shown(session):
    experiment = experiments.for_page(session, ModelSpec, session.selection.data)
    return experiments.run_of(session, experiment, data.task_named(session, experiment.data))


def opened(session):
    session.workspace.saved_run = FILE
    experiments.open_saved(session)
    return shown(session)


def test_it_stays_in_the_list_and_brings_its_data_back():
    session = Session(Visitors(), "one")
    first, second = opened(session), opened(session)
    titles = [live.run.experiment.model.title for live in (first, second)]
    assert titles == ["Net (file)", "Net (file 2)"]
    link = session.link()

    session.selection.turn_to("karate")
    assert shown(session).run.experiment.model.name == "gcn"
    experiments.choose(session, experiments.with_model(session, "net-file"))
    assert shown(session) is first

    reloaded = Session(session.visitors, "one")
    reloaded.follow(link)
    assert (shown(reloaded), reloaded.selection.complaints) == (second, [])
    session.workspace.runs.discard()
    assert shown(reloaded).run.history == second.run.history

    stranger = Session(session.visitors, "other")
    stranger.follow(link)
    assert shown(stranger).run.experiment.model.name == "gcn"
    assert stranger.selection.complaints == [
        "Its model came from a run file. Open that file with Share."
    ]
    with pytest.raises(GnnvizError, match="needs the live model"):
        shown(reloaded).network().model(None)


def test_a_model_with_file_in_its_name_is_not_taken_for_a_run_file(monkeypatch):
    own = type("NetFile", (models.MODELS["mlp"],), {"name": "net-file"})
    monkeypatch.setattr(models, "MODELS", models.MODELS | {own.name: own})
    session = Session(Visitors(), "one")
    for link, cause in (
        ({"model": "net-file", "epochs": "many"}, "epochs"),
        ({"model": "low-filed"}, "Choose from"),
    ):
        (problem,) = experiments.from_link(session, "karate", link)[1]
        assert cause in problem
    assert opened(session).run.experiment.model.name == "net-file-2"
