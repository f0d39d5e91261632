"""What a tab shows until its picture is complete."""

from collections.abc import Callable
from typing import Any

import streamlit as st

from gnnviz.figures import training
from gnnviz.session.remedies import Picture
from gnnviz.ui import canvas, following, state
from gnnviz.ui.run_page import RunPage


def show_so_far(
    picture: Callable[[], Picture], received: Callable[[Any], None] = lambda message: None
) -> None:
    def draw() -> None:
        payload, unfinished = picture()
        if unfinished:
            following.wait_for(unfinished)
        if payload:
            canvas.show(payload, received)
        else:
            canvas.waiting("Measuring…")

    following.follow(draw)


def show_training(page: RunPage) -> None:
    """For a tab that needs a trained network."""
    payload = page.picture(training.progress, page.live.run, page.live.network())  # or a refusal
    if not state.drawing_for.get():
        st.caption("First the network learns. To go on with it as it is, press Pause.")
    canvas.show(payload)
