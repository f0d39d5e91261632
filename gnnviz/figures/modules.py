"""The browser's modules in assets, and what each imports."""

import posixpath
import re
from base64 import b64encode

from gnnviz.folders import ASSETS

_IMPORT = re.compile(r'(?<=from ")\.[^"]+(?=")')


def modules(*names: str) -> list[str]:
    """These and all that they import, by their places in assets."""
    found, waiting = set[str](), list(names)
    while waiting:
        if (name := waiting.pop()) not in found:
            found.add(name)
            waiting += [_place(name, each) for each in _IMPORT.findall(source(name))]
    return sorted(found)


def data_url(name: str) -> str:
    """It has no folder to import from, so each import goes by its place in assets."""
    text = _IMPORT.sub(lambda found: _place(name, found[0]), source(name))
    return f"data:text/javascript;base64,{b64encode(text.encode()).decode()}"


def source(name: str) -> str:
    return (ASSETS / name).read_text(encoding="utf-8")


def _place(importer: str, relative: str) -> str:
    return posixpath.normpath(posixpath.join(posixpath.dirname(importer), relative))
