"""Finds the symbols of an equation, so that each can be coloured and explained where it stands."""

import re
import unicodedata
from collections.abc import Iterator
from functools import lru_cache
from threading import Lock
from xml.etree import ElementTree
from xml.etree.ElementTree import Element

from gnnviz.figures.glossary import Symbol, Symbols, notation

_ACCENTS = {"^": "\u0302", "ˆ": "\u0302", "~": "\u0303", "¯": "\u0304"}
_SPELLED = {"∑": "Σ", "ϵ": "ε", "ϕ": "φ", "∥": "‖", "~": "∼"}
_PUNCTUATION = re.compile(r"[\d\s=+\-−×·⋅/,.;:()\[\]{}|<>≤≥≈…*∗√′⁻₋]*")
_SCRIPTED = ("msub", "msup", "msubsup")
_fonts = Lock()  # the typesetter reads all glyphs through one open file


def typeset(latex: str, own: Symbols | None = None) -> str:
    """As outlines in SVG, since MathML needs a font that many machines lack.

    What a `\\quad` parts is a picture of its own, so that a narrow screen can wrap them.
    """
    parts = re.split(r"(?<=,)\s*\\quad\b", latex)
    return "".join(_typeset(part, tuple((own or {}).items())) for part in parts)


def typeset_plain(latex: str) -> str:
    """For letters that need not mean what the glossary says."""
    return _typeset(latex, None)


def symbols_of(latex: str, own: Symbols | None = None) -> dict[str, Symbol | None]:
    """Everything in it but numbers and punctuation. None stands for a missing definition."""
    known = notation(own)
    return {name: known.get(name) for name, _ in _symbols(_parsed(latex), known)}


def written(text: str, own: Symbols | None = None) -> list[str | Symbol]:
    """An equation in plain text, as its symbols and what stands between them."""
    return list(_written(text, tuple((own or {}).items())))


@lru_cache(1024)
def _written(text: str, own: tuple[tuple[str, tuple[str, ...]], ...]) -> tuple[str | Symbol, ...]:
    known = notation(dict(own))
    names = "|".join(
        map(re.escape, sorted((n for n in known if len(n) > 1), key=len, reverse=True))
    )
    parts: list[str | Symbol] = []
    # "hW" is a product, but two small letters or three capitals in a row make a word.
    word = r"[A-Za-z]*(?:[a-z_]{2}|[A-Z]{3})[A-Za-z_'-]*"
    for token in re.findall(rf"(?:{names})(?![a-z_])|{word}|.", text):
        if symbol := known.get(token) or known.get(_level(token)):
            parts.append(symbol._replace(name=token))
        elif parts and isinstance(parts[-1], str):
            parts[-1] += token
        else:
            parts.append(token)
    return tuple(parts)


def _parsed(latex: str) -> Element:
    from ziamath.tex import tex2mml  # which takes half a second
    from ziamath.zmath import denamespace

    root: Element = denamespace(ElementTree.fromstring(tex2mml(latex, inline=True)))
    return root


def _name(element: Element) -> str:
    """As a glossary spells it: `\\hat A` is Â, and `h'` is h′."""
    parts = [_name(child) for child in element]
    if element.tag == "mover":
        accent = element[1].text or ""
        return unicodedata.normalize("NFC", parts[0] + _ACCENTS.get(accent, accent))
    text = "".join(parts) or (element.text or "").strip()
    if (text, element.get("mathvariant")) == ("L", "script"):
        return "ℒ"
    # Upright and italic letters are the same symbol.
    plain = "".join(_level(letter) if letter > "\uffff" else letter for letter in text)
    return _SPELLED.get(plain, plain)


def _level(text: str) -> str:
    """Wᶜ becomes Wc."""
    return unicodedata.normalize("NFKC", text)


def _symbols(element: Element, known: dict[str, Symbol]) -> Iterator[tuple[str, list[Element]]]:
    """Each symbol with its parts. A letter and its script are one only if defined together."""
    name, children = _name(element), list(element)
    is_word = len(children) > 1 and all(
        child.tag == "mi" and (child.get("mathvariant") == "normal") for child in children
    )
    whole = [key for key in known if element.tag in _SCRIPTED and _level(key) == _level(name)]
    if whole:
        yield whole[0], [element]
    elif is_word or element.tag == "mover":
        yield name, [element]
    elif not children:
        if not _PUNCTUATION.fullmatch(name):
            yield name, [element]
    else:
        if element.tag in _SCRIPTED and _name(children[-1]) == "′":
            yield _name(children[0]) + "′", [children[0], children[-1]]
            children = children[1:-1]
        for child in children:
            yield from _symbols(child, known)


@lru_cache(256)
def _typeset(latex: str, own: tuple[tuple[str, tuple[str, ...]], ...] | None) -> str:
    from ziamath import Math

    known, root = {} if own is None else notation(dict(own)), _parsed(latex)
    found = [(known[name], parts) for name, parts in _symbols(root, known) if name in known]
    root.set("mathcolor", "currentColor")
    # A colour is all that the typesetter carries from an element to its outlines.
    for number, (_, parts) in enumerate(found):
        for element in (each for part in parts for each in part.iter()):
            element.set("mathcolor", f"symbol{number}")
    with _fonts:
        svg: Element = Math(root, size=17).svgxml()
    for number, (symbol, _) in enumerate(found):
        first = all(symbol != earlier for earlier, _ in found[:number])
        group = ElementTree.SubElement(svg, "g", _attributes(symbol, first))
        for outline in svg.findall(f"*[@fill='symbol{number}']"):
            svg.remove(outline)
            del outline.attrib["fill"]
            group.append(outline)
    # How far it reaches below the baseline, so that the parts of an equation line up.
    _, top, _, height = map(float, svg.attrib["viewBox"].split())
    svg.set("style", f"--gv-depth: {top + height:.1f}px")
    return ElementTree.tostring(svg, encoding="unicode")


def _attributes(symbol: Symbol, focusable: bool) -> dict[str, str]:
    """As `symbol` in assets/glossary/symbols.js sets them."""
    return {
        "class": f"gv-symbol gv-kind-{symbol.kind}",
        "role": "graphics-symbol",
        "aria-label": symbol.name,
        "tabindex": "0" if focusable else "-1",
        "data-symbol": symbol.name,
        "data-meaning": symbol.meaning,
        "data-lights": symbol.lights,
    }
