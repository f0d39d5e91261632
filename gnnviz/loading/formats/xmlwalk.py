"""Streams XML to a reader. Namespaces are ignored, since exporters spell them in many ways."""

import codecs
import re
from typing import Any
from xml.parsers import expat

from gnnviz.errors import GnnvizError
from gnnviz.loading.document import broken
from gnnviz.loading.formats.builder import Builder
from gnnviz.storage import limits

_DEEPEST = limits.LIMITS["levels of nesting"]
_MARKS = {codecs.BOM_UTF8: "utf-8", codecs.BOM_LE: "utf-16", codecs.BOM_BE: "utf-16"}
_FIRST_TAG = re.compile(rb"(?:\A|[\r\n])[ \t]*+(?=<)")
_MISDECLARED = (expat.errors.XML_ERROR_INCORRECT_ENCODING, expat.errors.XML_ERROR_UNKNOWN_ENCODING)
_ENCODING = (
    "The XML's first line declares an encoding that is wrong or that cannot be read. "
    'Save it as UTF-8, and declare encoding="UTF-8".'
)


def guarded_parser(encoding: str | None = None) -> Any:
    """A parser that refuses the declarations through which a short file can grow."""
    parser = expat.ParserCreate(encoding)

    def refuse(*_: object) -> None:
        cause = "the file defines XML entities or defaults, which gnnviz does not expand."
        raise broken(parser.CurrentLineNumber, f"{cause} Remove its DOCTYPE.")

    parser.EntityDeclHandler = parser.AttlistDeclHandler = parser.SkippedEntityHandler = refuse
    return parser


class Walker:
    """Calls `open_<tag>(attributes)` and `close_<tag>(text)`, where a subclass has them."""

    def __init__(self, data: bytes) -> None:
        self.builder = Builder()
        self._body = data.removeprefix(codecs.BOM_UTF8)
        # A byte-order mark outranks the declaration, which is stale in pasted or resaved text.
        self.parser = guarded_parser(_MARKS.get(data[:3]) or _MARKS.get(data[:2]))
        self._skipped_lines = 0
        if first := _FIRST_TAG.search(self._body, 0, 2**16):  # below a title, or in a code fence
            self._skipped_lines = self._body.count(b"\n", 0, first.end())
            self._body = self._body[first.end() :].rstrip(b"`\x1a \t\r\n")

    @property
    def line(self) -> int:
        return self.parser.CurrentLineNumber + self._skipped_lines

    def required(self, attributes: dict[str, str], name: str, element: str) -> str:
        if name not in attributes:
            raise broken(self.line, f"this <{element}> has no {name}. Add one, or remove it.")
        return attributes[name]

    def walk(self) -> None:
        for what in ("node", "edge"):
            limits.check(f"{what}s", self._body.count(f"<{what} ".encode()))
        handlers: dict[str, tuple[Any, Any]] = {}
        texts: list[list[str]] = [[]]

        def start(tag: str, attributes: dict[str, str]) -> None:
            if tag not in handlers:
                limits.check("columns", len(handlers), self.line)
                name = tag.rpartition(":")[2].lower()
                handlers[tag] = getattr(self, f"open_{name}", 0), getattr(self, f"close_{name}", 0)
            if len(texts) > _DEEPEST:
                limits.check("levels of nesting", len(texts), self.line)
            opener, closer = handlers[tag]
            texts.append([])
            self.parser.CharacterDataHandler = texts[-1].append if closer else None
            if opener:
                opener(attributes)

        def end(tag: str) -> None:
            parts, closer = texts.pop(), handlers[tag][1]
            self.parser.CharacterDataHandler = None
            if closer:
                closer("".join(parts).strip())

        self.parser.buffer_text = True
        self.parser.StartElementHandler, self.parser.EndElementHandler = start, end
        try:
            self.parser.Parse(self._body, True)
        except expat.ExpatError as error:
            line, cause = error.lineno + self._skipped_lines, expat.ErrorString(error.code)
            if cause in _MISDECLARED:
                raise GnnvizError(_ENCODING) from None
            if cause == expat.errors.XML_ERROR_INVALID_TOKEN:
                cause = "a character that is not allowed here, or not in the declared encoding"
            if cause in (expat.errors.XML_ERROR_NO_ELEMENTS, expat.errors.XML_ERROR_UNCLOSED_TOKEN):
                cause = "it ends too early"
            raise GnnvizError(
                f"Line {line}, column {error.offset + 1}: the XML is broken ({cause}). "
                "Mend it there, or save the file again."
            ) from None
        except (LookupError, ValueError):
            if handlers:  # past the declaration
                raise
            raise GnnvizError(_ENCODING) from None
        finally:
            del self.parser  # its handlers refer back to this walker and all that it has read
