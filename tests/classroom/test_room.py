"""Votes, and what a class's folder keeps."""

import os
import shutil
import sqlite3
from contextlib import closing

import pytest
from hypothesis import given
from hypothesis import strategies as st

from gnnviz import datasets
from gnnviz.classroom import kept_graphs, screens, store
from gnnviz.classroom.bars import MOST_NUMBERS, bars
from gnnviz.classroom.room import Room, TooLate
from gnnviz.cli import serving
from gnnviz.datasets import stored
from gnnviz.errors import GnnvizError
from gnnviz.lessons.files import lessons
from gnnviz.lessons.outcome import outcome
from gnnviz.session.visitors import Visitors
from gnnviz.ui import launch, state
from tests.classroom.conftest import RELEASED


def opened(room, step=1):
    room.go("quiz", step)
    room.open_vote(key := room.now.position.key, 1)
    return key


def counts(room):
    return {bar["label"]: bar["counts"] for bar in screens.for_projector(room, ())["bars"]}


def in_the_app(visitors, cookie, step=1):
    quiz = lessons()[0]["quiz"]
    return visitors.workspace(cookie).answers.to(quiz, quiz.steps[step - 1])


def test_vote_discuss_vote_again_and_let_the_experiment_answer(reopen):
    room, visitors = reopen()
    key = opened(room)
    for cookie, choice in [("ann", "All"), ("ann", "Two"), ("bob", "Two"), ("bob", "Two")]:
        room.vote(cookie, key, 1, choice)
    assert counts(room) == {"Two": (), "Five": (), "All": ()}  # until the lecturer shows them
    room.close_vote(key)
    room.vote("bob", key, 1, "Two")  # its reply was lost
    with pytest.raises(TooLate):
        room.vote("bob", key, 1, "Five")
    room.open_vote(key, 2)
    with pytest.raises(TooLate):
        room.vote("cy", key, 1, "Five")
    room.vote("ann", key, 2, "Five")
    room.show_bars(key, 2, True)
    assert counts(room) == {"Two": (0,), "Five": (1,), "All": (0,)}
    assert "hears" not in str(screens.for_student(room.now, room.students.find("ann")))

    room.reveal(key)
    room, visitors = reopen()
    assert counts(room) == {"Two": (2, 0), "Five": (0, 1), "All": (0, 0)}
    ann, bob = (screens.for_student(room.now, room.students.find(c)) for c in ("ann", "bob"))
    assert ann["verdict"]["right"] and "He hears 5." in ann["result"]["explanation"]
    assert bob["verdict"] == {"right": False, "reply": "<p>Count again.</p>\n"}
    (answer := in_the_app(visitors, "bob")).predict("Five")  # now that everyone knows
    assert (answer.prediction, in_the_app(visitors, "ann").first) == ("Two", "Two")

    room.ask_afresh(key)
    room.open_vote(key, 1)
    room.vote("bob", key, 3, "Five")
    assert room.votes(room.now) == [["Five"]]
    assert (answer.prediction, answer.votes) == ("Two", {1: "Two", 3: "Five"})


def test_a_vote_that_is_refused_or_cannot_be_saved_is_not_counted(reopen):
    room, visitors = reopen()
    key = opened(room, 2)
    with pytest.raises(GnnvizError, match="Type a number"):
        room.vote("ann", key, 1, "Ann is great")
    room.vote("ann", key, 1, "5/2")
    room.store.read("PRAGMA query_only = ON")
    with pytest.raises(store.NotSaved):
        room.vote("ann", key, 1, "3")
    assert room.votes(room.now) == [["5/2"]] and in_the_app(visitors, "ann", 2).first == "5/2"
    visitors.workspace("ann").graphs.take(datasets.load("karate"), "Mine")
    assert "could not save" in visitors.workspace("ann").graphs.unsaved
    room.store.read("PRAGMA query_only = OFF")
    key = opened(room, 1)
    with pytest.raises(GnnvizError, match="Choose one"):
        room.vote("ann", key, 1, "Six")
    room.go("quiz", 2)
    assert not room.now.poll.open  # leaving it closed it


def test_numbers_are_grouped_by_their_value_and_none_is_lost(lesson_file):
    step = lessons()[0]["quiz"].steps[1]
    found = outcome(step)
    shown = bars(step, [["3", "2,5", "5/2", "-1"], ["250%", "2.505"]], found)
    assert shown == [("−1", (1, 0), False), ("2.5", (2, 2), True), ("3", (1, 0), False)]

    @given(st.lists(st.lists(st.floats(-1e9, 1e9).map(str)), max_size=2), st.booleans())
    def holds(rounds, revealed):
        shown = bars(step, rounds, found if revealed else None)
        assert len(shown) <= MOST_NUMBERS + 2
        for place, votes in enumerate(rounds):
            assert sum(bar.counts[place] for bar in shown) == len(votes)

    holds()


def test_a_number_that_is_typed_digit_by_digit_is_one_answer(reopen):
    answer = in_the_app(reopen()[1], "ann", 2)
    for typed in ("1", None, "1/2", None, "1", None, "2", "2.5"):
        answer.predict(typed)
    assert (answer.first, answer.prediction) == ("1/2", "2.5")


