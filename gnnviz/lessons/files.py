"""Lessons as TOML files: ours, and those in a teacher's folder."""

import os
import re
from collections.abc import Iterator
from functools import cache, lru_cache
from itertools import chain, count
from pathlib import Path
from typing import Any

from gnnviz.errors import GnnvizError
from gnnviz.folders import ASSETS
from gnnviz.lessons import toml_file
from gnnviz.lessons.format import heading, recap_of, step_of
from gnnviz.lessons.steps import Lesson, Step
from gnnviz.link import slug
from gnnviz.params import quoted

VARIABLE = "GNNVIZ_LESSONS"  # a teacher's folder, which --lessons sets
BUILT_IN = ASSETS / "lessons"


def lessons() -> tuple[dict[str, Lesson], list[str]]:
    """By name, and what is wrong with the files. An edit to a teacher's shows at once."""
    ours, faults = _built_in(BUILT_IN)
    theirs, more = lessons_in(*map(Path, filter(None, [os.environ.get(VARIABLE)])))
    return ours | theirs, faults + more


@cache
def _built_in(folder: Path) -> tuple[dict[str, Lesson], list[str]]:
    return lessons_in(folder)


def lessons_in(*folders: Path) -> tuple[dict[str, Lesson], list[str]]:
    found, faults = {}, []
    for folder in folders:
        for name, file in _named(folder):
            try:
                read = _lesson_or_fault(name, file, file.stat().st_mtime_ns)
            except OSError as error:
                read = str(error)
            if isinstance(read, Lesson):
                found[name] = read
                faults += [f"The lesson {quoted(file.name)} has a fault. {f}" for f in read.faults]
            else:
                faults.append(f"The lesson {quoted(file.name)} was left out. {read}")
    return found, faults


def faultless_in(folder: Path) -> dict[str, Lesson]:
    """For a command, whose user can mend the files at once."""
    found, faults = lessons_in(folder)
    if faults:
        raise GnnvizError("\n".join(faults))
    if not found:
        raise GnnvizError(
            f"There is no lesson in {quoted(folder, 200)}. Name a folder of .toml files."
        )
    return found


def _named(folder: Path) -> Iterator[tuple[str, Path]]:
    """In the order of their numbers. A file keeps its number if its name is taken without."""

    def order(file: Path) -> tuple[list[Any], str]:
        parts = re.split("([0-9]+)", file.stem.lower())
        return [int(p) if n % 2 else p for n, p in enumerate(parts)], file.name

    taken = set()
    files = (file for file in folder.glob("[!.]*") if file.suffix.lower() == ".toml")
    for file in sorted(files, key=order):
        short = file.stem.lstrip("0123456789").strip("-_. ") or file.stem
        names = map(slug, chain([short, file.stem], (f"{file.stem}-{n}" for n in count(2))))
        name = next(name for name in names if name.replace("_", "-") not in taken)
        taken.add(name.replace("_", "-"))  # a link may use either
        yield name, file


@lru_cache(maxsize=200)
def _lesson_or_fault(name: str, file: Path, changed: int) -> Lesson | str:
    try:
        return _read(name, file)
    except (GnnvizError, ValueError, RecursionError) as error:
        return str(error)


def _read(name: str, file: Path) -> Lesson:
    table = heading(toml_file.read(file))
    steps, faults = [], []
    for number, given in enumerate(table["step"], 1):
        try:
            step = step_of(given, table["version"])
        except GnnvizError as error:
            raise GnnvizError(f"Step {number}: {error}") from None
        try:
            toml_file.check_maths(given)
            steps.append(step if file.parent == BUILT_IN else _proofread(step))
        except GnnvizError as error:  # the other steps still work
            steps.append(step)
            faults.append(f"Step {number}: {error}")
    if table["recap"]:
        steps.append(recap_of(table["recap"], steps[-1]))
    pictures = (file.with_suffix(suffix) for suffix in (".webp", ".png", ".jpg"))
    return Lesson(
        name,
        table["title"],
        table["summary"],
        tuple(steps),
        tuple(faults),
        table["group"],
        table["minutes"],
        next(filter(Path.is_file, pictures), None),
    )


def _proofread(step: Step) -> Step:
    """It takes torch, for which ours should not wait. The tests proofread those."""
    from gnnviz.lessons.proofreading import proofread

    return proofread(step)
