"""The picture that a link opens in the app, with a recorded reply to each click."""

from collections.abc import Callable, Iterator
from contextlib import suppress
from dataclasses import replace
from functools import partial
from typing import Any

from gnnviz import link
from gnnviz.analysis.network import Network
from gnnviz.analysis.telling_apart import compared
from gnnviz.analysis.what_if import what_if
from gnnviz.datasets import pairs
from gnnviz.errors import GnnvizError
from gnnviz.figures import compare, example, graph, molecule, signals
from gnnviz.figures.attack import attacked
from gnnviz.figures.gallery import Page
from gnnviz.figures.payload import Payload
from gnnviz.figures.scene import scene_of
from gnnviz.figures.tabs import ADDED_LAYERS, TABS, Tab
from gnnviz.figures.telling_apart import round_by_round
from gnnviz.figures.what_if import before_and_after
from gnnviz.graphs.operators import COMBINATORIAL, NORMALISED
from gnnviz.library import options, replies, views
from gnnviz.library.progress import WITH_BAR
from gnnviz.library.views import Described
from gnnviz.params import choose
from gnnviz.publishing.runs import compared_with, epoch_of, run_of, task_of
from gnnviz.publishing.sources import HOME, Source
from gnnviz.session.comparison import differences
from gnnviz.session.filtering import as_linked
from gnnviz.session.focus import after, read_edits
from gnnviz.training.logged import LoggedRun
from gnnviz.training.run import Run

_BY_PAGE = {"train": "training", "trees": "tree", "spectral": "filters"}  # the library's names
_OF_SIGNALS = {
    "design-a-filter": signals.design,
    "approximate": signals.approximation,
    "depth": signals.depth,
}
_EPOCHS = 24  # that the Train page is recorded at
_MOST_SEARCHED = 60  # nodes, where each click is a search or many fits


def picture(source: Source) -> Described:
    return drawing_of(source)(source)


def drawing_of(source: Source) -> Callable[[Source], Described]:
    """Raises at once if nothing here draws the link's view."""
    if source.is_example and not source.run:
        return _example
    if source.page == "spectral" and source.tab in ("frequencies", *_OF_SIGNALS):
        return _of_a_signal
    if source.tab == "telling-graphs-apart":
        return _pair
    if own := {"graph": _graph, "compare": _compared}.get(source.page):
        return own
    _view_of(source)
    return _of_a_run


def _described(tab: Tab, payload: Payload) -> Described:
    return Described(payload, tab.title, tab.caption, tab.equation, "", tab.symbols)


def _example(source: Source) -> Described:
    payload, option = source.example.payload(), partial(link.option, source.link.options)
    if option("stages"):
        payload = example.up_to(payload, *map(option, ("stages", "node", "cover", "epoch")))
    payload = replace(payload, values=payload.values | {"tour": source.page != HOME})
    return _described(TABS["network"]["small-example"], payload)


def _graph(source: Source) -> Described:
    task, tab = task_of(source), Tab("", "The graph")
    if task.level != "graph":
        return _described(tab, graph.overview(task, scene_of(task)))
    paged = replies.for_pages(partial(graph.collection, task, chosen=0))
    pages = [reply["message"] for reply in paged.values["replies"]]

    def clicks() -> Iterator[replies.Reply]:
        shown = [graph.collection(task, Page(at["page"], at["list"]), 0).values for at in pages]
        yield from zip(pages, shown, strict=True)
        for at, values in zip(pages, shown, strict=True):
            for card in values["gallery"]["cards"]:
                chosen = {"gallery": values["gallery"] | {"chosen": card["graph"]}, "large": card}
                yield {"graph": card["graph"], "list": at["list"]}, chosen

    first = graph.collection(task, Page(), 0)
    return _described(tab, replies.recorded(first, clicks(), 0, **paged.values["hints"]))


