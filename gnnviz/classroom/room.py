"""What the class is doing: the lesson's step, and the vote on it. Every change is saved first."""

import json
from collections.abc import Callable, Sequence
from concurrent.futures import Future
from copy import copy
from dataclasses import asdict, dataclass, replace
from functools import partial
from pathlib import Path
from typing import Any, NamedTuple
from weakref import finalize

from gnnviz.classroom.kept_graphs import KeptGraphs
from gnnviz.classroom.store import NotSaved, Statement, Store
from gnnviz.classroom.students import Student, Students, wording_of
from gnnviz.errors import GnnvizError
from gnnviz.lessons import prepared, typed_numbers
from gnnviz.lessons.answers import question_key
from gnnviz.lessons.files import lessons
from gnnviz.lessons.outcome import Outcome, is_recorded, outcome, outcome_from
from gnnviz.lessons.steps import Lesson, Step
from gnnviz.params import choose
from gnnviz.serving.jobs import Job, Size
from gnnviz.session.visitors import Visitors
from gnnviz.session.workspace import Workspace

ROUNDS = (1, 2)
VIEWS = ("join", "picture", "votes")
_LONGEST_ADDRESS = 200
_LECTURER = "the lecturer"  # as a visitor, in the workers' queue


class TooLate(GnnvizError):
    """The class has moved on since the page was drawn."""


@dataclass(frozen=True)
class Poll:
    """The votes on one question."""

    round: int = 0  # the last that was opened
    open: bool = False
    bars: Sequence[int] = ()  # the rounds that are shown
    revealed: bool = False
    earlier: int = 0  # rounds that were held before it was asked afresh
    outcome: Outcome | None = None  # once it is revealed
    wording: str = ""  # that gave the outcome


@dataclass(frozen=True)
class Position:
    lesson: str = ""
    step: int = 1
    key: str = ""  # of its question, by which it is found if steps are moved
    view: str = "join"  # what the projector shows
    address: str = ""  # for students, if the lecturer has named one


class Moment(NamedTuple):
    """Replaced whole, so that it can be read without a lock."""

    position: Position
    lesson: Lesson | None = None
    poll: Poll = Poll()
    problem: str = ""  # why the experiment gave no answer

    @property
    def step(self) -> Step | None:
        return self.lesson.steps[self.position.step - 1] if self.lesson else None


