"""A picture that changes by itself, as runs train or jobs end. Its frames are pushed."""

from collections.abc import Callable, Sequence
from contextvars import Context, ContextVar, copy_context
from dataclasses import replace
from typing import TYPE_CHECKING, Any, NamedTuple

import streamlit as st

from gnnviz.errors import GnnvizError
from gnnviz.figures.payload import Payload
from gnnviz.serving.feeds import News, Waited
from gnnviz.serving.jobs import Job
from gnnviz.ui import before_and_after, feeds, state
from gnnviz.ui.messages import explained

if TYPE_CHECKING:  # it needs torch
    from gnnviz.session.live import Background

_NAME = "picture"


class Course(NamedTuple):
    """The whole page runs again when one of the runs stops, or one of the `page_jobs` ends."""

    playing: Sequence["Background[Any]"] = ()
    seconds: float = 0.25  # between frames, while those play
    page_jobs: Waited = None
    progress: Callable[[], News] = dict  # goes with each frame


class _Shown(BaseException):
    """Ends a frame's `draw` at its picture. What follows that is for the page's own runs."""


class _Frames(feeds.PageFeed):
    def __init__(self, draw: Callable[[], None], course: Course) -> None:
        super().__init__()
        self._draw, self._course, self._session = draw, course, state.current()
        self._answer = before_and_after.expected()
        self.page_jobs, self.seconds = course.page_jobs, course.seconds if course.playing else None
        self.payload: Payload | None = None  # the last, which keeps its scenes alive
        self._packed, self._view, self._progress = b"", "", News()

    def is_outdated(self) -> bool:
        return super().is_outdated() or not all(run.playing for run in self._course.playing)

    def packed(self, payload: Payload) -> bytes:
        self.payload = payload
        if state.drawing_for.get():
            raise _Shown(payload)
        if self.is_live:
            payload = replace(payload, values=payload.values | {"feed": self.number})
        self._packed, self._view = payload.packed(), payload.view * self.is_live
        return self._packed

    def look(self) -> tuple[News, bytes]:
        return Context().run(self._look)

    def _look(self) -> tuple[News, bytes]:
        state.drawing_for.set(self._session)
        _drawing.set(self)
        self.jobs, payload = None, None
        try:
            self._draw()
        except _Shown as shown:
            payload = shown.args[0]
        except GnnvizError:
            pass  # the page says it
        # Another view has another place on the page, and other messages to send back.
        if self.closed or (payload.view if payload else "") != self._view:
            return {"again": True}, b""
        progress, earlier = self._course.progress(), self._packed
        if payload:
            before_and_after.earlier_than(payload, self._answer)
            self._packed = payload.packed()
        news, self._progress = {} if progress == self._progress else dict(progress), progress
        return news, b"" if self._packed == earlier else self._packed


_drawing: ContextVar[_Frames | None] = ContextVar("drawing", default=None)


def follow(
    draw: Callable[[], None],
    course: Course = Course(),  # noqa: B008
    first: Callable[[], None] = lambda: None,
) -> None:
    """Call `draw` now, and then for each frame. `first` comes before it in the page's own runs.

    A frame's call has no Streamlit to use, and ends at `canvas.show`.
    """
    frames: _Frames | None = None

    def drawn() -> None:
        _drawing.set(frames)
        with explained():
            draw()

    @st.fragment
    def picture() -> None:
        nonlocal frames
        feeds.close(_NAME)
        first()
        if frames and frames.is_outdated():
            st.rerun()
        frames = _Frames(draw, course)
        copy_context().run(drawn)
        state.write_link()
        feeds.put(_NAME, frames)

    picture()


def wait_for(waited: Sequence[Job[Any]]) -> bool:
    """In a `draw`, before its picture: call it again when one ends. Elsewhere it gives False."""
    if frames := _drawing.get():
        frames.jobs = [*(frames.jobs or ()), *waited]
    return frames is not None


def packed(payload: Payload) -> bytes:
    """For the browser. If frames are to follow it, it names their feed."""
    return frames.packed(payload) if (frames := _drawing.get()) else payload.packed()
