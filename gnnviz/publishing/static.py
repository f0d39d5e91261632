"""The modules and styles that all pages share, in a folder that is named after its contents."""

import posixpath
import re
from functools import cache
from hashlib import sha256

from gnnviz.figures.page import styles
from gnnviz.folders import ASSETS

_IMPORT = re.compile(r'from "(\.[^"]+)"')
_SHEETS = ("export/view.css", "publishing/parts.css")
# Comments that begin a line, and indentation: a quarter of the bytes, if the host sends them all.
_UNREAD = re.compile(r"^\s*(?:/\*(?s:.*?)\*/|//.*)?\s*", re.MULTILINE)


def modules(*names: str) -> list[str]:
    """These and all that they import, by their places in assets."""
    found, waiting = set[str](), list(names)
    while waiting:
        if (name := waiting.pop()) not in found:
            found.add(name)
            waiting += _imports(name)
    return sorted(found)


class Static:
    """No browser can then mix one build's modules with another's."""

    def __init__(self, *names: str) -> None:
        texts = {name: _source(name) for name in (*modules(*names), *_SHEETS, "logo.svg")}
        texts |= {"views.css": styles(), "publishing/site.css": styles("publishing/site")}
        self.files = {name: _UNREAD.sub("", text).encode() for name, text in texts.items()}
        self.folder = f"static/{sha256(repr(self.files).encode()).hexdigest()[:10]}"


def _source(name: str) -> str:
    return (ASSETS / name).read_text(encoding="utf-8")


@cache
def _imports(name: str) -> list[str]:
    if not name.endswith(".js"):
        return []
    found = _IMPORT.findall(_source(name))
    return [posixpath.normpath(posixpath.join(posixpath.dirname(name), each)) for each in found]
