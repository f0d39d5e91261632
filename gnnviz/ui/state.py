"""Ties a `Session` to the page that is being run, and to its address."""

import math
import time
from contextvars import ContextVar
from secrets import token_urlsafe
from typing import TYPE_CHECKING

import streamlit as st

from gnnviz.session.session import Session
from gnnviz.session.visitors import Visitors
from gnnviz.ui import internals

if TYPE_CHECKING:
    from gnnviz.classroom.room import Room

COOKIE = "gnnviz_visitor"
VISITORS = Visitors()
_SLOW_SECONDS, _QUIET_SECONDS = 3, 60
room: "Room | None" = None  # with --classroom
# In a thread that draws a frame between the page's runs, where Streamlit knows of no tab.
drawing_for: ContextVar[Session | None] = ContextVar("drawing_for", default=None)


def current() -> Session:
    if session := drawing_for.get():
        return session
    if "session" not in st.session_state:
        # Where cookies do not get through, a visitor lasts as long as the page is open.
        visitor = cookie() or token_urlsafe()
        st.session_state["session"] = session = Session(VISITORS, visitor, internals.current_tab())
        session.waiting = _waiting
    return st.session_state["session"]


def cookie() -> str:
    found = st.context.cookies.get(COOKIE)
    return found if isinstance(found, str) else ""


def _waiting(seconds: float) -> None:
    if not internals.current_tab():  # a download, or a frame
        return
    # Reading the state is also where Streamlit ends a page that a click has overtaken.
    told = st.session_state.get("told-to-wait", -math.inf)
    if seconds > _SLOW_SECONDS and time.monotonic() - told > _QUIET_SECONDS:
        st.session_state["told-to-wait"] = time.monotonic()
        st.toast("Still working. Smaller data or a smaller model is quicker.")


def read_link(page: str) -> None:
    current().read_address(page, st.query_params.to_dict())


def write_link() -> None:
    if address := current().new_address(st.query_params.to_dict()):
        st.query_params.from_dict(address)
