"""The fewest edge changes that flip one of the chosen run's predictions."""

from dataclasses import replace
from functools import partial
from typing import Any

import streamlit as st

from gnnviz.analysis.attack import why_no_attack
from gnnviz.errors import GnnvizError
from gnnviz.params import counted
from gnnviz.session import focus
from gnnviz.session.limits import attack_picture
from gnnviz.ui import canvas, state
from gnnviz.ui.controls.focus_picker import focus_picker
from gnnviz.ui.limits import Rows
from gnnviz.ui.limits.pieces import show_training
from gnnviz.ui.run_page import open_run_page
from gnnviz.ui.widgets import choice

BUDGETS = (1, 3, 5, 10, 20, 30)


def show(rows: Rows) -> None:
    with rows.top:
        session, page = state.current(), open_run_page()
    selection, before = session.selection, focus.focus_on(session, page.task)
    budget = selection.option("budget")
    with rows.beside:
        focus_picker(page.task, page.notices)
        choice(
            "Most changes",
            sorted({budget, *BUDGETS}),
            budget,
            partial(selection.tell, "budget"),
            format_func=lambda count: f"Up to {counted(count, 'change')}",
            label_visibility="collapsed",
            width=170,
        )
    page.explain(rows.tab)
    if why := why_no_attack(page.task, page.experiment.model):
        raise GnnvizError(why)
    chosen = focus.focus_on(session, page.task)
    # Until a node is chosen, the attack picks a typical one.
    if chosen is not before or selection.option("node"):
        focus.name_in_link(session, chosen)

    def received(message: Any) -> None:
        focus.receive(session, page.task, message)
        focus.name_in_link(session, focus.focus_on(session, page.task))

    kept = st.session_state.setdefault("attack", {})

    def draw() -> None:
        if page.playing:
            return show_training(page)
        chosen = focus.focus_on(session, page.task)
        payload = attack_picture(session, page.live, chosen, page.result_if_done)
        identity, last = kept.get("shown", (None, None))
        if payload:
            kept["shown"] = page.live.identity, payload
            return canvas.show(payload, received)
        if identity == page.live.identity:  # so that the picture does not blink at each click
            return canvas.show(replace(last, values=last.values | {"busy": True}), received)
        return canvas.waiting("Trying edge changes on the network…")

    page.follow(draw, seconds=0.6)
