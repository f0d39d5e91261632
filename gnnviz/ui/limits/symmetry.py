"""The chosen run and a network that reads neighbours in order, as the nodes are renumbered."""

from typing import Any

from gnnviz import link
from gnnviz.session import focus
from gnnviz.session.limits import is_small, symmetry_picture
from gnnviz.ui import canvas, state
from gnnviz.ui.controls.focus_picker import focus_picker
from gnnviz.ui.limits import Rows
from gnnviz.ui.limits.pieces import show_training
from gnnviz.ui.run_page import open_run_page


def show(rows: Rows) -> None:
    with rows.top:
        session, page = state.current(), open_run_page()
    if page.task.level == "graph":
        with rows.beside:
            focus_picker(page.task, page.notices)
    page.explain(rows.tab)

    def received(message: Any) -> None:
        match message:
            case {"shuffle": int(number)}:
                session.selection.tell("shuffle", link.parsed("shuffle", str(number)))

    def draw() -> None:
        if page.playing and not is_small(page.live):
            return show_training(page)
        chosen = focus.focus_on(session, page.task)
        if payload := symmetry_picture(session, page.live, chosen, page.result_if_done):
            return canvas.show(payload, received)
        return canvas.waiting("Training a second network, and shuffling…")

    page.follow(draw, seconds=0.6)
