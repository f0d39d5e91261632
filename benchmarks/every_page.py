"""Every model on every built-in data set, on every page: a picture or a sentence, no traceback.

Each run is one epoch long. It starts its own server on 127.0.0.1.
"""

import asyncio
import sys
from argparse import ArgumentParser, Namespace
from collections import Counter
from itertools import product

from benchmarks.server import serving
from benchmarks.visitor import Visitor
from gnnviz.datasets import DATASETS
from gnnviz.link import slug
from gnnviz.models import MODELS

PAGES = [
    "network",
    "inspect",
    "train",
    "fixed-point",
    "spectral",
    "trees",
    "embeddings",
    "limits",
    "compare",
    "graph",
]
AT_ONCE = 3  # visitors, since each spends much of its time waiting for a timer


class Tourist(Visitor):
    def __init__(self, port: int) -> None:
        super().__init__(port)
        self.pictures, self.sentences, self.faults = 0, Counter[str](), list[str]()

    async def tour(self, data: str, models: list[str]) -> None:
        for model, page in product(models, PAGES):
            query = f"data={data}&model={model}&epochs=1&subset=40&method=PCA"
            await self._look(page, f"{query}&view=first")
            stand_in = any("so this is the" in text.body for text in self.shown("markdown"))
            # The other tabs of these two pages show the data alone.
            if not stand_in and (model == models[0] or page not in ("graph", "spectral")):
                # An unknown view opens the first tab, except on Limits.
                for tab in self._tabs()[page != "limits" :]:
                    await self._look(page, f"{query}&view={slug(tab)}")

    def _tabs(self) -> list[str]:
        rows = (group for group in self.shown("button_group") if group.label == "View")
        return [option.content for group in rows for option in group.options]

    async def _look(self, page: str, query: str) -> None:
        await self.open(page, query)
        await self.settle()
        if self.view().get("view", "waiting") != "waiting":
            self.pictures += 1
        elif said := self.view().get("text") or " ".join(t.body for t in self.shown("text")):
            self.sentences[said] += 1
        else:
            self.errors.append("The page is blank.")
        self.faults += [f"/{page}?{query} {error}" for error in self.errors]
        self.errors.clear()


async def toured(port: int, options: Namespace) -> bool:
    turns = asyncio.Semaphore(AT_ONCE)

    async def one(data: str) -> bool:
        async with turns, (tourist := Tourist(port)):
            await tourist.tour(data, options.models)
        faults, sentences = tourist.faults + tourist.errors, tourist.sentences
        counts = f"{tourist.pictures} pictures, {sentences.total()} sentences, {len(faults)} faults"
        details = [*faults, *sentences] if options.sentences else faults
        print(f"{data}: {counts}", *details, sep="\n  ", flush=True)
        return not faults

    return all(await asyncio.gather(*map(one, options.data)))


def main() -> bool:
    parser = ArgumentParser(description=__doc__)
    built_in = [name for name, dataset in DATASETS.items() if not dataset.downloaded]
    parser.add_argument("--data", nargs="+", default=built_in, choices=DATASETS)
    parser.add_argument("--models", nargs="+", default=list(MODELS), choices=MODELS)
    parser.add_argument("--sentences", action="store_true", help="print them")
    options = parser.parse_args()
    with serving() as (_, port, logged):
        sound = asyncio.run(toured(port, options))
    print(f"{len(logged)} tracebacks in the server's log.", *logged[:3])
    return sound and not logged


if __name__ == "__main__":
    sys.exit(not main())
