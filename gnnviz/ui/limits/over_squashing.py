"""What gets through a bottleneck, in two examples or on the chosen data, and three remedies."""

from functools import partial

import streamlit as st

from gnnviz.analysis.squashing import EXAMPLES, REMEDIES
from gnnviz.session import focus
from gnnviz.session.remedies import Picture, squashing_picture
from gnnviz.ui import state
from gnnviz.ui.controls.data_picker import chosen_task, data_picker
from gnnviz.ui.controls.focus_picker import focus_picker
from gnnviz.ui.explanation import explain, row
from gnnviz.ui.limits import Rows
from gnnviz.ui.limits.pieces import show_so_far
from gnnviz.ui.widgets import choice, switch

_SHAPES = {name: example.title for name, example in EXAMPLES.items()} | {"data": "Your data"}


def show(rows: Rows) -> None:
    session = state.current()
    chosen = session.selection
    shape, remedy = chosen.option("shape"), chosen.option("remedy")
    with rows.top:
        toolbar, notices = row("toolbar"), st.container(key="notices")
    with toolbar:
        if not chosen.hides("data"):
            shown = {"format_func": _SHAPES.get, "label_visibility": "collapsed", "width": 165}
            choice("Graph", _SHAPES, shape, partial(chosen.tell, "shape"), **shown)
        if shape not in EXAMPLES:
            data_picker()
    explain(rows.tab.caption, rows.tab.equation, symbols=rows.tab.symbols)
    if not chosen.hides("options"):
        with rows.beside, row("remedies"):
            switch("Remedy", REMEDIES, remedy, partial(chosen.tell, "remedy"))
    if shape in EXAMPLES:
        return show_so_far(partial(squashing_picture, session, shape, remedy))
    with notices:
        task = chosen_task()
    with toolbar:
        focus_picker(task, notices)

    def picture() -> Picture:
        focus.name_in_link(session, subject := focus.focus_on(session, task))
        return squashing_picture(session, subject, remedy)

    return show_so_far(picture, partial(focus.receive, session, task))
