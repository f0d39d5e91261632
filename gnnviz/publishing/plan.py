"""What a site holds, checked before anything is trained."""

import re
import unicodedata
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from itertools import count, product
from math import prod
from pathlib import Path
from typing import Any

from gnnviz import link
from gnnviz.errors import GnnvizError
from gnnviz.folders import ASSETS
from gnnviz.lessons import toml_file
from gnnviz.lessons.files import BUILT_IN, lessons_in
from gnnviz.lessons.format import checked
from gnnviz.lessons.steps import Lesson
from gnnviz.params import choose, quoted
from gnnviz.publishing.sources import DRAWN, Source, looks_of, place_of

GALLERY = ASSETS / "publishing" / "gallery.toml"
VERSION = 1  # of a file of links
MOST_IN_A_GRID = 200
MOST_PICTURES = 2000
RUN_SUFFIX = ".gnnviz"
_OF_A_FILE: dict[str, Any] = {"version": VERSION, "title": "", "summary": "", "front": ""}
_OF_A_VIEW: dict[str, Any] = dict.fromkeys(("link", "run", "name", "title", "caption", "group"), "")
_OF_A_VIEW |= {"card": "", "vary": {}}

Varied = Mapping[str, Sequence[str]]  # the values of each of a link's parameters


@dataclass(frozen=True)
class View:
    """A page of the site: one link, and the grid of runs around it."""

    name: str
    source: Source
    title: str = ""
    caption: str = ""  # Markdown
    group: str = ""
    looks: Mapping[str, str] = field(default_factory=dict)
    card: Mapping[str, str] = field(default_factory=dict)  # the looks of its card
    varied: Varied = field(default_factory=dict)

    @property
    def size(self) -> int:
        return prod(map(len, self.varied.values()))

    @property
    def grid(self) -> list[Source]:
        """The last parameter changes fastest."""
        rows = product(*self.varied.values())
        return [self.source.with_values(dict(zip(self.varied, row, strict=True))) for row in rows]

    def check(self) -> None:
        try:
            if self.size > MOST_IN_A_GRID:
                factors = " × ".join(f"{len(values):,}" for values in self.varied.values())
                size = f"{factors} = {self.size:,}" if len(self.varied) > 1 else factors
                raise GnnvizError(
                    f"Its grid has {size} runs, and can have at most {MOST_IN_A_GRID}. "
                    "Vary fewer settings, or give fewer values."
                )
            for source in self.grid:
                source.check()
        except GnnvizError as error:
            raise GnnvizError(f"The view {quoted(self.name)}: {error}") from None


@dataclass(frozen=True)
class Site:
    title: str = ""
    summary: str = ""
    front: str = ""  # the view that the front page is built around
    views: tuple[View, ...] = ()
    lessons: tuple[Lesson, ...] = ()

    def __add__(self, other: "Site") -> "Site":
        """The first one's words and names hold."""
        views = {view.name: view for view in self.views}
        lessons = {lesson.name: lesson for lesson in self.lessons}
        return Site(
            self.title or other.title,
            self.summary if self.title or self.summary else other.summary,
            self.front or other.front,
            (*self.views, *(view for view in other.views if view.name not in views)),
            (*self.lessons, *(each for each in other.lessons if each.name not in lessons)),
        )

    def varying(self, varied: Varied) -> "Site":
        views = (replace(view, varied={**view.varied, **varied}) for view in self.views)
        return replace(self, views=tuple(views))

    def check(self) -> None:
        fitting = all(view.size <= MOST_IN_A_GRID for view in self.views)
        if fitting and (size := sum(view.size for view in self.views)) > MOST_PICTURES:
            raise GnnvizError(
                f"The site has {size:,} pictures, and can have at most {MOST_PICTURES:,}. "
                "Give fewer values, or split it into several sites."
            )
        for view in sorted(self.views, key=lambda view: view.size <= MOST_IN_A_GRID):
            view.check()


def file_name(text: str) -> str:
    """Safe in an address and on any disk."""
    plain = unicodedata.normalize("NFKD", text).encode("ascii", "ignore").decode()
    return "-".join(re.findall("[a-z0-9]+", plain.lower()))[:60].strip("-")


