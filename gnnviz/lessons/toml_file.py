"""An author's TOML file. Few authors know the format, so its usual traps are named."""

import re
import tomllib
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from gnnviz.errors import GnnvizError
from gnnviz.params import quoted

_MOST_BYTES = 2**20
_SINGLE_QUOTES = r"Put a text with LaTeX in single quotes, as in '$\theta$', or double each \."
_ADVICE = {  # by how the parser's message begins
    "Unescaped": _SINGLE_QUOTES,
    "Invalid hex": _SINGLE_QUOTES,
    "Invalid value": 'A text needs straight quotes, as in "this".',
    "Illegal character": "Close the quotes. A text of several lines needs three at each end.",
    "Expected '='": 'A key of several words needs quotes, as in "No change".',
    "Cannot": "Give each key once, and begin each entry of a list with double brackets.",
}
# What double quotes make of \frac, \beta, \theta, \rho and \nabla.
_SWALLOWED = re.compile(r"[\f\b]|(?<![\n\t])\t[a-z]|\r[a-z]|\nabla|\neq\b")


def read(file: Path) -> dict[str, Any]:
    if file.stat().st_size > _MOST_BYTES:
        raise GnnvizError("It is larger than 1 MB. Split it.")
    try:
        return tomllib.loads(file.read_text(encoding="utf-8-sig"))
    except UnicodeDecodeError:
        raise GnnvizError("It is not in UTF-8. Save it again with that encoding.") from None
    except RecursionError:
        raise GnnvizError("It is nested too deeply.") from None
    except ValueError as error:
        said = str(error)
        advice = next((words for start, words in _ADVICE.items() if said.startswith(start)), "")
        raise GnnvizError(f"It is not TOML: {said}. {advice}".strip()) from None


def check_maths(table: object) -> None:
    """Some of LaTeX's commands are valid escapes in TOML, and would be garbled in silence."""
    for text in _texts(table):
        for maths in re.findall(r"\$[^$]+\$", text):
            if _SWALLOWED.search(maths):
                raise GnnvizError(f"{quoted(maths)} has lost a backslash. {_SINGLE_QUOTES}")


def _texts(value: object) -> Iterator[str]:
    if isinstance(value, str):
        yield value
    elif isinstance(value, dict | list):
        for part in (*value, *value.values()) if isinstance(value, dict) else value:
            yield from _texts(part)
