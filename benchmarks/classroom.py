"""A class on one server: nine in ten follow lessons and train small graphs, the rest use Cora.

    python -m benchmarks.classroom [SIZE ...] [--hostile]

It starts its own server on 127.0.0.1, after `gnnviz fetch cora --lessons`. A lone student goes
first, on another such server, and hardly thinks, so as to click often.
"""

import asyncio
import sys
from argparse import ArgumentParser, Namespace
from collections.abc import Awaitable, Callable
from contextlib import AsyncExitStack
from functools import cache, partial
from itertools import cycle
from pathlib import Path
from random import Random
from tempfile import TemporaryDirectory

import numpy as np
import psutil
from playwright.async_api import async_playwright

from benchmarks import hostile
from benchmarks.chromium import installed_chromium
from benchmarks.server import own_bytes, serving
from benchmarks.students import Member, Record, researcher, student, student_in_browser
from benchmarks.visitor import PATIENCE_SECONDS

MOST_RATIO, MOST_SLOW_RATIO = 3, 10  # of the median and the 95th percentile, to the lone median
MOST_BYTES = 4e9
MOST_GROWTH = 1.1  # of the server's memory, from the end of one class to the end of the next
_ARRIVAL_SECONDS = 20
_LONE_HASTE = 30


async def attend(port: int, size: int, first: int, options: Namespace) -> Record:
    record, seconds = Record(), 60 * options.minutes

    async def stay(number: int, act: Callable[[], Awaitable[None]]) -> None:
        await asyncio.sleep(Random(-number).uniform(0, min(size, _ARRIVAL_SECONDS)))
        try:
            async with asyncio.timeout(seconds) as bell:
                await act()
        except Exception as error:
            record.errors += [repr(error)] * (not bell.expired())

    async def simulated(number: int) -> None:
        member = Member(port, number, record, _LONE_HASTE if size == 1 else 1)
        try:
            async with member:
                await (researcher if number % 10 == 9 else student)(member)
        finally:
            record.errors += member.errors
            record.frames += member.feeds.frames

    async def harm() -> None:
        cookie = hostile.Hostile(port).cookie
        for act in cycle(hostile.ACTS.values()):
            (visitor := hostile.Hostile(port)).cookie = cookie
            async with visitor:
                await act(visitor)
            record.errors += visitor.errors

    acts: list[Callable[[], Awaitable[None]]] = [
        partial(simulated, first + number) for number in range(size)
    ]
    async with AsyncExitStack() as stack:
        if size > 1 and options.browsers:
            playwright = await stack.enter_async_context(async_playwright())
            browser = await playwright.chromium.launch(executable_path=installed_chromium())
            stack.push_async_callback(browser.close)
            for number in range(0, min(size, 10 * options.browsers), 10):
                page = await browser.new_page(viewport={"width": 1366, "height": 768})
                page.set_default_timeout(PATIENCE_SECONDS * 1000)
                await page.goto(f"http://127.0.0.1:{port}/")  # its scripts, ahead of the clock
                acts[number] = partial(student_in_browser, page, port, Random(number), record)
        acts += [harm] * (size > 1 and options.hostile)
        await asyncio.gather(*(stay(first + n, act) for n, act in enumerate(acts)))
    return record


async def measured(
    server: psutil.Process, port: int, size: int, first: int, options: Namespace
) -> tuple[Record, int]:
    """With the most memory that the server and its workers held."""
    samples = [0]

    def sample() -> None:
        samples.append(sum(map(own_bytes, [server, *server.children(recursive=True)])))

    async def watch() -> None:
        while True:
            await asyncio.to_thread(sample)
            await asyncio.sleep(3)

    watching = asyncio.create_task(watch())
    record = await attend(port, size, first, options)
    watching.cancel()
    return record, max(samples)


def spread(seconds: list[float]) -> str:
    if not seconds:
        return "none"
    median, slow = np.percentile(seconds, [50, 95]) * 1000
    return f"{len(seconds)}, median {median:,.0f} ms, 95th percentile {slow:,.0f} ms"


