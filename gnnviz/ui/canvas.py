"""Mount a view from assets/views on the page."""

from collections.abc import Callable
from dataclasses import replace
from typing import Any

import streamlit as st

from gnnviz.figures.payload import Payload
from gnnviz.folders import ASSETS
from gnnviz.ui import following, state
from gnnviz.ui.before_and_after import beside_the_earlier
from gnnviz.ui.messages import explained

_LONGEST_NAME = 500

_component = st.components.v2.component(
    "gnnviz_view", js=(ASSETS / "mount.js").read_text(encoding="utf-8"), isolate_styles=False
)


def show(payload: Payload, received: Callable[[Any], None] = lambda message: None) -> None:
    """`received` gets what the view sends back."""
    key, chosen = f"view-{payload.view}", state.current().selection

    def sent() -> None:
        with explained():
            received(st.session_state[key]["message"])

    def coloured() -> None:
        match st.session_state[key]["colour"]:
            case {"colour": str(name)}:
                chosen.tell("colour", name[:_LONGEST_NAME])

    if colour := chosen.option("colour"):
        payload = replace(payload, values=payload.values | {"colour": colour})
    if panels := chosen.option("panels"):
        payload = replace(payload, values=payload.values | {"shownPanels": panels})
    if "frame" in chosen.options:
        payload = replace(payload, values=payload.values | {"shownFrame": chosen.option("frame")})
    data = following.packed(payload)
    # Alive until the browser has fetched them.
    st.session_state[f"scenes-of-{payload.view}"] = payload.scenes
    # Not "value": Streamlit unwraps a state of that name, and then calls nothing.
    with beside_the_earlier(payload, _show_idle):
        _component(key=key, data=data, on_message_change=sent, on_colour_change=coloured)


def _show_idle(payload: Payload) -> None:
    """A picture that Python no longer answers for."""
    ignored: dict[str, Any] = dict.fromkeys(("on_message_change", "on_colour_change"), lambda: None)
    _component(key="view-earlier", data=payload.packed(), **ignored)


def waiting(text: str) -> None:
    show(Payload("waiting", {"text": text}))
