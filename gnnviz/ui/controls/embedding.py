"""Choose the layer, and how it is drawn. The link holds these choices."""

from functools import partial
from typing import Any

import streamlit as st

from gnnviz.embedding.frames import Method
from gnnviz.figures.embeddings import method_of
from gnnviz.link import PARAMS, slug
from gnnviz.session.embeddings import layer_of, layers_of
from gnnviz.session.live import LiveRun
from gnnviz.ui import state
from gnnviz.ui.widgets import bound, choice, param_input


def layer_picker(live: LiveRun) -> None:
    layer = layer_of(state.current(), live)
    shown: dict[str, Any] = {"label_visibility": "collapsed", "width": 165}
    choice(
        "Layer",
        layers_of(state.current(), live),
        layer,
        lambda name: _set("layer", slug(name)),
        **shown,
    )


def method_picker() -> Method:
    option = state.current().selection.option
    method = method_of(option)
    st.segmented_control(
        "Method",
        PARAMS["method"].choices,
        default=method.name,
        required=True,
        label_visibility="collapsed",
        **bound("method", method.name, partial(_set, "method")),
    )
    if method.name != "PCA":
        menu = st.popover(f"Perplexity {method.perplexity}")
        with menu, st.container(horizontal=True, width=340):
            for key in ("perplexity", "picture_seed"):
                value = option(key)
                param_input(key, PARAMS[key], value, **bound(key, value, partial(_set, key)))
    return method


def _set(key: str, value: Any) -> None:
    if value is not None:
        state.current().selection.options[key] = value
