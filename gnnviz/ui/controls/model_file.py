"""Keep a page up with the server's model files."""

from functools import partial
from weakref import ref

import streamlit as st

from gnnviz.models.own.from_file import names_in
from gnnviz.models.own.served import SERVED
from gnnviz.serving.feeds import News
from gnnviz.session.live import LiveRun
from gnnviz.ui import feeds, state
from gnnviz.ui.messages import say

_SECONDS = 1


class _Saves(feeds.PageFeed):
    def __init__(self) -> None:
        super().__init__()
        self._changes = partial(SERVED.refresh, partial(state.current().compute, names_in))
        self.seconds, self._shown = _SECONDS, self._changes()

    def look(self) -> tuple[News, bytes]:
        self.outdated = self._changes() != self._shown
        return {}, b""


def follow_saves() -> None:
    """Load what was saved, and run the page again after the next save."""
    if not SERVED.paths:
        return
    saves = _Saves()
    if SERVED.fault:
        say(f"{SERVED.fault} Until you save it again, its models are the last ones that loaded.")
    feeds.run_again_on("model-file", saves)


def replaces_a_started_run(live: LiveRun) -> bool:
    """Whether this tab last showed the same model's earlier code, and had trained it."""
    last, st.session_state["last-run"] = st.session_state.get("last-run"), ref(live)
    if not (last and (earlier := last()) and earlier.run.epoch):
        return False
    old, new = earlier.key[0].model, live.key[0].model
    return old.name == new.name and type(old) is not type(new)
