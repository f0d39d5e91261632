"""Ties a `Session` to the page that is being run, and to its address."""

from secrets import token_urlsafe

import streamlit as st

from gnnviz.session.session import Session
from gnnviz.session.visitors import Visitors
from gnnviz.ui import internals

COOKIE = "gnnviz_visitor"
VISITORS = Visitors()


def current() -> Session:
    if "session" not in st.session_state:
        # Where cookies do not get through, a visitor lasts as long as the page is open.
        cookie = st.context.cookies.get(COOKIE)
        visitor = cookie if isinstance(cookie, str) else token_urlsafe()
        st.session_state["session"] = session = Session(VISITORS, visitor, internals.current_tab())
        session.waiting = _waiting
    return st.session_state["session"]


def _waiting(seconds: float) -> None:
    """Reading the state is where Streamlit ends a page that a click has overtaken."""
    if internals.current_tab():  # and not a download
        st.session_state.get("session")


def read_link(page: str) -> None:
    current().read_address(page, st.query_params.to_dict())


def write_link() -> None:
    if address := current().new_address(st.query_params.to_dict()):
        st.query_params.from_dict(address)
