"""A small task as text that fits in a link."""

from base64 import urlsafe_b64decode, urlsafe_b64encode
from dataclasses import replace
from weakref import WeakKeyDictionary

from gnnviz.datasets import stored
from gnnviz.datasets.task import Task
from gnnviz.errors import GnnvizError
from gnnviz.storage.parcel import Damaged, Parcel, unpacked

MOST_NODES = 200
LONGEST = 30_000  # characters; web servers refuse addresses of twice as many
TOO_LARGE = "large-"  # begins the text for a graph that it only names
_MOST_BYTES = 4 * 2**20
_NOUN = "The graph in the link"

_texts: WeakKeyDictionary[Task, str] = WeakKeyDictionary()


def text_of(task: Task) -> str:
    """A file's ids and further columns stay behind if they do not fit."""
    named = TOO_LARGE + task.graph.fingerprint
    if task.graph.node_count > MOST_NODES or task.vocabulary:
        return named
    if task not in _texts:
        places = task.graph.positions
        graph = replace(task.graph, positions=None if places is None else places.astype("float32"))
        small = replace(task, graph=graph)
        whole = task.columns and _text(small)
        _texts[task] = whole or _text(replace(small, attributes={}, columns=None)) or named
    return _texts[task]


def _text(task: Task) -> str:
    """Empty if it does not fit."""
    stored.store(task, parcel := Parcel())
    try:
        text = urlsafe_b64encode(parcel.packed(_MOST_BYTES)).decode().rstrip("=")
    except GnnvizError:
        return ""
    return text if len(text) <= LONGEST else ""


def task_of(text: str) -> Task:
    if len(text) > LONGEST:
        raise GnnvizError(f"{_NOUN} is past {LONGEST:,} characters. Ask for its run file.")
    try:
        data = urlsafe_b64decode(text + "==")
    except ValueError:
        data = b""
    with unpacked(data, _NOUN, _MOST_BYTES) as parcel:
        if parcel.indices("graph/size", 2**31, 2)[0] > MOST_NODES:
            raise Damaged("graph/size")
        task = stored.restore(parcel)
    _texts[task] = text
    return task
