"""The Stanford Sentiment Treebank, and SICK's pairs of sentences."""

from dataclasses import replace
from functools import partial

import numpy as np

from gnnviz.datasets import brackets, sentences
from gnnviz.datasets.brackets import NO_LABEL, Parse
from gnnviz.datasets.downloaded import download
from gnnviz.datasets.sentences import POLARITIES, RECIPE, SENTIMENTS
from gnnviz.datasets.task import Dataset, Progress, Task, bands

_PARTS = ("train", "dev", "test")
_NEUTRAL = 2
_PARSES = {"dependency": "parents", "constituency": "cparents"}


def _lines(content: bytes) -> list[str]:
    return content.decode().strip().split("\n")


def _sst(class_names: tuple[str, ...], progress: Progress | None) -> Task:
    files = download.fetch("sst", progress)
    parts = [list(map(brackets.read, _lines(files[f"{part}.txt"]))) for part in _PARTS]
    if class_names == POLARITIES:
        parts = [[parse for parse in part if parse.labels[-1] != _NEUTRAL] for part in parts]
    return sentences.sentiment_task(parts, class_names)


def _sick(progress: Progress | None) -> Task:
    wanted = ["sim.txt", *(f"{s}.{kind}" for s in "ab" for kind in ("toks", *_PARSES.values()))]
    files = download.fetch("sick", progress, [f"{p}/{name}" for p in _PARTS for name in wanted])

    def column(name: str) -> list[str]:
        return [line for part in _PARTS for line in _lines(files[f"{part}/{name}"])]

    values = np.array(column("sim.txt"), dtype=float)
    vocabulary = tuple(sorted(set(" ".join(column("a.toks") + column("b.toks")).split())))
    tasks = {}
    for kind, ending in _PARSES.items():
        sides = [map(_parse, column(f"{s}.toks"), column(f"{s}.{ending}")) for s in "ab"]
        pairs = list(zip(*sides, strict=True))
        tasks[kind] = Task(
            sentences.graph_of(pairs, vocabulary),
            *bands(values),
            sentences.in_order([_lines(files[f"{part}/sim.txt"]) for part in _PARTS]),
            values=values,
            level="graph",
            graph_names=tuple(map(sentences.text_of, pairs)),
            vocabulary=vocabulary,
            paired=True,
        )
    return replace(tasks.pop("dependency"), parses=tasks)


def _parse(tokens: str, heads: str) -> Parse:
    """Phrases come after the words, in no order. Each moves to just after its last word."""
    words, parents = tokens.split(), [int(head) - 1 for head in heads.split()]
    places = {node: (node, 0) for node in range(len(words))}
    for word in range(len(words)):
        node, steps = parents[word], 1
        while node >= len(words):
            places[node] = (word, steps)
            node, steps = parents[node], steps + 1
    order = sorted(places, key=places.__getitem__)
    moved = {node: place for place, node in enumerate(order)} | {-1: -1}
    return Parse(
        [words[node] if node < len(words) else "" for node in order],
        [moved[parents[node]] for node in order],
        [NO_LABEL] * len(order),
    )


DATASETS = (
    Dataset(
        "sst",
        "SST",
        "11,855 sentences from film reviews, with one of five sentiments for every phrase.",
        "Socher et al. (2013)",
        partial(_sst, SENTIMENTS),
        downloaded=True,
        recipe=RECIPE,
        sentences=True,
    ),
    Dataset(
        "sst-binary",
        "SST, two classes",
        "The sentences of SST that are not neutral. Predict negative or positive.",
        "Socher et al. (2013)",
        partial(_sst, POLARITIES),
        downloaded=True,
        recipe=RECIPE,
        sentences=True,
    ),
    Dataset(
        "sick",
        "SICK (non-commercial)",
        "9,927 pairs of sentences. Predict how related people found them, from 1 to 5.",
        "Marelli et al. (2014)",
        _sick,
        downloaded=True,
        recipe={
            **RECIPE,
            "model.vectors": "sick-glove",
            "model.tuning": 0,
            "model.dropout": 0,
            "model.output_gate": "open",
            "weight_decay": 5e-4,
        },
        sentences=True,
        licence="SICK is licensed under CC BY-NC-SA 3.0: for non-commercial use only.",
    ),
)
