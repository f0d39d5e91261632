"""What the visitors of a class do: simulated students and researchers, and students in Chromium."""

import asyncio
import time
from dataclasses import dataclass, field
from itertools import count
from random import Random
from typing import Any
from urllib.parse import urlencode

import numpy as np
from playwright.async_api import Page
from streamlit.proto.BackMsg_pb2 import BackMsg

from benchmarks.feeds import header_of
from benchmarks.visitor import Visitor
from gnnviz.lessons.files import lessons
from gnnviz.lessons.steps import Lesson

THINKING_SECONDS = (3, 12)  # between two clicks

_seeds = count()


@dataclass
class Record:
    """Of a whole class. Times are in seconds."""

    clicks: dict[str, list[float]] = field(default_factory=dict)  # by what was clicked
    in_browsers: list[float] = field(default_factory=list)
    checks: list[float] = field(default_factory=list)  # from Check until the verdict
    training: dict[str, list[float]] = field(default_factory=dict)  # from Start to the end, by data
    runs: list[tuple[str, str, int, np.ndarray]] = field(default_factory=list)  # with the losses
    errors: list[str] = field(default_factory=list)
    frames: int = 0


class Member(Visitor):
    """A response lasts until the page is complete, and its picture and its graph have arrived."""

    def __init__(self, port: int, seed: int, record: Record, haste: float = 1) -> None:
        super().__init__(port)
        self.random, self.record, self._haste = Random(seed), record, haste
        self._scenes: set[str] = set()
        self._doing = ""

    async def think(self) -> None:
        await asyncio.sleep(self.random.uniform(*THINKING_SECONDS) / self._haste)

    async def open(self, page: str, query: str = "") -> None:
        self._doing = "open"
        await super().open(page, query)

    async def press(self, key: str) -> None:
        self._doing = key
        await super().press(key)

    async def pick(self, kind: str, key: str, **value: Any) -> None:
        self._doing = key
        await super().pick(kind, key, **value)

    async def _act(self, message: BackMsg) -> None:
        began = time.perf_counter()
        try:
            await super()._act(message)
            (picture,) = await self.until(self._arrived)
            for key in set(picture.get("scenes", ())) - self._scenes:
                self._scenes.add(key)
                await self._fetch(f"/_gnnviz/scenes/{key}")
        finally:  # one that the end of the class cuts short took at least this long
            self.record.clicks.setdefault(self._doing, []).append(time.perf_counter() - began)

    def _arrived(self) -> list[dict[str, Any]]:
        header = header_of(picture)[0] if (picture := self.picture()) else {}
        return [header] * (header.get("view") != "waiting")

    async def _fetch(self, path: str) -> None:
        reading, writing = await asyncio.open_connection("127.0.0.1", self.port)
        request = f"GET {path} HTTP/1.1\r\nHost: 127.0.0.1\r\nAccept-Encoding: gzip\r\n"
        writing.write(f"{request}Connection: close\r\n\r\n".encode())
        if not (await reading.read()).startswith(b"HTTP/1.1 200"):
            self.errors.append(f"{path} did not arrive.")
        writing.close()


async def train(member: Member, data: str, model: str) -> None:
    seed = next(_seeds)  # a run that a visitor has already could not be started
    await member.open("train", f"data={data}&model={model}&seed={seed}")
    await member.think()
    began = time.perf_counter()
    await member.press("play")
    await member.until(lambda: member.shown("slider") and member.view().get("best") is not None)
    member.record.training.setdefault(data, []).append(time.perf_counter() - began)
    member.record.runs.append((data, model, seed, member.view()["curves"][0]["loss"]))
    await member.think()


async def student(member: Member) -> None:
    random = member.random
    for lesson in _shuffled_lessons(random):
        await member.open("lessons", f"lesson={lesson.name}")
        for step in lesson.steps:
            if step.asks:
                await member.think()
                kind = "text_input" if step.answer else "radio"
                guess = "1" if step.answer else random.choice(step.choices)[0]
                await member.pick(kind, "predict", string_value=guess)
            if step.after != step.before:
                await member.think()
                await member.press("try")
            if step.asks:
                await member.think()
                began = time.perf_counter()
                await member.press("check")
                await member.until(
                    lambda: any("you predicted" in text.body for text in member.shown("text"))
                )
                member.record.checks.append(time.perf_counter() - began)
            await member.think()
            await member.press("next")
        data, model = random.choice(["karate", "lesmis"]), random.choice(["gcn", "chebnet", "gat"])
        await train(member, data, model)


async def researcher(member: Member) -> None:
    while True:
        await train(member, "cora", "gcn")
        for view in ("picture", "layers"):
            await member.open("embeddings", urlencode(member.link | {"view": view}))
            await member.until(lambda: member.view().get("pending") == "")
            await member.think()


async def student_in_browser(page: Page, port: int, random: Random, record: Record) -> None:
    """A response lasts until the page shows what the click leads to, and a picture."""
    page.on("pageerror", lambda error: record.errors.append(f"Script error: {error}"))
    panel = page.locator(".st-key-lesson")

    async def click(target: str, then: str, typed: str = "") -> None:
        await asyncio.sleep(random.uniform(*THINKING_SECONDS))
        control = panel.locator(target).first
        await control.wait_for()
        began = time.perf_counter()
        await (control.fill(typed) if typed else control.dispatch_event("click"))
        await page.locator(f'[data-test-script-state="notRunning"]{then}').wait_for(
            state="attached"
        )
        record.in_browsers.append(time.perf_counter() - began)
        record.errors += await page.get_by_test_id("stException").all_inner_texts()

    drawn = ':has(.gv-view[data-view]:not([data-view="waiting"]))'
    for lesson in _shuffled_lessons(random):
        await page.goto(f"http://127.0.0.1:{port}/lessons?lesson={lesson.name}")
        for number, step in enumerate(lesson.steps, 1):
            if step.asks:
                guess = "1" * bool(step.answer)
                await click(".st-key-lesson-question input", ":has(.st-key-check :enabled)", guess)
            if step.after != step.before:
                await click(".st-key-try button", f":not(:has(.st-key-try)){drawn}")
            if step.asks:
                verdict = ":has(.st-key-lesson-right, .st-key-lesson-wrong)"
                await click(".st-key-check button", verdict)
            if number < len(lesson.steps):
                heading = f'.st-key-lesson-heading strong:text-matches("^{number + 1} of")'
                await click(".st-key-next button", f":has({heading}){drawn}")


def _shuffled_lessons(random: Random) -> list[Lesson]:
    known = list(lessons()[0].values())
    return random.sample(known, len(known))
