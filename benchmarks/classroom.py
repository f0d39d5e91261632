"""A class on one server: nine in ten follow lessons and train small graphs, the rest use Cora.

It starts its own server on 127.0.0.1. A lone student goes first, for half the time.
"""

import asyncio
import sys
from argparse import ArgumentParser
from contextlib import suppress
from functools import cache
from itertools import count
from random import Random
from urllib.parse import urlencode

import numpy as np
import psutil

import gnnviz
from benchmarks.server import own_bytes, serving
from benchmarks.visitor import Visitor
from gnnviz.lessons.files import lessons

THINKING_SECONDS = (3, 12)  # between two clicks
MOST_RATIO = 3
MOST_BYTES = 3e9
MOST_GROWTH = 1.1  # of the server's memory, from the end of one class to the end of the next

_seeds = count()

Seen = list[tuple[str, str, int, np.ndarray]]  # data, model, seed, and each epoch's loss


async def think(random: Random) -> None:
    await asyncio.sleep(random.uniform(*THINKING_SECONDS))


async def train(visitor: Visitor, random: Random, data: str, model: str, seen: Seen) -> None:
    seed = next(_seeds)  # a run that a visitor has already could not be started
    await visitor.open("train", f"data={data}&model={model}&seed={seed}")
    await think(random)
    await visitor.press("play")
    await visitor.until(lambda: visitor.shown("slider") and visitor.view().get("best") is not None)
    seen.append((data, model, seed, visitor.view()["curves"][0]["loss"]))
    await think(random)


async def student(visitor: Visitor, random: Random, seen: Seen) -> None:
    known = list(lessons()[0].values())
    for lesson in random.sample(known, len(known)):
        await visitor.open("lessons", f"lesson={lesson.name}")
        for step in lesson.steps:
            if step.asks:
                await think(random)
                kind = "text_input" if step.answer else "radio"
                guess = "1" if step.answer else random.choice(step.choices)[0]
                await visitor.pick(kind, "predict", string_value=guess)
            for key in ["try"] * (step.after != step.before) + ["check"] * step.asks:
                await think(random)
                await visitor.press(key)
            if step.asks:
                await visitor.until(
                    lambda: any("you predicted" in t.body for t in visitor.shown("text"))
                )
            await think(random)
            await visitor.press("next")
        await train(
            visitor,
            random,
            random.choice(["karate", "lesmis"]),
            random.choice(["gcn", "chebnet", "gat"]),
            seen,
        )


async def researcher(visitor: Visitor, random: Random, seen: Seen) -> None:
    while True:
        await train(visitor, random, "cora", "gcn", seen)
        for view in ("picture", "layers"):
            await visitor.open("embeddings", urlencode(visitor.link | {"view": view}))
            await visitor.until(lambda: visitor.view().get("pending") == "")
            await think(random)


async def attend(port: int, size: int, seconds: float, first: int) -> tuple[list[Visitor], Seen]:
    visitors, seen = [Visitor(port) for _ in range(size)], Seen()

    async def one(number: int, visitor: Visitor) -> None:
        random = Random(first + number)
        await asyncio.sleep(random.uniform(0, min(size, 20)))
        try:
            async with visitor:
                with suppress(TimeoutError):
                    async with asyncio.timeout(seconds) as bell:
                        await (researcher if number % 10 == 9 else student)(visitor, random, seen)
                if not bell.expired():
                    visitor.errors.append(f"It waited in vain at {visitor.link}")
        except Exception as error:
            visitor.errors.append(repr(error))

    await asyncio.gather(*map(one, count(), visitors))
    return visitors, seen


async def watch_memory(server: psutil.Process, samples: list[int]) -> None:
    while True:
        with suppress(psutil.NoSuchProcess):
            family = [server, *server.children(recursive=True)]
            samples.append(sum(await asyncio.to_thread(list, map(own_bytes, family))))
        await asyncio.sleep(1)


@cache
def solo(data: str, model: str, seed: int) -> np.ndarray:
    history = gnnviz.train(data, model, seed=seed).history
    return np.array([row["train"]["loss"] for row in history], dtype=np.float32)


async def day(server: psutil.Process, port: int, sizes: list[int], minutes: float) -> bool:
    met, lone, after, runs = True, 0.0, list[int](), Seen()
    print("Visitors  Clicks  Median   95th  Ratio  Errors  Runs  Peak memory  Server afterwards")
    for turn, size in enumerate([1, *sizes]):
        samples: list[int] = []
        watching = asyncio.create_task(watch_memory(server, samples))
        visitors, seen = await attend(port, size, (60 if turn else 30) * minutes, 1000 * turn)
        watching.cancel()
        await asyncio.sleep(15)
        after.append(server.memory_info().rss)
        times = np.concatenate([visitor.responses for visitor in visitors]) * 1000
        median, slow = np.percentile(times, [50, 95])
        lone, errors = lone or median, [error for one in visitors for error in one.errors]
        print(
            f"{size:8} {len(times):7} {median:5.0f} ms {slow:4.0f} ms {median / lone:5.1f} "
            f"{len(errors):7} {len(seen):5} {max(samples) / 1e9:9.2f} GB "
            f"{after[-1] / 1e9:15.2f} GB",
            *errors[:3],
            flush=True,
        )
        met &= not errors and median <= MOST_RATIO * lone and max(samples) < MOST_BYTES
        runs += seen
    equal = sum(np.array_equal(solo(*run[:3]), run[-1]) for run in runs)
    print(f"{equal} of {len(runs)} runs equal their solo results, in every epoch's loss.")
    return met and equal == len(runs) and (len(after) < 3 or after[-1] < MOST_GROWTH * after[-2])


def main() -> bool:
    parser = ArgumentParser(description=__doc__)
    parser.add_argument("sizes", type=int, nargs="*", default=[30, 30], help="of each class")
    parser.add_argument("--minutes", type=float, default=10)
    options = parser.parse_args()
    with serving() as (server, port, faults):
        met = asyncio.run(day(server, port, options.sizes, options.minutes))
    print(f"{len(faults)} tracebacks in the server's log.", *faults[:2])
    return met and not faults


if __name__ == "__main__":
    sys.exit(not main())
