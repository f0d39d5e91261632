"""What a lesson's step shows. The real server makes it, and a bare page draws it quickly."""

from base64 import b64encode
from http.client import HTTPConnection
from pathlib import Path
from typing import Any, NamedTuple

from playwright.sync_api import Page

from benchmarks.visitor import Visitor

_PAGE = Path(__file__).with_name("lesson_screen.html")
# The keys of the containers that assets/styles/app/lessons.css hides, by what a link calls them.
_STYLED_AWAY = {"toolbar": {"toolbar"}, "options": {"side"}, "caption": {"network-caption"}}


class Screen(NamedTuple):
    payload: str  # base 64, as are the scenes
    scenes: dict[str, str]
    hidden: list[str]
    words: str  # Streamlit's, outside the lesson's own panel


async def captured(visitor: Visitor) -> Screen:
    """Once training has ended and the picture is final."""
    await visitor.settle()
    view = await visitor.until(
        lambda: visitor.view().get("view") not in (None, "waiting") and visitor.view()
    )
    hidden = visitor.link.get("hide", "").split(",")
    unseen = {"lesson", "before-and-after"}.union(*(_STYLED_AWAY.get(name, ()) for name in hidden))
    unseen |= {"tabs"} if {"tabs", "options"} <= set(hidden) else set()
    unseen |= {"explanation"} if {"tabs", "options", "caption"} <= set(hidden) else set()
    words = []
    for path, element in visitor.elements.items():
        if unseen.isdisjoint(visitor.containers.get(path[:end]) for end in range(len(path))):
            shown = getattr(element, element.WhichOneof("type"))
            words += [getattr(shown, name, "") for name in ("body", "label")]
    scenes = {key: _fetched(visitor.port, f"/_gnnviz/scenes/{key}") for key in view["scenes"]}
    payload = b64encode(visitor.picture()).decode()
    return Screen(payload, scenes, hidden, "\n".join(filter(None, words)))


def prepare(page: Page, server: str) -> None:
    page.goto(f"{server}/_gnnviz/assets/export/result.html")  # to be of the server's origin
    page.set_content(_PAGE.read_text(encoding="utf-8"))
    page.add_script_tag(path=_PAGE.with_suffix(".js"))


def drawn(page: Page, screen: Screen) -> dict[str, Any]:
    """What lesson_screen.js sees."""
    return page.evaluate("sent => drawScreen(sent)", screen._asdict())


def _fetched(port: int, path: str) -> str:
    connection = HTTPConnection("127.0.0.1", port)
    try:
        connection.request("GET", path)
        return b64encode(connection.getresponse().read()).decode()
    finally:
        connection.close()
