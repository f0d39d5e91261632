"""Brackets, plain sentences and files of word vectors."""

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

import gnnviz
from gnnviz import datasets
from gnnviz.cli import main
from gnnviz.datasets import brackets, vectors
from gnnviz.datasets.bracketing import parse_of
from gnnviz.errors import GnnvizError
from gnnviz.graphs.trees import forest, word_spans

GLOVE = "the 0.5 -1 2e-1\n. . . 9 9 9\n. 1 2 3\nGood 3 0 1\n"


def spelled(parse):
    return brackets.spelled(parse.words, brackets.members_of(parse), parse.parents.index(-1))


@pytest.mark.parametrize(
    "text",
    [
        "((the film) (is good))",
        " ( ( the  film )\r\n\t(is good) )\n",
        "[[the film][is good]]",
        "((((the) film)) ((is good)))",
        "(3 (2 (2 the) (2 film)) (3 (2 is) (3 good)))",
        "( (S (NP (DT the) (NN film)) (VP (VBZ is) (ADJP (JJ good)))))",
        "(ROOT (S (NP the film) (VP is good)))",
    ],
)
def test_every_notation_gives_the_same_tree(text):
    assert spelled(brackets.read(text)) == "((the film) (is good))"


@pytest.mark.parametrize(
    "text", ["(not (very good))", "(I (am OK))", "(3 (good films))", "((a *man) *sings loudly)"]
)
def test_words_are_not_taken_for_labels(text):
    assert spelled(brackets.read(text)) == text


def test_grades_escapes_and_the_no_break_space():
    parse = brackets.read("(3 (1 8\xa01\\/2) (4 (2 -LRB-) (0 \\*)))")
    assert parse == (["8\xa01/2", "(", "*", "", ""], [4, 3, 3, 4, -1], [1, 2, 0, 4, 3])


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("((a b) (c d)", "character 1, .*never closed"),
        ("(a b))", "character 6, .*closes nothing"),
        ("(a b) (c d)", "character 7, .*second root"),
        ("a (b c)", "character 1, .*around all"),
        ("(a ())", "character 4, .*empty"),
        ("(*a *b)", "character 5, .*second head"),
        ("(a " * 5000 + "b" + ")" * 5000, "past the limit of 20,000"),
        ("(a " * 300 + "b" + ")" * 300, "301 words, past the limit of 200"),
    ],
    ids=lambda value: value[:20],
)
def test_faults_are_named_with_their_place(text, message):
    with pytest.raises(GnnvizError, match=message):
        brackets.read(text)


def test_depth_needs_no_recursion():
    assert brackets.read("(" * 9000 + "a" + ")" * 9000).words == ["a"]


@given(st.text(" ()*ab2S\\", max_size=20))
def test_any_text_is_refused_or_survives_being_spelled(text):
    try:
        parse = brackets.read(f"(x {text})")
    except GnnvizError:
        return
    assert brackets.read(spelled(parse))[:2] == parse[:2]


def test_a_plain_sentence_is_bracketed_like_the_training_trees():
    parse, note = parse_of(
        "The plot is not very good but this music was great", datasets.load("toy-sentiment")
    )
    assert (
        spelled(parse) == "(((The plot) (is (not (very good)))) (but ((this music) (was great))))"
    )
    assert "guess" in note


def test_sst_has_its_published_sizes(load_task):
    five, two = load_task("sst"), load_task("sst-binary")
    assert [len(part) for part in five.split.parts().values()] == [8544, 1101, 2210]
    assert [len(part) for part in two.split.parts().values()] == [6920, 872, 1821]
    assert (five.graph.node_count, five.phrase_targets.min()) == (318582 + 41447 + 82600, 0)
    assert (five.graph.degrees.max(), "8\xa01/2" in five.vocabulary) == (3, True)
    assert [word for word in parse_of("It isn't Al's best.", five)[0].words if word] == [
        *("It", "is", "n't", "Al", "'s", "best", ".")
    ]


