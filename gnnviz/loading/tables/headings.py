"""What people call the columns of their tables."""

import re
from collections.abc import Sequence
from itertools import combinations

from gnnviz.loading.document import plain

_SUFFIX = r"(node|vertex)?(id|name|label)?s?"
SOURCE = re.compile(
    "(source|src|from|start|origin|sender|citing|ego|parent|follower|head|subject"
    f"|origen|fuente|desde|origem|origine|quelle|von){_SUFFIX}"
)
TARGET = re.compile(
    "(target|tgt|trg|dst|dest|destination|to|end|receiver|recipient|cited|alter|child|followee"
    f"|tail|object|destino|hasta|cible|ziel|nach){_SUFFIX}"
)
NODE_IDS = ("id", "nodeid", "node", "vertex", "vertexid", "key", "nodo")
IDS = (*NODE_IDS, "name", "nodename", "label")
WEIGHTS = (
    *("weight", "weights", "edgeweight", "peso", "poids", "gewicht", "value", "w", "strength"),
    *("count", "score", "combinedscore", "frequency", "distance", "distancia", "length", "cost"),
)
_NOT_ENDS = re.compile(
    r"(edge|link|row)?(id|key|index|no|nr|number)|unnamed\d*|(edge)?(type|label|kind)|relation\w*"
    r"|interaction|\w*(time|timestamp|date|year)|directed"
)
_NOUNS = re.compile(
    "(node|nodo|vertex|person|people|user|member|friend|student|actor|movie|film|author|coauthor"
    "|paper|item|product|customer|gene|protein|city|country|employee|manager|character|word"
    r"|neighbou?r|page|site|species|predator|prey|team|winner|loser|name|id)s?(id|name)?"
)
_TWIN = re.compile(r"(.*?)(1|2|a|b|i|j|x|y|one|two)((?:id|name)?)")


def named_ends(names: Sequence[str]) -> tuple[int | None, int | None]:
    """The places of the columns that are called source and target, or the like."""
    keys = [plain(name) for name in names]
    if "source" in keys and "target" in keys:
        return keys.index("source"), keys.index("target")
    source, target = (
        next((place for place, key in enumerate(keys) if pattern.fullmatch(key)), None)
        for pattern in (SOURCE, TARGET)
    )
    return source, None if target == source else target


def twins(names: Sequence[str]) -> tuple[int, int] | None:
    """The places of two columns named alike, as in Node_A and Node_B, or u and v."""
    keys = ["" if name.startswith("column ") else plain(name) for name in names[:12]]
    for pair in (("u", "v"), ("i", "j"), ("row", "col")):
        if set(pair) <= set(keys):
            return keys.index(pair[0]), keys.index(pair[1])
    parts = [(place, _TWIN.fullmatch(key)) for place, key in enumerate(keys)]
    for (one, a), (other, b) in combinations(parts, 2):
        if not (a and b and a[1] and (a[1], a[3]) == (b[1], b[3]) and a[2] != b[2]):
            continue
        if one < 2 or _NOUNS.fullmatch(a[1]):  # unlike score1 and score2, further right
            return (one, other) if a[2] < b[2] else (other, one)
    return None


def may_be_end(name: str) -> bool:
    return plain(name) not in WEIGHTS and not _NOT_ENDS.fullmatch(plain(name))


def may_be_weight(name: str) -> bool:
    return not _NOT_ENDS.fullmatch(plain(name))


def is_header(row: Sequence[str]) -> bool:
    """Whether the row is beyond doubt the header of an edge list or a node table."""
    return None not in named_ends(row) or (len(row) > 1 and plain(row[0]) in ("id", "nodeid"))


def sounds_like_header(row: Sequence[str]) -> bool:
    keys = [plain(cell) for cell in row if len(cell) > 1]
    patterns = (_NOUNS, SOURCE, TARGET)
    return any(key in WEIGHTS or any(p.fullmatch(key) for p in patterns) for key in keys)
