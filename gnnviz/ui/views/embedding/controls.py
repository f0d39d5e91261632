"""Choose the layer, and how it is drawn. The link holds these choices."""

from functools import partial
from typing import Any

import streamlit as st

from gnnviz import link as options
from gnnviz.embedding.frames import Method
from gnnviz.ui.state import selection
from gnnviz.ui.state.live import LiveRun
from gnnviz.ui.views.embedding.shots import RAW, layer_names
from gnnviz.ui.widgets import bound, choice, param_input


def chosen_layer(live: LiveRun) -> tuple[str, list[str]]:
    """And the names of all. A model that lacks the chosen layer shows its first."""
    names = [*live.remember(layer_names, lambda: layer_names(live.run)), RAW]
    return next(
        (name for name in names if options.slug(name) == selection.option("layer")), names[0]
    ), names


def layer_picker(live: LiveRun) -> str:
    layer, names = chosen_layer(live)
    shown: dict[str, Any] = {"label_visibility": "collapsed", "width": 165}
    choice("Layer", names, layer, lambda name: _set("layer", options.slug(name)), **shown)
    return layer


def method_picker() -> Method:
    name, *numbers = map(selection.option, keys := ("method", "perplexity", "picture_seed"))
    st.segmented_control(
        "Method",
        options.PARAMS["method"].choices,
        default=name,
        required=True,
        label_visibility="collapsed",
        **bound("method", name, partial(_set, "method")),
    )
    if name == "PCA":
        return Method()
    with st.popover(f"Perplexity {numbers[0]}"), st.container(horizontal=True, width=340):
        for key, value in zip(keys[1:], numbers, strict=True):
            param_input(key, options.PARAMS[key], value, **bound(key, value, partial(_set, key)))
    return Method(name, *numbers)


def _set(key: str, value: Any) -> None:
    if value is not None:
        selection.current().options[key] = value