def test_both_of_sicks_parses_hold_the_same_words_in_order(load_task):
    headed = load_task("sick")
    binary = headed.parses["constituency"]
    assert [len(part) for part in headed.split.parts().values()] == [4500, 500, 4927]
    assert (headed.values[0], headed.graph_names) == (4.5, binary.graph_names)
    shape, (firsts, lasts) = forest(binary.graph), word_spans(binary.graph)
    left, right = shape.siblings.reshape(-1, 2).T
    np.testing.assert_array_equal(lasts[left] + 1, firsts[right])
    assert spelled(parse_of("A man is playing a guitar", headed)[0]).count("*playing") == 1

    table = dict(
        zip(headed.vocabulary, vectors.vectors_for("sick-glove", headed.vocabulary), strict=True)
    )
    man, woman = (table[word] / np.linalg.norm(table[word]) for word in ("man", "woman"))
    assert man @ woman == pytest.approx(0.74, abs=0.01)


@pytest.fixture
def given_vectors(tmp_path, monkeypatch):
    def offer(text):
        (path := tmp_path / "vectors.txt").write_bytes(text.encode())
        monkeypatch.setenv(vectors.GIVEN, str(path))
        return path

    return offer


@pytest.mark.parametrize(
    "text",
    [
        GLOVE,
        "\ufeff" + GLOVE.replace("\n", " \r\n\r\n"),
        "4 3\n" + GLOVE,
        "My vectors\n" + GLOVE.replace("the ", "the\t"),
        "the\t0.5\t-1\t0.2\n.\t1\t2\t3\ngood\t3\t0\t1",
        "word;0;1;2\nthe;0,5;-1;0,2\n.;1;2;3\nGOOD;3;0;1",
        'the,0.5,-1,0.2\n",",7,7,7\n".",1,2,3\ngood,3,0,1',
    ],
)
def test_vectors_read_alike_however_they_were_saved(given_vectors, text):
    given_vectors(text)
    table = vectors.vectors_for("given", ("good", "lost", "the", "."))
    expected = [[3, 0, 1], [0, 0, 0], [0.5, -1, 0.2], [1, 2, 3]]
    np.testing.assert_allclose(table / table[0, 2], expected, rtol=1e-6)


@pytest.mark.parametrize(
    ("text", "message"),
    [
        (GLOVE + "lost 1 2\n", "vectors.txt: Line 5: 'lost' is not followed by 3 numbers"),
        ("lost 1 nan 2\n" + GLOVE, "Line 1: 'lost' is not followed by 3 numbers, as on line 2"),
        ("PK\3\4\n" * 99, "unpacked UTF-8 text file"),
        ("other 1 2 3\n", "no usable vector for any word"),
    ],
    ids=range(4),
)
def test_faulty_vectors_are_refused(given_vectors, text, message):
    given_vectors(text)
    with pytest.raises(GnnvizError, match=message):
        vectors.vectors_for("given", ("good", "lost"))


def test_the_command_trains_on_the_vectors_that_it_is_given(given_vectors, capsys):
    arguments = ["train", "--data", "toy-sentiment", "--model", "lstm", "--epochs", "1", "--json"]
    main([*arguments, "--vectors", str(given_vectors(GLOVE)), "--subset", "25"])
    assert '"model.vectors": "given"' in capsys.readouterr().out
    with pytest.raises(SystemExit, match="neither a file nor a model"):
        main([*arguments, "--vectors", "data/missing.txt"])


def test_without_the_flag_no_setting_can_name_vectors(monkeypatch):
    monkeypatch.delenv(vectors.GIVEN, raising=False)
    with pytest.raises(GnnvizError, match="Start gnnviz with --vectors"):
        gnnviz.train("toy-sentiment", "lstm", params={"vectors": "given"})


def test_minilm_knows_which_words_are_alike(unavailable):
    try:
        good, great, table, rare = vectors.vectors_for(
            "minilm", ("good", "great", "table", "unfunny")
        )
    except GnnvizError as error:
        unavailable(str(error))
    assert (good @ great > 2 * abs(good @ table), rare.any()) == (True, True)
