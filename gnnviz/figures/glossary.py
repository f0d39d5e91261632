"""The terms and symbols of assets/glossary.toml, which assets/glossary/ explains in place."""

import json
import re
import tomllib
from collections.abc import Mapping
from functools import cache, lru_cache
from typing import Any, NamedTuple

from gnnviz.folders import ASSETS

# A model's or a tab's own letters: (kind, meaning), and perhaps what it lights.
Symbols = Mapping[str, tuple[str, ...]]

# Each kind has a colour, and lights these parts of a picture unless a symbol names another.
KINDS = {
    "values": "nodes",
    "weights": "weights",
    "graph": "edges",
    "function": "",
    "setting": "",
    "index": "",
    "operator": "",
}
# Too frequent to underline unasked. A text can still link them.
_EVERYDAY = {"node", "edge", "neighbour", "class, classes", "accuracy"}
# Code, maths, links, Streamlit's directives and addresses.
_NOT_PROSE = r"`[^`]*`|\$\$.*?\$\$|\$[^$\n]*\$|!?\[[^\]]*\](?:\([^)]*\))?|:\w+/\w+:|\w+://\S+"


class Symbol(NamedTuple):
    name: str
    kind: str
    meaning: str
    lights: str


@cache
def _file() -> dict[str, Any]:
    return tomllib.loads((ASSETS / "glossary.toml").read_text(encoding="utf-8"))


def terms() -> dict[str, str]:
    return dict(_file()["terms"])


def notation(own: Symbols | None = None) -> dict[str, Symbol]:
    """The shared symbols, with these in their place or beside them."""
    return {
        name: Symbol(name, kind, meaning, lights[0] if lights else KINDS[kind])
        for name, (kind, meaning, *lights) in {**_file()["symbols"], **(own or {})}.items()
    }


@cache
def _spellings() -> dict[str, str]:
    return {each.lower(): term for term in terms() for each in term.split(", ")}


@cache
def _pattern() -> str:
    """For Python and for JavaScript."""
    words = "|".join(sorted(_spellings(), key=len, reverse=True))
    return rf"(?<![\w-])({words})s?(?![\w-])"


@lru_cache(512)
def with_terms(markdown: str) -> str:
    """The first mention of each term becomes a link that explains it in place.

    To mark other words, or an everyday term, write the link: `[settles](#term-converge)`.
    """
    seen = set(_EVERYDAY)

    def linked(found: re.Match[str]) -> str:
        if not found[1] or (term := _spellings().get(found[1].lower())) in seen or not term:
            return found[0]
        seen.add(term)
        return f"[{found[0]}](#term-{found[1].lower().replace(' ', '-')})"

    return re.sub(f"{_NOT_PROSE}|{_pattern()}", linked, markdown, flags=re.I | re.S)


@cache
def for_browser(with_symbols: bool = False) -> str:
    """JSON that is safe inside a script element. assets/glossary/terms.js reads it."""
    entries = [[term.split(", "), text, term in _EVERYDAY] for term, text in terms().items()]
    symbols = {"symbols": list(notation().values())} if with_symbols else {}
    return json.dumps({"pattern": _pattern(), "terms": entries} | symbols).replace("<", r"\u003c")
