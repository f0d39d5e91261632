"""The class's addresses. Its pages need only these, and no Streamlit session."""

from functools import partial
from typing import TYPE_CHECKING

from starlette.requests import Request
from starlette.responses import HTMLResponse, RedirectResponse, Response
from starlette.routing import BaseRoute, Route

from gnnviz.classroom.replies import PRIVATE, refusal
from gnnviz.folders import ASSETS

if TYPE_CHECKING:
    from gnnviz.classroom.room import Room

_OF_A_PAGE = PRIVATE | {"Content-Security-Policy": "script-src 'self'; frame-ancestors 'self'"}
_NO_CLASS = "No class is being held here. For one, start gnnviz with --classroom FOLDER."


def routes(root: str, room: "Room | None", cookie: str) -> list[BaseRoute]:
    """`root` is the app's sub-path, and `cookie` names the visitor's."""
    base = f"{root}/class"
    pages: list[BaseRoute] = [
        Route(base, partial(_page, "student")),
        Route(f"{base}/", partial(_redirect, "../class")),
        Route(f"{base}/lecturer", partial(_page, "lecturer")),
        Route(f"{base}/projector", partial(_page, "lecturer")),
    ]
    if room is None:
        return [*pages, Route(f"{base}/api/{{name}}", _no_class, methods=["GET", "POST"])]
    from gnnviz.classroom import api  # a server without a class does not wait for it

    return pages + api.routes(base, room, cookie)


async def _page(name: str, request: Request) -> Response:
    return HTMLResponse((ASSETS / "classroom" / f"{name}.html").read_bytes(), headers=_OF_A_PAGE)


async def _redirect(to: str, request: Request) -> Response:
    return RedirectResponse(to)


async def _no_class(request: Request) -> Response:
    return refusal(_NO_CLASS, 404)
