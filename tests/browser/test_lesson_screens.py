"""Plays every built-in lesson through the real server, and holds its words against its screens."""

import re
from dataclasses import replace

import pytest

from benchmarks.lesson_screens import captured, drawn, prepare
from gnnviz.lessons.typed_numbers import readings
from tests.app.test_pages import said, texts
from tests.test_lessons import LESSONS, right_choice

NOTHING = {"text": "", "printed": "", "nodes": [], "things": []}
THINGS = {  # as lesson_screen.js names them, with the words that point to them
    "square": r"\bsquare(s| (training )?nodes?)\b",
    "ring": r"\bthe ring(ed)?\b",
    "chart": r"\bthe (\w+ )?charts?\b",
    "table": r"\bthe (\w+ )?tables?\b",
    "player": r"\bthe player\b",
    "toolbar": r"\btoolbar\b",
}


def missing(text, seen):
    """Things that the text points to, names in italics, and numbered nodes."""
    text = re.sub(r"\$.*?\$|<<.*?>>", "", text)
    things = [name for name, words in THINGS.items() if re.search(words, text, re.IGNORECASE)]
    names = re.findall(r"(?<![*\w])\*([^*]+)\*(?!\*)", text)
    nodes = re.findall(r"\bnode (\d+)", text, re.IGNORECASE)
    return [
        *(thing for thing in things if thing not in seen["things"]),
        *(name for name in names if name.lower() not in seen["text"].lower()),
        *(f"node {node}" for node in nodes if node not in seen["nodes"]),
    ]


def gives_away(step, right, seen):
    """Whether the right answer is printed. It is no secret if the wrong ones are printed too."""
    shown = seen["printed"]
    if "edges" not in step.question:  # then a graph's size can equal the answer only by chance
        shown = re.sub(r"\d+ edges", "", shown)
    numbers = [n for text in re.findall(r"−?\d+(?:\.\d+)?%?", shown) for n in readings(text)]

    def printed(answer):
        if values := readings(answer):
            return any(abs(number - values[0]) < 0.005 for number in numbers)
        return re.search(rf"\b{re.escape(answer)}\b", seen["text"], re.IGNORECASE)

    others = [choice for choice, _ in step.choices if choice != right]
    return bool(printed(right)) and not (others and all(map(printed, others)))


def number_or_text(value):
    try:
        return float(value)
    except ValueError:
        return value


async def arrived(visitor, place):
    """The address holds all that the step asked for, and a picture is there with no complaint."""
    screen = await captured(visitor)
    assert visitor.path == place.page
    for key, value in place.query:
        assert number_or_text(visitor.link.get(key, "")) == number_or_text(value), key
    assert [text.body for text in visitor.shown("text") if "left out" in text.body] == []
    if sentence := place.get("sentence"):
        assert visitor.view()["texts"] == [sentence]
    return screen


async def answered_wrongly(visitor, step):
    """The screen after the change, and the right answer as the page tells it."""
    wrong, after = next((to for to, _ in step.replies if not step.answer), "-987"), None
    if step.asks:
        await visitor.pick("text_input" if step.answer else "radio", "predict", string_value=wrong)
    if step.after != step.before:
        await visitor.press("try")
        after = await arrived(visitor, step.after)
        assert len(visitor.shown("bidi_component")) > step.beside
    if not step.asks:
        return after, ""
    await visitor.press("check")
    verdict = await said(visitor, "you predicted")
    right = verdict.removeprefix("Not as you predicted. The answer: ").removesuffix(".")
    assert readings(right) if step.answer else right == right_choice(step)
    assert [text for text in texts(visitor) if "<<" in text or "wrong about" in text] == []
    return after, right


def seen_on(page, screen, place):
    seen = drawn(page, screen)
    assert seen["filtered"] == bool(place.get("panels")), place
    seen["things"] += ["toolbar"] * ("toolbar" not in screen.hidden)
    return seen | {key: f"{seen[key]}\n{screen.words}" for key in ("text", "printed")}


@pytest.mark.parametrize("name", LESSONS)
def test_each_step_is_right_and_shows_what_it_mentions_but_not_its_answer(
    page, server, visit, name
):
    lesson, played, faults = LESSONS[name], [], []

    async def steps(visitor):
        await visitor.open("lessons", f"lesson={name}")
        for step in lesson.steps:
            played.append(
                (await arrived(visitor, step.before), *await answered_wrongly(visitor, step))
            )
            await visitor.press("next")
        await said(visitor, f"{len(lesson.questions)} done, 0 as predicted")

    visit(steps)
    prepare(page, server)
    for step, (before, after, right) in zip(lesson.steps[:-1], played, strict=False):
        seen = seen_on(page, before, step.before)
        faults += [(step.title, lost) for lost in missing(step.text, seen)]
        if step.asks and gives_away(step, right, seen):
            faults.append((step.title, f"prints {right!r} in", seen["printed"]))
        # A question may be about the picture to come.
        asked = missing(step.question, seen)
        told = " ".join([step.explanation, *dict(step.replies).values()])
        if after:
            seen = seen_on(page, after, step.after)
        lacking = missing(told, seen) + [x for x in missing(step.question, seen) if x in asked]
        faults += [(step.title, "afterwards", lost) for lost in lacking]
    assert faults == []


def test_the_checks_notice_what_is_missing_or_given_away():
    text = "The **square nodes** in the *Loss* chart, $a*b*c$, node 4, and the ring."
    assert missing(text, NOTHING) == ["square", "ring", "Loss", "node 4"]
    seen = {"text": "loss", "nodes": ["4"], "things": ["square", "ring"]}
    assert missing(text, seen) == []
    step = LESSONS["trees"].steps[0]
    for words, leaks in [("Predicted negative", True), ("Negative Neutral Positive", False)]:
        assert gives_away(step, "Negative", NOTHING | {"text": words}) == leaks
    typed = replace(step, choices=())
    assert gives_away(typed, "0.25", NOTHING | {"printed": "Ben 25%"})
    assert not gives_away(typed, "0.25", NOTHING | {"printed": "10.25 and −0.25"})
