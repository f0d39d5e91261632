"""Every model on every built-in data set, on every page: a picture or a sentence, no traceback.

Each run is one epoch long. It starts its own server on 127.0.0.1.
"""

import asyncio
import sys
from argparse import ArgumentParser
from collections import Counter
from itertools import product

from benchmarks.server import serving
from benchmarks.visitor import Visitor
from gnnviz.datasets import DATASETS
from gnnviz.models import MODELS

OF_DATA = {
    "graph": ["look", "draw", "load"],
    "spectral": ["frequencies", "design-a-filter", "approximate", "depth"],
}
OF_MODELS = {
    "inspect": ["equation", "influence", "picture", "what-if"],
    "train": ["progress"],
    "fixed-point": ["forward"],
    "spectral": ["learned-filters"],
    "trees": [""],
    "embeddings": ["layers", "before-and-after"],
    "compare": ["curves", "disagreement"],
}


async def tour(port: int, data: str, models: list[str]) -> tuple[Counter[str], list[str]]:
    tally, faults = Counter[str](), []
    async with Visitor(port) as visitor:
        for model, pages in [(models[0], OF_DATA), *product(models, [OF_MODELS])]:
            for page, view in ((page, view) for page, views in pages.items() for view in views):
                query = f"data={data}&model={model}&view={view}&epochs=1&subset=40&method=PCA"
                await visitor.open(page, query)
                found = "picture" if visitor.view() else "sentence" if visitor.shown("text") else ""
                tally[found] += 1
                if visitor.errors or not found:
                    faults.append(f"/{page}?{query} {visitor.errors or 'is blank'}")
                    visitor.errors.clear()
    return tally, faults


def main() -> bool:
    parser = ArgumentParser(description=__doc__)
    built_in = [name for name, dataset in DATASETS.items() if not dataset.downloaded]
    parser.add_argument("--data", nargs="+", default=built_in, choices=DATASETS)
    parser.add_argument("--models", nargs="+", default=list(MODELS), choices=MODELS)
    options, sound = parser.parse_args(), True
    with serving() as (_, port, logged):
        for data in options.data:
            tally, faults = asyncio.run(tour(port, data, options.models))
            counts = f"{tally['picture']} pictures, {tally['sentence']} sentences"
            print(f"{data}: {counts}, {len(faults)} faults", *faults, sep="\n  ", flush=True)
            sound &= not faults
    print(f"{len(logged)} tracebacks in the server's log.", *logged[:3])
    return sound and not logged


if __name__ == "__main__":
    sys.exit(not main())
