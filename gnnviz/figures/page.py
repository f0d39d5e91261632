"""A view and its data as one web page that needs no server and no network."""

import gzip
import json
from base64 import b64encode
from functools import cache
from html import escape
from string import Template

from gnnviz.figures import glossary
from gnnviz.figures.equations import typeset
from gnnviz.figures.modules import data_url, modules
from gnnviz.figures.payload import Payload
from gnnviz.folders import ASSETS


def standalone_page(
    payload: Payload,
    title: str,
    caption: str,
    equation: str,
    summary: str,
    symbols: glossary.Symbols | None = None,
) -> str:
    """The data goes in as base 64, so that no text in it can be taken for markup."""
    parts = [payload.packed(), *(scene.payload for scene in payload.scenes)]
    data = " ".join(b64encode(gzip.compress(part, 6, mtime=0)).decode() for part in parts)
    return _page(payload.view, data, title, caption, equation, summary, symbols)


def blank_page(view: str) -> str:
    """assets/export/replay.js fills in the data, the words and what the visitor has chosen."""
    return _page(view, "", "", "", "", "")


def filled(template: str, **markup: str) -> str:
    """A file of assets/export, with these for its $names."""
    return Template((ASSETS / "export" / template).read_text(encoding="utf-8")).substitute(markup)


@cache
def styles(folder: str = "styles") -> str:
    """The sheets in a folder of assets, joined in the order of their names."""
    sheets = sorted((ASSETS / folder).glob("*.css"))
    return "".join(sheet.read_text(encoding="utf-8") for sheet in sheets)


def _page(
    view: str,
    data: str,
    title: str,
    caption: str,
    equation: str,
    summary: str,
    symbols: glossary.Symbols | None = None,
) -> str:
    urls = {name: data_url(name) for name in modules(f"views/{view}.js", "export/standalone.js")}
    return filled(
        "view.html",
        view=view,
        data=data,
        title=escape(title),
        caption=escape(caption),
        equation=escape(equation),
        typeset=typeset(equation, symbols) if equation else "",
        glossary=glossary.for_browser(),
        summary=escape(summary),
        styles=styles() + filled("view.css"),
        import_map=json.dumps({"imports": urls}),
    )
