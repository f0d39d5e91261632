"""What the two pages ask of the server, and who may ask it."""

import asyncio
import io
import json
from collections import Counter
from collections.abc import Awaitable, Callable
from contextlib import suppress
from functools import cache, partial
from secrets import compare_digest
from typing import Any

import segno
from starlette.concurrency import run_in_threadpool
from starlette.requests import ClientDisconnect, Request
from starlette.responses import JSONResponse, Response
from starlette.routing import BaseRoute, Route, WebSocketRoute
from starlette.websockets import WebSocket, WebSocketDisconnect

from gnnviz.classroom import gradebook, screens
from gnnviz.classroom.replies import PRIVATE, refusal
from gnnviz.classroom.room import Room, TooLate
from gnnviz.classroom.store import NotSaved
from gnnviz.classroom.students import id_of
from gnnviz.errors import GnnvizError
from gnnviz.lessons.files import lessons
from gnnviz.lessons.outcome import Outcome
from gnnviz.lessons.steps import Step
from gnnviz.params import choose

LECTURER_COOKIE = "gnnviz_lecturer"
_MOST_BYTES = 16_384  # of a request
_PULSE_SECONDS = 15  # so that a page notices a line that has died

Handler = Callable[[Request, Any], Response | screens.Json]  # given the request's JSON


class Forbidden(GnnvizError):
    """The request lacks the cookie or the secret that it needs."""


def routes(base: str, room: Room, cookie: str) -> list[BaseRoute]:
    api = _Api(room, base, cookie)
    for_anyone: dict[str, Handler] = {
        "GET state": api.state,
        "GET answers.zip": api.answers,
        "POST join": api.join,
        "POST vote": api.vote,
        "POST enter": api.enter,
    }
    for_lecturer: dict[str, Handler] = {
        "GET screen": api.screen,
        "GET qr.svg": api.qr,
        "GET names": api.names,
        "GET gradebook.{form}": api.gradebook,
        "POST steer": api.steer,
    }
    handlers = for_anyone | {name: api.guarded(each) for name, each in for_lecturer.items()}
    found: list[BaseRoute] = [WebSocketRoute(f"{base}/api/changes", api.changes)]
    for name, handler in handlers.items():
        method, path = name.split()
        found.append(Route(f"{base}/api/{path}", _endpoint(handler), methods=[method]))
    return found


def _endpoint(handler: Handler) -> Callable[[Request], Awaitable[Response]]:
    async def endpoint(request: Request) -> Response:
        try:
            sent = await _json_of(request) if request.method == "POST" else None
            reply = await run_in_threadpool(handler, request, sent)
        except GnnvizError as error:
            statuses = {Forbidden: 403, TooLate: 409, NotSaved: 503}
            return refusal(str(error), statuses.get(type(error), 400))
        response = reply if isinstance(reply, Response) else JSONResponse(reply)
        response.headers.update(PRIVATE)
        return response

    return endpoint


async def _json_of(request: Request) -> Any:
    # Another site's form cannot send this type, so it cannot act with a visitor's cookie.
    if request.headers.get("content-type", "").partition(";")[0] != "application/json":
        raise GnnvizError("Send application/json.")
    body = b""
    try:
        async for chunk in request.stream():
            if len(body := body + chunk) > _MOST_BYTES:
                raise GnnvizError("That is too long.")
        return json.loads(body)
    except (ValueError, RecursionError, ClientDisconnect):
        raise _unreadable() from None


def _unreadable() -> GnnvizError:
    return GnnvizError("The server did not understand that. Reload the page.")


