"""A watched run in a notebook: a widget while a cell trains it, and otherwise a plain figure."""

import time
import warnings
from collections.abc import Iterator
from contextlib import contextmanager
from typing import TYPE_CHECKING, Any

import numpy as np
from IPython.display import DisplayHandle

from gnnviz.analysis.network import Network
from gnnviz.figures import watched
from gnnviz.figures.training import scores_at
from gnnviz.training.threads import usual_modes

if TYPE_CHECKING:
    from gnnviz.library.watching import Watched
    from gnnviz.library.widget import LiveFigure

_LEAST_SECONDS = 0.25  # between updates; a browser falls behind at many more
_SHARE = 0.1  # of the loop's time
_WAITING = "The pictures appear here once the loop calls log()."
_TRAINING = "The model is training. Its figure appears here when the cell ends."


class Live:
    """All outputs that show the run have one display id, and so change together."""

    def __init__(self, run: "Watched", shell: Any) -> None:
        self._watched, self._shell, self._output = run, shell, DisplayHandle()
        self._widget: LiveFigure | None = None
        self._figure = ""  # the last that was published, as HTML
        self._task: object = None  # whose scenes that holds
        self._points: np.ndarray | None = None
        self._due, self._training, self._warned = 0.0, False, False

    def display(self) -> None:
        if self._widget is None:
            self._output.display(self._still(), raw=True)
        else:
            self._output.display(self._moving(self._widget), raw=True)

    def logged(self) -> None:
        if not self._training:
            self._training = True
            self._shell.events.register("post_run_cell", self._cell_ended)
        if time.monotonic() < self._due or not self._has_audience():
            return
        began = time.monotonic()
        with self._guarded():
            widget = self._opened()
            began = time.monotonic()  # opening is paid once, and says nothing of the next update
            self._draw(widget)
        ended = time.monotonic()
        self._due = ended + max(_LEAST_SECONDS, (ended - began) * (1 / _SHARE - 1))

    def _has_audience(self) -> bool:
        """nbconvert and papermill take no input. They would save a widget, and never show it."""
        request = getattr(self._shell, "parent_header", None) or {}
        return bool(request.get("content", {}).get("allow_stdin", True))

    def _opened(self) -> "LiveFigure":
        from gnnviz.library.widget import LiveFigure

        # The model's first call may show that the task is not the one that was assumed.
        if self._task is not self._watched._run.task:
            self._make_figure()
        if self._widget is None:
            self._widget = LiveFigure(figure=self._figure)
            self._output.update(self._moving(self._widget), raw=True)
        self._widget.figure = self._figure
        return self._widget

    @usual_modes()
    def _draw(self, widget: "LiveFigure") -> None:
        run = self._watched._run
        network = Network.at(run, run.epoch)
        payload = watched.progress(run, network, training=True, previous=self._points)
        self._points = payload.data["points"]
        summary = f"Epoch {run.epoch} so far: {scores_at(run, run.epoch)}."
        widget.latest = {"payload": payload.packed(), "summary": summary}

    def _cell_ended(self, _result: object) -> None:
        self._shell.events.unregister("post_run_cell", self._cell_ended)
        widget, self._widget, self._training, self._points = self._widget, None, False, None
        try:
            self._output.update(self._still(), raw=True)
        finally:
            if widget is not None:
                widget.close()

    def _still(self) -> dict[str, str]:
        if self._watched._awaits_call:
            return {"text/plain": _WAITING}
        with self._guarded():
            self._make_figure()
            return {"text/plain": repr(self._watched), "text/html": self._figure}
        return {"text/plain": 'The run could not be drawn. show("training") tells why.'}

    def _moving(self, widget: "LiveFigure") -> dict[str, Any]:
        view = widget.get_view_spec()
        return {"text/plain": _TRAINING, "application/vnd.jupyter.widget-view+json": view}

    def _make_figure(self) -> None:
        self._figure, self._task = self._watched._repr_html_(), self._watched._run.task

    @contextmanager
    def _guarded(self) -> Iterator[None]:
        """No picture is worth a training run, even to one who has turned warnings into errors."""
        try:
            yield
        except Exception as error:
            if not self._warned:
                self._warned = True
                with warnings.catch_warnings(action="always"):
                    told = f"The run could not be drawn, which does not affect training: {error}"
                    warnings.warn(told, stacklevel=1)
