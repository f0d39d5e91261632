"""The laboratory's side column: presets, the main settings, the verdict, and saved reports."""

from io import BytesIO
from typing import cast

import streamlit as st

from gnnviz import models
from gnnviz.analysis.fixed_point.remedy import prescribe
from gnnviz.analysis.fixed_point.verdict import NetworkReport
from gnnviz.errors import GnnvizError
from gnnviz.figures.payload import Payload
from gnnviz.figures.report import from_file
from gnnviz.models.parts.recurrent import FixedPointSpec
from gnnviz.models.parts.spec import ModelSpec, Preset
from gnnviz.session import experiments
from gnnviz.session.data import size_to_read
from gnnviz.training.experiment import MODEL_PREFIX, Experiment
from gnnviz.ui import state
from gnnviz.ui.controls import model_picker
from gnnviz.ui.messages import say
from gnnviz.ui.widgets import file_input

_ORDER = ("converged", "slow", "oscillating", "diverging", "start_dependent")
_FACTORS = (0.1, 0.3, 0.5, 0.7, 0.8, 0.9, 0.95, 0.99, 1.02, 1.05, 1.1, 1.2, 1.5, 2, 3)
_STOPS = {
    "mu": ("μ", (*_FACTORS, 5)),
    "kappa": ("κ", (*_FACTORS, 5)),
    "gamma": ("γ", _FACTORS),
    "alpha": ("α", (-0.2, -0.1, -0.05, 0, 0.005, 0.02, 0.05, 0.1, 0.2, 0.3, 0.5, 0.7, 1)),
    "penalty": ("Penalty β", (0, 0.1, 1, 10, 100, 1000, 10_000)),
    "tolerance": ("Tolerance", (0, 1e-7, 1e-6, 1e-5, 1e-4, 1e-3, 1e-2, 1e-1)),
    "damping": ("Damping", (0, 0.1, 0.2, 0.3, 0.4, 0.5, 0.6, 0.7, 0.8, 0.9)),
}


def presets(experiment: Experiment) -> None:
    """One button for each title: the chosen model's preset, or else that of the first with one."""
    offered: dict[str, tuple[Preset, type[ModelSpec]]] = {}
    for spec in (type(experiment.model), *models.MODELS.values()):
        offered = {p.title: (p, spec) for p in spec.presets if p.verdict} | offered
    with st.container(key="presets", horizontal=True, gap="xxsmall"):
        st.caption("Make the iteration…")
        for preset, spec in sorted(offered.values(), key=lambda pair: _place(pair[0])):
            preferred = Experiment.of(preset.data, spec.name, preset.settings)
            kind = "primary" if preferred == experiment else "secondary"
            arguments = [state.current(), preferred]
            st.button(preset.title, on_click=experiments.choose, args=arguments, type=kind)  # type: ignore[arg-type]


def _place(preset: Preset) -> tuple[bool, int]:
    """Those on the karate club, which differ only in their fault, stay together."""
    return preset.data != "karate", _ORDER.index(preset.verdict)


def sliders(experiment: Experiment) -> None:
    for name, (label, stops) in _STOPS.items():
        if name in experiment.model.params():
            model_picker.slider(experiment, name, label, stops)


def verdict(experiment: Experiment, report: NetworkReport | None, training: bool) -> None:
    if report is None:
        st.caption("The verdict follows when training stops." if training else "Diagnosing…")
        return
    words = f"{report.headline.replace('_', ' ')}\n{report.stop}.\n"
    words += f"Spectral radius {report.radius_words}"
    remedy = prescribe(cast(FixedPointSpec, experiment.model), report)
    say(f"Verdict: {words}", "notice" if report.verdict == "converged" else "problem")
    with st.container(horizontal=True, gap="xxsmall"):
        if remedy:
            changes = {MODEL_PREFIX + name: value for name, value in remedy.changes.items()}
            arguments = [state.current(), experiment, changes]
            st.button(
                remedy.title, "remedy", on_click=experiments.change, args=arguments, type="primary"
            )
        with st.popover("Why"), st.container(width=420):
            note = remedy.note if remedy else ""
            st.text(f"{report.evidence}\n\n{report.advice}\n\n{note}".strip())


def opened_report() -> Payload | None:
    """Draws the uploader. A file that is refused leaves the last report open."""
    work = state.current().workspace

    def changed(file: BytesIO | None) -> None:
        try:
            if file:
                data = file.getvalue()
                work.report = state.current().compute(from_file, data, size=size_to_read(data))
        except GnnvizError as error:
            st.session_state["report-refusal"] = str(error)

    st.markdown("**Examine your own model**")
    st.code('gnnviz.diagnose(\n  step, start\n).save("report.json")')
    file_input("Open a saved report", "report-file", changed)
    if refusal := st.session_state.pop("report-refusal", ""):
        say(refusal)
    if work.report:
        st.caption("Nodes without names are numbered from 0.")
        st.button("Back to this run's report", on_click=setattr, args=[work, "report", None])
    else:
        st.caption("A report holds states, and no code or weights. This one is of the run above.")
    return work.report
