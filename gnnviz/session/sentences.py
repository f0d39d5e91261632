"""The sentences that a visitor has open on /trees: an item of the data, or what they typed."""

from dataclasses import replace
from typing import Any

from gnnviz.analysis import trees
from gnnviz.datasets.bracketing import is_headed
from gnnviz.datasets.task import Task
from gnnviz.errors import GnnvizError
from gnnviz.figures.trees import Search, Sentence
from gnnviz.models.parts.spec import ModelSpec
from gnnviz.session.session import Session

_LONGEST_SEARCH = 200


def sentence_of(session: Session, task: Task, spec: ModelSpec) -> Sentence:
    work = session.workspace
    with work.lock:
        if work.sentence and _has_the_words_of(task, work.sentence.whole):
            work.sentence = under(work.sentence, task, spec)
        else:
            work.sentence, work.search = Sentence.of(task), None
        return work.sentence


def receive(session: Session, task: Task, spec: ModelSpec, message: Any) -> None:
    """What assets/views/trees.js sends."""
    work = session.workspace
    with work.lock:
        work.sentence = after(sentence_of(session, task, spec), message, spec)
        match message:
            case {"search": str(words), "part": str(part), "page": int(page)}:
                work.search = Search(words[:_LONGEST_SEARCH], part, max(0, page))


def open_linked(session: Session, task: Task, spec: ModelSpec, texts: list[str]) -> None:
    """A link's sentence is no edit, and a reload's is the one that is open already."""
    work = session.workspace
    with work.lock:
        sentence = sentence_of(session, task, spec)
        if texts != trees.texts_of(sentence.task):
            work.sentence = replace(after(sentence, {"texts": texts}, spec), before=None)


def under(sentence: Sentence, whole: Task, spec: ModelSpec) -> Sentence:
    """The same words under another run. The sentences stay, if its model can read them."""
    try:
        spec.groundwork(sentence.task.graph)
    except GnnvizError as error:
        texts = " ".join(trees.texts_of(sentence.task))
        return replace(Sentence.of(whole), problem=f"{error} You had: {texts}")
    same = whole.graph.fingerprint == sentence.whole.graph.fingerprint
    return replace(sentence, whole=whole, item=sentence.item if same else None)


def after(sentence: Sentence, message: Any, spec: ModelSpec) -> Sentence:
    """An edit that the model cannot take changes nothing."""
    sentence = replace(sentence, problem="")
    whole, task = sentence.whole, sentence.task
    nodes, worded = range(task.graph.node_count), bool(whole.vocabulary)
    try:
        match message:
            case {"item": int(item)} if 0 <= item < whole.graph.graph_count:
                return Sentence.of(whole, item)
            case {"texts": [*texts]} if worded and all(isinstance(text, str) for text in texts):
                read = sentence.retyped(texts, spec)
                same = trees.texts_of(read.task) == trees.texts_of(task)
                return replace(read, before=sentence.before) if same else read
            case {"node": int(node), "edit": str(edit)} if node in nodes:
                return _edited(sentence, node, edit, spec)
            case {"node": int(node), "word": str(word)} if node in nodes:
                if worded and task.graph.name(node):
                    retyped = sentence.retyped(trees.reworded(task, node, word), spec)
                    return replace(retyped, node=node)
            case {"node": int(node)} if node in nodes:
                return replace(sentence, node=node)
    except GnnvizError as error:
        return replace(sentence, problem=str(error))
    return sentence


def _edited(sentence: Sentence, node: int, edit: str, spec: ModelSpec) -> Sentence:
    task = sentence.task
    if edit not in trees.edits_at(task, node):
        return sentence
    if not task.vocabulary:
        return replace(sentence, task=trees.swapped(task, node), before=task)
    retyped = sentence.retyped(trees.regrouped(task, node, edit), spec)
    # A phrase without a head comes after all that it holds, so it keeps its number.
    return retyped if task.graph.name(node) else replace(retyped, node=node)


def _has_the_words_of(task: Task, other: Task) -> bool:
    same = bool(task.vocabulary) and other.vocabulary is task.vocabulary
    return other is task or (same and is_headed(other.graph) == is_headed(task.graph))
