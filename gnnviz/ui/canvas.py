"""Mount a view from assets/views on the page."""

from collections.abc import Callable, Mapping
from typing import Any

import streamlit as st

from gnnviz.figures.payload import pack
from gnnviz.folders import ASSETS
from gnnviz.ui.scene import Scene

_component = st.components.v2.component(
    "gnnviz_view", js=(ASSETS / "mount.js").read_text(encoding="utf-8"), isolate_styles=False
)


def show(
    view: str, data: Mapping[str, Any], received: Callable[[Any], None] = lambda value: None
) -> None:
    """A `Scene` under "scene", or each under "scenes", is sent only once.

    `received` gets what the view sends back.
    """
    key = f"view-{view}"
    scenes: list[Scene] = [data["scene"]] if data.get("scene") else data.get("scenes", [])
    st.session_state[f"scenes-of-{view}"] = scenes  # alive until the browser has fetched them
    _component(
        key=key,
        data=pack({**data, "view": view, "scene": None, "scenes": [s.key for s in scenes]}),
        # Not "value": Streamlit unwraps a state of that name, and then calls nothing.
        on_message_change=lambda: received(st.session_state[key]["message"]),
    )


def waiting(text: str) -> None:
    show("waiting", {"text": text})
