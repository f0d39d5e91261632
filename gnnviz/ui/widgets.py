"""Widgets that show a value which the app keeps elsewhere."""

import math
from collections.abc import Callable, Iterable, Mapping
from typing import Any

import streamlit as st

from gnnviz.params import Param


def bound(name: str, value: Any, changed: Callable[[Any], object]) -> dict[str, Any]:
    """The key and callback for a widget whose default is `value`.

    If the app has changed the value, the key is new, and so is the widget. Sending a value to a
    widget in place would, on a slow line, undo a click made meanwhile.
    """
    state, versions = st.session_state, st.session_state.setdefault("widget-versions", {})
    if state.get(f"{name}-{versions.setdefault(name, 0)}", value) != value:
        versions[name] += 1
    key = f"{name}-{versions[name]}"
    return _reporting(key, value, changed)


def _reporting(key: str, value: Any, changed: Callable[[Any], object]) -> dict[str, Any]:
    def report() -> None:
        nonlocal value
        # A refresh may still carry a removed widget's value, which Streamlit takes for a change.
        if st.session_state.get(key, value) != value:
            changed(value := st.session_state[key])

    return {"key": key, "on_change": report}


def file_input(label: str, key: str, changed: Callable[[Any], None], **shown: Any) -> None:
    """`changed` gets the new file, or None if it was taken away."""
    st.file_uploader(label, **_reporting(key, st.session_state.get(key), changed), **shown)


def choice(
    label: str, options: Iterable[Any], value: Any, changed: Callable[[Any], None], **shown: Any
) -> None:
    """A drop-down list."""
    options = list(options)
    value, index = (value, options.index(value)) if value in options else (None, None)
    st.selectbox(label, options, index, **bound(f"choice-{label}", value, changed), **shown)


def switch(
    label: str, titles: Mapping[Any, str], value: Any, changed: Callable[[Any], None]
) -> None:
    """A labelled row of buttons, of which one is always down."""
    placed: dict[str, Any] = {"vertical_alignment": "center", "width": "content", "gap": "xsmall"}
    with st.container(key=f"switch-{label}", horizontal=True, **placed):
        st.markdown(label, width="content")
        st.segmented_control(
            label,
            list(titles),
            default=value,
            required=True,
            format_func=titles.__getitem__,
            label_visibility="collapsed",
            **bound(f"choice-{label}-{list(titles)}", value, changed),
        )


def fold_button(label: str, key: str, icon: str) -> bool:
    """Opens and closes what follows it, which need not be drawn while it is closed."""
    memory, name = st.session_state, f"{key}-open"
    opened = bool(memory.get(name))
    st.button(
        label,
        key,
        icon=f":material/{'expand_less' if opened else icon}:",
        on_click=memory.update,
        args=[{name: not opened}],
    )
    return opened


def search_box(key: str) -> str:
    return st.text_input(
        "Find a node",
        key=f"find-{key}",
        placeholder="Find a node",
        icon=":material/search:",
        label_visibility="collapsed",
        width=310,
    )


def param_input(name: str, declared: Param, value: Any, **options: Any) -> Any:
    """A list or a number field that takes what the parameter allows."""
    label = name.replace("_", " ").capitalize()
    if declared.choices:
        return st.selectbox(
            label, declared.choices, declared.choices.index(value), help=declared.help, **options
        )
    whole = isinstance(declared.default, int)
    kind = int if whole else float
    return st.number_input(
        label,
        kind(declared.low),
        kind(declared.high),
        kind(value),
        step=1 if whole else 10.0 ** math.floor(math.log10(float(declared.default) or 0.1)),
        format="%d" if whole else "%g",
        help=declared.help,
        **options,
    )
