"""Builds the public site: the manual, with the published demo in `demo/`.

python -m docs.website [--quick]
"""

import re
import shutil
import sys
from argparse import ArgumentParser
from dataclasses import replace
from functools import partial
from html import escape
from pathlib import Path

from joblib import cpu_count

from gnnviz import link
from gnnviz.cli.terminal import new_bar, progress_bars
from gnnviz.errors import GnnvizError
from gnnviz.manual import build as manual
from gnnviz.params import choose
from gnnviz.publishing.build import build as publish
from gnnviz.publishing.plan import Site, View, built_in, file_name, unique
from gnnviz.publishing.sources import HOME, Source, looks_of, place_of

DEMO = "demo"
_TITLED_LINK = re.compile(rf'\]\({re.escape(manual.APP_ADDRESS)}(\S*) "([^"]+)"\)')
_LIVE = r"<!-- live: ([\w-]+) -->"
# The picture on the next line stands in for the figure where there is no demo.
_FIGURE = re.compile(rf"{_LIVE}(?:\n<p><a [^>]*><img [^>]*></a></p>)?")
_FOREIGN = re.compile(r'<(?!a\b)\w+ [^>]*\b(?:src|href)="((?:\w+:)?//[^"]*)"')
_MOST_JOBS = 4  # each holds its own torch


def planned(docs: Path) -> Site:
    """What `gnnviz publish` writes, and a view for each link to the app that has a title."""
    site = built_in()
    views, names = list(site.views), {view.name for view in site.views}
    for text in _texts(docs):
        group = text.partition("\n")[0].lstrip("# ")
        for address, title in _TITLED_LINK.findall(text):
            place, name = place_of(address), unique(file_name(title), names)
            views.append(View(name, Source.of(place), title, group=group, looks=looks_of(place)))
    site = replace(site, views=tuple(views))
    site.check()
    return site


def leads_to(site: Site, address: str) -> str:
    """The demo's page for a link to the app, if it has one. A faulty link is an error."""
    try:
        if address.partition("?")[0] == "lessons":
            if not (name := address.partition("?lesson=")[2]):
                return f"{DEMO}/lessons.html"
            known = [lesson.name for lesson in site.lessons]
            return f"{DEMO}/lessons/{choose('lesson', name, known)}.html"
        place = place_of(address)
        if problems := link.Link.of(dict(place.query)).problems:
            raise GnnvizError(problems[0])
        source = Source.of(place)
        if source.page == HOME:
            return f"{DEMO}/index.html"
        if place.get("data"):
            source.check()
    except GnnvizError as error:
        raise GnnvizError(f"The link to /{address} is broken. {error}") from None
    wanted = replace(source, page=HOME) if source.is_example else source
    view = next((view for view in site.views if view.source == wanted), None)
    return f"{DEMO}/views/{view.name}.html" if view else manual.APP_ADDRESS + address


def write_manual(site: Site, folder: Path, docs: Path) -> None:
    listed = re.findall(r'"([\w-]+\.md)"', (docs / "zensical.toml").read_text(encoding="utf-8"))
    if odd := set(listed) ^ {page.name for page in docs.glob("*.md")}:
        raise GnnvizError(f"The pages and the navigation differ in {', '.join(sorted(odd))}.")
    for old in folder.glob("*"):
        if old.name != DEMO:
            shutil.rmtree(old) if old.is_dir() else old.unlink()
    manual.build(folder, partial(leads_to, site), docs, strict=True)
    views = {view.name: view for view in site.views}
    for page in folder.glob("*.html"):
        html = page.read_text(encoding="utf-8")
        if foreign := _FOREIGN.search(html):
            raise GnnvizError(f"{page.name} would load {foreign[1]} from another host.")
        html = _FIGURE.sub(lambda found: _frame(views[choose("view", found[1], views)]), html)
        page.write_text(html, encoding="utf-8")


def only_embedded(site: Site, docs: Path) -> Site:
    names = {name for text in _texts(docs) for name in re.findall(_LIVE, text)}
    views = tuple(replace(view, varied={}) for view in site.views if view.name in names)
    return replace(site, views=views, lessons=())


def _texts(docs: Path) -> list[str]:
    return [page.read_text(encoding="utf-8") for page in sorted(docs.glob("*.md"))]


def _frame(view: View) -> str:
    template = Path(__file__).with_name("live_figure.html").read_text(encoding="utf-8")
    page = f"{DEMO}/embed/{view.name}.html"
    return template.format(page=page, title=escape(view.title), caption=escape(view.caption))


def main() -> None:
    parser = ArgumentParser(description=__doc__)
    parser.add_argument(
        "--quick",
        action="store_true",
        help="record only the figures in the pages, without their sliders, into build/site",
    )
    quick = parser.parse_args().quick
    folder = manual.DOCS.parent / ("build/site" if quick else "site")
    site = planned(manual.DOCS)
    write_manual(site, folder, manual.DOCS)
    with progress_bars() as bars:
        publish(
            only_embedded(site, manual.DOCS) if quick else site,
            folder / DEMO,
            1 if quick else min(_MOST_JOBS, cpu_count()),
            new_bar(bars, "Recording"),
            print,
        )
    print(f"To read it: python -m http.server --bind 127.0.0.1 --directory {folder}")


if __name__ == "__main__":
    try:
        main()
    except GnnvizError as error:
        sys.exit(str(error))
