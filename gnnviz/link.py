"""A link's parameters, read in one way for the pages, the lessons and the library."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

from gnnviz.errors import GnnvizError
from gnnviz.params import Param, Value, choose, quoted

OWN = "mine"  # as the name of the data: the visitor's own graph
FIRST_MODEL = "gcn"
HIDEABLE = ("pages", "data", "model", "settings", "share", "tabs")
_LONGEST = 20_000

# Options say how to show things, and leave the experiment as it is.
PARAMS = {
    "method": Param("t-SNE", "How activations become points.", choices=("t-SNE", "PCA")),
    "perplexity": Param(30, "Roughly how many neighbours each point keeps close.", 2, 200),
    "picture_seed": Param(0, "Fixes t-SNE's start. Believe what survives a change.", 0, 2**31 - 1),
    "text": Param("normal", "Large is for a projector.", choices=("normal", "large")),
    "step": Param(1, "A lesson's step.", 1, 1000),
}
_NAMES = ("layer", "lesson", "node", "sentence")  # which only the page can check
KEYS = (*PARAMS, *_NAMES, "hide")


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


def parsed(key: str, text: str) -> Any:
    if key == "hide":
        names = text.replace(",", " ").split()
        return ",".join(choose("control to hide", name, HIDEABLE) for name in names)
    if key in _NAMES and len(text) > _LONGEST:
        raise GnnvizError(f"There is no {key} called {quoted(text)}.")
    return text if key in _NAMES else PARAMS[key].parse(key, text)
