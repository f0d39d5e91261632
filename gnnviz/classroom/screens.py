"""What each page is sent. A student's holds nothing of another's, and the projector's no name."""

from collections.abc import Collection
from functools import lru_cache
from typing import Any
from urllib.parse import urlencode

from gnnviz.classroom.bars import bars
from gnnviz.classroom.room import ROUNDS, Moment, Room
from gnnviz.classroom.students import Student
from gnnviz.lessons import prose
from gnnviz.lessons.files import lessons
from gnnviz.lessons.judging import judge
from gnnviz.lessons.outcome import Outcome
from gnnviz.lessons.steps import Step

Json = dict[str, Any]


def for_student(now: Moment, student: Student | None) -> Json:
    answer = student.answers.given.get(now.position.key) if student else None
    votes = [answer.votes.get(now.poll.earlier + round) if answer else None for round in ROUNDS]
    shown = _common(now) | {
        "name": student.answers.name if student else "",
        "joined": student is not None,
        "answered": bool(student and student.answers),
        "votes": votes,
    }
    if now.poll.outcome and (last := votes[1] or votes[0]):
        verdict = judge(now.poll.outcome, last)
        shown["verdict"] = {
            "right": verdict.right,
            "reply": prose.blocks_without_terms(verdict.reply),
        }
    return shown


def for_projector(room: Room, present: Collection[str]) -> Json:
    now, students = room.now, room.students.all()
    votes = room.votes(now)
    shown = _common(now) | {
        "view": now.position.view,
        "address": now.position.address,
        "addresses": room.addresses,
        "joined": len(students),
        "present": sum(student.id in present for student in students),
        "counts": list(map(len, votes)),
        "problem": now.problem,
        "lessons": [[each.name, each.title, each.group] for each in lessons()[0].values()],
    }
    if step := now.step:
        tried = step.with_model("")
        place = tried.after if now.poll.revealed else tried.before
        hidden = ",".join(filter(None, ("pages", place.get("hide"))))
        query = urlencode(dict(place.query) | {"hide": hidden, "embed": "true"})
        counted = bars(step, [votes[round - 1] for round in now.poll.bars], now.poll.outcome)
        shown["picture"], shown["shown"] = f"{place.page}?{query}", now.poll.bars
        shown["bars"] = [bar._replace(label=prose.inline(bar.label))._asdict() for bar in counted]
    return shown


def names(room: Room, present: Collection[str]) -> list[Json]:
    return [
        {
            "number": student.number,
            "name": student.answers.name,
            "present": student.id in present,
            "answered": sum(bool(each.first) for each in list(student.answers.given.values())),
        }
        for student in room.students.all()
    ]


def _common(now: Moment) -> Json:
    position, lesson, poll, _ = now
    if not lesson or not now.step:
        return {"step": None}
    place = {
        "lesson": lesson.name,
        "lessonTitle": lesson.title,
        "number": position.step,
        "of": len(lesson.steps),
        "key": position.key,
    }
    return {
        "step": place | _words(now.step),
        "poll": {name: getattr(poll, name) for name in ("round", "earlier", "open", "revealed")},
        "result": poll.outcome and _result(poll.outcome),
    }


@lru_cache(64)
def _words(step: Step) -> Json:
    return {
        "title": prose.inline(step.title),
        "text": prose.blocks_without_terms(step.text),
        "question": prose.inline(step.question),
        "choices": [[choice, prose.inline(choice)] for choice, _ in step.choices],
    }


@lru_cache(64)
def _result(found: Outcome) -> Json:
    return {
        "right": found.right,
        "found": " / ".join(map(prose.inline, found.right)) or "none of these",
        "explanation": prose.blocks_without_terms(found.explanation),
        "compared": [[prose.inline(cell) for cell in row] for row in found.compared],
    }
