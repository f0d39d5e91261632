"""A view as its pages need it: its words, its sliders and a recording for each position."""

from collections.abc import Callable
from itertools import product
from typing import Any

from gnnviz import link, models
from gnnviz.datasets import pairs
from gnnviz.errors import GnnvizError
from gnnviz.figures.tabs import TABS
from gnnviz.params import quoted
from gnnviz.publishing.plan import View
from gnnviz.publishing.recording import Results
from gnnviz.publishing.sources import HOME, Source
from gnnviz.training.experiment import MODEL_PREFIX, Experiment


def page_view(view: View, results: Results, tell: Callable[[str], None]) -> dict[str, Any]:
    """`played` is for assets/publishing/grid.js, and the rest for the templates."""
    found = dict(zip(product(*view.varied.values()), map(results, view.grid), strict=True))
    controls = []
    for place, (key, values) in enumerate(view.varied.items()):
        at_first = {row: (*row[:place], values[0], *row[place + 1 :]) for row in found}
        if any(found[row] != found[first] for row, first in at_first.items()):
            controls.append(_control(view, key))
            continue
        tell(f"{quoted(key)} changes nothing in the view {quoted(view.name)}, so it has no slider.")
        found = {row: found[row] for row in at_first.values()}
    opening, grid = 0, list(found.values())
    for control in controls:
        opening = opening * len(control["values"]) + control["opening"]
    return {
        "name": view.name,
        "path": f"views/{view.name}.html",
        "embed": f"embed/{view.name}.html",
        "title": view.title or _usual_title(view.source, [result["title"] for result in grid]),
        "caption": view.caption,
        "group": view.group,
        "controls": controls,
        "first": grid[opening]["recording"],
        "card": grid[opening]["recording"] | dict(view.card),
        "played": {"recordings": [result["recording"] for result in grid], "looks": view.looks},
    }


def _usual_title(source: Source, recorded: list[str]) -> str:
    """The app's page and tab, and the model and the data unless a slider changes them."""
    if source.page in (HOME, "graph"):
        return recorded[0]
    tab = TABS.get(source.page, {}).get(source.tab)
    title = " › ".join([source.page.replace("-", " ").capitalize(), *([tab.title] if tab else [])])
    named = len(set(recorded)) == 1 and not title.endswith(recorded[0])
    return f"{title}: {recorded[0]}" if named else title


def _control(view: View, key: str) -> dict[str, Any]:
    """It opens on the link's own value, if that is among them."""
    values, own = view.varied[key], _own_value(view, key)
    same = [_number(value) == _number(own) for value in values]
    return {
        "key": key,
        "label": key.removeprefix(MODEL_PREFIX).replace("_", " ").capitalize(),
        "values": values,
        "titles": [_title(key, value) for value in values],
        "opening": same.index(True) if any(same) else 0,
        "slides": len(values) > 5 or all(isinstance(_number(value), float) for value in values),
    }


def _own_value(view: View, key: str) -> str:
    source = view.source
    if given := dict(source.query).get(key):
        return given
    if source.is_example:
        return str(source.example.settings.get(key))
    if key in link.KEYS or source.run:
        return str(link.option({}, key))
    try:
        usual = Experiment.from_link(source.data, link.FIRST_MODEL, source.link.settings, None)[0]
    except GnnvizError:  # the link leaves its data to the slider
        return ""
    return str(usual.settings().get(key))


def _number(text: str) -> float | str:
    try:
        return float(text)
    except ValueError:
        return text.lower()


def _title(key: str, value: str) -> str:
    if key == "model":
        return models.find(value).title
    if key == "pair":
        return pairs.TITLES.get(value, value)
    if isinstance(_number(value), float) or not value.islower():
        return value
    return "GCN" if value == "gcn" else value.replace("-", " ")
