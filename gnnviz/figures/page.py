"""A view and its data as one web page that needs no server and no network."""

import json
import posixpath
import re
from base64 import b64encode
from collections.abc import Mapping
from string import Template
from typing import Any

from gnnviz.figures.payload import pack
from gnnviz.folders import ASSETS

_IMPORT = re.compile(r'(?<=from ")\.[^"]+(?=")')


def standalone_page(view: str, data: Mapping[str, Any]) -> str:
    """The data goes in as base 64, so that no text in it can be taken for markup."""
    encoded = b64encode(pack(data)).decode()
    return blank_page(view).replace("@data@", encoded)


def blank_page(view: str) -> str:
    """With @data@ where the payload and any scenes go, as assets/export/replay.js knows."""
    modules: dict[str, str] = {}
    for name in (f"views/{view}.js", "core/payload.js", "core/scene.js"):
        _collect(name, modules)
    sheets = sorted((ASSETS / "styles").glob("*.css"))
    template = Template((ASSETS / "export" / "view.html").read_text(encoding="utf-8"))
    return template.substitute(
        view=view,
        styles="".join(sheet.read_text(encoding="utf-8") for sheet in sheets),
        import_map=json.dumps({"imports": modules}),
    )


def _collect(name: str, modules: dict[str, str]) -> None:
    """A data URL has no folder to import from, so each module goes by its place in assets."""

    def renamed(match: re.Match[str]) -> str:
        other = posixpath.normpath(posixpath.join(posixpath.dirname(name), match[0]))
        _collect(other, modules)
        return other

    if name not in modules:
        modules[name] = ""
        source = _IMPORT.sub(renamed, (ASSETS / name).read_text(encoding="utf-8"))
        modules[name] = f"data:text/javascript;base64,{b64encode(source.encode()).decode()}"
