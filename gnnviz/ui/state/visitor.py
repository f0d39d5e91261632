"""Who is asking."""

from secrets import token_urlsafe

import streamlit as st

COOKIE = "gnnviz_visitor"


def identity() -> str:
    """The browser's. Where cookies do not get through, it lasts as long as the page is open."""
    cookie = st.context.cookies.get(COOKIE)
    return cookie if isinstance(cookie, str) else st.session_state.setdefault("me", token_urlsafe())