class Room:
    def __init__(self, folder: Path, visitors: Visitors, addresses: Sequence[str] = ()) -> None:
        self.store, self._visitors = Store(folder), visitors
        self.secret = self.store.secret()
        self.students = Students(self.store, lessons()[0])
        self.addresses = addresses  # of the machine, on which students can reach it
        self.changed: Callable[[], None] = lambda: None  # tells the students' pages
        self._lock = self.students.lock
        self._job: Job[Outcome] | None = None
        self.now = Moment(Position(**self._saved("position")))
        self.refresh()
        visitors.prepare = self._prepare

    def refresh(self) -> None:
        """Follow an edit of the lesson's file, and go on with a check that a restart cut off."""
        known = lessons()[0]
        with self._lock:
            position, lesson = self.now.position, known.get(self.now.position.lesson)
            if lesson is not self.now.lesson:
                keys = [question_key(lesson, step) for step in lesson.steps] if lesson else []
                moved = position.key in keys and position.key not in keys[position.step - 1 :][:1]
                number = keys.index(position.key) + 1 if moved else min(position.step, len(keys))
                self._turn_to(lesson, number, position.view)

    def go(self, name: str, number: int) -> None:
        """No name is for no lesson. Leaving a step closes its vote."""
        known = lessons()[0]
        lesson = known[choose("lesson", name, known)] if name else None
        if lesson and not 1 <= number <= len(lesson.steps):
            raise GnnvizError(f"This lesson has steps 1 to {len(lesson.steps)}.")
        with self._lock:
            if self.now.poll.open:
                self._change(open=False)
            self._turn_to(lesson, number, "picture")

    def show(self, view: str) -> None:
        with self._lock:
            self._change(choose("view", view, VIEWS))

    def name_address(self, address: str) -> None:
        fits = address.startswith(("http://", "https://")) and len(address) <= _LONGEST_ADDRESS
        if address and not (fits and address.isprintable()):
            raise GnnvizError("Give an address such as http://192.168.1.5:8501/class.")
        if "#" in address or self.secret in address:
            raise GnnvizError("That is your private address. The students' ends in /class.")
        with self._lock:
            self._become(self.now._replace(position=replace(self.now.position, address=address)))

    def open_vote(self, key: str, round: int) -> None:
        """The next round, or the last one again for those who were late."""
        with self._lock:
            poll = self._poll_of(key)
            if poll.revealed or round not in ROUNDS or round - poll.round not in (0, 1):
                raise TooLate("That round cannot be opened now.")
            self._change(
                "picture" if self.now.position.view == "join" else "", round=round, open=True
            )

    def close_vote(self, key: str) -> None:
        with self._lock:
            self._poll_of(key)
            self._change(open=False)

    def show_bars(self, key: str, round: int, shown: bool) -> None:
        with self._lock:
            poll = self._poll_of(key)
            if not 1 <= round <= poll.round:
                raise TooLate("That round has not been held.")
            rounds = {*poll.bars, round} if shown else {*poll.bars} - {round}
            self._change("votes" * shown, bars=sorted(rounds))

    def reveal(self, key: str) -> None:
        """Close the vote for good, and let the experiment answer."""
        with self._lock:
            held = ROUNDS[: self._poll_of(key).round]
            self._change("votes", open=False, revealed=True, bars=held)
            self._check()

    def ask_afresh(self, key: str) -> None:
        """As after a rehearsal. The earlier votes stay in the folder, and in the gradebook."""
        with self._lock:
            poll = self._poll_of(key)
            self._become(
                self.now._replace(poll=Poll(earlier=poll.earlier + poll.round), problem="")
            )

    def join(self, cookie: str, name: str | None = None) -> Student:
        with self._lock:
            student = self.students.of(cookie)
            if name is not None:
                student.answers.sign(name)
            self.students.save([student], join=True)
            return student

    def vote(self, cookie: str, key: str, round: int, given: str) -> None:
        """`round` counts the earlier ones too. A new vote takes the place of the last."""
        with self._lock:
            student, (position, lesson, poll, _) = self.students.of(cookie), self.now
            if (known := student.answers.given.get(key)) and known.votes.get(round) == given:
                return  # sent again, since the reply was lost
            step = self.now.step
            if not (lesson and step and poll.open) or (key, round) != (
                position.key,
                poll.earlier + poll.round,
            ):
                raise TooLate("This vote has closed, so your answer was not counted.")
            if step.answer and not typed_numbers.readings(given):
                raise GnnvizError(typed_numbers.ADVICE)
            if not step.answer and given not in dict(step.choices):
                raise GnnvizError("Choose one of the answers that are offered.")
            before = copy(answer := student.answers.to(lesson, step))
            answer.vote(round, given)
            try:
                self.students.save([student])
            except NotSaved:
                vars(answer).update(vars(before))
                raise

    def votes(self, now: Moment) -> list[list[str]]:
        """Of each round that was held."""
        found = (each.answers.given.get(now.position.key) for each in self.students.all())
        given = [answer.votes for answer in found if answer]
        rounds = (now.poll.earlier + round for round in ROUNDS[: now.poll.round])
        return [[votes[round] for votes in given if round in votes] for round in rounds]

    def experiment(self, step: Step, asker: str = _LECTURER) -> Job[Outcome]:
        """The same job as that of a student who checks this step in the app."""
        lacking = step.before.lacks_its_graph or step.after.lacks_its_graph
        own = self._visitors.first.own if lacking else None
        call = (outcome, step, own)
        if (known := prepared.outcome(step)) or is_recorded(step):
            job: Job[Outcome] = Job(None, call, Size.QUICK)
            try:
                job.set_result(known or outcome(step))
            except GnnvizError as error:
                job.set_exception(error)
            return job
        return self._visitors.workers.submit(asker, Size.LONG, (step, own), outcome, step, own)

    def _prepare(self, cookie: str, work: Workspace) -> None:
        student, first = self.students.of(cookie), self._visitors.first
        work.answers = student.answers
        finalize(work, setattr, student.answers, "picture_before", None)
        KeptGraphs(self.store, student.id, work.graphs, [first.own] if first.own else [])

    def _turn_to(self, lesson: Lesson | None, number: int, view: str) -> None:
        position = Position(address=self.now.position.address)
        if lesson is None:
            self._become(Moment(position))
            return
        key = question_key(lesson, step := lesson.steps[number - 1])
        saved = self._saved(f"poll {key}") if step.asks else {}
        found = saved.pop("outcome", None) if saved.get("wording") == wording_of(step) else None
        poll = replace(Poll(**saved), outcome=outcome_from(found) if found else None)
        position = replace(position, lesson=lesson.name, step=number, key=key, view=view)
        self._become(Moment(position, lesson, poll))
        self._check()

    def _poll_of(self, key: str) -> Poll:
        if key != self.now.position.key or not (self.now.step and self.now.step.asks):
            raise TooLate("The class is at another step now.")
        return self.now.poll

    def _change(self, view: str = "", **poll: Any) -> None:
        position = replace(self.now.position, view=view or self.now.position.view)
        self._become(Moment(position, self.now.lesson, replace(self.now.poll, **poll)))

    def _become(self, moment: Moment, *students: Student) -> None:
        values: dict[str, Any] = {"position": moment.position}
        if moment.step and moment.step.asks:
            values[f"poll {moment.position.key}"] = moment.poll
        statements: list[Statement] = [
            ("REPLACE INTO state VALUES (?, ?)", [key, json.dumps(asdict(value))])
            for key, value in values.items()
        ]
        self.students.save(students, *statements)
        self.now = moment
        self.changed()

    def _saved(self, key: str) -> dict[str, Any]:
        rows = self.store.read("SELECT value FROM state WHERE key = ?", key)
        return json.loads(rows[0][0]) if rows else {}

    def _check(self) -> None:
        """Begun with the step, so that it is ready by the time that the class is."""
        step, earlier = self.now.step, self._job
        wanted = step and step.asks and not self.now.poll.outcome
        self._job = job = self.experiment(step.with_model("")) if step and wanted else None
        if earlier and earlier is not job and not earlier.done():
            self._visitors.workers.withdraw(_LECTURER, earlier)
        if step and job and self.now.poll.revealed:
            job.add_done_callback(partial(self._answered, step))

    def _answered(self, step: Step, job: Future[Outcome]) -> None:
        with self._lock:
            if not self._job or job is not self._job or not self.now.poll.revealed:
                return
            try:
                self._tell(step, job.result())
            except Exception as error:  # on a worker's thread, where nobody would see it
                self._visitors.workers.forget(self._job)
                self.now = self.now._replace(problem=str(error))
                self.changed()

    def _tell(self, step: Step, found: Outcome) -> None:
        """Whoever has answered has now seen the result, so their answer is final."""
        told = []
        for student in self.students.all():
            answer = student.answers.given.get(self.now.position.key)
            if answer and answer.prediction is not None and not answer.locked:
                answer.step, answer.model, answer.seen, answer.outcome = step, "", True, found
                told.append(student)
        poll = replace(self.now.poll, outcome=found, wording=wording_of(step))
        self._become(self.now._replace(poll=poll, problem=""), *told)
