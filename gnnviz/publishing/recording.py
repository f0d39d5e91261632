"""The slow part of a build, for a worker: pictures as files, and the answers to questions."""

import gzip
from collections.abc import Callable, Iterator, Sequence
from hashlib import sha256
from typing import Any, NamedTuple

from gnnviz.errors import GnnvizError
from gnnviz.figures.equations import typeset
from gnnviz.figures.payload import pack
from gnnviz.lessons.outcome import outcome
from gnnviz.lessons.steps import Step
from gnnviz.library.progress import without_bars
from gnnviz.params import quoted
from gnnviz.publishing.pictures import picture
from gnnviz.publishing.sources import Source
from gnnviz.training.threads import usual_modes

Work = Source | Step
Results = Callable[[Work], dict[str, Any]]  # gives the `value` that was recorded
_PART_BYTES = 300_000  # of replies that are fetched together, before compression


class Recorded(NamedTuple):
    value: dict[str, Any]  # JSON
    files: dict[str, bytes]  # by their paths, which their contents decide


def record_all(works: Sequence[Work]) -> list[tuple[Work, Recorded | GnnvizError]]:
    """They go to one process together, since they share runs."""
    found: list[tuple[Work, Recorded | GnnvizError]] = []
    with usual_modes(), without_bars():
        for work in works:
            try:
                found.append((work, _picture(work) if isinstance(work, Source) else _answer(work)))
            except GnnvizError as error:
                name = str(work) if isinstance(work, Source) else work.title
                found.append((work, GnnvizError(f"{quoted(name, 200)} failed. {error}")))
    return found


def _answer(step: Step) -> Recorded:
    return Recorded(outcome(step)._asdict(), {})


def _picture(source: Source) -> Recorded:
    """assets/publishing/recordings.js reads it."""
    found, files = picture(source), dict[str, bytes]()

    def stored(packed: bytes) -> str:
        # Not .gz, which some hosts unpack on the way.
        path = f"data/{sha256(packed).hexdigest()[:20]}.bin"
        files[path] = gzip.compress(packed, mtime=0)
        return path

    payload = found.payload
    values = {
        key: value for key, value in payload.values.items() if key not in ("replies", "hints")
    }
    messages = [
        {"message": reply["message"], "file": file, "place": place}
        for part in _parts(payload.values.get("replies", ()))
        for file in [stored(pack({"values": [reply["values"] for reply in part]}))]
        for place, reply in enumerate(part)
    ]
    opening = {
        "values": values,
        "caption": found.caption,
        "summary": found.summary,
        "latex": found.equation,
        "equation": typeset(found.equation, found.symbols) if found.equation else "",
        "replies": stored(pack({"replies": messages})) if messages else None,
        "hinted": list(payload.values.get("hints", ())),
    }
    recording = {
        "view": payload.view,
        "file": stored(pack(opening)),
        "scenes": [stored(scene.payload) for scene in payload.scenes],
    }
    return Recorded({"recording": recording, "title": found.title}, files)


def _parts(replies: Sequence[dict[str, Any]]) -> Iterator[Sequence[dict[str, Any]]]:
    start = size = 0
    for end, reply in enumerate(replies, 1):
        size += len(pack(reply["values"]))
        if size > _PART_BYTES or end == len(replies):
            yield replies[start:end]
            start, size = end, 0
