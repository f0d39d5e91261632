"""Help: the manual's routes, and its entries in the navigation."""

from contextlib import suppress
from typing import Any
from urllib.parse import urlsplit

import streamlit as st
from starlette.concurrency import run_in_threadpool
from starlette.requests import Request
from starlette.responses import PlainTextResponse, RedirectResponse, Response
from starlette.routing import BaseRoute, Route
from starlette.staticfiles import StaticFiles

from gnnviz.errors import GnnvizError
from gnnviz.manual.installed import manual_folder

_ENTRIES = {"Manual": "index", "What is a GNN?": "what-is-a-gnn", "Glossary": "glossary"}


def app_root() -> str:
    """Empty, or the sub-path as in `/gnn`."""
    return f"/{st.get_option('server.baseUrlPath').strip('/')}".rstrip("/")


def help_pages() -> list[Any]:
    """Streamlit opens a page in a new tab only if its address is whole."""
    return [
        st.Page(f"{_origin()}{app_root()}/manual/{name}.html", title=title, url_path=f"help-{name}")
        for title, name in _ENTRIES.items()
    ]


def manual_routes() -> list[BaseRoute]:
    base = f"{app_root()}/manual"
    return [Route(base, _front), Route(f"{base}/{{path:path}}", _file)]


def _origin() -> str:
    """As the browser sees it, which behind a proxy the server cannot know."""
    with suppress(ValueError):
        parts = urlsplit(st.context.url or "")
        if parts.scheme in ("http", "https") and parts.hostname:
            return f"{parts.scheme}://{parts.netloc}"
    return "http://127.0.0.1"


async def _front(request: Request) -> Response:
    return RedirectResponse("manual/index.html")


async def _file(request: Request) -> Response:
    try:
        files = StaticFiles(directory=await run_in_threadpool(manual_folder))
    except GnnvizError as error:
        return PlainTextResponse(str(error), status_code=503)
    response = await files.get_response(request.path_params["path"] or "index.html", request.scope)
    response.headers["Cache-Control"] = "no-cache"  # so that an upgrade shows at once
    return response
