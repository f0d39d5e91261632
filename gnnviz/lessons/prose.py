"""An author's Markdown as HTML. Markup in it stays text, and it loads nothing from elsewhere."""

import re
from collections.abc import Sequence
from functools import cache, lru_cache
from typing import Any

from markdown_it import MarkdownIt
from markdown_it.rules_inline import StateInline
from markdown_it.token import Token
from markupsafe import Markup

from gnnviz.figures.equations import typeset, typeset_plain
from gnnviz.figures.glossary import with_terms

_MATHS = re.compile(r"\$\$(.+?)\$\$|\$(?! )([^$\n]+?)(?<! )\$(?!\d)", re.DOTALL)
_TERM = re.compile(r"\[([^\]]*)\]\(#term-[^)]*\)")


def blocks(text: str) -> Markup:
    return Markup(_markdown().render(with_terms(text), {"explained": True}))


@lru_cache(256)
def blocks_without_terms(text: str) -> Markup:
    """For a page that has no glossary."""
    return Markup(_markdown().render(_TERM.sub(r"\1", text)))


def inline(text: str) -> Markup:
    """For a label, in which a term's explanation would get in the way of the click."""
    return Markup(_markdown().renderInline(text))


def plain(text: str) -> str:
    """For where there can be no markup, or no link within a link."""
    tokens = _markdown().parseInline(text)[0].children or ()
    return "".join(" " if each.type.endswith("break") else each.content for each in tokens)


@cache
def _markdown() -> MarkdownIt:
    markdown = MarkdownIt("js-default").disable("image")
    markdown.inline.ruler.before("escape", "maths", _find_maths)
    markdown.add_render_rule("maths", _typeset_maths)
    return markdown


def _find_maths(state: StateInline, silent: bool) -> bool:
    if not (found := _MATHS.match(state.src, state.pos, state.posMax)):
        return False
    if not silent:
        state.push("maths", "", 0).content = found[1] or found[2]
    state.pos = found.end()
    return True


def _typeset_maths(renderer: Any, tokens: Sequence[Token], place: int, _: Any, env: Any) -> str:
    latex, draw = tokens[place].content, typeset if env.get("explained") else typeset_plain
    try:
        return str(_maths(latex, Markup(draw(latex))))
    except Exception:  # the typesetter raises anything at what it cannot read
        return str(Markup("<code>{}</code>").format(latex))


_maths = Markup('<span class="gv-maths" role="math" aria-label="{}">{}</span>').format
