"""Reads the files that "My answers" makes. Students can edit them, so answers are marked afresh."""

import csv
import io
import json
import zipfile
from collections.abc import Iterator, Mapping
from pathlib import Path

from gnnviz.classroom.gradebook import Check, Entry, Marked, Question, marked
from gnnviz.errors import GnnvizError
from gnnviz.lessons.answers import ANSWERS_FILE, COLUMNS, STUDENT_FILE, VERSION, tidy_name
from gnnviz.lessons.outcome import is_recorded
from gnnviz.lessons.steps import Lesson, Step

_MOST_BYTES = 4 * 2**20
_MOST_ANSWERS = 1000


def files_in(folder: Path) -> Iterator[Path]:
    """At any depth, as a learning platform's download has them. A browser may have unpacked one."""
    for file in sorted(folder.rglob("*")):
        hidden = any(part.startswith((".", "__MACOSX")) for part in file.relative_to(folder).parts)
        if file.is_file() and not hidden and file.name not in (STUDENT_FILE, "run.gnnviz"):
            yield file


def entry_in(
    file: Path, source: str, lessons: Mapping[str, Lesson], check: Check
) -> tuple[Entry, int]:
    """With the number of answers for which the file's own word had to be taken."""
    try:
        sheet, about = _contents(file)
        rows, (name, firsts) = _rows(sheet), _student(about)
    except GnnvizError:
        raise
    except OSError as error:
        raise GnnvizError(f"It cannot be read: {error.strerror or error}.") from None
    except Exception:  # zipfile, zlib, csv and json have errors of their own
        raise GnnvizError("It is damaged, or was not made by My answers.") from None
    entry, trusted = Entry(name, source, {}), 0
    for title, number, text, final, reason, found, right in rows:
        first = firsts.get(question := Question(title, number, text), final)
        question, step = _asked_now(question, final, lessons)
        if question in entry.answers:
            continue
        # The file does not say which model or graph the student had.
        own = step and (step.models or step.before.lacks_its_graph or step.after.lacks_its_graph)
        trusts = step and own and right and not is_recorded(step)
        if step and not trusts and (outcome := check(step.with_model(""))):
            entry.answers[question] = marked(first, final, reason, outcome)
            continue
        final_right = {"yes": True, "no": False}.get(right)
        first_right = final_right if first == final or not found else first in found.split(" / ")
        entry.answers[question] = Marked(first, final, reason, first_right, final_right)
        trusted += 1
    return entry, trusted


def _contents(file: Path) -> tuple[bytes, bytes]:
    def limited(stream: io.BufferedIOBase) -> bytes:
        with stream:
            if len(content := stream.read(_MOST_BYTES + 1)) > _MOST_BYTES:
                raise GnnvizError(f"Its answers take more than {_MOST_BYTES >> 20} MB.")
        return content

    if file.suffix.lower() == ".csv":
        beside = file.with_name(STUDENT_FILE)
        paired = file.name == ANSWERS_FILE and beside.is_file()
        return limited(file.open("rb")), limited(beside.open("rb")) if paired else b""
    with zipfile.ZipFile(file) as archive:
        names = archive.namelist()
        found = [name for name in names if name.rpartition("/")[2] == ANSWERS_FILE]
        if len(found) != 1:
            raise GnnvizError(
                f"It must hold one {ANSWERS_FILE}. If it holds many files, unpack it."
            )
        parts = (found[0], found[0].removesuffix(ANSWERS_FILE) + STUDENT_FILE)
        sheet, about = (limited(archive.open(n)) if n in names else b"" for n in parts)  # type: ignore[arg-type]
        return sheet, about


def _rows(content: bytes) -> list[list[str]]:
    header, *rows = filter(None, csv.reader(io.StringIO(content.decode("utf-8-sig"), newline="")))
    if tuple(header) != COLUMNS or any(len(row) != len(COLUMNS) for row in rows):
        raise GnnvizError(f"Its columns must be those of My answers: {', '.join(COLUMNS)}.")
    if len(rows) > _MOST_ANSWERS:
        raise GnnvizError(f"It holds more than {_MOST_ANSWERS:,} answers.")
    return [[cell.removeprefix("'") for cell in row] for row in rows]  # see storage/sheet.py


def _student(content: bytes) -> tuple[str, dict[Question, str]]:
    """The name, and the first answers that differ from the final ones."""
    if not content:
        return "", {}
    about = json.loads(content)
    if about["version"] > VERSION:
        raise GnnvizError(f"It has format version {about['version']}. Upgrade gnnviz to mark it.")
    firsts = {Question(*asked): str(first)[:2000] for *asked, first in about["first"]}
    return tidy_name(about["name"]), firsts


def _asked_now(
    question: Question, final: str, lessons: Mapping[str, Lesson]
) -> tuple[Question, Step | None]:
    """Its step may have moved. One whose choices have changed is another question."""
    alike = {
        str(number): step
        for lesson in lessons.values()
        if lesson.title == question.lesson and question.step
        for number, step in lesson.questions.items()
        if step.question == question.text and (step.answer or final in dict(step.choices))
    }
    number = question.step if question.step in alike else next(iter(alike), question.step)
    return question._replace(step=number), alike.get(number)
