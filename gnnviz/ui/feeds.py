"""Puts a feed on the page, so that the server can speak to it between its runs."""

import streamlit as st

from gnnviz.folders import ASSETS
from gnnviz.serving.feeds import Feed
from gnnviz.ui import state

_listener = st.components.v2.component(
    "gnnviz_feed", js=(ASSETS / "listen.js").read_text(encoding="utf-8"), isolate_styles=False
)


class PageFeed(Feed):
    """For the tab whose page is being run."""

    def __init__(self) -> None:
        super().__init__(state.VISITORS.workers, state.cookie() or None)


def put(name: str, feed: Feed) -> None:
    """Call it in a fragment, which is what the browser runs when the feed says so."""
    _open()[name] = feed
    if feed.is_live:
        with st.container(key=f"feed-{name}"):
            data = {"ticket": feed.ticket, "feed": feed.number}
            _listener(key=f"listener-{name}", data=data, on_again_change=lambda: None)


def close(name: str) -> None:
    if feed := _open().pop(name, None):
        feed.close()


def close_all() -> None:
    for name in list(_open()):
        close(name)


def run_again_on(name: str, feed: Feed) -> None:
    """Run the whole page again once the feed is outdated. Never call it within a fragment.

    If a fragment inside another is still unsent when the outer one runs again, Streamlit sends
    it without its parent, and the browser's page stops for good.
    """
    drawn = False

    @st.fragment
    def listen() -> None:
        # Not in the run that draws it, which would end before the browser has the picture.
        if drawn and feed.is_outdated():
            st.rerun()
        put(name, feed)

    listen()
    drawn = True


def _open() -> dict[str, Feed]:
    return st.session_state.setdefault("feeds", {})
