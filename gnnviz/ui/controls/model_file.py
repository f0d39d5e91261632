"""Keep a page up with the server's model files."""

from functools import partial
from weakref import ref

import streamlit as st

from gnnviz.models.own.from_file import names_in
from gnnviz.models.own.served import SERVED
from gnnviz.serving import pace
from gnnviz.session.live import LiveRun
from gnnviz.ui import state
from gnnviz.ui.messages import say

_SECONDS = 1


def follow_saves() -> None:
    """Load what was saved, and run the page again after the next save."""
    if not SERVED.paths:
        return
    session = state.current()
    names = partial(session.compute, names_in)
    shown, visitor, drawn = SERVED.refresh(names), session.visitor, False
    if SERVED.fault:
        say(f"{SERVED.fault} Until you save it again, its models are the last ones that loaded.")

    @st.fragment(run_every=pace.interval(_SECONDS, visitor))
    def poll() -> None:
        changes = SERVED.refresh(names) if drawn else shown
        with pace.refreshing(visitor, "model file"):
            if changes != shown:
                st.rerun()

    poll()
    drawn = True


def replaces_a_started_run(live: LiveRun) -> bool:
    """Whether this tab last showed the same model's earlier code, and had trained it."""
    last, st.session_state["last-run"] = st.session_state.get("last-run"), ref(live)
    if not (last and (earlier := last()) and earlier.run.epoch):
        return False
    old, new = earlier.key[0].model, live.key[0].model
    return old.name == new.name and type(old) is not type(new)
