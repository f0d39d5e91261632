"""What message passing cannot do."""

import streamlit as st

from gnnviz.figures.tabs import TABS
from gnnviz.session import depth, experiments
from gnnviz.training.experiment import MODEL_PREFIX
from gnnviz.ui import canvas, state
from gnnviz.ui.explanation import row, tabs
from gnnviz.ui.run_page import open_run_page
from gnnviz.ui.widgets import bound

DEPTHS = (2, 4, 8, 16, 32, 64)

session, page = state.current(), open_run_page()


def layers_picker() -> None:
    spec = page.experiment.model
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


def draw() -> None:
    payload, unfinished = depth.picture(session, page.live, page.playing)
    if unfinished and not page.playing:
        page.wait_for(unfinished)
    if payload:
        canvas.show(payload)
    else:
        canvas.waiting("Measuring each layer…")


with row("tabs"):
    tab = tabs(TABS["limits"].values())
    st.markdown(f"**{tab.title}**", width="content")
    layers_picker()
page.explain(tab)
page.follow(draw, seconds=0.6)
