from pathlib import Path

import pytest

from gnnviz.classroom.room import Room
from gnnviz.lessons import files
from gnnviz.session.visitors import Visitors

RELEASED = Path(__file__).parents[1] / "released"


@pytest.fixture
def lesson_file(tmp_path, monkeypatch):
    """The lesson `quiz`: a choice, a number, and a step that is only read."""
    (folder := tmp_path / "lessons").mkdir()
    (file := folder / "quiz.toml").write_bytes((RELEASED / "class-v1-quiz.toml").read_bytes())
    monkeypatch.setenv(files.VARIABLE, str(folder))
    return file


@pytest.fixture
def reopen(tmp_path, lesson_file):
    """Each call is a new server on the same folder, and gives its room and its visitors."""
    rooms = []

    def opened():
        if rooms:
            rooms.pop().store.close()
        rooms.append(Room(tmp_path / "class", visitors := Visitors()))
        return rooms[0], visitors

    yield opened
    for room in rooms:
        room.store.close()
