"""The site's pages, from the templates in assets/publishing and what was recorded."""

from collections.abc import Callable, Iterator
from functools import cache
from hashlib import sha256
from itertools import product
from typing import Any

from jinja2 import Environment, FileSystemLoader, StrictUndefined
from markupsafe import Markup

from gnnviz.figures import glossary
from gnnviz.figures.modules import modules
from gnnviz.folders import ASSETS
from gnnviz.lessons import prose
from gnnviz.lessons.steps import Lesson
from gnnviz.lessons.typed_numbers import ADVICE, LONGEST
from gnnviz.params import counted
from gnnviz.publishing.lessons import page_steps
from gnnviz.publishing.plan import Site, file_name, unique
from gnnviz.publishing.recording import Results
from gnnviz.publishing.static import Static
from gnnviz.publishing.views import page_view

_SCRIPTS = {
    "front": "publishing/front.js",
    "cards": "publishing/front.js",
    "view": "publishing/view.js",
    "embed": "publishing/view.js",
    "lesson": "publishing/lesson.js",
}
_UNSERVED = "publishing/unserved.js"
_FRONT_CARDS = 8


def page_paths(site: Site) -> list[str]:
    views = [f"{kind}/{view.name}.html" for view in site.views for kind in ("views", "embed")]
    lists = ["lessons.html"] * bool(site.lessons) + ["gallery.html"] * bool(site.views)
    return ["index.html", *lists, *views, *_lesson_paths(site)]


def files_of(site: Site, results: Results, tell: Callable[[str], None]) -> dict[str, bytes]:
    """All but the recordings."""
    files: dict[str, bytes] = {}
    views = [page_view(view, results, tell) for view in site.views]
    lessons = [
        _lesson(lesson, number, path, results, files)
        for number, (lesson, path) in enumerate(
            zip(site.lessons, _lesson_paths(site), strict=True), 1
        )
    ]
    shown = [each for view in views for each in view["played"]["recordings"]]
    shown += [each for lesson in lessons for each in lesson["recordings"]]
    drawn = {f"views/{each['view']}.js" for each in shown}
    static = Static(*_SCRIPTS.values(), _UNSERVED, *drawn)
    files |= {f"{static.folder}/{name}": content for name, content in static.files.items()}
    shared = {"site": site, "views": views, "lessons": lessons}

    def page(path: str, kind: str, first: dict[str, Any] | None, **more: Any) -> None:
        """The modules of its `first` picture are fetched at once, and not import after import."""
        up = "../" * path.count("/")
        early = modules(_SCRIPTS[kind], *[f"views/{first['view']}.js"] if first else [])
        files[path] = (
            _templates()
            .get_template(f"{kind}.html.jinja")
            .render(
                shared,
                up=up,
                path=path,
                static=f"{up}{static.folder}",
                script=_SCRIPTS[kind],
                modules=early,
                **more,
            )
            .encode()
        )

    front = next((view for view in views if view["name"] == site.front or len(views) == 1), None)
    others = [view for view in views if view is not front]
    page("index.html", "front", front and front["first"], view=front, others=others)
    for name, listed in (("lessons", lessons), ("gallery", views)):
        if listed:
            page(f"{name}.html", "cards", None, listed=name)
    for view, kind in product(views, ("view", "embed")):
        page(view["path" if kind == "view" else "embed"], kind, view["first"], view=view)
    for lesson, following in zip(lessons, [*lessons[1:], None], strict=False):
        page(lesson["path"], "lesson", lesson["recordings"][0], lesson=lesson, following=following)
    return files


def _lesson_paths(site: Site) -> list[str]:
    taken: set[str] = set()
    return [
        f"lessons/{unique(file_name(each.name) or 'lesson', taken)}.html" for each in site.lessons
    ]


def _lesson(
    lesson: Lesson, number: int, path: str, results: Results, files: dict[str, bytes]
) -> dict[str, Any]:
    steps = page_steps(lesson, results)
    played = [step["played"] for step in steps]
    return {
        "path": path,
        "number": number,
        "title": lesson.title,
        "summary": lesson.summary,
        "group": lesson.group,
        "minutes": lesson.minutes,
        "steps": steps,
        "questions": [step["key"] for step in played if step["question"]],
        "recordings": [s[side] for s in played for side in ("before", "after") if s[side]],
        "pictures": list(_card_pictures(lesson, files)),
    }


def _card_pictures(lesson: Lesson, files: dict[str, bytes]) -> Iterator[str]:
    """The light one and perhaps a dark one, which it adds to `files`."""
    if light := lesson.picture:
        for file in (light, light.with_stem(f"{light.stem}-dark")):
            if file.is_file():
                content = file.read_bytes()
                files[path := f"data/{sha256(content).hexdigest()[:20]}{file.suffix}"] = content
                yield path


@cache
def _templates() -> Environment:
    templates = Environment(
        loader=FileSystemLoader(ASSETS / "publishing" / "templates"),
        autoescape=True,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    templates.policies["json.dumps_kwargs"] = {"separators": (",", ":")}
    templates.filters |= {"blocks": prose.blocks, "inline": prose.inline, "plain": prose.plain}
    templates.filters |= {"blocks_without_terms": prose.blocks_without_terms}
    templates.filters |= {"counted": counted, "grouped": _grouped, "spread": _spread}
    templates.globals |= {"glossary": Markup(glossary.for_browser()), "front_cards": _FRONT_CARDS}
    templates.globals |= {"typing_advice": ADVICE, "longest_number": LONGEST}
    return templates


def _grouped(items: list[dict[str, Any]]) -> dict[str, list[dict[str, Any]]]:
    """In the order in which the groups first come."""
    groups: dict[str, list[dict[str, Any]]] = {}
    for item in items:
        groups.setdefault(item["group"], []).append(item)
    return groups


def _spread(items: list[Any], count: int) -> list[Any]:
    """So that a few cards stand for the whole gallery."""
    count = min(count, len(items))
    return [items[(2 * place + 1) * len(items) // (2 * count)] for place in range(count)]
