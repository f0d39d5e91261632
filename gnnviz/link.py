"""A link's parameters, read in one way for the pages, the lessons and the library."""

from collections.abc import Collection, Iterable, Mapping
from dataclasses import dataclass
from typing import Any

from gnnviz.errors import GnnvizError
from gnnviz.params import Param, Value, choose, quoted

OWN = "mine"  # as the name of the data: the visitor's own graph
FIRST_MODEL = "gcn"
HIDEABLE = ("pages", "data", "model", "settings", "share", "tabs", "toolbar", "caption", "options")
SHUFFLES = 6
_LONGEST = 20_000

# Options say how to show things, and leave the experiment as it is.
PARAMS = {
    "method": Param("t-SNE", "How activations become points.", choices=("t-SNE", "PCA")),
    "perplexity": Param(30, "Roughly how many neighbours each point keeps close.", 2, 200),
    "picture_seed": Param(0, "Fixes t-SNE's start. Believe what survives a change.", 0, 2**31 - 1),
    "text": Param("normal", "Large is for a projector.", choices=("normal", "large")),
    "step": Param(1, "A lesson's step.", 1, 1000),
    "epoch": Param(0, "The epoch that is shown.", 0, 10_000),
    "pause": Param(0, "The epoch at which training pauses.", 0, 10_000),
    "stages": Param(0, "How many of the small example's stages are shown; 0 is all.", 0, 100),
    "frame": Param(0, "Where the picture's player stands still, by its label.", 0, 10**6),
    "item": Param(1, "Which graph of a collection.", 1, 2**31 - 1),
    "laplacian": Param("normalised", "Whose spectrum.", choices=("normalised", "combinatorial")),
    "show": Param("eigenvectors", "What is drawn of it.", choices=("eigenvectors", "rebuilt")),
    "a": Param(1, "One of two runs that may disagree.", 1, 5),
    "b": Param(2, "The other.", 1, 5),
    "shuffle": Param(1, "Which numbering of the nodes; 0 is the data's own.", 0, SHUFFLES),
    "round": Param(3, "Of the Weisfeiler–Leman test.", 0, 1000),
    "aggregate": Param("sum", "How neighbours are combined.", choices=("sum", "mean", "max")),
    "start": Param(
        "painted",
        "What the nodes of a pair start with, besides their paint.",
        choices=("painted", "random-walk", "laplacian", "random"),
    ),
    "budget": Param(10, "The most edge changes that an attack may make.", 1, 30),
    "study": Param("added-layers", "Of over-smoothing.", choices=("added-layers", "one-network")),
    "shape": Param(
        "barbell", "Where over-squashing is shown.", choices=("barbell", "tree", "data")
    ),
    "remedy": Param(
        "none",
        "For over-squashing.",
        choices=("none", "edges", "virtual-node", "graph-transformer"),
    ),
}
# Only the page can check these.
_NAMES = ("layer", "lesson", "node", "sentence", "colour", "smiles", "example")
_STATES = ("pins", "sweep", "overlay", "filter", "signal", "pair", "left", "right", "edits")
_PARTS = ("panels", "cover")  # of a picture
KEYS = (*PARAMS, *_NAMES, *_STATES, *_PARTS, "hide")
MOMENT = ("epoch", "pause")
# These leave the address with the page that they describe.
OF_ONE_PAGE: tuple[str, ...] = (
    *MOMENT,
    "item",
    "laplacian",
    "show",
    "a",
    "b",
    "colour",
    "smiles",
    *_STATES,
)
OF_ONE_PAGE += ("study", "shape", "remedy")
OF_ONE_PAGE += ("stages", "frame", *_PARTS)
OF_ONE_PAGE += ("shuffle", "round", "aggregate", "start", "budget")

Entry = Mapping[str, Value | None]


@dataclass(frozen=True)
class Link:
    data: str | None
    graph: str  # the own graph, packed
    view: str
    options: dict[str, Value]
    settings: dict[str, str]  # with the model, for `Experiment.from_link`, which needs torch
    problems: list[str]  # with the options that were left out

    @classmethod
    def of(cls, query: Mapping[str, str]) -> "Link":
        given = {key.lower(): value for key, value in query.items()}
        view, graph, problems = given.pop("view", ""), given.pop("graph", ""), []
        options: dict[str, Value] = {}
        for key in KEYS:
            try:
                options |= {key: parsed(key, given.pop(key))} if key in given else {}
            except GnnvizError as error:
                problems.append(str(error))
        data = given.pop("data", OWN if graph else None)
        return cls(data, graph, view, options, given, problems)


def option(options: Mapping[str, Value], key: str) -> Any:
    return options.get(key, PARAMS[key].default if key in PARAMS else "")


def slug(name: str) -> str:
    return name.strip().lower().replace(" ", "-")


def named(kind: str, given: object, names: Collection[str]) -> str:
    """The one of `names` that is meant, by its title or as a link spells it."""
    by_slug = {slug(name): name for name in names}
    return by_slug[choose(kind, slug(str(given)), by_slug)]


def spelled(entries: Iterable[Entry]) -> str:
    """Several values in one parameter, as in `data:karate,model:gcn;data:cora,model:gat`."""
    parts = (",".join(f"{k}:{v}" for k, v in entry.items() if v is not None) for entry in entries)
    return ";".join(parts) or "none"


def entries_in(text: str, key: str, most: int) -> list[dict[str, str]]:
    parts = [] if text == "none" else text.split(";")
    if len(parts) > most:
        raise GnnvizError(f"{key} has {len(parts)} parts, and can have at most {most}.")
    return [dict(pair.partition(":")[::2] for pair in part.split(",")) for part in parts]


def parsed(key: str, text: str) -> Any:
    if key == "hide":
        names = text.replace(",", " ").split()
        return ",".join(choose("control to hide", name, HIDEABLE) for name in names)
    if key in PARAMS:
        return PARAMS[key].parse(key, text)
    if len(text) > _LONGEST:
        raise GnnvizError(f"There is no {key} called {quoted(text)}.")
    return text
