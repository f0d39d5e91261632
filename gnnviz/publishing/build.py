"""Record what the folder lacks, and write the pages around it."""

import json
from collections.abc import Callable, Iterator
from concurrent.futures import BrokenExecutor
from functools import cache
from hashlib import sha256
from importlib.metadata import version
from pathlib import Path
from typing import Any, NamedTuple

from joblib import Parallel, delayed

from gnnviz.errors import GnnvizError
from gnnviz.folders import ASSETS
from gnnviz.publishing import lessons, pages
from gnnviz.publishing.folder import Folder
from gnnviz.publishing.plan import Site
from gnnviz.publishing.recording import Recorded, Work, record_all
from gnnviz.publishing.sources import Source

_PACKAGE = Path(__file__).parents[1]
_LIBRARIES = ("torch", "numpy", "scipy", "scikit-learn", "openTSNE", "ziamath")
_WORTH_A_POOL = 12  # pieces of work. Each new process takes seconds to import torch.


class Built(NamedTuple):
    recorded: int  # pictures and answers
    reused: int
    written: int  # files
    size: int  # bytes


def build(
    site: Site,
    root: Path,
    jobs: int = 1,
    report: Callable[[int, int], None] = lambda done, total: None,
    tell: Callable[[str], None] = lambda note: None,
) -> Built:
    site.check()
    batches: list[list[Work]] = [lessons.work_of(lesson) for lesson in site.lessons]
    batches += [[source] for view in site.views for source in view.grid]
    folder = Folder(root)
    folder.check_free(pages.page_paths(site))
    folder.save()  # so that a folder which cannot be written to is found before the work
    code = code_digest()
    keys = {work: _key(work, code) for batch in batches for work in batch}
    results = {work: kept for work, key in keys.items() if (kept := folder.result(key))}
    reused, failures = len(results), list[GnnvizError]()
    try:
        report(reused, len(keys))
        for work, found in _recorded(_lacking(batches, set(results)), jobs):
            if isinstance(found, GnnvizError):
                failures.append(found)
            else:
                # As a later build reads it, so that both write the same pages.
                results[work] = json.loads(json.dumps(found.value, sort_keys=True))
                folder.keep(keys[work], results[work], found.files)
                folder.save()
            report(len(results) + len(failures), len(keys))
        if failures:
            more = f" So did {len(failures) - 1} more." * (len(failures) > 1)
            raise GnnvizError(f"{failures[0]}{more} No page was changed.")
        for path, content in pages.files_of(site, results.__getitem__, tell).items():
            folder.write(path, content)
        folder.drop_the_unused()
        for lesson in site.lessons:
            for note in lessons.notes_on(lesson, results.__getitem__):
                tell(note)
    finally:
        folder.save()
    return Built(len(keys) - reused, reused, folder.written, folder.size)


@cache
def code_digest() -> str:
    """Of all that a recording depends on, besides its link."""
    files = [ASSETS / "glossary.toml", ASSETS / "network" / "example.json.gz"]
    files += sorted(file for file in _PACKAGE.rglob("*") if file.suffix in (".py", ".tsv"))
    digest = sha256(" ".join(map(version, _LIBRARIES)).encode())
    for file in files:
        digest.update(file.read_bytes())
    return digest.hexdigest()


def _key(work: Work, code: str) -> str:
    """A run file counts by its contents, and not by where it lies."""
    described: Any = work
    if isinstance(work, Source) and work.run:
        described = work.page, work.query, sha256(work.run.read_bytes()).hexdigest()
    return sha256(f"{code} {described!r}".encode()).hexdigest()[:24]


def _lacking(batches: list[list[Work]], done: set[Work]) -> list[list[Work]]:
    found = []
    for batch in batches:
        if lacking := [work for work in dict.fromkeys(batch) if work not in done]:
            found.append(lacking)
            done.update(lacking)
    return found


def _recorded(
    batches: list[list[Work]], jobs: int
) -> Iterator[tuple[Work, Recorded | GnnvizError]]:
    if jobs == 1 or sum(map(len, batches)) < _WORTH_A_POOL:
        for work in (work for batch in batches for work in batch):
            yield from record_all([work])
        return
    pool = Parallel(min(jobs, len(batches)), return_as="generator_unordered", batch_size=1)
    try:
        for found in pool(map(delayed(record_all), batches)):
            yield from found
    except BrokenExecutor:
        raise GnnvizError(
            "A process ended unexpectedly, perhaps for lack of memory. Try again with --jobs 1."
        ) from None
