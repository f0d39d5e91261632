"""Each student's name and answers. The voting page and the app share them."""

import json
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field
from functools import lru_cache, partial
from hashlib import blake2b
from threading import RLock
from typing import Any
from weakref import WeakValueDictionary

from gnnviz.classroom.store import NotSaved, Statement, Store
from gnnviz.lessons.answers import Answer, Answers, question_key
from gnnviz.lessons.outcome import outcome_from
from gnnviz.lessons.steps import Lesson, Place, Step
from gnnviz.loading.document import listed

MOST_STUDENTS = 10_000


@dataclass(eq=False)
class Student:
    """One browser."""

    id: str
    number: int = 0  # in the order of joining, from 1
    answers: Answers = field(default_factory=Answers)
    saved: dict[str, Any] = field(default_factory=dict)  # by question, and the name under ""


class Students:
    def __init__(self, store: Store, lessons: Mapping[str, Lesson]) -> None:
        self._store, self.lock = store, RLock()
        self._joined: dict[str, Student] = {}
        # Those who only look around the app are not stored.
        self._looking: WeakValueDictionary[str, Student] = WeakValueDictionary()
        for id, number, name in store.read("SELECT id, number, name FROM students ORDER BY 2"):
            student = self._joined[id] = self._new(id)
            student.number, student.answers.name, student.saved[""] = number, name, name
        steps = {
            question_key(lesson, step): step for lesson in lessons.values() for step in lesson.steps
        }
        for id, key, *row in store.read("SELECT * FROM answers ORDER BY rowid"):
            if id in self._joined:
                answer = self._joined[id].answers.given[key] = _answer(steps.get(key), *row)
                self._joined[id].saved[key] = _row(answer)

    def all(self) -> list[Student]:
        return list(self._joined.values())

    def warning_of_absent(self, lessons: Mapping[str, Lesson]) -> str:
        """Empty unless a lesson that was answered is not among these."""
        answered = {a.lesson for each in self.all() for a in each.answers.given.values()}
        if not (absent := sorted(answered - {lesson.title for lesson in lessons.values()})):
            return ""
        return (
            f"This class has answers to lessons that are not here: {listed(absent, 10)}. "
            "To ask and mark those, name your own lessons with --lessons FOLDER."
        )

    def find(self, cookie: str) -> Student | None:
        """If they have joined. It never waits."""
        return self._joined.get(id_of(cookie))

    def of(self, cookie: str) -> Student:
        with self.lock:
            id = id_of(cookie)
            return self._joined.get(id) or self._looking.setdefault(id, self._new(id))

    def save(self, students: Iterable[Student], *also: Statement, join: bool = False) -> None:
        """What has changed. A student joins with their first answer or name, or if told to."""
        with self.lock:
            changes = {student: _changes(student) for student in students}
            changes = {s: new for s, new in changes.items() if new or (join and not s.number)}
            last = next(reversed(self._joined.values())).number if self._joined else 0
            numbers = {s: n for n, s in enumerate((s for s in changes if not s.number), last + 1)}
            if numbers and len(self._joined) >= MOST_STUDENTS:
                raise NotSaved(f"This class is full, at {MOST_STUDENTS:,}. Tell the lecturer.")
            statements = list(also)
            for student, new in changes.items():
                if "" in new or student in numbers:
                    row = (student.id, student.number or numbers[student], new.get("", ""))
                    statements.append(("REPLACE INTO students VALUES (?, ?, ?)", row))
                statements += [_statement(student, key, row) for key, row in new.items() if key]
            if statements:
                self._store.write(*statements)
            for student, new in changes.items():
                student.saved |= new
                student.number = student.number or numbers[student]
                self._joined[student.id] = student

    def delete(self, number: int) -> None:
        """If that browser goes on, it joins afresh."""
        with self.lock:
            for student in (each for each in self.all() if each.number == number):
                self._store.write(
                    ("DELETE FROM students WHERE id = ?", [student.id]),
                    ("DELETE FROM answers WHERE student = ?", [student.id]),
                    ("DELETE FROM graphs WHERE student = ?", [student.id]),
                )
                self._looking[student.id] = self._joined.pop(student.id)
                student.number, student.saved = 0, {}
                student.answers.name, student.answers.given = "", {}
            self._store.wipe_log()

    def _new(self, id: str) -> Student:
        student = Student(id)
        student.answers.keeper = partial(self._save_if_changed, student)
        return student

    def _save_if_changed(self, student: Student) -> None:
        if _changes(student):  # so that most runs of a page wait for nobody's write
            self.save([student])


def id_of(cookie: str) -> str:
    return _digest(cookie)


@lru_cache(1024)
def wording_of(step: Step) -> str:
    """It changes with whatever the step's outcome depends on, besides what is asked."""
    parts = (step.choices, step.answer, step.within, step.explanation, step.claims, step.replies)
    return _digest(json.dumps([*parts, step.compare]))


def _digest(text: str) -> str:
    return blake2b(text.encode(errors="replace"), digest_size=16).hexdigest()


def _changes(student: Student) -> dict[str, Any]:
    given, saved = list(student.answers.given.items()), student.saved
    now: dict[str, Any] = {
        key: _row(answer) for key, answer in given if answer.first or answer.votes
    }
    now[""] = student.answers.name
    return {key: row for key, row in now.items() if row != saved.get(key, "")}


def _row(answer: Answer) -> tuple[Any, ...]:
    said = (answer.first, answer.prediction, answer.reason, dict(answer.votes))
    checked = (answer.model, answer.seen, answer.asked_to_check, answer.outcome)
    return (answer.lesson, answer.step, *said, *checked)


def _statement(student: Student, key: str, row: tuple[Any, ...]) -> Statement:
    lesson, step, first, final, reason, votes, model, seen, checked, found = row
    values = [student.id, key, lesson, step.question, first, final, reason, json.dumps(votes)]
    values += [model, seen, checked, found and json.dumps(found), wording_of(step)]
    return f"REPLACE INTO answers VALUES ({', '.join('?' * len(values))})", values


def _answer(step: Step | None, lesson: str, question: str, *row: Any) -> Answer:
    first, final, reason, votes, model, seen, checked, found, wording = row
    if step is None:  # it is no longer asked, and is still handed in
        nowhere = Place("", ())
        step = Step("", "", nowhere, question, (), "", nowhere, "", ())
    elif wording != wording_of(step):
        found = None
    answer = Answer(lesson, step, final, reason, model, bool(seen), bool(checked), first=first)
    answer.outcome = outcome_from(json.loads(found)) if found else None
    answer.votes = {int(number): vote for number, vote in json.loads(votes).items()}
    return answer
