"""Parameters of a link that say how to show things, and leave the experiment as it is."""

from typing import Any

from gnnviz.errors import GnnvizError
from gnnviz.params import Param, choose, quoted

HIDEABLE = ("pages", "data", "model", "settings", "share", "tabs")
_LONGEST = 20_000

PARAMS = {
    "method": Param("t-SNE", "How activations become points.", choices=("t-SNE", "PCA")),
    "perplexity": Param(30, "Roughly how many neighbours each point keeps close.", 2, 200),
    "picture_seed": Param(0, "Fixes t-SNE's start. Believe what survives a change.", 0, 2**31 - 1),
    "text": Param("normal", "Large is for a projector.", choices=("normal", "large")),
    "step": Param(1, "A lesson's step.", 1, 1000),
}
_NAMES = ("layer", "lesson", "node", "sentence")  # which only the page can check
KEYS = (*PARAMS, *_NAMES, "hide")


def slug(name: str) -> str:
    return name.strip().lower().replace(" ", "-")


def parsed(key: str, text: str) -> Any:
    if key == "hide":
        names = text.replace(",", " ").split()
        return ",".join(choose("control to hide", name, HIDEABLE) for name in names)
    if key in _NAMES and len(text) > _LONGEST:
        raise GnnvizError(f"There is no {key} called {quoted(text)}.")
    return text if key in _NAMES else PARAMS[key].parse(key, text)
