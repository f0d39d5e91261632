"""The chosen model at many depths, or the inside of the chosen run; with remedies for both."""

from functools import partial

import streamlit as st

from gnnviz.analysis.added_layers import DEPTHS, remedies_for, remedy_of, why_no_depths
from gnnviz.figures.added_layers import tab_for
from gnnviz.figures.tabs import ADDED_LAYERS, TABS
from gnnviz.models.parts.spec import ModelSpec
from gnnviz.session import depth, experiments, remedies
from gnnviz.training.experiment import MODEL_PREFIX, Experiment
from gnnviz.ui import canvas, state
from gnnviz.ui.controls import model_picker
from gnnviz.ui.controls.data_picker import chosen_task, data_picker
from gnnviz.ui.controls.task_picker import task_picker
from gnnviz.ui.explanation import explain, row
from gnnviz.ui.limits import Rows
from gnnviz.ui.limits.pieces import show_so_far
from gnnviz.ui.run_page import open_run_page
from gnnviz.ui.widgets import switch

_ONE = "one-network"
_STUDIES = {ADDED_LAYERS.name: ADDED_LAYERS.title, _ONE: "Inside one network"}


def show(rows: Rows) -> None:
    session = state.current()
    chosen, others = session.selection, TABS["limits"].keys() - {rows.tab.name}
    # A link that gives settings and no study is from when this tab showed one network alone.
    named = chosen.unread and st.query_params.get("view") not in others
    if "study" not in chosen.options:
        chosen.tell("study", _ONE if named else ADDED_LAYERS.name)
    experiment = experiments.for_page(session, ModelSpec, chosen.data)
    if chosen.option("study") == _ONE or why_no_depths(experiment.model):
        _one_network(rows)
    else:
        _added_layers(rows, experiment)


def _added_layers(rows: Rows, experiment: Experiment) -> None:
    with rows.top:
        toolbar, notices = row("toolbar"), st.container(key="notices")
    with toolbar:
        data_picker()
        model_picker.model_picker(experiment, ModelSpec)
        task_picker(experiment)
        settings_open = model_picker.settings_button(experiment)
    state.write_link()
    with notices:
        if settings_open:
            model_picker.settings(experiment)
        task = chosen_task()
    tab = tab_for(experiment.model)
    explain(tab.caption, tab.equation, symbols=tab.symbols)
    _options(rows, experiment, with_layers=False)
    show_so_far(partial(remedies.depths_picture, state.current(), experiment, task))


def _one_network(rows: Rows) -> None:
    with rows.top:
        session, page = state.current(), open_run_page(plays_epochs=lambda spec: True)
    page.explain(rows.tab)
    _options(rows, page.experiment, with_layers=True)

    def draw() -> None:
        payload, unfinished = depth.picture(session, page.live, page.playing)
        if unfinished and not page.playing:
            page.wait_for(unfinished)
        if payload:
            page.show_epochs(payload)
        else:
            canvas.waiting("Measuring each layer…")

    page.follow(draw, seconds=0.6)


def _options(rows: Rows, experiment: Experiment, with_layers: bool) -> None:
    session, spec = state.current(), experiment.model
    chosen, settable = session.selection, not session.selection.hides("settings")
    if "layers" not in spec.params() or chosen.hides("options"):
        return

    def mend(remedy: str) -> None:
        # Another widget may have changed the experiment in the same rerun.
        present = experiments.with_model(session, spec.name, experiment.data)
        remedies.choose_remedy(session, present, remedy)

    with rows.beside, row("remedies"):
        if not why_no_depths(spec):
            switch("Show", _STUDIES, chosen.option("study"), partial(chosen.tell, "study"))
        if settable and not why_no_depths(spec):
            switch("Remedy", remedies_for(spec), remedy_of(spec), mend)
        if settable and with_layers:
            now, allowed = int(spec.values()["layers"]), spec.params()["layers"]
            counts = sorted({now, *(n for n in DEPTHS if allowed.low <= n <= allowed.high)})
            deepen = partial(experiments.change_one, session, experiment, MODEL_PREFIX + "layers")
            switch("Layers", {count: str(count) for count in counts}, now, deepen)
