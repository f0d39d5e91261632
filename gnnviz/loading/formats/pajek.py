"""Pajek networks (.net), and the partitions and vectors of a project file (.paj)."""

import re
from dataclasses import replace
from itertools import dropwhile

from gnnviz.loading.document import Choices, Document, broken
from gnnviz.loading.formats.builder import Builder
from gnnviz.loading.values import is_number
from gnnviz.params import counted, quoted
from gnnviz.storage import limits

_WORD = re.compile(r'"([^"]*)"|(\S+)')
_SECTIONS = ("*arcs", "*edges", "*arcslist", "*edgeslist", "*matrix")
_COLUMNS = ("*partition", "*vector")
_SHAPES = {"ellipse", "box", "diamond", "triangle", "cross", "empty", "house", "man", "woman"}
# The options that only say how to draw a vertex or a line.
_DRAWING = re.compile(
    r"[xy]_fact|s_size|phi|[rqwcpsa]|[ibl]c|bw|l[arp]|lphi|fos|font|url|ap|[hak][12]|sh", re.I
)


class _Reader:
    def __init__(self) -> None:
        self.builder = Builder()
        self.ids: dict[str, str] = {}  # a number or a label: the vertex's number
        self.count = self.first_mode = self.row = 0
        self.section = self.column = ""
        self.first = 1
        self.partitions: list[str] = []

    def heading(self, content: str, line: int) -> None:
        word, *rest = content.replace("* ", "*", 1).split()
        word, self.row = word.lower(), 0
        if word in _COLUMNS:
            self.section, self.column = word, " ".join(rest).strip('"') or word[1:]
            self.partitions += [self.column] * (word == "*partition")
        elif word == "*vertices" and self.section not in _COLUMNS:
            if self.count:
                raise broken(line, "a second network starts here. Save each in its own file.")
            if not rest or not all(size.isdecimal() for size in rest[:2]):
                raise broken(line, "*Vertices must be followed by the number of vertices.")
            self.section, self.count = word, int(rest[0][:18])
            self.first_mode = int(rest[1][:18]) if rest[1:] else 0
            limits.check("nodes", self.count, line)
        elif word in _SECTIONS:
            self.section = word
        elif word not in ("*network", "*vertices"):
            raise broken(line, f"{quoted(word)} is not a Pajek section that gnnviz reads.")

    def fill(self) -> None:
        for number in range(self.first, self.first + self.count):
            self.builder.mention(self.ids.setdefault(str(number), str(number)))

    def vertex(self, word: str, line: int) -> str:
        name = self.ids.get(word) or self.ids.get(word.lstrip("0"))
        if name is None:
            raise broken(
                line, f"there is no vertex {quoted(word)}: *Vertices declares {self.count:,}."
            )
        return name

    def entry(self, words: list[str], line: int) -> None:
        builder, section = self.builder, self.section
        if not self.ids:
            # Pajek counts from 1, but some exporters count from 0.
            self.first = 0 if section == "*vertices" and words[0] == "0" else 1
            self.fill()
        if section == "*vertices":
            self.describe(self.vertex(words[0], line), words[1:], line)
        elif section in _COLUMNS:
            self.vertex(str(self.row + self.first), line)
            builder.nodes.put(self.row, {self.column: words[0]})
        elif section == "*matrix":
            if len(words) != self.count - self.first_mode:
                raise broken(line, f"this row of the matrix has {counted(len(words), 'value')}.")
            source = self.vertex(str(self.row + self.first), line)
            for column, cell in enumerate(words, self.first + self.first_mode):
                if cell.strip("0."):
                    builder.edge(source, str(column), {"weight": cell}, line, not self.first_mode)
        elif section.endswith("list"):
            source = self.vertex(words[0], line)
            for word in words[1:]:
                builder.edge(source, self.vertex(word, line), {}, line, section == "*arcslist")
        elif len(words) < 2:
            raise broken(line, "an edge needs two vertices.")
        else:
            # Drawing options such as "c Blue" may follow in place of a weight.
            weight = {"weight": words[2]} if words[2:] and not words[2].isalpha() else {}
            ends = self.vertex(words[0], line), self.vertex(words[1], line)
            builder.edge(
                *ends, _options(words[2 + len(weight) :]) | weight, line, section == "*arcs"
            )
        self.row += 1

    def describe(self, name: str, words: list[str], line: int) -> None:
        if words and words[0].startswith('"'):
            raise broken(line, "a quotation mark is never closed.")
        node = self.builder.mention(name)
        if words:
            self.builder.nodes.put(node, {"label": words[0]})
            self.ids.setdefault(words[0], name)
        if len(words) > 2 and is_number(words[1]) and is_number(words[2]):
            x, y = (word.replace(",", ".") for word in words[1:3])
            self.builder.place(node, x, y, downwards=True)
            rest = list(dropwhile(is_number, words[3:]))
        else:  # perhaps the rest of a label that lacks its quotation marks
            rest = words[1:] if words[1:] and words[1].lower() in _SHAPES else []
        shaped = bool(rest) and (rest[0].lower() in _SHAPES or len(_untimed(rest)) % 2 == 1)
        self.builder.nodes.put(node, _options(rest[shaped:]))


def _untimed(words: list[str]) -> list[str]:
    return words[:-1] if words and re.fullmatch(r"\[[-\d,*]+\]", words[-1]) else words


def _options(words: list[str]) -> dict[str, str]:
    """Pairs of a name and a value, in which networkx and igraph keep attributes."""
    if not words:
        return {}
    pairs = zip(words[::2], words[1::2], strict=False)
    return {
        "label" if name == "l" else name: value
        for name, value in pairs
        if not (_DRAWING.fullmatch(name) or is_number(name))
    }


def read(content: str) -> Document:
    limits.check("edges", content.count("\n") - 2 * limits.LIMITS["nodes"])
    reader = _Reader()
    for line, row in enumerate(content.split("\n"), 1):
        row = row.strip()
        if row.startswith("*"):
            reader.heading(row, line)
        elif row and row[0] not in "%#" and reader.section:
            words = [a or b for a, b in _WORD.findall(row)] if '"' in row else row.split()
            reader.entry(words, line)
    reader.fill()
    document = reader.builder.document("Pajek")
    partitions = [name for name in reader.partitions if name in document.node_columns]
    return replace(document, roles=Choices(label=partitions[0])) if partitions else document
