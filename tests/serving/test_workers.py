import os
import subprocess
import sys
import time
from contextlib import suppress

import psutil
import pytest

from gnnviz import datasets
from gnnviz.cli import main
from gnnviz.cli.serving import _address, _announce
from gnnviz.errors import GnnvizError
from gnnviz.figures.scene import scene_of
from gnnviz.folders import APP
from gnnviz.graphs.spectrum import eigenbasis
from gnnviz.serving.addresses import for_others, own_hosts
from gnnviz.serving.jobs import Lost, Size
from gnnviz.serving.limits import Limits, parsed
from gnnviz.serving.workers import Workers
from tests.session.test_background import wait_until


def holder():
    def hold(gate):
        while not gate.exists():
            time.sleep(0.01)
        return gate.name

    return hold


HOLD = holder()  # local, so that it is sent by value to workers that cannot import the tests


def test_one_visitors_pile_of_work_does_not_stall_the_others(tmp_path):
    workers, gates = Workers(Limits(workers=2)), [tmp_path / name for name in "ab"]
    pile = [workers.submit("Ann", Size.BULK, n, HOLD, gates[0]) for n in range(4)]
    wait_until(pile[0].running)
    assert workers.submit("Bob", Size.LONG, 0, abs, -1).result(60) == 1
    held = workers.submit("Bob", Size.LONG, "held", HOLD, gates[1])
    wait_until(held.running)
    late = workers.submit("Cy", Size.LONG, 1, abs, -2)
    assert [workers.place(job) for job in (*pile, late)] == [0, 2, 3, 4, 1]
    assert workers.submit("Di", Size.QUICK, 2, abs, -3).result(60) == 3

    assert workers.submit("Di", Size.BULK, 3, HOLD, gates[0]) is pile[3]
    workers.withdraw("Ann")
    assert [job.cancelled() for job in pile] == [False, True, True, False]
    doomed = workers.submit("Di", Size.LONG, "die", os._exit, 1)
    gates[0].touch()
    assert (late.result(60), pile[3].result(60)) == (2, "a")
    assert isinstance(doomed.exception(60), Lost)
    gates[1].touch()
    assert held.result(60) == "b"


def test_a_job_past_a_limit_is_stopped_with_a_message():
    def hoard():
        kept = b"x" * 200_000_000
        time.sleep(60)
        return len(kept)

    for limit, call, words in (
        ({"job_seconds": 1}, (time.sleep, 60), "limit of 1 s"),
        ({"job_megabytes": 100}, (hoard,), "limit of 100 MB"),
    ):
        workers = Workers(Limits(**limit))
        with pytest.raises(Lost, match=words):
            workers.submit("Ann", Size.LONG, 0, *call).result(60)
        assert workers.submit("Ann", Size.LONG, 0, abs, -1).result(60) == 1


def test_limits_are_set_by_name_and_are_in_the_manual():
    assert parsed(" Job-Seconds = 5,,runs=9") == Limits(job_seconds=5, runs=9)
    for text, words in (("runs", "no value"), ("rnus=9", "Unknown limit"), ("runs=0", "from 6")):
        with pytest.raises(GnnvizError, match=words):
            parsed(text)
    manual = (APP / "docs" / "serving.md").read_text(encoding="utf-8")
    assert [name for name in Limits.params() if f"`{name}`" not in manual] == []


def test_after_fetch_nothing_slow_is_left(tmp_path, monkeypatch, capsys):
    monkeypatch.setenv("GNNVIZ_CACHE", str(tmp_path))
    monkeypatch.setattr("gnnviz.graphs.disk_cache.WORTH_KEEPING", 0)
    main(["fetch", "Web-Ranking,karate"])
    assert "web-ranking is ready" in capsys.readouterr().out
    for slow in ("gnnviz.figures.scene.layout", "gnnviz.graphs.eigensolvers.lowest_pairs"):
        monkeypatch.setattr(slow, None)
    task = datasets.find("web-ranking").load(None)
    assert len(scene_of(task).points) == len(eigenbasis(task.graph).values) == 500


def test_serving_everyone_prints_the_address(monkeypatch, capsys):
    card = type("Card", (), {"isup": True, "family": 2, "address": "192.0.2.7"})
    loop = type("Loop", (card,), {"address": "127.0.0.1"})
    monkeypatch.setattr("psutil.net_if_stats", lambda: {"lo": loop, "eth0": card})
    monkeypatch.setattr("psutil.net_if_addrs", lambda: {"lo": [loop], "eth0": [card]})
    _announce([_address(host, 8501) for host in own_hosts()])
    assert capsys.readouterr().out == "Give out this address: http://192.0.2.7:8501/\n"
    here, proxied = "http://localhost:8501/gnn/train", "https://example.org/train"
    assert for_others(here, "0.0.0.0", 8501) == "http://192.0.2.7:8501/gnn/train"
    assert for_others(here, "127.0.0.1", 8501) == here
    assert for_others(proxied, "0.0.0.0", 8501) == proxied


def test_workers_end_when_their_server_is_killed():
    server = """
import os
from gnnviz.serving.limits import Limits
from gnnviz.serving.jobs import Size
from gnnviz.serving.workers import Workers
print(Workers(Limits()).submit("Ann", Size.LONG, 0, os.getpid).result(), flush=True)
os._exit(1)
"""
    options = {"stdout": subprocess.PIPE, "stderr": subprocess.DEVNULL}
    with subprocess.Popen([sys.executable, "-c", server], **options) as process:
        worker = psutil.Process(int(process.stdout.readline()))
    with suppress(psutil.NoSuchProcess):
        wait_until(lambda: worker.status() == psutil.STATUS_ZOMBIE)


def test_a_job_that_outlasts_its_place_holds_up_nobody_and_stops_when_unwanted():
    def spin():
        while True:
            pass

    workers = Workers(Limits(workers=2))
    stuck = [workers.submit("Ann", Size.TURN, n, spin) for n in range(3)]
    assert workers.submit("Bob", Size.TURN, 0, abs, -1).result(60) == 1
    wait_until(lambda: stuck[1].overdue)
    assert workers.submit("Bob", Size.TURN, 1, abs, -2).result(60) == 2
    assert [job.running() for job in stuck] == [True, True, False]
    workers.withdraw("Ann")
    assert all(isinstance(job.exception(60), Lost) for job in stuck[:2])


def test_when_the_workers_pass_what_the_server_leaves_the_largest_job_begins_again(
    tmp_path, monkeypatch
):
    def hoard(megabytes, gate):
        with (tmp_path / str(megabytes)).open("a") as tries:
            tries.write("x")
        kept = b"x" * (megabytes << 20)
        HOLD(gate)
        return len(kept) >> 20

    monkeypatch.setattr("gnnviz.serving.watcher.resident_bytes", lambda: 1000 << 20)
    workers, gate = Workers(Limits(job_megabytes=200, total_megabytes=1240)), tmp_path / "gate"
    small = workers.submit("Ann", Size.QUICK, None, hoard, 90, gate)
    large = workers.submit("Bob", Size.PAGE, None, hoard, 130, gate)
    wait_until(lambda: large.tries)
    gate.touch()
    assert (small.result(60), large.result(60)) == (90, 130)
    assert (tmp_path / "90").read_text() == "x"
