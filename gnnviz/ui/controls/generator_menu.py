"""The toolbar's menu that generates a graph."""

import streamlit as st

from gnnviz.datasets.built_in.generators import GENERATORS, SEED, Generator
from gnnviz.errors import GnnvizError
from gnnviz.params import Param, Value
from gnnviz.ui import state
from gnnviz.ui.messages import say
from gnnviz.ui.widgets import param_input

_PROBLEM = "generator-problem"


def generator_menu() -> None:
    with st.popover("Generate", icon=":material/casino:"), st.container(width=440):
        kind = GENERATORS[st.selectbox("Kind of graph", GENERATORS, key="generator")]
        st.caption(kind.summary)
        # A form, so that a value still being typed is sent with the click.
        with st.form("generator-form", border=False):
            with st.container(horizontal=True):
                for name, declared in _params(kind).items():
                    _field(_key(kind, name), name, declared)
            st.form_submit_button("Make the graph", type="primary", on_click=_make, args=[kind])
        if problem := st.session_state.pop(_PROBLEM, ""):
            say(problem)


def _params(kind: type[Generator]) -> dict[str, Param]:
    return {**kind.params(), "seed": SEED}


def _key(kind: type[Generator], name: str) -> str:
    return f"generator-{kind.__name__}-{name}"


def _field(key: str, name: str, declared: Param) -> None:
    # Streamlit forgets a widget that is not drawn, so the last values used are kept apart.
    value = _used().get(key, declared.default)
    if name in ("homophily", "rewiring"):
        st.slider(
            name.capitalize(),
            0.0,
            1.0,
            float(value),
            step=0.01,
            key=key,
            help=declared.help,
            width=285,
        )
    else:
        param_input(name, declared, value, key=key, width=135)


def _used() -> dict[str, Value]:
    return st.session_state.setdefault("generator-values", {})


def _make(kind: type[Generator]) -> None:
    values = {name: st.session_state[_key(kind, name)] for name in _params(kind)}
    _used().update({_key(kind, name): value for name, value in values.items()})
    seed = values.pop("seed")
    try:
        state.current().adopt(kind(**values).generate(seed), name=kind.title)
    except GnnvizError as error:
        st.session_state[_PROBLEM] = str(error)