def _of_a_signal(source: Source) -> Described:
    tab, option = TABS["spectral"][source.tab], partial(link.option, source.link.options)
    chosen = signals.Filtering.on(task_of(source))
    for key in filter(option, ("filter", "signal")):
        chosen = as_linked(chosen, key, option(key))

    def frequencies(chosen: signals.Filtering) -> Payload:
        laplacian = NORMALISED if option("laplacian") == "normalised" else COMBINATORIAL
        return signals.frequencies(chosen, laplacian, option("show") == "rebuilt")

    draw = _OF_SIGNALS.get(tab.name, frequencies)
    payload, places = draw(chosen), range(len(chosen.scene.nodes))
    if payload.values.get("node") is None:  # a click moves no impulse
        return _described(tab, payload)
    costly = tab.name == "approximate" and len(places) > _MOST_SEARCHED
    clickable = () if costly else places
    return _described(
        tab, replies.for_nodes(payload, clickable, lambda at: draw(replace(chosen, node=at)).values)
    )


def _pair(source: Source) -> Described:
    option = partial(link.option, source.link.options)
    name = choose("pair", option("pair") or pairs.FIRST, pairs.TITLES)
    shown = pairs.linked(option, lambda: task_of(source))
    payload = round_by_round(compared(shown.left, shown.right), shown, name, option)
    return _described(TABS["limits"][source.tab], payload)


def _compared(source: Source) -> Described:
    sources = compared_with(source)
    runs = [run_of(each) for each in sources]
    chosen, epochs = [run.experiment for run in runs], list(map(epoch_of, sources, runs))
    mixed = len({each.data for each in chosen}) > 1
    names = [
        ", ".join([each.model.title + f" on {each.data_name}" * mixed, *differences(each, chosen)])
        for each in chosen
    ]
    if source.tab == "curves":
        tab = Tab("", "Curves", "Choose between runs by their validation scores.")
        return _described(tab, compare.curves(runs, epochs, names))
    a, b = (min(link.option(source.link.options, key), len(runs)) - 1 for key in "ab")
    first, second = (Network.at(runs[place], epochs[place]) for place in (a, b))
    tab = Tab("", "Disagreement", "Point at a row to find it in the graph.")
    return _described(tab, compare.disagreement(first, second, [names[a], names[b]]))


def _of_a_run(source: Source) -> Described:
    given, (name, chosen) = source.link.options, _view_of(source)
    untrained = name == "over-squashing" or chosen.get("tab") == ADDED_LAYERS.name
    run = run_of(source, untrained)
    if name == "fixed-point" and isinstance(run, LoggedRun):
        name, chosen = views.CHECKS, chosen if source.link.view else {}
    elif name == "training" and run.task.links:
        name, chosen = "links", {}
    # The library's layer and remedy are not the link's, where `_view_of` does not pass them.
    idle = {"layer", "remedy"} | ({"node"} if name in ("filters", "tree") else set())
    if run.task.level != "graph" or given.keys() & {"smiles", "sentence"}:
        idle.add("item")
    if chosen.get("shape", "data") != "data":
        idle |= {"node", "item"}
    chosen |= {key: given[key] for key in (given.keys() & views.VIEWS[name].options) - idle}
    if "item" in chosen:
        chosen["item"] -= 1
    network = Network.at(run, epoch_of(source, run))
    found = views.described(run, network, name, chosen)
    if source.tab == "molecule" and found.payload.view != "molecule":
        focus = options.focus_of(run.task, None, chosen.get("item"), chosen.get("smiles"))
        if not focus.formula:
            raise GnnvizError("This data holds no molecules. Link to another view.")
        tab = molecule.TAB.of(network.spec)
        found = _described(tab, molecule.molecule(network.on(focus.task), focus))
    if name == "what-if":
        found = _with_edits(found, network, chosen, str(given["edits"]))
    if name == "attack":
        found = _with_every_attack(found, network, chosen)
    if name == "links" or (name == "training" and source.tab == "progress"):
        found = _with_epochs(found, run, network.epoch, name, chosen)
    if source.page in ("spectral", "limits") and "epochs" in found.payload.values:
        values = found.payload.values | {"shownEpoch": network.epoch}  # where its player stands
        found = found._replace(payload=replace(found.payload, values=values))
    title = f"{run.experiment.model.title} on {run.experiment.data_name}"
    # Its scores are of one epoch, which a player of epochs would contradict.
    played = source.tab == "epochs" or "shownEpoch" in found.payload.values
    summary = "" if untrained or played else found.summary.partition("\n")[0]
    return found._replace(title=title, summary=summary)


