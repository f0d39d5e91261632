"""What a student predicted, by the question, and as a file to hand in."""

import io
import zipfile
from collections.abc import Hashable, Mapping
from dataclasses import dataclass, field

from gnnviz.figures.payload import Payload
from gnnviz.lessons.judging import Verdict, judge
from gnnviz.lessons.outcome import Outcome
from gnnviz.lessons.steps import LOOKS, Lesson, Step
from gnnviz.storage import sheet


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
        if not self.locked:
            self.prediction = choice


@dataclass
class Answers:
    """A teacher may add, move or reword steps at any time, so an answer belongs to what was
    asked: the question, its choices and its links."""

    _given: dict[Hashable, Answer] = field(default_factory=dict)
    # Only the latest step's, since pictures are large.
    picture_before: tuple[Answer, Payload] | None = None

    def __bool__(self) -> bool:
        return any(answer.prediction is not None for answer in list(self._given.values()))

    def to(self, lesson: Lesson, step: Step) -> Answer:
        if not step.asks:
            return Answer(lesson.title, step)
        answer = self._given.setdefault(_asked(lesson, step), Answer(lesson.title, step))
        if answer.step != step:  # its conditions or its explanation may have been mended
            answer.step, answer.outcome = step, None
        return answer

    def checked(self, lesson: Lesson) -> dict[int, Answer]:
        """By the number that each step has now."""
        found = (self._given.get(_asked(lesson, step)) for step in lesson.steps)
        return {n: answer for n, answer in enumerate(found, 1) if answer and answer.outcome}

    def next_step(self, lesson: Lesson) -> int:
        """The first open question, or the reading that leads up to it. If none is open, 1."""
        done = self.checked(lesson)
        first = min(lesson.questions.keys() - done.keys(), default=1)
        return max((number for number in done if number < first), default=0) + 1

    def hand_in(self, lessons: Mapping[str, Lesson], run_file: bytes | None) -> bytes:
        """Questions that are no longer asked come last, with no step's number."""
        numbers = {
            _asked(lesson, step): str(number)
            for lesson in lessons.values()
            for number, step in enumerate(lesson.steps, 1)
        }
        rows = [("lesson", "step", "question", "prediction", "reason", "found", "right")]
        for key in numbers | self._given:
            if (answer := self._given.get(key)) and answer.prediction is not None:
                found = " / ".join(answer.outcome.right) if answer.outcome else ""
                right = ("yes" if answer.right else "no") if answer.outcome else ""
                asked = (answer.lesson, numbers.get(key, ""), answer.step.question)
                rows.append((*asked, answer.prediction, answer.reason, found, right))
        with zipfile.ZipFile(out := io.BytesIO(), "w") as archive:
            archive.writestr("answers.csv", sheet.written(rows))
            if run_file:
                archive.writestr("run.gnnviz", run_file)
        return out.getvalue()


def _asked(lesson: Lesson, step: Step) -> Hashable:
    before, after = (
        frozenset(pair for pair in place.query if pair[0] not in LOOKS)
        for place in (step.before, step.after)
    )
    return lesson.name, step.question, frozenset(dict(step.choices)), before, after
