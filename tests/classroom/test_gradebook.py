import csv
import io
import shutil
import zipfile

import openpyxl
import pytest

from gnnviz import cli
from gnnviz.lessons.files import lessons
from tests.classroom.conftest import RELEASED
from tests.classroom.test_room import in_the_app, opened

HAL, DAN = "Quiz, step 1: Whom does Hal hear?", "Quiz, step 2: What is Dan's sport?"


@pytest.fixture
def mark(capsys):
    def marked(*arguments):
        cli.main(["mark", *map(str, arguments)])
        printed = capsys.readouterr()
        return list(csv.DictReader(io.StringIO(printed.out))), printed.err

    return marked


def test_handed_in_files_give_the_gradebook_that_the_folder_does(reopen, mark, tmp_path):
    room, visitors = reopen()
    key = opened(room)
    for cookie, name in (("ann", "=1+1"), ("bob", "007\u202e\n")):
        room.join(cookie, name)
        room.vote(cookie, key, 1, "Two")
    room.open_vote(key, 2)
    room.vote("ann", key, 2, "Five")
    (answer := in_the_app(visitors, "bob", 2)).predict("5/2")
    answer.reason = "@SUM(A1)\x07"
    visitors.workspace("bob").answers.save()
    for cookie in ("ann", "bob"):
        (folder := tmp_path / "handed" / cookie).mkdir(parents=True)
        content = visitors.workspace(cookie).answers.hand_in(lessons()[0], b"run")
        (folder / "answers.zip").write_bytes(content)

    (kept, _), (handed, warnings) = mark(tmp_path / "class"), mark(tmp_path / "handed")
    assert [row.pop("source") for row in kept] == ["browser 2", "browser 1"]
    assert [row.pop("source") for row in handed] == ["bob/answers.zip", "ann/answers.zip"]
    assert kept == handed and not warnings
    assert [list(row.values()) for row in kept] == [
        ["007", "2", "1", "1", "Two", "Two", "0", "", "5/2", "5/2", "1", "'@SUM(A1)"],
        ["'=1+1", "1", "0", "1", "Two", "Five", "1", "", "", "", "", ""],
    ]
    mark(tmp_path / "handed", "--out", out := tmp_path / "marks.xlsx")
    page = openpyxl.load_workbook(out).active
    assert [(page[at].value, page[at].data_type) for at in ("A2", "A3", "J2", "C2")] == [
        ("007", "s"),
        ("=1+1", "s"),
        ("5/2", "s"),
        (2, "n"),
    ]


def test_a_forgotten_folder_of_lessons_is_named(reopen, lesson_file, mark, tmp_path):
    room, _ = reopen()
    room.vote("ann", opened(room), 1, "Two")
    assert mark(tmp_path / "class")[1] == ""
    lesson_file.unlink()
    assert "not here: 'Quiz'. To ask and mark those" in mark(tmp_path / "class")[1]


def test_released_edited_and_damaged_files(lesson_file, mark, tmp_path):
    (folder := tmp_path / "handed").mkdir()
    for name in ("answers-v0.zip", "answers-v1.zip"):
        shutil.copy(RELEASED / name, folder)
    header = "lesson,step,question,prediction,reason,found,right\n"
    rows = "Quiz,7,Whom does Hal hear?,All,,All,yes\nGone,1,Why?,So,,So,yes\n"
    (folder / "edited.csv").write_text(header + rows)
    (folder / "cut.zip").write_bytes((RELEASED / "answers-v1.zip").read_bytes()[:99])
    with zipfile.ZipFile(folder / "huge.zip", "w", zipfile.ZIP_DEFLATED) as archive:
        archive.writestr("answers.csv", "0" * 5 * 2**20)
    (ann, old, edited), warnings = mark(folder)
    assert (ann["student"], ann[f"first: {HAL}"], ann[f"final: {HAL}"]) == ("Ann", "Two", "Five")
    assert (ann[f"right: {DAN}"], edited[f"right: {HAL}"]) == ("1", "0")
    assert (old["source"], old["answered"], old["right in the end"]) == ("answers-v0.zip", "2", "1")
    assert "'cut.zip' was left out. It is damaged" in warnings and "more than 4 MB" in warnings
    assert edited["right: Gone, step 1: Why?"] == "1"
    assert "edited.csv" in warnings.partition("could not be checked afresh")[2]


@pytest.mark.parametrize(
    ("arguments", "words"),
    [(["nowhere"], "not a folder"), (["."], "holds no answers"), ([".", "--out", "a.doc"], "xlsx")],
)
def test_refusals(mark, tmp_path, monkeypatch, arguments, words):
    monkeypatch.chdir(tmp_path)
    with pytest.raises(SystemExit, match=words):
        mark(*arguments)
