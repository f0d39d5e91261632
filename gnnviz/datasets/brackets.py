"""Sentences' trees in brackets: ((the film) (is good)), or with labels, (3 (2 It) (4 works)).

In a dependency tree a star marks each group's head: ((a *man) *sings).
"""

import re
from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import NamedTuple

from gnnviz.errors import GnnvizError
from gnnviz.params import quoted

MOST_WORDS = 200
MOST_CHARACTERS = 20_000
NO_LABEL = -1

# Only plain white space parts words: the treebank has some with a no-break space inside.
_TOKEN = re.compile(r"[()\[\]]|[^()\[\] \t\r\n]+")
_OPENS, _CLOSES = "([", ")]"
_GRADE = re.compile("[0-4]")
_TAG = re.compile(r"[A-Z][A-Z$=\d-]*|-[A-Z]+-|[.,:$#`']+")
_TOP_TAGS = ("ROOT", "TOP", "S", "SBAR", "SBARQ", "SINV", "SQ", "FRAG", "NP", "VP", "PP", "ADJP")
_ESCAPES = {"(": "-LRB-", ")": "-RRB-", "[": "-LSB-", "]": "-RSB-", "*": "\\*"}


class Parse(NamedTuple):
    """An entry for each node. Words are in reading order, and so are siblings."""

    words: list[str]  # "" where a node only joins others
    parents: list[int]  # −1 for the root
    labels: list[int]  # a grade from 0 to 4, or NO_LABEL


@dataclass(eq=False)
class _Group:
    place: int
    members: list["_Group | str"] = field(default_factory=list)
    label: int = NO_LABEL


def has_brackets(text: str) -> bool:
    return any(bracket in text for bracket in _OPENS + _CLOSES)


def read(text: str) -> Parse:
    check_size(len(text), MOST_CHARACTERS, "characters")
    groups = _groups(text)
    _take_labels(groups)
    parse = _flattened(groups[0])
    check_size(sum(map(bool, parse.words)), MOST_WORDS, "words")
    return parse


def check_size(count: int, limit: int, what: str) -> None:
    if count > limit:
        raise GnnvizError(f"This has {count:,} {what}, past the limit of {limit:,}. Shorten it.")


def members_of(parse: Parse) -> list[list[int]]:
    """What stands in each node's brackets: its children, and itself if it holds a word."""
    members = list[list[int]]([] for _ in parse.words)
    for node, parent in enumerate(parse.parents):
        members[node] += [node] * bool(parse.words[node])
        if parent >= 0:
            members[parent].append(node)
    return members


def spelled(words: Sequence[str], members: Sequence[Sequence[int]], root: int) -> str:
    pieces, waiting = [], list[int | str]([root])
    while waiting:
        if isinstance(node := waiting.pop(), str):
            pieces.append(node)
        elif list(members[node]) == [node]:
            pieces.append(escaped(words[node]))
        else:
            inner = [f"*{escaped(words[node])}" if m == node else m for m in members[node]]
            waiting += [")", *reversed(inner), "("]
    text = " ".join(pieces).replace("( ", "(").replace(" )", ")")
    return text if text.startswith("(") else f"({text})"


def escaped(word: str) -> str:
    return "".join(_ESCAPES.get(letter, letter) for letter in word).replace(" ", "\xa0")


def _plain(word: str) -> str:
    if "\\" in word or "B-" in word:
        for letter, escape in {**_ESCAPES, "/": "\\/"}.items():
            word = word.replace(escape, letter)
    return word


def _groups(text: str) -> list[_Group]:
    """Every pair of brackets, the outermost first."""
    groups, inside = list[_Group](), list[_Group]()

    def fault(place: int, cause: str) -> GnnvizError:
        return GnnvizError(f"At character {place + 1}, {quoted(text[place:], 24)}: {cause}")

    for token in _TOKEN.finditer(text):
        word, place = token[0], token.start()
        if word in _CLOSES:
            if not inside:
                raise fault(place, "this bracket closes nothing. Remove it, or open one before.")
            if not (closed := inside.pop()).members:
                raise fault(closed.place, "these brackets are empty. Remove them.")
        elif not inside and (groups or word not in _OPENS):
            raise fault(place, "this would be a second root. Put one pair of brackets around all.")
        elif word in _OPENS:
            groups.append(group := _Group(place))
            if inside:
                inside[-1].members.append(group)
            inside.append(group)
        else:
            siblings = inside[-1].members
            if _is_head(word) and any(map(_is_head, siblings)):
                raise fault(place, "this is the group's second head. Leave one star.")
            siblings.append(word)
    if inside:
        raise fault(inside[-1].place, "this bracket is never closed. Add a closing one.")
    if not groups:
        raise GnnvizError("There is no tree. Type one, such as ((the film) (is good)).")
    return groups


def _is_head(member: _Group | str) -> bool:
    return isinstance(member, str) and member.startswith("*") and bool(member.strip("*"))


def _take_labels(groups: list[_Group]) -> None:
    """If the outermost group and most others start with a grade, or with a tag such as NP."""
    led = [(g, g.members[0]) for g in groups if len(g.members) > 1]
    firsts = [(group, word) for group, word in led if isinstance(word, str)]
    if not firsts or firsts[0][0] is not led[0][0]:
        return
    kind = _TAG if firsts[0][1] in _TOP_TAGS else _GRADE
    labelled = [(group, word) for group, word in firsts if kind.fullmatch(word)]
    if 2 * len(labelled) > len(led) > 1 or (len(groups) == 1 and len(groups[0].members) == 2):
        for group, word in labelled:
            group.members.pop(0)
            group.label = int(word) if kind is _GRADE else NO_LABEL


def _flattened(top: _Group) -> Parse:
    """Brackets around a single member add no node."""
    parse = Parse([], [], [])

    def add(word: str) -> int:
        for column, value in zip(parse, (word, -1, NO_LABEL), strict=True):
            column.append(value)  # type: ignore[attr-defined]
        return len(parse.words) - 1

    stack = [(top, iter(top.members), list[int](), list[int]())]
    while stack:
        group, rest, nodes, heads = stack[-1]
        member = next(rest, None)
        if isinstance(member, _Group):
            stack.append((member, iter(member.members), [], []))
        elif member is not None:
            (heads if _is_head(member) else nodes).append(add(_plain(member[_is_head(member) :])))
        else:
            node = heads[0] if heads else nodes.pop() if len(nodes) == 1 else add("")
            for child in nodes:
                parse.parents[child] = node
            if group.label != NO_LABEL:
                parse.labels[node] = group.label
            stack.pop()
            if stack:
                stack[-1][2].append(node)
    return parse
