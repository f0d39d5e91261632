"""A Markdown extension that writes `$…$` as MathML, which browsers draw without a script."""

import re
from html import unescape

from latex2mathml.converter import convert
from markdown import Extension, Markdown
from markdown.postprocessors import Postprocessor

# As pymdownx.arithmatex leaves it.
_MARKED = re.compile(r'<(span|div) class="arithmatex">\\[(\[](.*?)\\[)\]]</\1>', re.DOTALL)
# Where a browser would not draw the converter's output as TeX does. See also manual.css.
_CORRECTIONS = {
    '<mi mathvariant="script">L': "<mi>ℒ",
    "<mi>&#x02032;": '<mi class="prime">′',
    '<mo stretchy="true">&#x000AF;': '<mo stretchy="false" class="bar">¯',
    "<mi>(tanh|log|ln)</mi>(?=<m(i|sub)>)": r'\g<0><mspace width="0.17em"></mspace>',
}


class _Maths(Postprocessor):
    def run(self, text: str) -> str:
        return _MARKED.sub(lambda found: _element(found[1], unescape(found[2])), text)


def _element(tag: str, latex: str) -> str:
    """A narrow screen can wrap an equation where it has a comma and a wide space."""
    if tag == "span":
        return _mathml(latex)
    parts = re.split(r"(?<=,)\s*(?:\\q?quad\b|\\ \\ )", latex)
    joined = "".join(_mathml(rf"\displaystyle {part}") for part in parts)
    return f'<div class="equation">{joined}</div>'


def _mathml(latex: str) -> str:
    mathml: str = convert(latex)
    if unknown := re.search(r"\\[A-Za-z]+", mathml):
        raise ValueError(f"{unknown[0]} cannot be typeset, in {latex}")
    for pattern, replacement in _CORRECTIONS.items():
        mathml = re.sub(pattern, replacement, mathml)
    return mathml


class MathsExtension(Extension):
    def extendMarkdown(self, md: Markdown) -> None:
        md.postprocessors.register(_Maths(md), "maths", 0)


makeExtension = MathsExtension
