"""Run files of users' own models. Each joins the visitor's list of models, on its one data."""

import re
from dataclasses import replace
from itertools import count

from gnnviz import models
from gnnviz.link import OWN
from gnnviz.models.parts.spec import ModelSpec
from gnnviz.session.session import Session
from gnnviz.training.recording import RecordedSpec, Recording

MOST_RECORDINGS = 6


def add(session: Session, opened: Recording) -> Recording:
    """Under a name that no other model has. The oldest makes room, unless it is pinned."""
    work, spec = session.workspace, opened.experiment.model
    with work.lock:
        endings = (f" {number}" * (number > 1) for number in count(1))
        titles = (f"{spec.title} (file{ending})" for ending in endings)
        taken = {*work.recordings, *models.MODELS}
        title = next(title for title in titles if _name(title) not in taken)
        name = _name(title)
        renamed = type(name, (type(spec),), {"name": name, "title": title})
        work.recordings[name] = replace(
            opened, experiment=replace(opened.experiment, model=renamed())
        )
        pinned = {live.run.experiment.model.name for live in work.runs.pinned()}
        for old in [old for old in work.recordings if old not in pinned][:-MOST_RECORDINGS]:
            del work.recordings[old]
        return work.recordings[name]


def could_name_one(name: str) -> bool:
    """Whether `add` gives such names, and the server has no model that has this one."""
    return name not in models.MODELS and bool(re.fullmatch(r".+-file(-\d+)?", name))


def holds_no_model(spec: ModelSpec) -> bool:
    return isinstance(spec, RecordedSpec)


def is_on(session: Session, recording: Recording, data: str) -> bool:
    return recording.experiment.data == data and (
        data != OWN or session.workspace.own is recording.task
    )


def turn_to(session: Session, recording: Recording) -> None:
    """To its graph, if that is one of the visitor's own."""
    if recording.experiment.data == OWN:
        session.workspace.graphs.take(recording.task, "From a run file")


def _name(title: str) -> str:
    return title.lower().replace(" (", "-").replace(" ", "-").rstrip(")")
