"""The tabs that need no model. Each fills `top`, above the tabs, and `row`, beside them."""

from typing import Any

import streamlit as st

from gnnviz.graphs.operators import COMBINATORIAL, NORMALISED
from gnnviz.graphs.spectrum import eigenbasis, eigenbasis_seconds, spectrum
from gnnviz.ui import canvas, jobs
from gnnviz.ui.controls.data_picker import chosen_task, data_picker
from gnnviz.ui.explanation import explain
from gnnviz.ui.views.spectral.approximation import approximation
from gnnviz.ui.views.spectral.depth import depth
from gnnviz.ui.views.spectral.design import design
from gnnviz.ui.views.spectral.frequencies import frequencies
from gnnviz.ui.views.spectral.studio import Studio, studio_of

_LAPLACIANS = {"Normalised": NORMALISED, "Combinatorial": COMBINATORIAL}
_FORMULAS = {NORMALISED: r"L = I - D^{-1/2}A\,D^{-1/2}", COMBINATORIAL: "L = D - A"}


def frequencies_tab(top: Any, row: Any) -> None:
    studio, notices = _studio(top)
    with row:
        laplacian = _LAPLACIANS[_choice("Laplacian", list(_LAPLACIANS), "{} Laplacian")]
        rebuild = _choice("Show", ["Eigenvectors", "Rebuild a signal"], "{}") != "Eigenvectors"
        if rebuild:
            studio.signal_picker()
    text = (
        "Every signal is a sum of eigenvectors. The low ones give its outline, high ones detail."
        if rebuild
        else "Eigenvectors are the graph's waves. Low ones vary slowly; high ones flip between "
        "neighbours. Click an eigenvalue to see its own."
    )
    explain(text, rf"{_FORMULAS[laplacian]} = U \Lambda U^\top")
    graph, seconds = studio.graph, eigenbasis_seconds(studio.graph)
    with notices:
        basis = jobs.prepared("Finding the eigenvectors", eigenbasis, graph, (laplacian,), seconds)
        found = jobs.prepared(
            "Counting the eigenvalues", spectrum, graph, (laplacian,), seconds / 2
        )
    canvas.show(
        "frequencies", frequencies(studio, laplacian, basis, found, rebuild), studio.receive
    )


def design_tab(top: Any, row: Any) -> None:
    studio, _ = _studio(top)
    with row:
        studio.signal_picker()
    explain(
        "Drag the curve. Each frequency of the signal is multiplied by the curve's height there.",
        r"y = U\,g(\Lambda)\,U^\top x",
    )
    canvas.show("design", design(studio), studio.receive)


def approximation_tab(top: Any, row: Any) -> None:
    studio, _ = _studio(top)
    explain(
        "Your filter, without eigenvectors. A polynomial of order K reaches exactly K hops; a "
        "Cayley filter reaches everywhere at once. Click a node.",
        r"g(L) \approx \sum_{k=0}^{K} \theta_k\,T_k(L - I)",
    )
    canvas.show("approximation", approximation(studio), studio.receive)


def depth_tab(top: Any, row: Any) -> None:
    studio, _ = _studio(top)
    with row:
        studio.signal_picker()
    explain(
        "Layer after layer, Â smooths any signal into a picture of the degrees. Without "
        "renormalisation, the signal also doubles each time.",
        r"E(x) = \sum_{u \sim n} w_{un} \left(x_u / \sqrt{d_u} - x_n / \sqrt{d_n}\right)^2",
    )
    canvas.show("depth", depth(studio), studio.receive)


def _studio(top: Any) -> tuple[Studio, Any]:
    toolbar = top.container(key="toolbar", horizontal=True, vertical_alignment="center")
    notices = top.container(key="notices")
    with toolbar:
        data_picker()
    with notices:
        task = chosen_task()
    studio = studio_of(task)
    toolbar.page_link("pages/graph.py", label="Draw or load your own", icon=":material/draw:")
    toolbar.caption(studio.note, width="stretch")
    return studio, notices


def _choice(label: str, options: list[str], form: str) -> str:
    return st.selectbox(
        label, options, format_func=form.format, label_visibility="collapsed", width=215
    )
