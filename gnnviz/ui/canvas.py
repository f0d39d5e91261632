"""Mount a view from assets/views on the page."""

from collections.abc import Callable
from functools import partial
from typing import Any

import streamlit as st

from gnnviz.figures.payload import Payload
from gnnviz.folders import ASSETS
from gnnviz.ui.messages import explained

_component = st.components.v2.component(
    "gnnviz_view", js=(ASSETS / "mount.js").read_text(encoding="utf-8"), isolate_styles=False
)


def show(payload: Payload, received: Callable[[Any], None] = lambda message: None) -> None:
    """`received` gets what the view sends back."""
    key = f"view-{payload.view}"
    # Alive until the browser has fetched them.
    st.session_state[f"scenes-of-{payload.view}"] = payload.scenes

    def changed(slot: str) -> None:
        with explained():
            received(st.session_state[key][slot])

    # Not "value": Streamlit unwraps a state of that name, and then calls nothing.
    _component(
        key=key,
        data=payload.packed(),
        on_message_change=partial(changed, "message"),
        on_colour_change=partial(changed, "colour"),
    )


def waiting(text: str) -> None:
    show(Payload("waiting", {"text": text}))
