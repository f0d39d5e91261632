"""The sentences that a visitor has open on /trees: an item of the data, or what they typed."""

from dataclasses import replace
from typing import Any

import numpy as np

from gnnviz.datasets import sentences
from gnnviz.datasets.bracketing import is_headed, parse_of
from gnnviz.datasets.task import UNLABELLED, Split, Task
from gnnviz.errors import GnnvizError
from gnnviz.formats import brackets
from gnnviz.formats.brackets import Parse
from gnnviz.graphs.trees import forest, tidy
from gnnviz.models.parts.spec import ModelSpec
from gnnviz.ui.state import workspace

_LONGEST_SEARCH = 200
_TYPICAL_NODES = 19


class Reader:
    shown: Task  # one tree, or one pair
    item: int | None  # which of the data's, unless it was typed or edited

    def __init__(self, whole: Task) -> None:
        self.whole = whole
        self.search, self.part, self.page = "", "", 0
        self.open(_typical(whole))

    def turn_to(self, whole: Task, spec: ModelSpec) -> None:
        """The same words under another run. The sentences stay, if its model can read them."""
        if whole.graph.fingerprint != self.whole.graph.fingerprint:
            self.item = None
        self.whole = whole
        try:
            spec.groundwork(self.shown.graph)
        except GnnvizError as error:
            texts = " ".join(self.texts())
            self.open(_typical(whole))
            self.problem = f"{error} You had: {texts}"

    def open(self, item: int) -> None:
        self.item = item
        self.before: Task | None = None  # what was shown before the last edit
        self.note = self.problem = ""
        self._show(self.whole.only(item) if self.whole.level == "graph" else self.whole)

    def receive(self, message: Any, spec: ModelSpec) -> None:
        """What assets/views/trees.js sends. An edit that the model cannot take changes nothing."""
        self.problem, nodes = "", range(self.shown.graph.node_count)
        try:
            match message:
                case {"item": int(item)} if 0 <= item < self.whole.graph.graph_count:
                    self.open(item)
                case {"search": str(search), "part": str(part), "page": int(page)}:
                    self.part = part
                    self.search, self.page = search[:_LONGEST_SEARCH], max(0, page)
                case {"texts": [*texts]} if self.whole.vocabulary and _are_texts(texts, self.whole):
                    self._type(texts, spec)
                case {"node": int(node), "edit": str(edit)} if node in nodes:
                    self._edit(node, edit, spec)
                case {"node": int(node), "word": str(word)} if node in nodes:
                    self._reword(node, word, spec)
                case {"node": int(node)} if node in nodes:
                    self.node = node
        except GnnvizError as error:
            self.problem = str(error)

    def texts(self) -> list[str]:
        return self._spelled(*self._members()) if self.whole.vocabulary else []

    def edits_at(self, node: int) -> list[str]:
        """Regrouping moves a pair of brackets, which only phrases without a head allow."""
        graph = self.shown.graph
        below = forest(graph).children(node).tolist()
        offered = ["swap"] * (len(below) > 1)
        if self.whole.vocabulary and below and not graph.name(node):
            ends = {"left": below[-1], "right": below[0]}
            offered += [way for way, child in ends.items() if not graph.name(child)]
        return offered

    def _show(self, task: Task) -> None:
        self.shown, self.node = task, int(forest(task.graph).roots[0])

    def _members(self) -> tuple[list[str], list[list[int]]]:
        graph = self.shown.graph
        parse = Parse(list(graph.names or ()), forest(graph).parents.tolist(), [])
        return parse.words, brackets.members_of(parse)

    def _spelled(self, words: list[str], members: list[list[int]]) -> list[str]:
        return [brackets.spelled(words, members, root) for root in forest(self.shown.graph).roots]

    def _type(self, texts: list[str], spec: ModelSpec) -> None:
        whole, none = self.whole, np.zeros(0, dtype=int)
        parses, notes = zip(*(parse_of(text, whole) for text in texts), strict=True)
        graph = sentences.graph_of([parses], whole.vocabulary)
        spec.groundwork(graph)
        grades = None if whole.paired else sentences.phrase_targets([parses], whole.class_names)
        typed = replace(
            self.shown,
            graph=graph,
            targets=np.array([UNLABELLED]) if grades is None else grades[forest(graph).roots],
            values=np.array([np.nan]) if whole.paired else None,
            split=Split(none, none, none),
            phrase_targets=grades,
        )
        self.before, self.item, self.note = self.shown, None, max(notes)
        self._show(typed)

    def _edit(self, node: int, edit: str, spec: ModelSpec) -> None:
        if edit not in self.edits_at(node):
            return None
        if not self.whole.vocabulary:
            return self._swap_drawn(node)
        words, members = self._members()
        own = members[node]
        if edit == "swap":
            places = [place for place, member in enumerate(own) if member != node]
            own[places[0]], own[places[-1]] = own[places[-1]], own[places[0]]
        elif edit == "right":  # ((a b) c) becomes (a (b c))
            *kept, moved = members[own[0]]
            members[node], members[own[0]] = [*kept, own[0]], [moved, *own[1:]]
        else:
            moved, *kept = members[own[-1]]
            members[node], members[own[-1]] = [own[-1], *kept], [*own[:-1], moved]
        headed = bool(words[node])
        self._type(self._spelled(words, members), spec)
        if not headed:  # a phrase comes after all that it holds, so it keeps its number
            self.node = node
        return None

    def _reword(self, node: int, word: str, spec: ModelSpec) -> None:
        if not self.whole.vocabulary or not self.shown.graph.name(node):
            return
        if len(word.split()) != 1:
            raise GnnvizError("Type one word here. To add or remove words, edit the brackets.")
        words, members = self._members()
        words[node] = word.strip()
        self._type(self._spelled(words, members), spec)
        self.node = node

    def _swap_drawn(self, node: int) -> None:
        graph = self.shown.graph
        ends, points = forest(graph).children(node)[[0, -1]], tidy(graph, worded=False)
        points[ends] = points[ends[::-1]]
        self.before = self.shown
        self.shown = replace(self.shown, graph=replace(graph, positions=points))


def _are_texts(texts: list[Any], task: Task) -> bool:
    return len(texts) == 1 + task.paired and all(isinstance(text, str) for text in texts)


def _typical(task: Task) -> int:
    if task.level != "graph":
        return 0
    items = task.split.validation if len(task.split.validation) else task.split.train
    sizes = np.bincount(task.graph.owners)[items] / (1 + task.paired)
    return int(items[np.abs(sizes - _TYPICAL_NODES).argmin()])


def reader_of(task: Task, spec: ModelSpec) -> Reader:
    work = workspace.current()
    whole = work.reader and work.reader.whole
    same_words = whole and task.vocabulary and whole.vocabulary is task.vocabulary
    if whole is task or (same_words and is_headed(whole.graph) == is_headed(task.graph)):
        work.reader.turn_to(task, spec)
    else:
        work.reader = Reader(task)
    return work.reader
