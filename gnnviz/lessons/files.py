"""Lessons as TOML files: ours, and those in a teacher's folder."""

import os
import re
import tomllib
from collections.abc import Iterator
from functools import lru_cache
from itertools import chain, count
from pathlib import Path
from typing import Any
from urllib.parse import parse_qsl, urlsplit

from gnnviz.errors import GnnvizError
from gnnviz.folders import ASSETS
from gnnviz.lessons.steps import Lesson, Place, Step
from gnnviz.link import OWN, Link, slug
from gnnviz.params import choose, quoted

VARIABLE = "GNNVIZ_LESSONS"  # a teacher's folder, which --lessons sets
PAGES = (
    "network",
    "graph",
    "train",
    "fixed-point",
    "spectral",
    "inspect",
    "trees",
    "embeddings",
    "limits",
    "compare",
)
_BUILT_IN = ASSETS / "lessons"
HIDDEN = "data,model,share"  # unless a step's link says otherwise
_MOST_BYTES = 2**20
_KINDS: dict[type, str] = {str: "a text in quotes", dict: "a table", list: "a list"}


def lessons() -> tuple[dict[str, Lesson], list[str]]:
    """By name, and what is wrong with the files. An edit shows at once."""
    found, faults = {}, []
    for folder in filter(None, (str(_BUILT_IN), os.environ.get(VARIABLE))):
        for name, file in _named(Path(folder)):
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
    if file.stat().st_size > _MOST_BYTES:
        raise GnnvizError("It is larger than 1 MB. Split it.")
    try:
        table = tomllib.loads(file.read_text(encoding="utf-8-sig"))
    except UnicodeDecodeError:
        raise GnnvizError("It is not in UTF-8. Save it again with that encoding.") from None
    table = _checked(table, {"title": str, "summary": str, "step": list})
    steps, faults = [], []
    for number, given in enumerate(table["step"], 1):
        try:
            step = _step(given)
        except GnnvizError as error:
            raise GnnvizError(f"Step {number}: {error}") from None
        try:
            steps.append(step if file.parent == _BUILT_IN else _proofread(step))
        except GnnvizError as error:  # the other steps still work
            steps.append(step)
            faults.append(f"Step {number}: {error}")
    return Lesson(name, table["title"], table["summary"], tuple(steps), tuple(faults))


def _proofread(step: Step) -> Step:
    """It takes torch, for which ours should not wait. The tests proofread those."""
    from gnnviz.lessons.proofreading import proofread

    return proofread(step)


def _step(given: Any) -> Step:
    texts = dict.fromkeys(("title", "text", "link", "question", "explanation"), str)
    step = _checked(given, texts | {"choices": dict}, {"try": "", "action": "Try it", "claims": []})
    if not all(isinstance(entry, str) for entry in [*step["choices"].values(), *step["claims"]]):
        raise GnnvizError('Each choice and claim needs a condition in quotes, as "after.norm < 1".')
    before = _place(step["link"], Place("", (("hide", HIDDEN),)))
    return Step(
        step["title"],
        step["text"],
        before,
        step["question"],
        tuple(step["choices"].items()),
        step["action"],
        _place(step["try"], before),
        step["explanation"],
        tuple(step["claims"]),
    )


def _place(link: str, base: Place) -> Place:
    """A link as copied from the address bar, or only the parameters that differ from `base`."""
    parts = urlsplit(link.strip() if "?" in link else f"?{link.strip()}")
    page = choose("page", parts.path.rpartition("/")[2] or base.page, PAGES)
    given = {key.lower(): value for key, value in parse_qsl(parts.query, keep_blank_values=True)}
    query = dict(base.query)
    if given.get("model", query.get("model")) != query.get("model"):
        query = {key: value for key, value in query.items() if not key.startswith("model.")}
    if "pause" not in query and ((changes := Link.of(given)).settings or changes.data):
        query.pop("epoch", None)  # an address names the epoch that was kept, of another run
    query |= ({"data": OWN} if given.get("graph") else {}) | given
    if "data" not in query:
        raise GnnvizError("The link needs data=, as in /train?data=karate&model=gcn.")
    return Place(page, tuple(query.items()))


def _checked(given: Any, needed: dict[str, type], defaults: dict[str, Any] | None = None) -> Any:
    kinds = needed | {key: type(value) for key, value in (defaults or {}).items()}
    if not isinstance(given, dict):
        raise GnnvizError("Begin it with a line [[step]].")
    table = (defaults or {}) | {choose("key", key, kinds): value for key, value in given.items()}
    for key, kind in kinds.items():
        if not isinstance(table.get(key), kind) or (key in needed and not table[key]):
            raise GnnvizError(f"{quoted(key)} must be {_KINDS[kind]}.")
    return table
