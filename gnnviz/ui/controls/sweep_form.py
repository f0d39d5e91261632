"""Set up a sweep around the present settings."""

from typing import Any

import streamlit as st

from gnnviz import models
from gnnviz.analysis.runner import QUICK_NODES
from gnnviz.datasets.variations import VARIATIONS
from gnnviz.errors import GnnvizError
from gnnviz.figures.compare import setting_title
from gnnviz.params import Param, Value
from gnnviz.session.experiments import entry_of, with_model
from gnnviz.session.live import LiveRun
from gnnviz.session.recordings import holds_no_model
from gnnviz.session.sweep import MOST_MODELS, Design, Sweep, start, sweep_shown
from gnnviz.sweeps.ledger import table
from gnnviz.sweeps.plan import SEEDS, sweepable, values_in
from gnnviz.ui import state
from gnnviz.ui.controls.data_picker import chosen_task
from gnnviz.ui.messages import explained, say

_FIRST = ("model.layers", "model.order", "model.mu", *VARIATIONS)
_NONE = ""
_MOST_SEEDS = 20


def sweep_form(live: LiveRun, notices: Any) -> Sweep | None:
    """On a small graph, the first sweep starts by itself."""
    session = state.current()
    own, task = live.key
    if holds_no_model(own.model):
        raise GnnvizError("A sweep trains models, and this run file holds none. Choose a model.")
    with notices:
        shown = sweep_shown(session, task, chosen_task)
    # The form begins as the sweep that is shown, unless the toolbar has moved on from that.
    last = shown.design if shown and shown.task is task else None
    last = last if last and entry_of(own) in map(entry_of, last.experiments) else None
    row = st.container(horizontal=True, vertical_alignment="bottom")
    specs = models.MODELS  # read once, since a model file may be saved meanwhile
    named = [one.model.name for one in (last.experiments if last else [own])]
    chosen = row.multiselect(
        "Models",
        specs,
        [name for name in named if name in specs],
        format_func=lambda name: specs[name].title,
        max_selections=MOST_MODELS,
        width=360,
    )
    experiments = [with_model(session, name, own.data) for name in chosen] or [own]
    offered = sweepable(experiments)
    names = [*dict.fromkeys([*(name for name in _FIRST if name in offered), _NONE, *offered])]
    index = names.index(last.setting) if last and last.setting in names else 0
    setting = row.selectbox("Vary", names, index, format_func=_title, width=170)
    now = next((one.settings()[setting] for one in experiments if setting in one.settings()), 0)
    usual = _usual(setting, offered[setting], now) if setting else []
    values = last.values if last and last.setting == setting else map(str, usual)
    text = row.text_input("Values", ", ".join(values), max_chars=300, disabled=not setting)
    count = min(last.seeds if last else int(SEEDS.default), _MOST_SEEDS)
    seeds = row.number_input("Seeds", 1, _MOST_SEEDS, count, width=110, help=SEEDS.help)
    first = shown is None and live.run.task.graph.node_count <= QUICK_NODES
    if row.button("Run the sweep", type="primary") or first:
        with notices, explained():
            start(session, Design((*experiments,), setting, (*values_in(text),), seeds), task)
            st.rerun()
    if shown:
        row.button("Stop", on_click=shown.stop, args=[session], disabled=not shown.go_on(session))
        row.download_button("CSV", lambda: table(shown.rows), "sweep.csv", on_click="ignore")
        if shown.task is not task:
            with notices:
                say("The results below are of other data. Press Run the sweep for these.", "notice")
        elif any(type(one.model) not in specs.values() for one in shown.design.experiments):
            with notices:
                say("The results below are of earlier code. Press Run the sweep again.", "notice")
    return shown


def _title(name: str) -> str:
    return setting_title(name).capitalize() or "Only the model"


def _usual(name: str, declared: Param, now: Value) -> list[Value]:
    """A spread of values around the present one."""
    if name in VARIATIONS:
        return list(VARIATIONS[name].usual)
    if declared.choices:
        return list(declared.choices)
    if isinstance(now, int):
        spread: list[Value] = [max(1, now) * factor // 2 for factor in (1, 2, 4, 8, 16)]
    else:
        spread = [float(f"{(float(now) or 0.1) * factor:.3g}") for factor in (0.25, 0.5, 1, 2, 4)]
    return [value for value in spread if declared.low <= float(value) <= declared.high]
