"""The chosen run's measures by layer, as layers are added."""

import streamlit as st

from gnnviz.session import depth, experiments
from gnnviz.training.experiment import MODEL_PREFIX
from gnnviz.ui import canvas, state
from gnnviz.ui.limits import Rows
from gnnviz.ui.run_page import RunPage, open_run_page
from gnnviz.ui.widgets import bound

DEPTHS = (2, 4, 8, 16, 32, 64)


def show(rows: Rows) -> None:
    with rows.top:
        session, page = state.current(), open_run_page(plays_epochs=lambda spec: True)
    with rows.beside:
        _layers_picker(page)
    page.explain(rows.tab)

    def draw() -> None:
        payload, unfinished = depth.picture(session, page.live, page.playing)
        if unfinished and not page.playing:
            page.wait_for(unfinished)
        if payload:
            page.show_epochs(payload)
        else:
            canvas.waiting("Measuring each layer…")

    page.follow(draw, seconds=0.6)


def _layers_picker(page: RunPage) -> None:
    session, spec = state.current(), page.experiment.model
    if "layers" not in spec.params() or session.selection.hides("settings"):
        return
    now, allowed = int(spec.values()["layers"]), spec.params()["layers"]

    def changed(layers: int) -> None:
        # Against the present selection: another widget may have changed it in the same rerun.
        present = experiments.with_model(session, spec.name, page.experiment.data)
        experiments.change(session, present, {MODEL_PREFIX + "layers": layers})

    with st.container(horizontal=True, vertical_alignment="center", width="content"):
        st.markdown("Layers", width="content")
        st.segmented_control(
            "Layers",
            sorted({now, *(count for count in DEPTHS if allowed.low <= count <= allowed.high)}),
            default=now,
            required=True,
            label_visibility="collapsed",
            **bound(f"layers-{spec.name}", now, changed),
        )
