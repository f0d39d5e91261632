"""Set up a sweep around the present settings."""

from typing import Any

import streamlit as st

from gnnviz import models
from gnnviz.analysis.runner import QUICK_NODES
from gnnviz.datasets.variations import VARIATIONS
from gnnviz.errors import GnnvizError
from gnnviz.figures.compare import setting_title
from gnnviz.params import Param, Value
from gnnviz.session.experiments import with_model
from gnnviz.session.live import LiveRun
from gnnviz.session.sweep import Sweep
from gnnviz.sweeps.ledger import table
from gnnviz.sweeps.plan import SEEDS, plan, sweepable, values_in
from gnnviz.ui import state
from gnnviz.ui.messages import say

_FIRST = ("model.layers", "model.order", "model.mu", *VARIATIONS)
_NONE = ""


def sweep_form(live: LiveRun, notices: Any) -> Sweep | None:
    """On a small graph, the first sweep starts by itself."""
    session = state.current()
    work, own = session.workspace, live.run.experiment
    row = st.container(horizontal=True, vertical_alignment="bottom")
    chosen = row.multiselect(
        "Models",
        models.MODELS,
        [own.model.name],
        format_func=lambda name: models.MODELS[name].title,
        max_selections=6,
        width=360,
    )
    experiments = [with_model(session, name, own.data) for name in chosen] or [own]
    offered = sweepable(experiments)
    names = dict.fromkeys([*(name for name in _FIRST if name in offered), _NONE, *offered])
    setting = row.selectbox("Vary", names, format_func=_title, width=170)
    now = next((one.settings()[setting] for one in experiments if setting in one.settings()), 0)
    usual = ", ".join(map(str, _usual(setting, offered[setting], now))) if setting else ""
    text = row.text_input("Values", usual, max_chars=300, disabled=not setting)
    seeds = row.number_input("Seeds", 1, 20, int(SEEDS.default), width=110, help=SEEDS.help)
    first = work.sweep is None and live.run.task.graph.node_count <= QUICK_NODES
    if row.button("Run the sweep", type="primary") or first:
        try:
            sweep = Sweep(plan(experiments, setting, values_in(text), seeds), live.key[1])
        except GnnvizError as error:
            with notices:
                say(str(error))
        else:
            if work.sweep:
                work.sweep.stop(session)
            work.sweep = sweep
    if kept := work.sweep:
        row.button("Stop", on_click=kept.stop, args=[session], disabled=not kept.go_on(session))
        row.download_button("CSV", lambda: table(kept.rows), "sweep.csv", on_click="ignore")
    return work.sweep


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
