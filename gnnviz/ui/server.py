"""What the web server does besides Streamlit: browser code, scenes, frames and the cookie."""

import json
import secrets
from contextlib import closing, suppress
from functools import cache
from http.cookies import SimpleCookie
from mimetypes import add_type
from zlib import crc32

from starlette.convertors import StringConvertor, register_url_convertor
from starlette.datastructures import MutableHeaders
from starlette.middleware import Middleware
from starlette.requests import Request
from starlette.responses import HTMLResponse, PlainTextResponse, Response
from starlette.routing import BaseRoute, Mount, Route, WebSocketRoute
from starlette.staticfiles import StaticFiles
from starlette.types import ASGIApp, Message, Receive, Scope, Send
from starlette.websockets import WebSocket, WebSocketDisconnect

from gnnviz.classroom import routes as classroom
from gnnviz.figures import glossary
from gnnviz.figures.page import blank_page, filled, styles
from gnnviz.figures.scene import SERVED
from gnnviz.folders import ASSETS
from gnnviz.serving.feeds import Connection
from gnnviz.ui import internals, state
from gnnviz.ui.manual import app_root, manual_routes
from gnnviz.ui.state import COOKIE

_PREFIX = "/_gnnviz"
_LAUNCH = secrets.token_hex(8)  # by which an open page knows that the server has been restarted
_TERM_SECONDS = 180 * 24 * 3600


class _PageName(StringConvertor):
    """Any name but a file's. Streamlit answers a mistyped one with the home page."""

    regex = "[^./]*"


def routes() -> list[BaseRoute]:
    add_type("text/javascript", ".js")  # Windows may call it plain text, which no browser imports
    root = app_root()
    base = root + _PREFIX
    register_url_convertor("page", _PageName())
    return [
        Route(f"{base}/styles.css", _styles),
        Mount(f"{base}/assets", StaticFiles(directory=ASSETS)),
        WebSocketRoute(f"{base}/feed", _feed),
        Route(f"{base}/scenes/{{key}}", _scene),
        Route(f"{base}/replays/{{view}}", _replay),
        Route(f"{base}/launch", _launch),
        *classroom.routes(root, state.room, COOKIE),
        *manual_routes(),
        Route(f"{root}/{{name:page}}", _page),
    ]


def middleware() -> list[Middleware]:
    return [Middleware(_Headers)]


async def _page(request: Request) -> Response:
    return HTMLResponse(_page_with_ours(), headers={"Cache-Control": "no-cache"})


@cache
def _page_with_ours() -> str:
    """At the end of the body, so that our styles come after those that Streamlit adds."""
    script = (ASSETS / "page.js").read_text(encoding="utf-8")
    ours = filled(
        "../page.html",
        script=script,
        launch=_LAUNCH,
        classroom=json.dumps(state.room is not None),
        glossary=glossary.for_browser(with_symbols=True),
        version=f"{crc32(_sheet().encode()):x}",
    )
    return internals.first_page().replace("</body>", f"{ours}</body>")


async def _launch(request: Request) -> Response:
    return PlainTextResponse(_LAUNCH)


def _sheet() -> str:
    return styles() + styles("styles/app")


async def _styles(request: Request) -> Response:
    """Its address changes with its content, so a browser may keep it."""
    kept = {"Cache-Control": "max-age=31536000, immutable"}
    return Response(_sheet(), media_type="text/css", headers=kept)


async def _scene(request: Request) -> Response:
    scene = SERVED.get(request.path_params["key"])
    if scene is None:
        return Response(status_code=404)
    return Response(scene.payload, media_type="application/octet-stream")


async def _feed(socket: WebSocket) -> None:
    """A socket, since a browser opens only six other connections to a server for all its tabs."""

    async def send(message: bytes) -> None:
        with suppress(WebSocketDisconnect, RuntimeError):  # it has closed meanwhile
            await socket.send_bytes(message)

    await socket.accept()
    with closing(Connection(socket.cookies.get(COOKIE), send)) as connection:
        while (request := await socket.receive())["type"] == "websocket.receive":
            await connection.ask(request.get("text") or "")


def _replay(request: Request) -> Response:
    """A page that plays a view. The browser fills in the data that it already has."""
    view = request.path_params["view"]
    if view not in {file.stem for file in (ASSETS / "views").iterdir()}:
        return Response(status_code=404)
    return Response(blank_page(view), media_type="text/plain")


class _Headers:
    """Gives each browser a random cookie, by which it finds its work again after a reload."""

    def __init__(self, app: ASGIApp) -> None:
        self.app = app

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        async def send_with_headers(message: Message) -> None:
            if message["type"] == "http.response.start":
                headers = MutableHeaders(scope=message)
                if _PREFIX in scope["path"]:
                    headers.setdefault(
                        "Cache-Control", "no-cache"
                    )  # so that an upgrade shows at once
                is_page = "html" in headers.get("content-type", "")
                known = Request(scope).cookies.get(COOKIE) if is_page else None
                if is_page and (state.room or not known):
                    headers.append("Set-Cookie", _cookie(known or secrets.token_urlsafe()))
            await send(message)

        await self.app(scope, receive, send_with_headers)


def _cookie(value: str) -> str:
    """In a class it outlives the browser, and each visit renews it."""
    cookie = SimpleCookie({COOKIE: value if value.isprintable() else secrets.token_urlsafe()})[
        COOKIE
    ]
    if state.room:
        cookie["max-age"] = _TERM_SECONDS
    cookie.update({"path": "/", "samesite": "Lax"})
    cookie["httponly"] = True
    return cookie.OutputString()
