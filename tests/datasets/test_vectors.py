"""Each source of word vectors, from its name to a trained model."""

import json

import pytest

import gnnviz
from gnnviz.cli import main
from gnnviz.datasets import vectors
from gnnviz.datasets.downloaded import download
from gnnviz.errors import GnnvizError


def trained_with(kind):
    return gnnviz.train("toy-sentiment", "lstm", params={"vectors": kind}, epochs=1, subset=25)


def by_command(source, capsys):
    flags = "--data toy-sentiment --model lstm --epochs 1 --subset 25 --json"
    main(["train", *flags.split(), "--vectors", str(source)])
    return json.loads(capsys.readouterr().out)


@pytest.fixture(autouse=True)
def nothing_given(monkeypatch):
    """Also puts the variable back, since --vectors sets it."""
    monkeypatch.setenv(vectors.GIVEN, "")


def test_minilm_trains_alike_as_a_setting_and_by_its_name(unavailable, capsys):
    try:
        result = trained_with("minilm")
    except GnnvizError as error:
        unavailable(str(error))
    assert result.test != trained_with("learned").test
    vectors._table.cache_clear()
    assert by_command(vectors.MINILM, capsys)["test"] == result.test


def test_sicks_glove_trains_as_the_same_vectors_do_from_a_file(unavailable, tmp_path, capsys):
    try:
        download.fetch("sick-glove")
    except GnnvizError as error:
        unavailable(str(error))
    result, words = trained_with("sick-glove"), gnnviz.datasets.load("toy-sentiment").vocabulary
    rows = zip(words, vectors.vectors_for("sick-glove", words), strict=True)
    lines = (" ".join([word, *map(str, row)]) for word, row in rows if row.any())
    (file := tmp_path / "glove.txt").write_text("\n".join(lines))
    assert result.test != trained_with("learned").test
    assert by_command(file, capsys)["test"] == pytest.approx(result.test, rel=1e-4)
