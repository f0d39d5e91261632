"""The data, model and settings that follow a visitor from page to page, and their link."""

from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass, field
from typing import Any

import streamlit as st
from cachetools import TTLCache

from gnnviz import datasets
from gnnviz import link as options
from gnnviz.datasets.files import linked
from gnnviz.errors import GnnvizError
from gnnviz.params import Value
from gnnviz.ui.messages import say
from gnnviz.ui.state import workspace

OWN = "mine"  # as the name of the data: the visitor's own graph
_MOST_COMPLAINTS = 3
_ECHO_SECONDS = 1.5  # after this, an address that was replaced comes from the Back button


@dataclass
class Selection:
    data: str = "karate"
    model: str = "gcn"
    seed: Value = 0
    changes: dict[str, dict[str, Value]] = field(default_factory=dict)  # from defaults, by model
    unread: dict[str, str] = field(default_factory=dict)  # from a link, until torch is there
    spelled_out: dict[str, Value] = field(default_factory=dict)  # every setting, for the link
    view: str = ""  # which of a page's tabs is open
    options: dict[str, Value] = field(default_factory=dict)  # see `options.KEYS`
    acted_on: set[str] = field(default_factory=set)
    complaints: list[str] = field(default_factory=list)  # about the link that was opened
    written: dict[str, str] = field(default_factory=dict)
    replaced: TTLCache[str, dict[str, str]] = field(
        default_factory=lambda: TTLCache(8, ttl=_ECHO_SECONDS)
    )

    def turn_to(self, data: str) -> None:
        """Drop what belonged to the last data."""
        self.data, self.spelled_out, self.complaints = data, {}, []
        for key in ("node", "sentence"):
            self.options.pop(key, None)


FIRST = Selection()  # what a new visitor starts with


def current() -> Selection:
    return st.session_state.setdefault("selection", Selection(FIRST.data))


def read_link() -> None:
    """Adopt an address that the app did not write. Only `data` can be checked without torch."""
    chosen, given = current(), st.query_params.to_dict()
    # A browser sends its address with every click, and on a slow line that is an old one.
    clicked = chosen.written and link() != chosen.written
    if not given or clicked or given in (chosen.written, *chosen.replaced.values()):
        return
    follow(given)


def follow(link: Mapping[str, str]) -> None:
    chosen = current()
    given = {key.lower(): value for key, value in link.items()}
    chosen.view, chosen.complaints = given.pop("view", ""), []
    chosen.options, chosen.acted_on, graph = {}, set(), given.pop("graph", "")
    for key in options.KEYS:
        if key in given:
            with _noted(chosen):
                chosen.options[key] = options.parsed(key, given.pop(key))
    with _noted(chosen):
        name = given.pop("data", OWN if graph else chosen.data)
        chosen.data = _own_graph(graph) if name == OWN else datasets.find(name).name
    chosen.unread = given


def option(key: str) -> Any:
    return current().options.get(key, options.PARAMS[key].default if key in options.PARAMS else "")


def newly(key: str) -> str:
    """An option that a page acts on once, when a link brings it."""
    chosen = current()
    if key in chosen.acted_on:
        return ""
    chosen.acted_on.add(key)
    return option(key)


def hides(control: str) -> bool:
    return control in option("hide").split(",")


def complain() -> None:
    """Say what was wrong with the link, until the visitor makes a choice of their own."""
    for complaint in current().complaints[:_MOST_COMPLAINTS]:
        say(f"Part of the link was left out. {complaint}")


def write_link() -> None:
    chosen = current()
    now, before = link(), chosen.written
    if now != before:
        chosen.replaced[str(before)], chosen.written = before, now
    if now != before or now != st.query_params.to_dict():
        st.query_params.from_dict(now)


def link() -> dict[str, str]:
    chosen, own = current(), workspace.current().own
    spelled_out = {"model": chosen.model, "seed": chosen.seed, **chosen.spelled_out}
    settings = chosen.unread or spelled_out
    graph = linked.text_of(own) if own and chosen.data == OWN else ""
    # The graph is last, so that a link that was cut short is known by its check sum.
    parts = {"data": chosen.data, "view": chosen.view, **chosen.options, **settings, "graph": graph}
    return {key: str(value) for key, value in parts.items() if value != "" or key in settings}


@contextmanager
def _noted(chosen: Selection) -> Iterator[None]:
    try:
        yield
    except GnnvizError as error:
        chosen.complaints.append(str(error))


def _own_graph(text: str) -> str:
    work = workspace.current()
    if work.own and text in ("", linked.text_of(work.own)):
        return OWN
    if not text or text.startswith(linked.TOO_LARGE):
        raise GnnvizError(
            f"It names a graph that was drawn or loaded elsewhere, and a link holds none of over "
            f"{linked.MOST_NODES} nodes. Ask for the run file, and open it with Share."
        )
    work.take(linked.task_of(text), received=True)
    return OWN
