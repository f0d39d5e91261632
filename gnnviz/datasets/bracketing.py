"""A tree for a plain sentence, guessed from the training trees. It is no parser."""

import re
from collections import defaultdict
from collections.abc import Sequence
from itertools import pairwise
from statistics import fmean

import numpy as np

from gnnviz.datasets import brackets
from gnnviz.datasets.brackets import Parse
from gnnviz.datasets.task import Task
from gnnviz.errors import GnnvizError
from gnnviz.graphs.collection import batch
from gnnviz.graphs.graph import Graph, per_graph
from gnnviz.graphs.trees import forest, word_spans, words

_WORD = re.compile(r"\w+(?=n't\b)|n't\b|'(?:s|re|ve|ll|d|m)\b|\w+(?:[-/.]\w+)*|\.\.\.|--|\S", re.I)
_MOST_STUDIED = 3_000

Clue = tuple[str, str]


def parse_of(text: str, task: Task) -> tuple[Parse, str]:
    """The tree of what a visitor typed, and how it came about if they gave no brackets."""
    brackets.check_size(len(text), brackets.MOST_CHARACTERS, "characters")
    text = text.translate(str.maketrans("（）’\u3000", "()' "))
    if brackets.has_brackets(text):
        return brackets.read(text), ""
    tokens = _WORD.findall(text)
    if not tokens:
        raise GnnvizError("There are no words. Type a sentence, or a tree in brackets.")
    brackets.check_size(len(tokens), brackets.MOST_WORDS, "words")
    strengths = _strengths(task.graph, tuple(task.split.train[:_MOST_STUDIED].tolist()))
    lower = [token.lower() for token in tokens]
    usual = fmean(strengths.values() or [0])
    if is_headed(task.graph):
        scores = [strengths.get((word, word), usual) for word in lower]
        how = "Each part's head is the word that stands highest in the training trees"
    else:
        scores = [
            strengths.get((left, ""), usual) + strengths.get(("", right), usual)
            for left, right in pairwise(lower)
        ]
        how = "Split first where the training trees tend to break beside these words"
    return brackets.read(_split(tokens, scores)), f"{how}. This is a guess, so mend the brackets."


def is_headed(graph: Graph) -> bool:
    """Whether every node holds a word, as in a dependency tree."""
    return len(words(graph)) == graph.node_count


def _split(tokens: Sequence[str], scores: Sequence[float]) -> str:
    """At the highest score, and so on down. With a score for each word, that word is the head."""
    headed = len(scores) == len(tokens)
    pieces, waiting = [], list[range | str]([range(len(tokens))])
    while waiting:
        if isinstance(span := waiting.pop(), str):
            pieces.append(span)
        elif len(span) == 1:
            pieces.append(f"({brackets.escaped(tokens[span[0]])})")
        elif span:
            at = max(span if headed else span[:-1], key=scores.__getitem__)
            head = f"*{brackets.escaped(tokens[at])}" if headed else ""
            waiting += [
                ")",
                range(at + 1, span.stop),
                head,
                range(span.start, at + 1 - headed),
                "(",
            ]
    return " ".join(pieces)


@per_graph
def _strengths(collection: Graph, studied: tuple[int, ...]) -> dict[Clue, float]:
    """The mean log size of the phrase that a word heads, or that breaks after or before it."""
    graph, seen = batch(collection, studied), defaultdict[Clue, list[float]](list)
    trees, (firsts, lasts) = forest(graph), word_spans(graph)
    texts, sizes = [graph.name(n).lower() for n in words(graph)], np.log(lasts - firsts + 1)
    if is_headed(graph):
        for word, size in zip(texts, sizes.tolist(), strict=True):
            seen[word, word].append(size)
    else:
        for node in np.flatnonzero(trees.slots > 0):
            seen[texts[firsts[node] - 1], ""].append(sizes[trees.parents[node]])
            seen["", texts[firsts[node]]].append(sizes[trees.parents[node]])
    return {clue: fmean(found) for clue, found in seen.items()}
