"""The rows above a picture: which view it is, what to look for, and its equation."""

from collections.abc import Collection
from typing import Any

import streamlit as st
from streamlit.delta_generator import DeltaGenerator

from gnnviz.figures.equations import typeset
from gnnviz.figures.glossary import Symbols, with_terms
from gnnviz.figures.tabs import Tab
from gnnviz.folders import ASSETS
from gnnviz.ui import state
from gnnviz.ui.widgets import bound

_equation = st.components.v2.component(
    "gnnviz_equation",
    js=(ASSETS / "glossary" / "mount.js").read_text(encoding="utf-8"),
    isolate_styles=False,
)


def row(key: str) -> DeltaGenerator:
    """assets/styles/app/1-rows.css knows it by its key."""
    return st.container(key=key, horizontal=True, vertical_alignment="center")


def explain(text: str, equation: str, within: Any = None, symbols: Symbols | None = None) -> None:
    """`text` is Markdown, so it must not quote a visitor."""
    if state.current().selection.hides("caption"):
        return
    with within or row("explanation"):
        st.markdown(with_terms(text), width="stretch")
        show_equation(equation, symbols)


def show_equation(latex: str, symbols: Symbols | None = None) -> None:
    """`symbols` defines the letters that the glossary lacks, or that mean something else here."""
    if latex:
        _equation(data={"latex": latex, "svg": typeset(latex, symbols)}, width="content")


def tabs(offered: Collection[Tab]) -> Tab:
    """A row of tabs that only draws the open one, which the link names."""
    chosen, names = state.current().selection, {tab.title: tab.name for tab in offered}
    tab = next((tab for tab in offered if tab.name == chosen.view), next(iter(offered)))
    if chosen.hides("tabs") or len(offered) == 1:
        return tab

    def changed(clicked: str) -> None:
        chosen.view = names[clicked]
        chosen.forget("panels", "frame")

    shown: dict[str, Any] = {"required": True, "label_visibility": "collapsed", "wrap": True}
    st.segmented_control(
        "View", list(names), default=tab.title, **shown, **bound("tab", tab.title, changed)
    )
    return tab
