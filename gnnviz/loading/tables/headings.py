"""What people call the columns of their tables."""

import re
from collections.abc import Sequence
from itertools import combinations

from gnnviz.loading.document import plain

_SUFFIX = r"(node|vertex)?(id|name|label)?s?"
SOURCE = re.compile(
    "(source|src|from|start|origin|sender|citing|ego|parent|follower|head|subject"
    f"|subj|origen|fuente|desde|origem|origine|quelle|von){_SUFFIX}"
)
TARGET = re.compile(
    "(target|tgt|trg|dst|dest|destination|to|end|receiver|recipient|cited|alter|child|followee"
    f"|tail|object|obj|destino|hasta|cible|ziel|nach){_SUFFIX}"
)
NODE_IDS = ("id", "nodeid", "node", "vertex", "vertexid", "key", "nodo")
IDS = (*NODE_IDS, "name", "nodename", "label")
WEIGHTS = (
    *("weight", "weights", "edgeweight", "peso", "poids", "gewicht", "value", "w", "strength"),
    *("count", "score", "combinedscore", "frequency", "distance", "distancia", "length", "cost"),
)
CLASSES = (
    *("class", "classname", "classlabel", "classid", "y", "target", "groundtruth", "gt", "clase"),
    *("classe", "klasse", "label", "labels", "classes", "outcome", "category", "club", "faction"),
    *("team", "party", "subject", "group", "community", "cluster", "block", "partition"),
    "modularityclass",
)
DETECTED = re.compile("louvain|leiden|modularity|communit|cluster")
NAMES = ("label", "name", "nodelabel", "nodename", "nombre")
DRAWING = re.compile(
    r"(fill|font|border|background|label)?colou?r|viz.*|graphics.*|labelgraphics.*|selected|suid"
    r"|sharedname|font(name|size)|style|fixedsize|penwidth|peripheries|url|href|tooltip|image"
    r"|index|([fv]|gnnviz)[xy]|hidden|timeset|unnamed\d+|id|nodeid"
)
RELATIONS = ("relation", "relationship", "relationtype", "relationid", "rel", "predicate")
SPLITS = ("split", "edgesplit", "set", "subset", "partition", "mask", "role", "fold")
PARTS = dict.fromkeys(("train", "training"), 0) | dict.fromkeys(("test", "testing"), 2)
PARTS |= dict.fromkeys(("validation", "val", "valid", "validate", "dev"), 1)
# These three are matched against a heading as it is written, to tell "page_id" from "paid".
ID = re.compile(r"(?i:(.*[\W_])?(id|uuid|guid|idx))|.*[a-z](Id|ID)|(?i:(user|item|node|tx)id)")
INDEX = re.compile(
    r"(?i:unnamed): ?\d+(\.\d+)?|\.\.\.1|X(\.1)?|index|level_0|__index_level_0__|rowid"
)
TIME = re.compile(
    r"(?i:t|ts|time|year|time[\W_]?step|unix[\W_]?time|.*(timestamp|datetime)|(.*[\W_])?date"
    r"|when|created|updated|modified|.*[\W_](at|ts))|.*[a-z](Date|At)"
)
# What the second end of an edge is called if it is not of the first one's kind, or if it is.
THINGS = re.compile(
    "movie|film|item|product|vendor|merchant|book|isbn|song|track|artist|business|course|event"
    "|group|tag|game|shop|store|drug|disease|paper|article"
)
PEERS = re.compile(
    "friend|follow|manager|boss|parent|child|neighbo|other|contact|call|cit|reply|mention|related"
    "|source|target|src|dst|from|to|start|end|sender|rec|head|tail|partner|spouse|mentor"
)
_NOT_ENDS = re.compile(
    r"(edge|link|row)?(id|key|index|no|nr|number)|unnamed\d*|(edge)?(type|kind)|\w*label|relation\w*"
    r"|interaction|\w*(time|timestamp|date|year)|directed|ts|rel|predicate"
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
    if keys[:3] in (["h", "r", "t"], ["s", "p", "o"]):
        return 0, 2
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
    return not (_NOT_ENDS.fullmatch(plain(name)) or ID.fullmatch(name))


def part_marked(name: str) -> int | None:
    """The part of the split that a column such as is_train or val_mask marks."""
    return PARTS.get(re.sub("^(is|in|for)|(mask|set|flag)$", "", plain(name)))


def is_header(row: Sequence[str]) -> bool:
    """Whether the row is beyond doubt the header of an edge list or a node table."""
    return None not in named_ends(row) or (len(row) > 1 and plain(row[0]) in ("id", "nodeid"))


def sounds_like_header(row: Sequence[str]) -> bool:
    keys = [plain(cell) for cell in row if len(cell) > 1]
    patterns = (_NOUNS, SOURCE, TARGET)
    return any(key in WEIGHTS or any(p.fullmatch(key) for p in patterns) for key in keys)
