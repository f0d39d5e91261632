"""`gnnviz mark`: a gradebook, from handed-in files or from a class's folder."""

from argparse import Namespace
from contextlib import closing
from functools import cache
from pathlib import Path
from typing import TYPE_CHECKING

from gnnviz import atomic
from gnnviz.cli.parser import Parser
from gnnviz.cli.serving import offer_lessons
from gnnviz.cli.terminal import tell
from gnnviz.errors import GnnvizError
from gnnviz.loading.document import listed
from gnnviz.params import choose, counted, quoted

if TYPE_CHECKING:
    from gnnviz.classroom.gradebook import Check, Entry
    from gnnviz.lessons.outcome import Outcome
    from gnnviz.lessons.steps import Step


def configure(parser: Parser) -> None:
    parser.add_argument("folder", metavar="FOLDER", help="of handed-in files, or of a class")
    parser.add_argument("--out", metavar="FILE", help="a .xlsx or .csv file (default: print CSV)")
    parser.add_argument("--lessons", metavar="FOLDER", help="your own lessons, if they were used")
    parser.set_defaults(run=run)


def run(options: Namespace) -> None:
    from gnnviz.classroom import gradebook, store
    from gnnviz.classroom.students import Students
    from gnnviz.lessons.files import lessons

    folder, form = Path(options.folder), "csv"
    if not folder.is_dir():
        raise GnnvizError(f"{quoted(folder, 200)} is not a folder. Put the handed-in files in one.")
    if options.out is not None:
        form = choose("format", Path(options.out).suffix[1:], gradebook.FORMATS)
        atomic.check_writable(options.out)
    if options.lessons is not None:
        offer_lessons(options.lessons)
    known, check, entries = lessons()[0], cache(_check), []
    if (folder / store.FILE).exists():
        with closing(store.Store(folder, serving=False)) as kept:
            students = Students(kept, known)
            entries += gradebook.entries_of(students.all(), known, check)
        if absent := students.warning_of_absent(known):
            _warn(absent)
    ours = {folder / name for name in store.FILES} | {Path(options.out or "")}
    entries += _handed_in(folder, {file.resolve() for file in ours}, check)
    if not entries:
        raise GnnvizError(
            f"{quoted(folder, 200)} holds no answers. Put the answers.zip files in it."
        )
    content = gradebook.written(gradebook.table(entries, known), form)
    if options.out is None:
        print(content.decode("utf-8-sig").replace("\r\n", "\n"), end="")
    else:
        atomic.write(options.out, content)
        print(f"Wrote {options.out}, with {counted(len(entries), 'student')}.")


def _handed_in(folder: Path, ours: set[Path], check: "Check") -> list["Entry"]:
    from gnnviz.classroom.handed_in import entry_in, files_in
    from gnnviz.lessons.files import lessons

    entries, known, trusted = [], lessons()[0], dict[str, int]()
    for file in (file for file in files_in(folder) if file.resolve() not in ours):
        source = file.relative_to(folder).as_posix()
        try:
            entry, unchecked = entry_in(file, source, known, check)
        except GnnvizError as error:
            _warn(f"{quoted(source, 200)} was left out. {error}")
            continue
        entries.append(entry)
        trusted |= {source: unchecked} if unchecked else {}
    if trusted:
        _warn(
            f"{counted(sum(trusted.values()), 'answer')} could not be checked afresh, so the marks "
            f"in {listed(list(trusted), 10)} were taken. "
            "If you used lessons of your own, name them with --lessons FOLDER."
        )
    return entries


def _check(step: "Step") -> "Outcome | None":
    from gnnviz.lessons.outcome import outcome

    try:
        return outcome(step)
    except GnnvizError as error:
        _warn(f"{quoted(step.question)} could not be checked. {error}")
        return None


def _warn(text: str) -> None:
    tell(f"gnnviz: {text}")
