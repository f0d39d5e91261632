"""Two editable graphs under the Weisfeiler–Leman test."""

from functools import partial

import streamlit as st

from gnnviz.analysis.telling_apart import compared
from gnnviz.datasets.pairs import OF_THE_DATA
from gnnviz.datasets.task import Task
from gnnviz.figures.telling_apart import round_by_round
from gnnviz.session import pair
from gnnviz.ui import canvas, state
from gnnviz.ui.controls.data_picker import chosen_task, data_picker, unused_data_picker
from gnnviz.ui.explanation import explain, row
from gnnviz.ui.limits import Rows


def show(rows: Rows) -> None:
    session = state.current()
    chosen, kept = session.selection, st.session_state.setdefault("pair", {})
    with rows.top:
        toolbar, notices = row("toolbar"), st.container(key="notices")
    data = chosen.data, session.workspace.own

    def use_the_data() -> None:
        chosen.forget("left", "right")
        chosen.tell("pair", OF_THE_DATA)

    if "pair" not in chosen.acted_on or not chosen.option("pair"):
        if not any(key in chosen.options for key in pair.KEYS):
            chosen.options.update(kept.get("options", {}))  # back from another page
    elif kept.get("data", data) != data:
        use_the_data()
    with toolbar:
        if chosen.option("pair") == OF_THE_DATA:
            data_picker()
        else:
            unused_data_picker(use_the_data)
        st.page_link("pages/graph.py", label="Draw or load your own", icon=":material/draw:")

    def task() -> Task:
        with notices:
            return chosen_task()

    name, shown = pair.shown_pair(chosen, task)
    kept.update(data=data, options={k: v for k, v in chosen.options.items() if k in pair.KEYS})
    explain(rows.tab.caption, rows.tab.equation, symbols=rows.tab.symbols)
    graphs = shown.left, shown.right
    found = session.compute(compared, *graphs, key=(compared, *graphs))
    canvas.show(round_by_round(found, shown, name, chosen.option), partial(pair.receive, chosen))
