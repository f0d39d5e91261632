"""All that can be told of a teacher's step without training anything."""

import ast
from collections.abc import Collection
from contextlib import suppress
from dataclasses import replace
from typing import Any, get_args, get_type_hints

from gnnviz import datasets, link, models
from gnnviz.datasets import linked
from gnnviz.errors import GnnvizError
from gnnviz.figures.tabs import TABS
from gnnviz.lessons.measures import Measures
from gnnviz.lessons.outcome import FUNCTIONS, SIDES, evaluator_of, figures
from gnnviz.lessons.steps import Place, Step
from gnnviz.models.parts.recurrent import FixedPointSpec
from gnnviz.models.parts.spec import ModelSpec
from gnnviz.models.parts.trees import TreeSpec
from gnnviz.params import quoted
from gnnviz.training.experiment import Experiment

SCORES = (
    "loss",
    "accuracy",
    "f1",
    "mse",
    "relative_error",
    "pearson",
    "spearman",
    "auc",
    "average_precision",
)
_OF_THE_DATA = ("data", "graph", "seed", "split", "fold", "subset")
_NEEDS: dict[str, type[ModelSpec]] = {
    "fixed-point": FixedPointSpec,
    "trees": TreeSpec,
}


def proofread(step: Step) -> Step:
    """The step with the data and the models that its pages would show. Raises for a fault."""
    for expression, form in figures(step):
        _check_expression(expression)
        _check_format(form)
    before, after = _as_shown(step.before), _as_shown(step.after)
    unnamed = [place for place in (before, after) if not place.get("model")]
    return replace(step, before=before, after=after, models=_suiting(unnamed) if unnamed else ())


def _as_shown(place: Place) -> Place:
    """An address may name a model or data for which its page shows a stand-in."""
    given = link.Link.of(dict(place.query))
    if given.problems:
        raise GnnvizError(given.problems[0])
    if given.view:  # which may be left over from the other link's page
        _among("view", given.view, {name: None for tabs in TABS.values() for name in tabs})
    if given.data == link.OWN:
        if not place.lacks_its_graph:
            linked.task_of(given.graph)
    elif not datasets.find(given.data).sentences and place.page == "trees":
        spare = next(name for name, found in datasets.DATASETS.items() if found.sentences)
        place = replace(place, query=tuple((dict(place.query) | {"data": spare}).items()))
    if not place.get("model"):
        return place
    if fault := _fault(place, place.get("model")):
        raise GnnvizError(fault)
    if issubclass(models.find(place.get("model")), _needs(place)):
        return place
    dropped = given.settings.keys() - _OF_THE_DATA  # they were the other model's
    return replace(place, query=tuple(pair for pair in place.query if pair[0] not in dropped))


def _suiting(places: list[Place]) -> tuple[str, ...]:
    def can_show(place: Place, spec: type[ModelSpec]) -> bool:
        data = place.get("data")
        trees = place.page == "trees" or (data != link.OWN and datasets.find(data).sentences)
        return issubclass(spec, _needs(place)) and (trees or not issubclass(spec, TreeSpec))

    faults = {
        name: next(filter(None, (_fault(place, name) for place in places)), "")
        for name in (link.FIRST_MODEL, *models.MODELS)
        if all(can_show(place, models.MODELS[name]) for place in places)
    }
    if suiting := tuple(name for name, fault in faults.items() if not fault):
        return suiting
    raise GnnvizError(next(iter(faults.values()), "No model suits both pages. Name one in each."))


def _needs(place: Place) -> type[ModelSpec]:
    return _NEEDS.get(place.page, ModelSpec)


def _fault(place: Place, model: str) -> str:
    given = link.Link.of(dict(place.query))
    return next(iter(Experiment.from_link(link.OWN, model, given.settings, None)[1]), "")


def _check_expression(expression: str) -> None:
    try:
        _kind_of(ast.parse(expression.strip(), mode="eval").body)
    except (SyntaxError, GnnvizError) as error:
        reason = f"{error.msg}." if isinstance(error, SyntaxError) else error
        raise GnnvizError(f"In {quoted(expression)}: {reason}") from None


def _kind_of(node: ast.expr) -> Any:
    """The type of an expression's value, as far as the measures declare it."""
    if type(node) not in evaluator_of({}).nodes:
        raise GnnvizError(f"A condition cannot hold {quoted(ast.unparse(node))}.")
    match node:
        case ast.Name(name):
            _among("name", name, (*SIDES, *FUNCTIONS))
            return Measures if name in SIDES else None
        case ast.Attribute(owner, name):
            if known := _members(_kind_of(owner)):
                _among("measure", name, known)
            return known.get(name)
        case ast.Subscript(ast.Attribute(attr="train" | "test"), ast.Constant(score)):
            _among("score", score, SCORES)
    for child in ast.iter_child_nodes(node):
        if isinstance(child, ast.expr):
            _kind_of(child)
    return None


def _members(kind: Any) -> dict[str, Any]:
    if kind is Measures:
        public = {name: member for name, member in vars(kind).items() if name[0] != "_"}
        getters = {name: getattr(m, "fget", None) or m.func for name, m in public.items()}
        return {name: getter.__annotations__["return"] for name, getter in getters.items()}
    if type(None) in get_args(kind):
        kind = get_args(kind)[0]
    return get_type_hints(kind) if isinstance(kind, type) else {}


def _check_format(form: str) -> None:
    for sample in (1, 1.0, ""):
        with suppress(ValueError):
            format(sample, form)
            return
    raise GnnvizError(f"{quoted(form)} is not a format. Write one such as .2f or .0%.")


def _among(kind: str, given: object, names: Collection[str]) -> None:
    """Unlike `choose`, it minds the letter case."""
    if given not in names:
        raise GnnvizError(f"Unknown {kind} {quoted(given)}. Choose from: {', '.join(names)}.")
