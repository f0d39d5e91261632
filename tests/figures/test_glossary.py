"""Every symbol is defined, terms are found, and the manual says what the app says."""

import re
from pathlib import Path
from xml.etree import ElementTree

import pytest

from gnnviz import datasets
from gnnviz.figures import convergence, glossary, molecule
from gnnviz.figures.equations import symbols_of, typeset, written
from gnnviz.figures.fixed_point import with_condition
from gnnviz.figures.tabs import TABS
from gnnviz.models import MODELS
from gnnviz.models.own.spec import OwnSpec
from gnnviz.models.parts.recurrent import FixedPointSpec
from gnnviz.models.parts.trees import TreeSpec
from tests.models.building import built, named
from tests.models.test_tree_models import chain

ROOT = Path(__file__).parents[2]


def variants(spec):
    """With each choice of each setting, since some change the equation."""
    yield spec()
    for key, declared in spec.params().items():
        yield from (spec(**{key: choice}) for choice in declared.choices or ())


def undefined(latex, own):
    return [name for name, symbol in symbols_of(latex, own).items() if not symbol]


@pytest.mark.parametrize("spec", [*MODELS.values(), OwnSpec], ids=[*MODELS, "own"])
def test_every_symbol_of_a_model_is_defined(spec):
    for formula in {each.formula for each in variants(spec)}:
        assert undefined(formula, spec.symbols) == [], formula


@pytest.mark.parametrize("name", MODELS)
def test_every_symbol_of_a_models_steps_is_defined(name):
    spec = MODELS[name]
    graph = chain(3) if issubclass(spec, TreeSpec) else datasets.load("example18").graph
    for changed in variants(spec):
        model = built(name, graph, **changed.values())
        for step in (step for steps in model.workings(graph).values() for step in steps):
            rest = " ".join(
                part for part in written(step.equation, spec.symbols) if isinstance(part, str)
            )
            letters = re.sub(r"[A-Za-z]*[a-z]{2}[A-Za-z'-]*", "", rest)
            assert [letter for letter in letters if letter.isalpha()] == [], step.equation


def test_every_symbol_of_a_lesson_is_defined():
    for file in (ROOT / "assets" / "lessons").glob("*.toml"):
        for maths in re.findall(r"\$(.+?)\$", file.read_text(encoding="utf-8")):
            assert undefined(maths.replace("\\\\", "\\"), None) == [], (file.name, maths)


def test_every_symbol_of_a_tab_is_defined():
    tabs = [tab for page in [*TABS.values(), convergence.CHECK_TABS] for tab in page.values()]
    contraction = TABS["fixed-point"]["contraction"]
    tabs += [
        molecule.TAB,
        *(with_condition(contraction, MODELS[n]()) for n in named(FixedPointSpec)),
    ]
    missing = {tab.equation: undefined(tab.equation, tab.symbols) for tab in tabs if tab.equation}
    assert {equation: names for equation, names in missing.items() if names} == {}


def test_symbols_are_told_apart_by_their_marks():
    latex = r"h'_n = \hat A A \frac{W^c}{\sqrt{d}} + 2 \mathrm{foo}(\xi)"
    own = {"Wᶜ": ("weights", "Its own.")}
    assert list(symbols_of(latex, own)) == ["h′", "n", "Â", "A", "Wᶜ", "d", "foo", "ξ"]
    assert undefined(latex, own) == ["foo", "ξ"]
    groups = ElementTree.fromstring(typeset(latex, own)).findall("{*}g")
    assert [(group.get("data-symbol"), len(group)) for group in groups] == [
        *[("h′", 2), ("n", 1), ("Â", 2), ("A", 1), ("Wᶜ", 2), ("d", 1)]
    ]


def test_plain_text_keeps_its_words():
    parts = written("a = Σᵤ hᵤW, where the solver stopped")
    assert [part.name for part in parts if not isinstance(part, str)] == [*"aΣᵤhᵤW"]
    assert parts[-1] == ", where the solver stopped"
    assert written("SAGE, GCNConv, lin_l") == ["SAGE, GCNConv, lin_l"]


def test_terms_are_marked_once_and_only_in_prose():
    text = "Two Epochs, an epoch, `loss`, $loss$, [loss](x), lossless, a residual connection."
    assert glossary.with_terms(text) == (
        "Two [Epochs](#term-epoch), an epoch, `loss`, $loss$, [loss](x), lossless, "
        "a [residual connection](#term-residual-connection)."
    )


def test_the_manual_agrees():
    text = (ROOT / "docs" / "glossary.md").read_text(encoding="utf-8")
    rows = dict(re.findall(r"^\| \*\*(.+?)\*\* \| (.+?) \|$", text, re.MULTILINE))
    symbols = {name: symbol.meaning for name, symbol in glossary.notation().items()}
    assert rows == glossary.terms() | symbols, "Run: python docs/glossary.py"
