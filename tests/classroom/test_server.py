"""The real server with --classroom, asked as its pages ask it."""

import asyncio
import csv
import io
import json
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from http.client import HTTPConnection, HTTPException
from itertools import count

import pytest

from benchmarks.server import kill, logged, running
from benchmarks.visitor import Visitor
from benchmarks.voter import Client, Lecturer, Refused, Voter
from gnnviz.classroom.api import LECTURER_COOKIE
from tests.app.test_pages import texts
from tests.conftest import PATIENCE_SECONDS


def serving(folder):
    return running(folder, "--classroom", "class", patience=PATIENCE_SECONDS)


def ask(client, name, sent=None):
    return json.loads(client.fetch(name, sent))


def status(client, name, sent=None):
    with pytest.raises(Refused) as raised:
        client.fetch(name, sent)
    return raised.value.status


def response_to(port, method, path, body=None, **headers):
    connection = HTTPConnection("127.0.0.1", port)
    connection.request(method, path, body, {k.replace("_", "-"): v for k, v in headers.items()})
    return connection.getresponse()


def open_vote(lecturer, lesson, step):
    screen = ask(lecturer, "steer", {"action": "go", "lesson": lesson, "step": step})
    ask(lecturer, "steer", {"action": "open", "key": screen["step"]["key"], "round": 1})
    return screen["step"]["key"], [choice for choice, _ in screen["step"]["choices"]]


@pytest.fixture(scope="module")
def lecturer(tmp_path_factory):
    with serving(folder := tmp_path_factory.mktemp("class")) as (_, port):
        yield Lecturer(port, logged(folder))
        assert "Traceback" not in logged(folder)


def test_only_the_secret_steers_or_reads_and_the_projector_has_no_name(lecturer):
    port, (key, choices) = lecturer.port, open_vote(lecturer, "network", 5)
    ann, bob = Voter(port), Voter(port)
    ask(ann, "join", {"name": "Zebedee"})
    ask(ann, "vote", {"key": key, "round": 1, "answer": choices[0]})
    guesses = ("", lecturer.secret[:-1], lecturer.secret + "0", ann.cookie)
    for other in (
        ann,
        Client(port, ""),
        *(Client(port, f"{LECTURER_COOKIE}={g}") for g in guesses),
    ):
        for name in ("screen", "names", "gradebook.csv", "gradebook.xlsx", "qr.svg"):
            assert status(other, name) == 403
        assert status(other, "steer", {"action": "close", "key": key}) == 403
    assert {status(bob, "enter", {"secret": guess}) for guess in (*guesses, None, "é")} == {403}
    assert ask(bob, "state")["poll"]["open"]
    assert ask(bob, "state")["votes"] == [None, None] and b"Zebedee" not in bob.fetch("state")
    assert choices[0].encode() not in bob.fetch("answers.zip")
    assert choices[0].encode() in ann.fetch("answers.zip")

    screen = lecturer.fetch("steer", {"action": "reveal", "key": key}).decode()
    assert [word for word in ("Zebedee", lecturer.secret, ann.cookie) if word in screen] == []
    assert b"Zebedee" in lecturer.fetch("names") and b"Zebedee" in lecturer.fetch("gradebook.csv")
    private = {"action": "address", "address": f"http://127.0.0.1/class/lecturer#{lecturer.secret}"}
    assert status(lecturer, "steer", private) == 400
    # As a form on another site would send it.
    sent, cookie = (
        json.dumps({"action": "show", "view": "join"}),
        f"{LECTURER_COOKIE}={lecturer.secret}",
    )
    posted = response_to(
        port, "POST", "/class/api/steer", sent, Cookie=cookie, Content_Type="text/plain"
    )
    assert posted.status == 400


