"""A picture that fills in as its jobs end."""

from collections.abc import Callable
from typing import Any

from gnnviz.session.remedies import Picture
from gnnviz.ui import canvas, jobs


def show_so_far(picture: Picture, received: Callable[[Any], None] = lambda message: None) -> None:
    payload, unfinished = picture
    if payload:
        canvas.show(payload, received)
    else:
        canvas.waiting("Measuring…")
    if unfinished:
        jobs.watch(*unfinished)
