"""A figure whose numbers can be replaced while it is shown. assets/export/widget.js is its view."""

from anywidget import AnyWidget
from traitlets import Dict, Unicode

from gnnviz.folders import ASSETS


class LiveFigure(AnyWidget):
    _esm = (ASSETS / "export" / "widget.js").read_text(encoding="utf-8")

    figure = Unicode().tag(sync=True)  # as HTML, with the views' code and the scenes
    latest = Dict().tag(sync=True)  # a packed payload of those scenes, and its summary

    def close(self) -> None:
        """Emptied first, for a front end that saves the state of closed widgets too."""
        if self.comm is not None:
            self.figure, self.latest = "", {}
            self.layout.close()
        super().close()
