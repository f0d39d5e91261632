"""One row for each student, with their first and their final answer to each question."""

import io
from collections.abc import Callable, Iterable, Mapping, Sequence
from typing import NamedTuple

from gnnviz.classroom.students import Student
from gnnviz.errors import GnnvizError
from gnnviz.lessons.answers import question_key
from gnnviz.lessons.judging import judge
from gnnviz.lessons.outcome import Outcome
from gnnviz.lessons.steps import Lesson, Step
from gnnviz.storage import sheet

FORMATS = {
    "xlsx": "application/vnd.openxmlformats-officedocument.spreadsheetml.sheet",
    "csv": "text/csv; charset=utf-8",
}
_TOTALS = ("student", "source", "answered", "right at first", "right in the end")
_OF_A_QUESTION = ("first", "final", "right", "reason")
_MOST_QUESTIONS = 4000  # a spreadsheet has 16,384 columns

Cell = str | int | None
Check = Callable[[Step], Outcome | None]  # runs the experiment; None if that fails


class Question(NamedTuple):
    lesson: str  # its title
    step: str  # its number, or nothing if it is no longer asked
    text: str


class Marked(NamedTuple):
    first: str
    final: str
    reason: str
    first_right: bool | None  # None if it is not known
    final_right: bool | None


class Entry(NamedTuple):
    name: str
    source: str  # the browser or the file
    answers: dict[Question, Marked]


def marked(first: str, final: str, reason: str, found: Outcome | None) -> Marked:
    if found is None:
        return Marked(first, final, reason, None, None)
    return Marked(first, final, reason, judge(found, first).right, judge(found, final).right)


def entries_of(
    students: Iterable[Student], lessons: Mapping[str, Lesson], check: Check
) -> list[Entry]:
    asked = {
        question_key(lesson, step): (Question(lesson.title, str(number), step.question), step)
        for lesson in lessons.values()
        for number, step in lesson.questions.items()
    }
    entries = []
    for student in students:
        entries.append(entry := Entry(student.answers.name, f"browser {student.number}", {}))
        for key, answer in list(student.answers.given.items()):
            if (final := answer.prediction) is None:
                continue
            question, step = asked.get(
                key, (Question(answer.lesson, "", answer.step.question), None)
            )
            found = answer.outcome
            if step and (found is None or step != answer.step):
                found = check(step.with_model(answer.model))
            entry.answers[question] = marked(answer.first or final, final, answer.reason, found)
    return entries


def table(entries: Sequence[Entry], lessons: Mapping[str, Lesson]) -> list[list[Cell]]:
    """With the questions that anyone answered, in the lessons' order."""
    places = {lesson.title: place for place, lesson in enumerate(lessons.values())}

    def order(question: Question) -> tuple[object, ...]:
        place = places.get(question.lesson, len(places))
        return place, question.lesson, not question.step, len(question.step), question

    questions = sorted({question for entry in entries for question in entry.answers}, key=order)
    if len(questions) > _MOST_QUESTIONS:
        raise GnnvizError(f"A gradebook holds at most {_MOST_QUESTIONS:,} different questions.")
    titles = [f"{q.lesson}, step {q.step or 'removed'}: {q.text}" for q in questions]
    rows: list[list[Cell]] = [[*_TOTALS, *(f"{p}: {t}" for t in titles for p in _OF_A_QUESTION)]]
    for name, source, answers in sorted(entries, key=lambda e: (not e.name, e.name.casefold())):
        given = answers.values()
        right = [sum(a.first_right or 0 for a in given), sum(a.final_right or 0 for a in given)]
        row: list[Cell] = [name, source, len(given), *right]
        rows.append(row)
        for question in questions:
            first, final, reason, _, is_right = answers.get(
                question, Marked("", "", "", None, None)
            )
            row += [first, final, None if is_right is None else int(is_right), reason]
    return [[_printable(c) if isinstance(c, str) else c for c in row] for row in rows]


def written(rows: Sequence[Sequence[Cell]], form: str) -> bytes:
    return _workbook(rows) if form == "xlsx" else sheet.written(rows)


def _workbook(rows: Sequence[Sequence[Cell]]) -> bytes:
    """Unlike CSV, it keeps 1/2 from becoming a date, and 007 from becoming 7."""
    from openpyxl import Workbook
    from openpyxl.styles import Alignment, Font

    page = (book := Workbook()).active
    page.title, page.freeze_panes = "Gradebook", "B2"
    page.sheet_format.defaultColWidth, page.row_dimensions[1].height = 22, 110
    for down, row in enumerate(rows, 1):
        for across, value in enumerate(row, 1):
            if value not in (None, ""):
                cell = page.cell(down, across, value)
                if isinstance(value, str):
                    cell.data_type, cell.number_format = "s", "@"
    for cell in page[1]:
        cell.font, cell.alignment = Font(bold=True), Alignment(wrap_text=True, vertical="top")
    book.save(out := io.BytesIO())
    return out.getvalue()


def _printable(text: str) -> str:
    if text.isprintable():
        return text
    return "".join(c if c.isprintable() or c in "\u200c\u200d" else " " for c in text).strip()
