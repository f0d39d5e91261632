"""The row above a picture: which view it is, what to look for, and its equation."""

from collections.abc import Sequence
from typing import Any

import streamlit as st

from gnnviz.link import slug
from gnnviz.ui.state import selection
from gnnviz.ui.widgets import bound


def explanation_row() -> Any:
    """For a page that puts a control of its own at the start of the row."""
    return st.container(key="explanation", horizontal=True, vertical_alignment="center")


def explain(text: str, equation: str, row: Any = None) -> None:
    """`text` is Markdown, so it must not quote a visitor."""
    with row or explanation_row():
        st.markdown(text, width="stretch")
        st.latex(rf"\textstyle {equation}", width="content")


def tabs(titles: Sequence[str]) -> str:
    """A row of tabs that only draws the open one, which the link names."""
    chosen = selection.current()
    by_name = {slug(title): title for title in titles}
    title = by_name.get(chosen.view, titles[0])
    if selection.hides("tabs"):
        return title

    def changed(clicked: str) -> None:
        chosen.view = list(by_name)[titles.index(clicked)]

    shown: dict[str, Any] = {"required": True, "label_visibility": "collapsed"}
    st.segmented_control("View", titles, default=title, **shown, **bound("tab", title, changed))
    return title
