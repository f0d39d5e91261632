"""What a student predicted, by the question, and as a file to hand in."""

import io
import json
import zipfile
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from functools import lru_cache
from hashlib import blake2b

from gnnviz.figures.payload import Payload
from gnnviz.lessons.judging import Verdict, judge
from gnnviz.lessons.outcome import Outcome
from gnnviz.lessons.steps import LOOKS, Lesson, Step
from gnnviz.storage import sheet

ANSWERS_FILE, STUDENT_FILE = "answers.csv", "student.json"
COLUMNS = ("lesson", "step", "question", "prediction", "reason", "found", "right")
VERSION = 1  # of the student's file
LONGEST_NAME = 60


@dataclass
class Answer:
    lesson: str  # its title
    step: Step  # as it was last shown
    prediction: str | None = None  # a choice, or a number as it was typed
    reason: str = ""
    model: str = ""  # the student's, for a step that names none
    seen: bool = False  # whether the result has been on the screen
    asked_to_check: bool = False
    outcome: Outcome | None = None
    first: str | None = None  # prediction, before any change of mind
    votes: dict[int, str] = field(default_factory=dict)  # in a live class, by round

    @property
    def locked(self) -> bool:
        return self.prediction is not None and (self.seen or self.asked_to_check)

    @property
    def verdict(self) -> Verdict | None:
        if self.outcome is None or self.prediction is None:
            return None
        return judge(self.outcome, self.prediction)

    @property
    def right(self) -> bool:
        return bool((verdict := self.verdict) and verdict.right)

    def predict(self, choice: str | None) -> None:
        """Another tab may still offer the choices."""
        if self.locked:
            return
        # A number arrives digit by digit.
        typing = self.step.answer and not self.votes and self.prediction in (None, self.first)
        if self.first is None or (typing and (choice or "").startswith(self.first)):
            self.first = choice
        self.prediction = choice

    def vote(self, round: int, choice: str) -> None:
        """A round's last counts. Once the result is seen, it changes no prediction."""
        if not self.locked:
            if self.first is None or self.votes == {round: self.first}:
                self.first = choice
            self.prediction = choice
        self.votes = self.votes | {round: choice}


@dataclass
class Answers:
    """A teacher may add, move or reword steps at any time, so an answer belongs to what was
    asked: the question, its choices and its links."""

    given: dict[str, Answer] = field(default_factory=dict)  # by `question_key`
    name: str = ""  # or number, if the student gave one
    keeper: Callable[[], None] | None = None  # in a class, it writes what has changed to the disk
    # Only the latest step's, since pictures are large.
    picture_before: tuple[Answer, Payload] | None = None

    def __bool__(self) -> bool:
        return any(answer.prediction is not None for answer in list(self.given.values()))

    def sign(self, name: str) -> None:
        self.name = tidy_name(name)

    def save(self) -> None:
        """Call it before showing a change as made. Raises GnnvizError if the disk refuses."""
        if self.keeper:
            self.keeper()

    def to(self, lesson: Lesson, step: Step) -> Answer:
        if not step.asks:
            return Answer(lesson.title, step)
        answer = self.given.setdefault(question_key(lesson, step), Answer(lesson.title, step))
        if answer.step != step:  # its conditions or its explanation may have been mended
            answer.step, answer.outcome = step, None
        return answer

    def checked(self, lesson: Lesson) -> dict[int, Answer]:
        """By the number that each step has now."""
        found = (self.given.get(question_key(lesson, step)) for step in lesson.steps)
        return {n: answer for n, answer in enumerate(found, 1) if answer and answer.outcome}

    def next_step(self, lesson: Lesson) -> int:
        """The first open question, or the reading that leads up to it. If none is open, 1."""
        done = self.checked(lesson)
        first = min(lesson.questions.keys() - done.keys(), default=1)
        return max((number for number in done if number < first), default=0) + 1

    def hand_in(self, lessons: Mapping[str, Lesson], run_file: bytes | None) -> bytes:
        """Questions that are no longer asked come last, with no step's number."""
        numbers = {
            question_key(lesson, step): str(number)
            for lesson in lessons.values()
            for number, step in enumerate(lesson.steps, 1)
        }
        rows, firsts = [COLUMNS], []
        for key in numbers | self.given:
            if (answer := self.given.get(key)) and answer.prediction is not None:
                found = " / ".join(answer.outcome.right) if answer.outcome else ""
                right = ("yes" if answer.right else "no") if answer.outcome else ""
                asked = (answer.lesson, numbers.get(key, ""), answer.step.question)
                rows.append((*asked, answer.prediction, answer.reason, found, right))
                if answer.first not in (None, answer.prediction):
                    firsts.append((*asked, answer.first))
        with zipfile.ZipFile(out := io.BytesIO(), "w") as archive:
            archive.writestr(ANSWERS_FILE, sheet.written(rows))
            if self.name or firsts:
                about = {"version": VERSION, "name": self.name, "first": firsts}
                archive.writestr(STUDENT_FILE, json.dumps(about, indent=1))
            if run_file:
                archive.writestr("run.gnnviz", run_file)
        return out.getvalue()


def question_key(lesson: Lesson, step: Step) -> str:
    """A class's folder keeps answers under it, so the same question must always give the same."""
    return _key(lesson.name, step)


def tidy_name(name: str) -> str:
    """On one line, and without the marks that would reverse the text beside it."""
    shown = (c if c.isprintable() or c in "\u200c\u200d" else " " for c in name[: 4 * LONGEST_NAME])
    return " ".join("".join(shown).split())[:LONGEST_NAME].strip()


@lru_cache(4096)
def _key(lesson: str, step: Step) -> str:
    before, after = (
        sorted(pair for pair in place.query if pair[0] not in LOOKS)
        for place in (step.before, step.after)
    )
    asked = json.dumps([lesson, step.question, sorted(dict(step.choices)), before, after])
    return blake2b(asked.encode(), digest_size=12).hexdigest()
