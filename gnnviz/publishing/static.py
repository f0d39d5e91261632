"""The modules and styles that all pages share, in a folder that is named after its contents."""

import re
from hashlib import sha256

from gnnviz.figures.modules import modules, source
from gnnviz.figures.page import styles

_SHEETS = ("export/view.css", "publishing/parts.css")
# Comments that begin a line, and indentation: a quarter of the bytes, if the host sends them all.
_UNREAD = re.compile(r"^\s*(?:/\*(?s:.*?)\*/|//.*)?\s*", re.MULTILINE)


class Static:
    """No browser can then mix one build's modules with another's."""

    def __init__(self, *names: str) -> None:
        texts = {name: source(name) for name in (*modules(*names), *_SHEETS, "logo.svg")}
        texts |= {"views.css": styles(), "publishing/site.css": styles("publishing/site")}
        self.files = {name: _UNREAD.sub("", text).encode() for name, text in texts.items()}
        self.folder = f"static/{sha256(repr(self.files).encode()).hexdigest()[:10]}"
