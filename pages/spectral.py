"""The graph's spectrum, and filters over it: learned, measured, designed by hand, and repeated."""

from collections.abc import Callable
from functools import partial
from typing import Any

import streamlit as st

from gnnviz.analysis.runner import structure
from gnnviz.datasets.task import Task
from gnnviz.figures import filters, signals
from gnnviz.figures.payload import Payload
from gnnviz.figures.tabs import TABS, WAVELETS
from gnnviz.graphs.operators import COMBINATORIAL, NORMALISED
from gnnviz.graphs.spectrum import eigenbasis, eigenbasis_seconds, spectrum
from gnnviz.link import PARAMS
from gnnviz.models.parts.filters import SpectralSpec, WaveletSpec
from gnnviz.session import pictures
from gnnviz.session.filtering import filtering_on, receive
from gnnviz.session.response import measured_so_far
from gnnviz.ui import canvas, jobs, state
from gnnviz.ui.controls.data_picker import chosen_task, data_picker
from gnnviz.ui.controls.spectral import overlay_picker, signal_picker
from gnnviz.ui.explanation import explain, row, tabs
from gnnviz.ui.run_page import RunPage, open_run_page
from gnnviz.ui.widgets import choice

LAPLACIANS = {"normalised": NORMALISED, "combinatorial": COMBINATORIAL}
SHOWN = {"eigenvectors": "Eigenvectors", "rebuilt": "Rebuild a signal"}
FORMULAS = {NORMALISED: r"L = I - D^{-1/2}A\,D^{-1/2}", COMBINATORIAL: "L = D - A"}
REBUILT = "Every signal is a sum of eigenvectors. The low ones give its outline, high ones detail."
NO_EXACT_FILTERS = "This model has no exact filters, so its response is measured."

session, top = state.current(), st.container(key="top", gap="xsmall")
with (beside := row("tabs")):
    tab = tabs(TABS["spectral"].values())


def with_a_model() -> None:
    with top:
        page = open_run_page(
            plays_epochs=lambda spec: tab.name == "measured" or not isinstance(spec, WaveletSpec)
        )
    spec = page.experiment.model
    if tab.name == "learned-filters" and isinstance(spec, SpectralSpec):
        learned(page, spec)
    else:
        measured(page)


def measured(page: RunPage) -> None:
    unasked = tab.name != "measured"
    page.explain(TABS["spectral"]["measured"], NO_EXACT_FILTERS * unasked)
    # While it trains, the page is drawn again and again anyway.
    collect = partial(jobs.result_if_done, wait_for=lambda job: None)

    def draw() -> None:
        wait = collect if page.playing else page.result_if_done
        if payload := measured_so_far(session, page.live, page.playing, wait):
            page.show_epochs(payload)
        else:
            canvas.waiting("Measuring the response…")

    page.follow(draw, seconds=0.6)


def learned(page: RunPage, spec: SpectralSpec) -> None:
    live, task = page.live, page.task
    key = (task.graph.fingerprint, spec.laplacian)
    found = page.result_if_done(
        session.submit(key, spectrum, structure(task.graph), spec.laplacian)
    )
    wavelets = isinstance(spec, WaveletSpec)
    with beside:
        others = [] if wavelets else overlay_picker(live, page.notices)
    page.explain(WAVELETS if wavelets else tab)

    def payload() -> Payload:
        chosen = filtering_on(session, task)
        if wavelets:
            return page.picture(filters.wavelets, live.network(), chosen, found)
        runs = [(each.run, each.epoch, each.playing) for each in (live, *others)]
        return page.picture(filters.of_runs, runs, chosen, found)

    received = partial(receive, session, task)
    page.follow(lambda: page.show_epochs(payload(), received), 0.6 if wavelets else 0.4, others)


def without_a_model() -> None:
    with top:
        toolbar, notices = row("toolbar"), st.container(key="notices")
    with toolbar:
        data_picker()
    with notices:
        task = chosen_task()
    chosen = filtering_on(session, task)
    toolbar.page_link("pages/graph.py", label="Draw or load your own", icon=":material/draw:")
    toolbar.caption(chosen.note, width="stretch")
    if tab.name == "frequencies":
        payload = frequencies(task, notices)
    else:
        if tab.name != "approximate":
            with beside:
                signal_picker(task)
        explain(tab.caption, tab.equation, symbols=tab.symbols)
        made = {"design-a-filter": signals.design, "approximate": signals.approximation}
        payload = pictures.drawn(session, made.get(tab.name, signals.depth), chosen)
    canvas.show(payload, partial(receive, session, task))


def frequencies(task: Task, notices: Any) -> Payload:
    with beside:
        laplacian = LAPLACIANS[pick("laplacian", lambda name: f"{name.capitalize()} Laplacian")]
        if rebuild := pick("show", SHOWN.__getitem__) == "rebuilt":
            signal_picker(task)
    explain(REBUILT if rebuild else tab.caption, rf"{FORMULAS[laplacian]} = U \Lambda U^\top")
    chosen, ahead = filtering_on(session, task), jobs.IN_WORKER.ahead
    graph, seconds = chosen.domain.graph, eigenbasis_seconds(chosen.domain.graph)
    with notices:
        ahead("Finding the eigenvectors", eigenbasis, graph, laplacian, seconds=seconds)
        ahead("Counting the eigenvalues", spectrum, graph, laplacian, seconds=seconds / 2)
    return pictures.drawn(session, signals.frequencies, chosen, laplacian, rebuild)


def pick(key: str, title: Callable[[str], str]) -> str:
    value, changed = session.selection.option(key), partial(session.selection.tell, key)
    shown = {"format_func": title, "label_visibility": "collapsed", "width": 215}
    choice(key.capitalize(), PARAMS[key].choices, value, changed, **shown)
    return value


(with_a_model if tab.name in ("learned-filters", "measured") else without_a_model)()