def report(
    server: psutil.Process, port: int, size: int, first: int, options: Namespace, lone: float = 0
) -> tuple[Record, float, bool]:
    """With its median, and whether it met the targets."""
    while server.cpu_percent(2) > 5 or any(c.status() == "running" for c in server.children(True)):
        pass  # a server is started before its class
    before = sum(server.cpu_times()[:2])
    record, peak = asyncio.run(measured(server, port, size, first, options))
    clicks = [seconds for some in record.clicks.values() for seconds in some]
    median, slow = np.percentile(clicks, [50, 95])
    lone, busy = lone or median, sum(server.cpu_times()[:2]) - before
    every = len(clicks) + len(record.in_browsers)
    lines = [
        f"{size} visitors{', and a hostile one' * (size > 1 and options.hostile)}",
        f"Clicks: {spread(clicks)}",
        f"Ratios to the lone median: {median / lone:.1f} and {slow / lone:.1f}",
        *(f"  {kind}: {spread(some)}" for kind, some in sorted(record.clicks.items())),
        f"Clicks in browsers: {spread(record.in_browsers)}",
        f"Clicks a second: {every / 60 / options.minutes:.1f}. Frames pushed: {record.frames}",
        f"Checks: {spread(record.checks)}",
        *(f"Runs on {data}: {spread(some)}" for data, some in sorted(record.training.items())),
        f"The server's own process: {1000 * busy / every:.0f} ms on the processor a click",
        f"Peak memory: {peak / 1e9:.2f} GB. Load: {psutil.getloadavg()[0]:.1f}",
        f"Errors: {len(record.errors)} {' '.join(record.errors[:3])}",
    ]
    print(*lines, sep="\n  ", flush=True)
    quick = median <= MOST_RATIO * lone and slow <= MOST_SLOW_RATIO * lone
    return record, median, bool(quick and peak < MOST_BYTES and not record.errors)


@cache
def solo(data: str, model: str, seed: int) -> np.ndarray:
    import gnnviz

    history = gnnviz.train(data, model, seed=seed).history
    return np.array([row["train"]["loss"] for row in history], dtype=np.float32)


def day(folder: Path, options: Namespace) -> bool:
    met, runs, after, faults = True, [], list[int](), list[str]()
    if not (lone := options.lone / 1000):
        with serving(folder, "--lessons") as (server, port, faults):
            alone = Namespace(**vars(options) | {"minutes": min(options.minutes, 1.5)})
            record, lone, _ = report(server, port, 1, 0, alone)
            met, runs = not record.errors, record.runs
    with serving(folder, "--lessons") as (server, port, more):
        for turn, size in enumerate(options.sizes, 1):
            record, _, passed = report(server, port, size, 1000 * turn, options, lone)
            met, runs = met and passed, runs + record.runs
            if len(options.sizes) > 1:
                asyncio.run(asyncio.sleep(15))
                after.append(server.memory_info().rss)
                print(f"  The server's own memory afterwards: {after[-1] / 1e9:.2f} GB")
    print(f"{len(faults + more)} tracebacks in the server's log.", *(faults + more)[:2], flush=True)
    equal = sum(np.array_equal(solo(*run[:3]), run[-1]) for run in runs)
    print(f"{equal} of {len(runs)} runs equal their solo results, in every epoch's loss.")
    repeated = len(after) > 1 and options.sizes[-1] == options.sizes[-2]
    grown = repeated and after[-1] >= MOST_GROWTH * after[-2]
    return met and equal == len(runs) and not (faults or more or grown)


def main() -> bool:
    parser = ArgumentParser(description=__doc__)
    parser.add_argument("sizes", type=int, nargs="*", default=[150], help="of each class")
    parser.add_argument("--minutes", type=float, default=10)
    parser.add_argument("--browsers", type=int, default=3, help="students who use Chromium")
    parser.add_argument("--hostile", action="store_true", help="add the visitor of hostile.py")
    parser.add_argument("--lone", type=float, default=0, metavar="MS", help="an earlier median")
    parser.add_argument("--folder", type=Path, help="keep what is fetched here, for the next time")
    options = parser.parse_args()
    for make in hostile.FILES.values() if options.hostile else ():
        make()  # ahead of the clock
    with TemporaryDirectory() as spare:
        return day(options.folder or Path(spare), options)


if __name__ == "__main__":
    sys.exit(not main())