def unique(name: str, taken: set[str]) -> str:
    """It is then taken too."""
    found = next(each for n in count(1) if (each := f"{name}-{n}" if n > 1 else name) not in taken)
    taken.add(found)
    return found


def built_in() -> Site:
    """Our gallery and our lessons."""
    return replace(of_file(GALLERY), lessons=tuple(lessons_in(BUILT_IN)[0].values()))


def of_links(links: Iterable[str], taken: Iterable[str] = ()) -> Site:
    """Each is a link, or the path of a run file."""
    tables = [{"run" if each.lower().endswith(RUN_SUFFIX) else "link": each} for each in links]
    names = set(taken)
    return Site(views=tuple(_view(_OF_A_VIEW | table, Path(), names) for table in tables))


def of_file(file: Path) -> Site:
    try:
        table = checked(_toml(file), {"view": list}, _OF_A_FILE)
        views, names = [], set[str]()
        for number, given in enumerate(table["view"], 1):
            try:
                if not isinstance(given, dict):
                    raise GnnvizError("Begin it with a line [[view]].")
                views.append(_view(checked(given, {}, _OF_A_VIEW), file.parent, names))
            except GnnvizError as error:
                raise GnnvizError(f"View {number}: {error}") from None
        front = table["front"] and link.named("front view", table["front"], sorted(names))
    except GnnvizError as error:
        raise GnnvizError(f"{quoted(file, 200)}: {error}") from None
    return Site(table["title"], table["summary"], front, tuple(views))


def checked_values(key: str, values: object) -> tuple[str, tuple[str, ...]]:
    listed = values if isinstance(values, list) else []
    if not all(type(value) in (str, int, float) for value in listed):
        listed = []
    if len(texts := tuple(dict.fromkeys(map(str, listed)))) < 2:
        raise GnnvizError(f"To vary {quoted(key)}, list at least two values, as in 1, 2, 4.")
    return key.strip().lower().replace("-", "_"), texts


def _toml(file: Path) -> dict[str, Any]:
    try:
        table = toml_file.read(file)
    except OSError as error:
        raise GnnvizError(f"{error.strerror}. Name a TOML file of links.") from None
    toml_file.check_maths(table)
    if table.get("version", VERSION) != VERSION:
        raise GnnvizError(
            f"This gnnviz reads files of version {VERSION}, not {quoted(table['version'])}. "
            "Upgrade gnnviz, or mend the line."
        )
    if "view" not in table:
        raise GnnvizError("It has no view. Begin each with a line [[view]].")
    return table


def _card(text: str) -> dict[str, str]:
    pairs = (part.partition("=") for part in text.split("&") if part)
    return {choose("key of a card", key, DRAWN): value for key, _, value in pairs}


def _view(table: dict[str, Any], folder: Path, taken: set[str]) -> View:
    if not table["link"] and not table["run"]:
        raise GnnvizError("It needs a 'link', or a 'run' with the path of a run file.")
    run = folder / table["run"] if table["run"] else None
    if run and not run.is_file():
        raise GnnvizError(f"There is no run file {quoted(run, 200)}.")
    place = place_of(table["link"] or "/train")
    if (name := file_name(table["name"])) in taken:
        raise GnnvizError(f"Another view is named {quoted(name)} too. Rename one.")
    usual = f"{run.stem if run else ''} {place.page} {place.get('view')}"
    varied: dict[str, Sequence[str]] = {}
    for key, values in table["vary"].items():
        # TOML reads model.layers as a table in a table.
        inner = {f"{key}.{k}": v for k, v in values.items()} if isinstance(values, dict) else {}
        varied |= dict(checked_values(*each) for each in (inner or {key: values}).items())
    return View(
        unique(name or file_name(table["title"]) or file_name(usual), taken),
        Source.of(place, run),
        table["title"],
        table["caption"],
        table["group"],
        looks_of(place),
        looks_of(place.with_defaults(panels="1")) | _card(table["card"]),
        varied,
    )
