"""300 students vote at the same moment, twice: python -m benchmarks.votes [STUDENTS]

Each sends every vote a second time, as a page does whose reply was lost. The server is then killed.
"""

import asyncio
import sqlite3
import sys
import time
from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from contextlib import AsyncExitStack, closing
from pathlib import Path
from statistics import median
from tempfile import TemporaryDirectory

import psutil

from benchmarks.server import kill, logged, running
from benchmarks.voter import Lecturer, Voter
from gnnviz.classroom.store import FILE

MOST_SECONDS = 10


async def lecture(server: psutil.Process, port: int, log: str, students: int) -> bool:
    asyncio.get_running_loop().set_default_executor(ThreadPoolExecutor(students))
    lecturer, met = Lecturer(port, log), True
    await lecturer.steer("go", lesson="network", step=4)

    async def take_part(voter: Voter, round: int, choice: int) -> None:
        await voter.until_open(round)
        await voter.vote(choice)
        await voter.vote(choice)

    async with AsyncExitStack() as hall:
        joining = (hall.enter_async_context(Voter(port)) for _ in range(students))
        voters = await asyncio.gather(*joining)
        for round in (1, 2):
            choices = [number * round % 7 % 3 for number in range(students)]
            began, used = time.perf_counter(), sum(server.cpu_times()[:2])
            await lecturer.steer("open", round=round)
            await asyncio.gather(*map(take_part, voters, [round] * students, choices))
            seconds, used = time.perf_counter() - began, sum(server.cpu_times()[:2]) - used
            await lecturer.steer("close")
            screen = await lecturer.steer("bars", round=round, shown=True)
            counted = {place: bar["counts"][-1] for place, bar in enumerate(screen["bars"])}
            exact = +Counter(counted) == Counter(choices)
            wait = median(voter.responses[-2] for voter in voters)
            print(
                f"Round {round}: {sum(counted.values())} of {students} votes counted"
                f"{'' if exact else ', WRONGLY'}, {seconds:.1f} s from opening to the last reply. "
                f"Median wait {wait:.2f} s; {used:.1f} s of the server's processor."
            )
            met &= exact and seconds <= MOST_SECONDS
    return met


def main() -> None:
    students = int(sys.argv[1]) if sys.argv[1:] else 300
    with TemporaryDirectory() as name:
        with running(folder := Path(name), "--classroom", "class") as (server, port):
            met = asyncio.run(lecture(server, port, logged(folder), students))
            kill(server)
        with closing(sqlite3.connect(folder / "class" / FILE)) as kept:
            (votes,) = kept.execute("SELECT count(*) FROM answers, json_each(votes)").fetchone()
    print(f"After the server was killed, its folder held {votes} of {2 * students} votes.")
    sys.exit(not (met and votes == 2 * students))


if __name__ == "__main__":
    main()
