"""Numbers as people type them: 0.5, 0,5, 1/2, ½ and 50% are one number."""

import math
import re
import unicodedata

LONGEST = 40
ADVICE = "Type a number, such as 0.5, 1/2 or 50%."

_PLAIN = re.compile(r"(\d+\.?\d*|\.\d+)(e[-+]?\d+)?")
_FRACTION = re.compile(r"(?:(\d+) +)?([\d.,]+) ?/ ?([\d.,]+)")
_GROUPED = re.compile(r"[1-9]\d{0,2}([ ,.'])\d{3}(?:\1\d{3})*(?:(?!\1)[.,]\d+)?")
_SAME = str.maketrans({"−": "-", "–": "-", "⁄": "/", "÷": "/", "’": "'", "٫": "."})


def readings(typed: str) -> tuple[float, ...]:
    """Empty if it is no number. 1,500 has two: one and a half, and fifteen hundred."""
    if len(typed) > LONGEST or re.search("[²³¹⁰-⁹]", typed):  # which would pass for more digits
        return ()
    spaced = re.sub("(?=[¼-¾⅐-⅞])", " ", typed)
    text = unicodedata.normalize("NFKC", spaced).translate(_SAME).lower().strip().lstrip("=≈~ ")
    scale = (-1 if text.startswith("-") else 1) * (0.01 if text.endswith("%") else 1)
    text = re.sub(r"^[-+]|%$", "", text).strip()
    if fraction := _FRACTION.fullmatch(text):
        whole, above, below = (
            float(fraction[1] or 0),
            _decimals(fraction[2]),
            _decimals(fraction[3]),
        )
        found = [whole + a / b for a in above for b in below if b]
    else:
        found = _decimals(text)
    return tuple(scale * number for number in found if math.isfinite(number))


def _decimals(text: str) -> list[float]:
    spellings = [text]
    if grouped := _GROUPED.fullmatch(text):
        spellings.append(text.replace(grouped[1], ""))
    pointed = (spelling.replace(",", ".") for spelling in spellings)
    return [float(each) for each in pointed if _PLAIN.fullmatch(each)]
