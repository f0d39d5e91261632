"""A server that was given a model file."""

import asyncio
from pathlib import Path
from urllib.parse import urlencode

import numpy as np
import pytest

import gnnviz
from benchmarks.visitor import Visitor

EXAMPLE = (Path(__file__).parents[2] / "examples" / "my_model.py").read_text(encoding="utf-8")
CHANGED = EXAMPLE.replace("= 16", "= 17")
LINK = "data=karate&model=mynet&epochs=20&pause=20"


@pytest.fixture
def server(start_server, tmp_path):
    (tmp_path / "my.py").write_text(EXAMPLE, encoding="utf-8")
    (tmp_path / "trap.py").write_text(f"open({str(tmp_path / 'ran')!r}, 'w').close()")
    return start_server("--model-file", str(tmp_path / "my.py"))


def alone(text, seed):
    exec(text, names := {})
    history = gnnviz.train("karate", names["MyNet"], epochs=20, seed=seed).history
    return np.float32([row["train"]["loss"] for row in history])


def drawn(visitor):
    return visitor.view().get("curves", [{}])[0].get("loss", [])


def said(visitor, words):
    return any(words in text.body for text in visitor.shown("text"))


def test_two_visitors_train_it_and_follow_its_saves(visit, tmp_path):
    file, expected = tmp_path / "my.py", [alone(EXAMPLE, 0), alone(EXAMPLE, 1), alone(CHANGED, 0)]

    async def trained(visitor, seed):
        await visitor.open("train", f"{LINK}&seed={seed}")
        await visitor.until(lambda: len(drawn(visitor)) == 21)
        np.testing.assert_array_equal(drawn(visitor), expected[seed])

    async def steps(visitor):
        async with Visitor(visitor.port) as other:
            await asyncio.gather(trained(visitor, 0), trained(other, 1))
            for name in ("trap", "trap.py", "trap:Net", str(tmp_path / "trap.py")):
                further = {"model-file": tmp_path / "trap.py", "pins": f"model:{name}"}
                await other.open("compare", urlencode({"model": name, **further}))
                assert said(other, "Unknown model")
        assert not (tmp_path / "ran").exists()

        await visitor.press("pin")
        file.write_text("\n\ndef broken(:")
        await visitor.until(lambda: said(visitor, "my.py, line 3"))
        np.testing.assert_array_equal(drawn(visitor), expected[0])
        file.write_text(CHANGED, encoding="utf-8")
        await visitor.until(lambda: len(now := drawn(visitor)) == 21 and now[0] != expected[0][0])
        np.testing.assert_array_equal(drawn(visitor), expected[2])
        assert not said(visitor, "line 3")
        await visitor.open("compare", LINK)
        assert "MyNet (version 1)" in str(visitor.view())

    visit(steps)