def test_bad_requests_get_a_sentence_and_the_cookie_outlives_the_browser(lecturer):
    key, _ = open_vote(lecturer, "network", 2)
    voter, vote = Voter(lecturer.port), {"key": key, "round": 1}
    for sent in ([], {}, vote | {"answer": 3}, vote | {"answer": "\ud800"}, {"a": "a" * 20_000}):
        assert status(voter, "vote", sent) == 400
    assert status(voter, "vote", vote | {"round": 10**30, "answer": "3"}) == 409
    assert status(Client(lecturer.port, ""), "vote", vote | {"answer": "3"}) == 403
    assert status(lecturer, "steer", {"action": "go", "lesson": "network", "step": 99}) == 400
    assert ask(voter, "join", {"name": "\ud800" + "a" * 5000})["name"] == "a" * 60
    for path in ("/class", "/lessons"):
        cookie = response_to(lecturer.port, "GET", path, Cookie="gnnviz_visitor=old")
        assert "=old;" in cookie.headers["Set-Cookie"] and "Max-Age" in cookie.headers["Set-Cookie"]


def test_300_votes_at_once_are_each_counted_once(lecturer):
    key, choices = open_vote(lecturer, "network", 4)
    voters = [Voter(lecturer.port) for _ in range(300)]

    def send(number):
        voters[number].fetch("vote", {"key": key, "round": 1, "answer": choices[number % 5 % 3]})

    with ThreadPoolExecutor(50) as hall:
        list(hall.map(send, sorted([*range(300), *range(0, 300, 3)])))  # some are sent twice
    screen = ask(lecturer, "steer", {"action": "bars", "key": key, "round": 1, "shown": True})
    assert [bar["counts"] for bar in screen["bars"]] == [[120], [120], [60]]


def test_a_simulated_voter_follows_the_lecturer(lecturer):
    async def played():
        async with Voter(lecturer.port) as voter:
            await lecturer.steer("go", lesson="network", step=6)
            await lecturer.steer("open", round=1)
            while (voter.state["step"] or {}).get("number") != 6:
                await asyncio.sleep(0.01)
            await voter.until_open(1)
            await voter.vote(0)
            return await lecturer.steer("close")

    with ThreadPoolExecutor(1) as thread:  # Playwright may have a loop on this one
        screen = thread.submit(asyncio.run, asyncio.wait_for(played(), PATIENCE_SECONDS)).result()
    assert (screen["counts"], screen["present"]) == ([1], 1)


def test_a_killed_server_has_every_vote_that_it_acknowledged(tmp_path):
    acknowledged, numbers = [], count()
    with serving(tmp_path) as (server, port):
        key, _ = open_vote(before := Lecturer(port, logged(tmp_path)), "network", 2)

        def keep_voting(_):
            with suppress(OSError, HTTPException):
                for number in numbers:
                    Voter(port).fetch("vote", {"key": key, "round": 1, "answer": str(number)})
                    acknowledged.append(str(number))
                    if number == 100:
                        kill(server)

        with ThreadPoolExecutor(10) as hall:
            list(hall.map(keep_voting, range(10)))
    with serving(tmp_path) as (_, port):
        after = Lecturer(port, logged(tmp_path))
        _, *rows = csv.reader(io.StringIO(after.fetch("gradebook.csv").decode()))
        kept = [row[6] for row in rows]
        assert "100" in acknowledged and set(acknowledged) <= set(kept)
        assert ask(after, "screen")["counts"] == [len(set(kept))]
        assert after.secret == before.secret and ask(after, "screen")["poll"]["open"]


def test_a_browser_without_a_cookie_is_told_what_is_not_kept(server):
    async def shown(cookie):
        (visitor := Visitor(int(server.rpartition(":")[2]))).cookie = cookie
        async with visitor:
            await visitor.open("lessons")
            return str(texts(visitor))

    with ThreadPoolExecutor(1) as thread:
        without, given = thread.map(asyncio.run, [shown(""), shown("a")])
    assert "keeps no cookie" in without and "keeps no cookie" not in given