def test_the_class_stays_at_its_question_when_the_lesson_is_edited(reopen, lesson_file):
    room, _ = reopen()
    key = opened(room)
    assert "&lt;script&gt;" in (text := screens.for_student(room.now, None)["step"]["text"])
    assert "<svg" in text and "#term" not in text
    room.vote("ann", key, 1, "Two")
    room.reveal(key)
    added = '[[step]]\ntitle = "New"\nlink = "/network?data=friends"\ntext = "Hi."\n[[step]]'
    mended = lesson_file.read_text().replace("[[step]]", added, 1).replace("He hears", "Now")
    lesson_file.write_text(mended)
    os.utime(lesson_file, (1, 1))
    room.refresh()
    assert (room.now.position.step, room.now.poll.outcome.explanation) == (2, "Now 5.")
    lesson_file.unlink()
    room, visitors = reopen()
    assert room.now.step is None
    assert b"Whom does Hal hear?,Two" in visitors.workspace("ann").answers.hand_in({}, None)


def test_graphs_come_back_and_one_that_does_not_fit_is_told_of(reopen, monkeypatch):
    graphs, karate = reopen()[1].workspace("ann").graphs, datasets.load("karate")
    graphs.edit("drawn", datasets.load("friends"), "Drawn")
    first = graphs.edit("drawn", karate, "Drawn")
    graphs.take(datasets.load("example18"), "Loaded")
    graphs.choose(first)
    graphs.rename(first, "Club")
    visitors = reopen()[1]
    graphs = visitors.workspace("ann").graphs
    assert [(k.name, k.edited) for k in graphs.all()] == [("Loaded", False), ("Club", True)]
    assert stored.digest(graphs.current.task) == stored.digest(karate)
    assert not visitors.workspace("bob").graphs.all() and not graphs.unsaved
    monkeypatch.setattr(kept_graphs, "MOST_FOLDER_MEGABYTES", 0)
    graphs.take(datasets.load("friends"), "More")
    assert "no room for “More”" in graphs.unsaved


def test_a_deleted_student_leaves_no_trace_in_the_folder(reopen, tmp_path):
    def on_the_disk():
        return b"".join(file.read_bytes() for file in (tmp_path / "class").iterdir())

    room, visitors = reopen()
    room.join("the-cookie", "Zebedee")
    room.vote("the-cookie", key := opened(room), 1, "Two")
    room.vote("bob", key, 1, "All")
    visitors.workspace("the-cookie").graphs.take(datasets.load("karate"), "Zebedee's graph")
    assert b"Zebedee" in on_the_disk() and b"the-cookie" not in on_the_disk()
    room.students.delete(1)
    assert b"Zebedee" not in on_the_disk()
    assert room.votes(room.now) == [["All"]]


def test_a_folder_of_version_1_opens(reopen, tmp_path):
    (tmp_path / "class").mkdir()
    shutil.copy(RELEASED / "class-v1.sqlite", tmp_path / "class" / store.FILE)
    room, visitors = reopen()
    assert counts(room) == {"Two": (1, 0), "Five": (0, 1), "All": (1, 0)}
    work, answer = visitors.workspace("ann"), in_the_app(visitors, "ann")
    assert (answer.first, answer.prediction, answer.right) == ("Two", "Five", True)
    assert (work.answers.name, in_the_app(visitors, "ann", 2).reason) == ("Ann", "The mean")
    assert (work.graphs.current.name, work.own.graph.node_count) == ("Mine", 8)


def test_folders_that_cannot_be_used_are_refused(reopen, tmp_path):
    def refusal(folder):
        with pytest.raises(GnnvizError) as raised:
            Room(folder, Visitors())
        return str(raised.value)

    reopen()
    assert "Another gnnviz" in refusal(tmp_path / "class")
    (tmp_path / store.FILE).write_text("Not a database, though long enough to pass for one." * 9)
    assert "Choose another folder" in refusal(tmp_path)
    assert "Choose another folder" in refusal(tmp_path / store.FILE)
    (tmp_path / "newer").mkdir()
    with closing(sqlite3.connect(tmp_path / "newer" / store.FILE)) as newer:
        newer.execute(f"PRAGMA user_version = {store.VERSION + 1}")
    assert "Upgrade gnnviz" in refusal(tmp_path / "newer")


def test_the_command_prints_both_addresses(tmp_path, monkeypatch, capsys):
    monkeypatch.setattr(launch, "VISITORS", Visitors())
    monkeypatch.setattr(state, "room", None)
    monkeypatch.setenv("STREAMLIT_SERVER_BASE_URL_PATH", "gnn")
    serving._hold_class(str(tmp_path), "0.0.0.0", ["192.0.2.7"], 8501)  # which are only printed
    with closing(state.room.store):
        assert capsys.readouterr().out.splitlines()[1:] == [
            f"  http://127.0.0.1:8501/gnn/class/lecturer#{state.room.secret}",
            "Give out this address: http://192.0.2.7:8501/gnn/class",
        ]
        assert state.room.addresses == ["http://192.0.2.7:8501/gnn/class"]
