"""The small example's diagram, for the home page and the network page."""

from dataclasses import replace
from typing import Any

import streamlit as st

from gnnviz.figures.example import Example, computed, up_to
from gnnviz.session import example, pictures
from gnnviz.ui import canvas, state

_ONWARDS = "example-leads-to"


def example_diagram(tour: bool) -> None:
    """With `tour`, it opens on the first stage, and otherwise on a sum."""
    session = state.current()

    def received(message: Any) -> None:
        example.receive(session, message)
        match message:
            case {"open": str(page), "node": int(node), "epoch": int(epoch)}:
                st.session_state[_ONWARDS] = page, node, epoch

    chosen = example.chosen(session)
    page, node, epoch = st.session_state.pop(_ONWARDS, ("", 0, 0))
    if page in example.PAGES:
        query = example.link_onwards(session, page, node, epoch)
        st.switch_page(f"pages/{page}.py", query_params=query)
    option = session.selection.option
    payload = chosen.payload() if chosen == Example() else pictures.drawn(session, computed, chosen)
    if tour and option("stages"):
        payload = up_to(payload, *map(option, ("stages", "node", "cover", "epoch")))
    canvas.show(replace(payload, values=payload.values | {"tour": tour}), received)