class _Api:
    """All but `changes` run on threads, since they may wait for the disk."""

    def __init__(self, room: Room, base: str, cookie: str) -> None:
        self._room, self._base, self._cookie = room, base, cookie
        self._present = Counter[str]()  # open pages, by student
        self._listeners: set[asyncio.Event] = set()

    def state(self, request: Request, sent: Any) -> screens.Json:
        student = self._room.students.find(self._visitor(request))
        return screens.for_student(self._room.now, student)

    def join(self, request: Request, sent: Any) -> screens.Json:
        match sent:
            case {"name": str() | None as name}:
                self._room.join(self._visitor(request), name)
                return self.state(request, None)
        raise _unreadable()

    def vote(self, request: Request, sent: Any) -> screens.Json:
        match sent:
            case {"key": str(key), "round": int(round), "answer": str(answer)}:
                self._room.vote(self._visitor(request), key, int(round), answer)
                return self.state(request, None)
        raise _unreadable()

    def answers(self, request: Request, sent: Any) -> Response:
        own = self._room.students.of(self._visitor(request)).answers
        return _download(own.hand_in(lessons()[0], None), "answers.zip", "application/zip")

    def enter(self, request: Request, sent: Any) -> Response:
        """Trades the secret for a cookie that no script can read. It ends with the browser."""
        self._admit(sent.get("secret") if isinstance(sent, dict) else None)
        (response := JSONResponse({})).set_cookie(
            LECTURER_COOKIE, self._room.secret, path=self._base, httponly=True, samesite="strict"
        )
        return response

    def guarded(self, handler: Handler) -> Handler:
        def guarded(request: Request, sent: Any) -> Response | screens.Json:
            self._admit(request.cookies.get(LECTURER_COOKIE))
            return handler(request, sent)

        return guarded

    def screen(self, request: Request, sent: Any) -> screens.Json:
        self._room.refresh()
        return screens.for_projector(self._room, self._present)

    def steer(self, request: Request, sent: Any) -> screens.Json:
        room = self._room
        match sent:
            case {"action": "go", "lesson": str(lesson), "step": int(step)}:
                room.go(lesson, int(step))
            case {"action": "show", "view": str(view)}:
                room.show(view)
            case {"action": "open", "key": str(key), "round": int(round)}:
                room.open_vote(key, int(round))
            case {"action": "close", "key": str(key)}:
                room.close_vote(key)
            case {"action": "bars", "key": str(key), "round": int(round), "shown": bool(shown)}:
                room.show_bars(key, int(round), shown)
            case {"action": "reveal", "key": str(key)}:
                room.reveal(key)
            case {"action": "afresh", "key": str(key)}:
                room.ask_afresh(key)
            case {"action": "address", "address": str(address)}:
                room.name_address(address.strip())
            case {"action": "delete", "number": int(number)}:
                room.students.delete(number)
            case _:
                raise _unreadable()
        return self.screen(request, None)

    def qr(self, request: Request, sent: Any) -> Response:
        code = segno.make_qr(request.query_params.get("address", "")[:300], error="m")
        code.save(out := io.BytesIO(), "svg", border=3, light="white", omitsize=True)
        return Response(out.getvalue(), media_type="image/svg+xml")

    def names(self, request: Request, sent: Any) -> screens.Json:
        return {"students": screens.names(self._room, self._present)}

    def gradebook(self, request: Request, sent: Any) -> Response:
        form = choose("format", request.path_params["form"], gradebook.FORMATS)

        @cache
        def check(step: Step) -> Outcome | None:
            with suppress(Exception):  # the answer is then left unmarked
                return self._room.experiment(step, "the gradebook").result()
            return None

        known = lessons()[0]
        entries = gradebook.entries_of(self._room.students.all(), known, check)
        content = gradebook.written(gradebook.table(entries, known), form)
        return _download(content, f"gradebook.{form}", gradebook.FORMATS[form])

    async def changes(self, socket: WebSocket) -> None:
        """Says only that something has changed. The page then asks what."""
        loop, id = asyncio.get_running_loop(), id_of(socket.cookies.get(self._cookie, ""))
        self._room.changed = partial(self._wake_from_a_thread, loop)
        await socket.accept()
        self._listeners.add(changed := asyncio.Event())
        self._present[id] += 1
        telling = asyncio.create_task(_tell(socket, changed))
        try:
            await socket.receive()  # a page sends nothing, so this is its leaving
        finally:
            telling.cancel()
            self._listeners.discard(changed)
            self._present[id] -= 1
            if not self._present[id]:
                del self._present[id]

    def _wake_from_a_thread(self, loop: asyncio.AbstractEventLoop) -> None:
        def wake() -> None:
            for listener in self._listeners:
                listener.set()

        with suppress(RuntimeError):  # the server is stopping
            loop.call_soon_threadsafe(wake)

    def _visitor(self, request: Request) -> str:
        if cookie := request.cookies.get(self._cookie):
            return cookie
        raise Forbidden(
            "This browser keeps no cookie, so your votes cannot be counted or kept. "
            "Allow cookies for this address, and reload the page."
        )

    def _admit(self, secret: object) -> None:
        if not compare_digest(ascii(secret), ascii(self._room.secret)):
            raise Forbidden(
                "This page is the lecturer's. Open the private address that gnnviz printed "
                "when it started."
            )


async def _tell(socket: WebSocket, changed: asyncio.Event) -> None:
    with suppress(WebSocketDisconnect, RuntimeError):
        await socket.send_text("changed")
        while True:
            with suppress(TimeoutError):
                await asyncio.wait_for(changed.wait(), _PULSE_SECONDS)
            word = "changed" if changed.is_set() else "same"
            changed.clear()
            await socket.send_text(word)


def _download(content: bytes, name: str, kind: str) -> Response:
    return Response(content, 200, {"Content-Disposition": f'attachment; filename="{name}"'}, kind)
