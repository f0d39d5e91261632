"""Why a fixed-point network does or does not converge."""

import streamlit as st

from gnnviz.figures import convergence
from gnnviz.figures.fixed_point import with_condition
from gnnviz.figures.glossary import with_terms
from gnnviz.figures.tabs import TABS
from gnnviz.models.parts.recurrent import FixedPointSpec
from gnnviz.session.experiments import preset_note
from gnnviz.session.fixed_point import Analyses
from gnnviz.training.logged import LoggedRun
from gnnviz.training.recording import CheckedSpec
from gnnviz.ui import canvas, state
from gnnviz.ui.controls import fixed_point as controls
from gnnviz.ui.explanation import row, tabs
from gnnviz.ui.run_page import open_run_page

session = state.current()
page = open_run_page((FixedPointSpec, CheckedSpec), "has no fixed point", preset_notes=False)


def of_our_model() -> None:
    def draw() -> None:
        if payload := opened or analyses.payload(tab.name):
            canvas.show(payload, page.go_to_epoch)
        else:
            canvas.waiting("This follows when training stops." if page.playing else "Measuring…")

    analyses = Analyses(session, page.live, page.playing, page.result_if_done)
    side, main = st.container(key="laboratory").columns([1, 4.6])
    with main:
        tab = tabs(TABS["fixed-point"].values())
        page.explain(with_condition(tab, page.experiment.model))
    with side, st.container(key="side", gap="small"):
        opened = controls.opened_report() if tab.name == "report" else None
        if tab.name != "report":
            report = analyses.report()
            controls.presets(page.experiment)
            controls.sliders(page.experiment)
            controls.verdict(page.experiment, report, page.playing)
            st.caption(with_terms(preset_note(session, page.experiment)))
    with main:
        page.follow(draw, seconds=0.6)


def of_a_run_file(run: LoggedRun) -> None:
    """Its checks go by their own epochs, of which there are more than of its weights."""
    with (explanation := row("explanation")):
        tab = tabs(
            [t for t in convergence.CHECK_TABS.values() if t.name != "report" or run.checks.reports]
        )
    page.explain(tab, within=explanation)
    epoch = page.live.viewed or run.epoch
    payload = page.picture(convergence.drawn, run, tab, epoch)
    page.follow(lambda: canvas.show(payload, page.go_to_epoch))


of_a_run_file(page.live.run) if isinstance(page.live.run, LoggedRun) else of_our_model()
