"""The frame of every page that shows a run: its toolbar, its explanation and its live picture."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from typing import Any, TypeVar

import streamlit as st
from streamlit.delta_generator import DeltaGenerator

from gnnviz.datasets.task import Task
from gnnviz.figures.payload import Payload
from gnnviz.figures.scene import scene_of
from gnnviz.figures.tabs import Tab
from gnnviz.link import FIRST_MODEL
from gnnviz.models.parts.spec import Kinds, ModelSpec
from gnnviz.serving.feeds import News
from gnnviz.serving.jobs import Job
from gnnviz.session import experiments, focus, pictures
from gnnviz.session.data import Offer, all_data
from gnnviz.session.live import Background, LiveRun
from gnnviz.training.experiment import Experiment
from gnnviz.ui import canvas, following, jobs, state
from gnnviz.ui.controls import model_file, model_picker, run_controls
from gnnviz.ui.controls.data_picker import chosen_task, data_picker
from gnnviz.ui.controls.share_menu import Files, share_menu
from gnnviz.ui.controls.task_picker import task_picker
from gnnviz.ui.explanation import explain, row
from gnnviz.ui.messages import say

T = TypeVar("T")


@dataclass
class RunPage:
    live: LiveRun
    # Read once, so that the buttons and the picture agree even if the run ends meanwhile.
    playing: bool
    notices: DeltaGenerator
    stand_in: str  # says so, if the model stands in for the chosen one
    moved: bool = False  # whether a view has chosen another epoch
    leads_to: str = ""  # the page that a click in a view asks for
    waiting: list[Job[Any]] | None = None  # what the rest of the page waits for, if anything

    @property
    def experiment(self) -> Experiment:
        return self.live.key[0]

    @property
    def task(self) -> Task:
        return self.live.run.task

    def explain(self, tab: Tab | None = None, more: str = "", within: Any = None) -> None:
        """What to look for and the equation, which are the model's unless the tab has its own."""
        spec = self.experiment.model
        tab = (tab or Tab("", "")).of(spec)
        explain(f"{tab.caption} {more} {self.stand_in}".strip(), tab.equation, within, tab.symbols)

    def follow(
        self,
        draw: Callable[[], None],
        seconds: float = 0.25,
        others: Sequence[Background[Any]] = (),
    ) -> None:
        """Call `draw` now and, while the run or one of the `others` trains, again and again."""
        playing = [*[self.live] * self.playing, *(run for run in others if run.playing)]
        size = self.live.run.setup.graph.node_count
        interval = seconds * min(5, max(1, (size / 1000) ** 0.5))

        def leave() -> None:
            if self.leads_to:
                st.switch_page(self.leads_to)
            if self.moved:
                st.rerun()

        def progress() -> News:
            return {"progress": run_controls.progress(self.live.run)} if self.playing else {}

        following.follow(draw, following.Course(playing, interval, self.waiting, progress), leave)

    def picture(self, draw: Callable[..., Payload], *arguments: Any) -> Payload:
        """`draw(*arguments)`, from a worker. See `pictures.drawn` for what they may be."""
        return pictures.drawn(state.current(), draw, *arguments)

    def wait_for(self, waited: Sequence[Job[Any]] | None) -> None:
        """When one of these ends, or at once if the list is empty, the page is run again. Only
        the picture is drawn again if it is the one that asks."""
        if waited is not None and not following.wait_for(waited):
            self.waiting = [*(self.waiting or ()), *waited]

    def result_if_done(self, job: Job[T]) -> T | None:
        return jobs.result_if_done(job, lambda job: self.wait_for([job]))

    def inspect(self, message: Any, task: Task) -> None:
        """For a view in which a click on a node or a graph opens it on the Inspect page."""
        focus.receive(state.current(), task, message)
        match message:
            case {"node": int()} | {"graph": int()}:
                self.leads_to = "pages/inspect.py"

    def show_epochs(
        self, payload: Payload, received: Callable[[Any], None] = lambda message: None
    ) -> None:
        """For a view with a player of epochs, which then chooses the epoch for every page."""
        live = self.live

        def chosen(message: Any) -> None:
            match message:
                case {"epoch": int(epoch)} if not live.playing:
                    live.viewed = epoch
                    experiments.show(state.current(), live, start=False)
                case _:
                    received(message)

        shown = {} if self.playing else {"shownEpoch": live.epoch}
        canvas.show(replace(payload, values=payload.values | shown), chosen)

    def go_to_epoch(self, message: Any) -> None:
        """For a view in which an epoch can be chosen."""
        match message:
            case {"epoch": int(epoch)}:
                self.live.pause()
                self.live.viewed, self.moved = epoch, True


def open_run_page(
    needs: Kinds = ModelSpec,
    lacks: str = "",
    start: bool = True,
    preset_notes: bool = True,
    data: Offer | None = None,
    files: Callable[[], Files] = dict,
    plays_epochs: Callable[[ModelSpec], bool] = lambda spec: False,
) -> RunPage:
    """Choose the experiment, get its run, and draw the toolbar around them.

    If the chosen model is not a `needs`, one that is stands in, and `lacks` ends the sentence that
    says so. With `start`, a new run trains at once. `files` gives the page's own downloads.
    If the view `plays_epochs` of this model, the toolbar has no slider to disagree with it.
    """
    session, toolbar, notices = state.current(), row("toolbar"), st.container(key="notices")
    with notices:
        model_file.follow_saves()
    data = data or all_data(session)
    start = start or session.selection.hides("toolbar")  # which holds the Start button
    experiment = experiments.for_page(session, needs, data.shown)
    with toolbar:
        data_picker(data)
        model_picker.model_picker(experiment, needs)
        task_picker(experiment)
        settings_open = model_picker.settings_button(experiment)
    if settings_open:
        with notices:
            model_picker.settings(experiment)
    state.write_link()
    with notices:
        live = _run_of(experiment, data, start)
        playing = live.playing
        if live.run.failure:
            say(live.run.failure)
        if preset_notes and (note := experiments.preset_note(session, experiment)):
            say(note, "notice")
    with toolbar:
        run_controls.transport(live, playing, not plays_epochs(experiment.model))
        if not session.selection.hides("share"):
            run_controls.pin_button(live)
            share_menu(live, files)
    shown = experiment.model
    # A save may have taken the chosen one away meanwhile.
    chosen = experiments.models_that_are(ModelSpec, session).get(session.selection.model, shown)
    # Every address names the first model, also if nobody chose it.
    meant = session.selection.picked or chosen.name != FIRST_MODEL
    replaced = meant and chosen.name != shown.name
    stand_in = f":gray[{chosen.title} {lacks}, so this is the {shown.title}.]" * replaced
    return RunPage(live, playing, notices, stand_in)


def _run_of(experiment: Experiment, data: Offer, start: bool) -> LiveRun:
    if data.why:
        say(data.why)
    session = state.current()
    live = experiments.run_of(session, experiment, chosen_task(data.shown), jobs.IN_WORKER)
    experiments.show(session, live, model_file.replaces_a_started_run(live) or start)
    scene_of(live.run.task, jobs.IN_WORKER)
    return live
