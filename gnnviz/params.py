"""Settings declared once, for the widget, the flag and the link alike."""

import math
import re
from collections.abc import Collection, Mapping
from dataclasses import dataclass, field, fields, replace
from typing import Any, Self, TypeVar
from unicodedata import bidirectional
from weakref import WeakKeyDictionary

from gnnviz.errors import GnnvizError

# Overrides, embeddings and isolates: an open one reorders all the text that follows it.
DIRECTION_CONTROLS = re.compile("[\u202a-\u202e\u2066-\u2069]")

Value = int | float | str
V = TypeVar("V", int, float, str)

_declared: WeakKeyDictionary[type, dict[str, "Param"]] = WeakKeyDictionary()


@dataclass(frozen=True)
class Param:
    """What one setting means and which values it takes. The default fixes its type."""

    default: Value
    help: str
    low: float = 0
    high: float = 0
    choices: tuple[str, ...] = ()

    @property
    def allowed(self) -> str:
        if self.choices:
            return f"one of {', '.join(self.choices)}"
        if isinstance(self.default, int):
            return f"a whole number from {self.low} to {self.high}"
        return f"a number from {self.low:g} to {self.high:g}"

    def parse(self, name: str, given: object) -> Value:
        """The value that `given` stands for, whether it is text or already a number."""
        if self.choices == ("off", "on") and isinstance(given, bool):
            return self.choices[given]
        if self.choices:
            return choose(name, given, self.choices)
        try:
            number = float(str(given))
        except ValueError:
            number = math.nan
        whole = isinstance(self.default, int)
        if not self.low <= number <= self.high or (whole and not number.is_integer()):
            raise GnnvizError(f"{name} must be {self.allowed}, not {quoted(given)}.")
        return int(number) if whole else number


def param(
    default: V, help: str, *, low: float = 0, high: float = 0, choices: tuple[str, ...] = ()
) -> V:
    """Declare a field of a `Settings` dataclass."""
    return field(default=default, metadata={"param": Param(default, help, low, high, choices)})


@dataclass(frozen=True)
class Settings:
    """A frozen group of `param` fields, valid by construction."""

    def __post_init__(self) -> None:
        for name, declared in self.params().items():
            object.__setattr__(self, name, declared.parse(name, getattr(self, name)))

    @classmethod
    def params(cls) -> dict[str, Param]:
        if cls not in _declared:
            _declared[cls] = {entry.name: entry.metadata["param"] for entry in fields(cls)}
        return dict(_declared[cls])

    def values(self) -> dict[str, Value]:
        return {name: getattr(self, name) for name in self.params()}

    def updated(self, changes: Mapping[str, Any], kind: str = "setting") -> Self:
        names = self.params()
        return replace(self, **{choose(kind, key, names): value for key, value in changes.items()})


def choose(kind: str, given: object, names: Collection[str]) -> str:
    """The one of `names` that was meant, whatever the letter case, hyphens or padding."""
    if type(given) is str and given in names:
        return given
    meant = _plain(str(given))
    for name in names:
        if _plain(name) == meant:
            return name
    raise GnnvizError(f"Unknown {kind} {quoted(given)}. Choose from: {', '.join(names)}.")


def counted(count: int, noun: str) -> str:
    return f"{count:,} {noun}{'' if count == 1 else 's'}"


def quoted(given: object, limit: int = 60) -> str:
    """Someone's input, short and on one line, for a message."""
    text = str(given)
    return repr(text if len(text) <= limit else text[:limit] + "…")


def printable(text: str) -> str:
    """Someone's text, without the control characters that a terminal or a page would obey."""
    return "".join(letter if letter.isprintable() else " " for letter in text)


def short(name: str, limit: int = 40) -> str:
    """Someone's name for a node, a class or a graph, fit to stand among other words."""
    if len(name) <= limit and name.isascii():
        return name
    kept = DIRECTION_CONTROLS.sub("", name[: 4 * limit])
    kept = kept if len(kept) <= limit else f"{kept[: limit - 1]}…"
    # Without the mark, two right-to-left names in a list would change places.
    return kept + "\N{LEFT-TO-RIGHT MARK}" * any(bidirectional(c) in ("R", "AL") for c in kept)


def _plain(name: str) -> str:
    return name.strip().lower().replace("-", "_")
