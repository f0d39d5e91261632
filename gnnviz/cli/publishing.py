"""`gnnviz publish`: lessons and views as a site that any file host can serve."""

import shlex
from argparse import Namespace
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING

from gnnviz.cli.parser import Parser
from gnnviz.cli.terminal import new_bar, progress_bars, tell
from gnnviz.errors import GnnvizError
from gnnviz.params import Param, choose, counted

if TYPE_CHECKING:
    from gnnviz.publishing.plan import Site, Varied

_JOBS = Param(1, "processes (default: one a core, and at most 4)", low=1, high=1024)
_USUAL_JOBS = 4  # each holds its own torch


def configure(parser: Parser) -> None:
    def repeated(flag: str, metavar: str, purpose: str, nargs: str | None = None) -> None:
        parser.add_argument(
            flag, action="append", default=[], metavar=metavar, nargs=nargs, help=purpose
        )

    parser.add_argument("folder", metavar="FOLDER", help="where the site is written")
    repeated("--link", "LINK", "a link from the app's address bar, or a run file; can be repeated")
    parser.add_argument("--links", metavar="FILE", help="a TOML file of links with captions")
    parser.add_argument("--lessons", metavar="FOLDER", help="your own lessons")
    parser.add_argument(
        "--built-in",
        metavar="NAME",
        nargs="*",
        help="gnnviz's lessons and gallery as well, or only those of these names",
    )
    repeated("--vary", "SETTING", "a parameter of the links, as a slider; can be repeated")
    repeated("--values", "V", "for each --vary, as in 1,2,4,8", "+")
    parser.add_argument("--title", metavar="TEXT", help="the site's name")
    parser.add_argument("--jobs", metavar="N", help=_JOBS.help)
    parser.set_defaults(run=run)


def run(options: Namespace) -> None:
    from joblib import cpu_count

    from gnnviz.publishing.build import build

    usual = min(_USUAL_JOBS, cpu_count())
    jobs = usual if options.jobs is None else int(_JOBS.parse("--jobs", options.jobs))
    site, notes = _site(options), list[str]()
    with progress_bars() as bars:
        built = build(site, Path(options.folder), jobs, new_bar(bars, "Recording"), notes.append)
    tell(*notes)
    counts = {"lesson": len(site.lessons), "view": len(site.views)}
    held = " and ".join(counted(count, kind) for kind, count in counts.items() if count)
    print(f"Published {held} in {options.folder} ({built.size / 1e6:.1f} MB).")
    print(
        f"Pictures and answers: {built.recorded:,} recorded, {built.reused:,} kept from the last "
        f"build. Files written: {built.written:,}."
    )
    print(
        "To look at it, open http://127.0.0.1:8000 after:\n"
        f"python -m http.server --bind 127.0.0.1 --directory {shlex.quote(options.folder)}"
    )


def _site(options: Namespace) -> "Site":
    from gnnviz.lessons.files import faultless_in
    from gnnviz.publishing import plan

    varied = _varied(options.vary, options.values)
    own = plan.of_file(Path(options.links)) if options.links else plan.Site()
    own += plan.of_links(options.link, (view.name for view in own.views))
    if options.lessons:
        own += plan.Site(lessons=tuple(faultless_in(Path(options.lessons)).values()))
    if varied and not own.views:
        raise GnnvizError("--vary needs a view to vary. Give one with --link or --links.")
    site = own.varying(varied)
    if options.built_in is not None or not (own.views or own.lessons):
        site += _built_in(options.built_in or [])
    return replace(site, title=options.title or site.title)


def _varied(keys: list[str], values: list[list[str]]) -> "Varied":
    from gnnviz.publishing.plan import checked_values
    from gnnviz.sweeps.plan import values_in

    if len(keys) != len(values):
        raise GnnvizError(
            "Give each --vary its --values, as in --vary model.layers --values 1,2,4."
        )
    lists = (values_in(" ".join(each)) for each in values)
    if len(varied := dict(map(checked_values, keys, lists))) < len(keys):
        raise GnnvizError("A setting is varied twice. Give all its values at once.")
    return varied


def _built_in(names: list[str]) -> "Site":
    from gnnviz.publishing.plan import built_in

    site = built_in()
    if not names:
        return site
    known = [*(lesson.name for lesson in site.lessons), *(view.name for view in site.views)]
    chosen = {choose("lesson or view", n, known) for n in " ".join(names).replace(",", " ").split()}
    return replace(
        site,
        summary="",
        views=tuple(view for view in site.views if view.name in chosen),
        lessons=tuple(lesson for lesson in site.lessons if lesson.name in chosen),
    )
