"""A picture for a notebook or a file."""

import os
from html import escape
from pathlib import Path

import numpy as np

from gnnviz import atomic
from gnnviz.errors import GnnvizError
from gnnviz.figures.glossary import Symbols
from gnnviz.figures.page import filled, standalone_page
from gnnviz.figures.payload import Payload
from gnnviz.params import quoted


class Figure:
    """It shows itself in a notebook, and plays without Python or a network."""

    def __init__(
        self,
        payload: Payload,
        title: str,
        caption: str,
        equation: str,
        summary: str,
        symbols: Symbols | None = None,
    ) -> None:
        self.caption, self.equation, self._symbols = caption, equation, symbols
        # Copies, since some are views of weights or of the data.
        self.data = {name: np.array(v) for name, v in payload.data.items() if v is not None}
        self._payload, self._title, self._summary = payload, title, summary

    def save(self, path: str | os.PathLike[str]) -> None:
        """Write it as one web page that works offline."""
        if Path(path).suffix.lower() not in (".html", ".htm"):
            raise GnnvizError(
                f"A figure is saved as a web page, so {quoted(path, 200)} must end in .html. For "
                "a PNG, an SVG or a video, press the download button on one of its panels."
            )
        atomic.write(path, self._page().encode())

    def __repr__(self) -> str:
        return f"{self._title}\n{self._summary}\n{self.caption}"

    def _repr_html_(self) -> str:
        return filled(
            "notebook.html",
            view=self._payload.view,
            title=escape(self._title),
            summary=escape(repr(self)),
            page=escape(self._page()),
        )

    def _page(self) -> str:
        headline = self._summary.partition("\n")[0]
        return standalone_page(
            self._payload, self._title, self.caption, self.equation, headline, self._symbols
        )
