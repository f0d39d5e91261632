"""The modules and styles that all pages share, in a folder that is named after its contents."""

import posixpath
import re
from functools import cache
from hashlib import sha256

from gnnviz.figures.page import styles
from gnnviz.folders import ASSETS

_IMPORT = re.compile(r'from "(\.[^"]+)"')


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
        self.files = {name: (ASSETS / name).read_bytes() for name in modules(*names)}
        self.files["views.css"] = styles().encode()
        for name in ("logo.svg", "export/view.css", "publishing/site.css", "publishing/parts.css"):
            self.files[name] = (ASSETS / name).read_bytes()
        self.folder = f"static/{sha256(repr(self.files).encode()).hexdigest()[:10]}"


@cache
def _imports(name: str) -> list[str]:
    if not name.endswith(".js"):
        return []
    found = _IMPORT.findall((ASSETS / name).read_text(encoding="utf-8"))
    return [posixpath.normpath(posixpath.join(posixpath.dirname(name), each)) for each in found]