def _view_of(source: Source) -> tuple[str, dict[str, Any]]:
    """The library's name for the link's view, and those options that a link words otherwise."""
    page, tab, given = source.page, source.tab, source.link.options
    option = partial(link.option, given)
    match page, tab:
        case "limits", "over-smoothing":
            older = "study" not in given and (source.link.settings or source.run)
            return "depth", {"tab": "one-network" if older else option("study")}
        case "limits", "over-squashing":
            return tab, {"shape": option("shape"), "remedy": option("remedy")}
        case "embeddings", _:
            return page, {"tab": tab, "layer": given.get("layer")}
        case "spectral", "learned-filters":
            return "filters", {}
        case "inspect", "molecule":
            return "influence", {}
        case _ if tab in views.VIEWS:
            return tab, {}
    if (name := _BY_PAGE.get(page, page)) not in views.VIEWS:
        raise GnnvizError("This view cannot be recorded. Link to another.")
    return name, {"tab": tab} if "tab" in views.VIEWS[name].options else {}


def _with_epochs(
    found: Described, run: Run, shown: int, name: str, chosen: dict[str, Any]
) -> Described:
    """In place of the toolbar's slider. Closest at the start, where a network changes most."""
    kept = sorted(run.snapshots.by_epoch)
    places = {round((len(kept) - 1) * (step / _EPOCHS) ** 2) for step in range(_EPOCHS + 1)}
    moments: dict[int, dict[str, Any]] = {}
    for epoch in sorted({shown, *(kept[place] for place in places)}):
        with suppress(GnnvizError):  # of an epoch at which the outputs overflow
            at = views.described(run, Network.at(run, epoch), name, chosen)
            moments[epoch] = at.payload.values | {"scoresInWords": at.summary}
    values = found.payload.values | {"recordedEpoch": shown}
    each = (({"recordedEpoch": e}, at | {"recordedEpoch": e}) for e, at in moments.items())
    opening, hints = replace(found.payload, values=values), found.payload.values.get("hints", {})
    payload = replies.recorded(opening, each, len(moments), **hints)
    held = [reply["message"]["recordedEpoch"] for reply in payload.values["replies"]]
    return found._replace(
        payload=replace(payload, values=payload.values | {"recordedEpochs": held})
    )


def _with_edits(found: Described, network: Network, chosen: dict[str, Any], text: str) -> Described:
    """A link can change features too, which the library's options cannot."""
    focus = options.focus_of(network.task, *map(chosen.get, ("node", "item", "smiles")))
    focus = after(focus, read_edits(text))
    changed = what_if(network.on(focus.task), focus.edits, WITH_BAR)
    if changed.refusal:
        raise GnnvizError(changed.refusal)
    payload = replies.for_focus(focus, partial(before_and_after, changed), edges="")
    return found._replace(payload=payload, caption=TABS["inspect"]["what-if"].caption)


def _with_every_attack(found: Described, network: Network, chosen: dict[str, Any]) -> Described:
    """The library leaves these out, since a notebook can ask for another node."""
    task = network.task
    focus = options.focus_of(task, None, chosen.get("item"), chosen.get("smiles"))
    nodes, budget = focus.scene.nodes.tolist(), link.option(chosen, "budget")
    payload = replies.for_nodes(
        found.payload,
        () if len(nodes) > _MOST_SEARCHED or focus.note or task.level == "graph" else nodes,
        lambda node: attacked(network, focus.at(node), node, budget).values,
    )
    return found._replace(payload=payload, caption=TABS["limits"]["attack"].caption)
