"""The command's output, when it goes to a file or to another program."""

import io
import json
import os
import subprocess
import sys
from contextlib import redirect_stderr, redirect_stdout, suppress

import pytest

from gnnviz.cli import main
from gnnviz.sweeps import papers


@pytest.fixture(autouse=True)
def edges(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "edges.csv").write_text("source,target,权重\na,b,x\nb,c,y\n", encoding="utf-8")


def through_cp1252(command):
    """What a pipe on Windows receives, read as UTF-8."""
    pipe = io.TextIOWrapper(io.BytesIO(), encoding="cp1252")
    with redirect_stdout(pipe), redirect_stderr(pipe), suppress(SystemExit):
        main(command.split())
    pipe.flush()
    return pipe.buffer.getvalue().decode()


@pytest.mark.parametrize(
    ("command", "words"),
    [("list", "karate"), ("train --help", "rprop"), ("info edges.csv", "权重")],
)
def test_text_is_utf8_whatever_the_code_page(command, words):
    assert words in through_cp1252(command)


def test_json_keeps_its_letters():
    assert "权重" in str(json.loads(through_cp1252("info edges.csv --json")))


def test_redirected_markdown_keeps_its_signs(monkeypatch):
    figure = papers.Figure("kipf", "mlp", ("karate",), 200, settings={"epochs": 1}, seeds=1)
    monkeypatch.setattr(papers, "FIGURES", [figure])
    assert "± 0.0 | 200.0 | **−" in through_cp1252("reproduce kipf --jobs 1")


@pytest.fixture
def deserted():
    """A pipe whose reader has left."""
    reading, writing = os.pipe()
    os.close(reading)
    with os.fdopen(writing, "w") as pipe:
        yield pipe


@pytest.mark.parametrize("command", ["list", "list --json", "--version", "info edges.csv --json"])
def test_a_command_stops_when_its_reader_has_left(command, deserted):
    with redirect_stdout(deserted), pytest.raises(SystemExit, match=r"^1$"):
        main(command.split())


def test_nothing_is_said_of_it_even_as_python_exits(deserted):
    command = [sys.executable, "-m", "gnnviz", "info", "edges.csv"]
    ended = subprocess.run(command, stdout=deserted, stderr=subprocess.PIPE, text=True)
    assert (ended.returncode, ended.stderr) == (1, "")
