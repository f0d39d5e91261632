"""How much one visitor may ask of the server."""

import os
from dataclasses import dataclass
from functools import cache

from gnnviz.errors import GnnvizError
from gnnviz.params import Settings, param, quoted

VARIABLE = "GNNVIZ_LIMITS"  # as in "runs=4,workers=3". --limit adds to it.


@dataclass(frozen=True)
class Limits(Settings):
    runs: int = param(8, "Runs kept for each visitor, pinned ones included.", low=6, high=100)
    run_megabytes: int = param(1000, "Memory for each visitor's runs.", low=10, high=10**6)
    all_runs_megabytes: int = param(1500, "Memory for everyone's runs.", low=10, high=10**6)
    file_megabytes: int = param(
        200, "Size of an upload, or of a table to download.", low=1, high=512
    )
    sweep_runs: int = param(100, "Runs in one sweep.", low=1, high=400)
    job_seconds: int = param(900, "Time for one job in a worker.", low=1, high=10**6)
    job_megabytes: int = param(2000, "Memory for one worker.", low=100, high=10**6)
    total_megabytes: int = param(3100, "Memory for server and workers.", low=100, high=10**6)
    workers: int = param(
        min(4, max(2, (os.cpu_count() or 1) - 1)), "Long jobs at a time.", low=1, high=64
    )
    run_minutes: float = param(30.0, "How long runs outlive a closed tab.", low=0, high=10**5)
    graph_hours: float = param(12.0, "How long the rest of the work does.", low=0, high=10**4)
    visitors: int = param(300, "Browsers whose work is kept.", low=1, high=10**5)


@cache
def limits() -> Limits:
    return parsed(os.environ.get(VARIABLE, ""))


def parsed(text: str) -> Limits:
    given = {}
    for entry in filter(str.strip, text.split(",")):
        name, equals, value = entry.partition("=")
        given[name] = value
        if not equals:
            raise GnnvizError(f"The limit {quoted(entry)} has no value. Write it as runs=10.")
    return Limits().updated(given, "limit")
