"""The views of one run, each made by the analysis and the figure that the app's page uses."""

import inspect
from collections.abc import Callable
from dataclasses import replace
from functools import cache, partial
from typing import Any, NamedTuple

from gnnviz import link
from gnnviz.analysis import response, workings
from gnnviz.analysis.attack import why_no_attack
from gnnviz.analysis.depth import depth, sampled_epochs
from gnnviz.analysis.embeddings import layer_names
from gnnviz.analysis.fixed_point import contraction, iteration, solvers
from gnnviz.analysis.links import NO_LINKS
from gnnviz.analysis.network import Network
from gnnviz.analysis.runner import structure
from gnnviz.analysis.symmetry import why_no_shuffle
from gnnviz.analysis.what_if import what_if
from gnnviz.datasets.task import Task
from gnnviz.errors import GnnvizError
from gnnviz.figures import (
    convergence,
    diagram,
    embeddings,
    filters,
    fixed_point,
    molecule,
    training,
    trees,
    watched,
)
from gnnviz.figures.depth import by_layer
from gnnviz.figures.figure import Figure
from gnnviz.figures.glossary import Symbols
from gnnviz.figures.inspect import equation, influence, own_pictures
from gnnviz.figures.links import links
from gnnviz.figures.payload import Payload
from gnnviz.figures.report import replayed
from gnnviz.figures.response import measured
from gnnviz.figures.scene import scene_of
from gnnviz.figures.signals import Filtering
from gnnviz.figures.tabs import ADDED_LAYERS, LINKS, TABS, WAVELETS, Tab
from gnnviz.figures.what_if import before_and_after
from gnnviz.graphs.spectrum import spectrum
from gnnviz.library import limits, options, remedies, replies
from gnnviz.library.progress import WITH_BAR, progress_bar, tracked
from gnnviz.link import named
from gnnviz.models.parts.filters import SpectralSpec, WaveletSpec
from gnnviz.models.parts.recurrent import FixedPointSpec
from gnnviz.models.parts.spec import ModelSpec
from gnnviz.models.parts.trees import TreeSpec
from gnnviz.params import choose, quoted
from gnnviz.training.logged import LoggedRun
from gnnviz.training.objective import LinkPrediction
from gnnviz.training.recording import RecordedSpec
from gnnviz.training.run import Run

Shown = tuple[Tab, Payload]
CHECKS = "convergence"  # the view that needs no weights


def _training(run: Run, network: Network, *, tab: object = "progress") -> Shown:
    offered = ["progress", *["mistakes"] * (run.task.level == "graph")]
    chosen = TABS["train"][named("tab", tab, offered)]
    if run.task.links:
        return _links(run, network)
    if chosen.name == "mistakes":
        return chosen, replies.for_pages(partial(training.mistakes, network, chosen=None))
    if isinstance(run, LoggedRun) and network.spec.watched:
        return watched.TAB, watched.progress(run, network)
    return chosen, training.progress(run, network)


def _links(run: Run, network: Network, *, node: object = None) -> Shown:
    payload = links(run, network, options.focus_of(run.task, node, None).node)
    return LINKS, replies.for_nodes(payload, (), lambda _: {}) if payload.scenes[
        0
    ].note else payload


def _network(run: Run, network: Network, *, node: object = None, item: object = None) -> Shown:
    focus = options.focus_of(run.task, node, item)
    epochs = diagram.epochs_to_play(run, network.epoch)
    networks = [Network.at(run, epoch).on(focus.task) for epoch in epochs]
    payload, shown = diagram.diagram(networks, focus, network.epoch), network.on(focus.task)

    def around(centre: int) -> dict[str, Any]:
        if centre == focus.node:
            return payload.values
        return diagram.diagram([shown], focus.at(centre)).values | {"curve": diagram.losses(run)}

    centres = diagram.other_centres(focus)
    return TABS["network"]["any-model"], replies.for_nodes(payload, centres, around)


def _embeddings(
    run: Run,
    network: Network,
    *,
    tab: object = "picture",
    layer: object = None,
    method: object = None,
    perplexity: object = None,
    picture_seed: object = None,
) -> Shown:
    tabs, layers = embeddings.tabs_for(network.spec), layer_names(network)
    chosen = tabs[named("tab", tab, tabs)]
    given = {"method": method, "perplexity": perplexity, "picture_seed": picture_seed}
    checked = {key: link.parsed(key, str(v)) for key, v in given.items() if v is not None}
    how = embeddings.method_of(partial(link.option, checked))
    layer = layers[0] if layer is None else named("layer", layer, layers)
    series = embeddings.series_of(chosen.name, run, network.epoch, layer, how)
    shown = [(run.task, subject, one.embedding(run)) for subject, one in series.items()]
    frames = [embedding for _, _, embedding in shown for _ in embedding.stages]
    if len(frames) == 1:
        WITH_BAR.run(how.name, None, frames[0].advance)
    else:
        tracked(how.name, frames, lambda embedding: embedding.advance())
    if len(shown) > 1:
        return chosen, embeddings.side_by_side(shown)
    return chosen, replies.for_points(embeddings.linked(*shown[0]), run.task, frames[0])


def _fixed_point(run: Run, network: Network, *, tab: object = "forward") -> Shown:
    chosen = TABS["fixed-point"][named("tab", tab, TABS["fixed-point"])]
    if chosen.name == "contraction":
        epochs = fixed_point.sampled_epochs(run, fixed_point.is_quick(run))
        found = tracked("Epochs", epochs, lambda e: contraction.contraction(Network.at(run, e)))
        chosen = fixed_point.with_condition(chosen, network.spec)
        return chosen, fixed_point.contraction(found, run, network.epoch)
    scene = scene_of(run.task)
    made: dict[str, Callable[[], Payload]] = {
        "forward": lambda: fixed_point.forward(network),
        "adjoint": lambda: fixed_point.adjoint(network),
        "starts": lambda: fixed_point.starts(contraction.starts(network, scene.nodes), scene),
        "solvers": lambda: fixed_point.solvers(solvers.solvers(network)),
        "report": lambda: replayed(iteration.diagnosis(network)),
    }
    with progress_bar(chosen.title):
        return chosen, made[chosen.name]()


def _convergence(run: Run, network: Network, *, tab: object = "contraction") -> Shown:
    assert isinstance(run, LoggedRun)
    chosen = convergence.CHECK_TABS[named("tab", tab, convergence.CHECK_TABS)]
    return chosen, convergence.drawn(run, chosen, network.epoch)


def _filters(run: Run, network: Network, *, tab: object = None, node: object = None) -> Shown:
    offered = [*["learned-filters"] * isinstance(network.spec, SpectralSpec), "measured"]
    if named("tab", offered[0] if tab is None else tab, offered) != "measured":
        return _exact_filters(run, network, node)
    if node is not None:
        raise GnnvizError("A measured response is of the whole graph. Leave out node.")
    return TABS["spectral"]["measured"], _measured_response(run, network)


def _measured_response(run: Run, network: Network) -> Payload:
    epochs = response.epochs_to_measure(run.task, run.snapshots.by_epoch, network.epoch)
    found = tracked("Measuring", epochs, lambda epoch: response.measure(Network.at(run, epoch)))
    return measured(dict(zip(epochs, found, strict=True)), run.task, network.layer_names)


def _exact_filters(run: Run, network: Network, node: object) -> Shown:
    spec, chosen = network.spec, Filtering.on(run.task)
    assert isinstance(spec, SpectralSpec)
    if node is not None:
        place = chosen.scene.place(options.node_of(run.task.on_nodes.graph, node))
        if place < 0:
            raise GnnvizError(f"Node {quoted(node)} is not among those drawn. Choose another.")
        chosen = replace(chosen, node=place)
    graph = structure(run.task.graph)
    found = WITH_BAR.prepared("Finding the spectrum", spectrum, graph, spec.laplacian, seconds=3)
    if isinstance(spec, WaveletSpec):

        def at(place: int) -> Payload:
            return filters.wavelets(network, replace(chosen, node=place), found)

        places = range(len(chosen.scene.nodes))
        return WAVELETS, replies.for_nodes(at(chosen.node), places, lambda place: at(place).values)
    networks = filters.over_epochs(run, network.epoch)
    payload = filters.learned(networks, chosen, found)
    return TABS["spectral"]["learned-filters"], replies.for_filters(
        payload, networks, chosen, found
    )


def _depth(
    run: Run,
    network: Network,
    *,
    tab: object = "one-network",
    remedy: object = None,
    layers: object = None,
    seeds: object = None,
) -> Shown:
    if link.PARAMS["study"].parse("tab", tab) == ADDED_LAYERS.name:
        return remedies.added_layers(run, remedy, layers, seeds)
    if any(option is not None for option in (remedy, layers, seeds)):
        raise GnnvizError('remedy, layers and seeds train new networks. Add tab="added-layers".')
    epochs, words = sampled_epochs(run, network.epoch), TABS["limits"]["over-smoothing"]
    found = tracked("Epochs", epochs, lambda epoch: depth(Network.at(run, epoch)))
    sentence = found[epochs.index(network.epoch)].finding.sentence
    caption = f"Epoch {network.epoch}: {sentence}"
    return words._replace(caption=caption), by_layer(found, run.task, network.epoch)


def _equation(
    run: Run,
    network: Network,
    *,
    node: object = None,
    item: object = None,
    smiles: object = None,
    layer: object = None,
) -> Shown:
    focus = options.focus_of(run.task, node, item, smiles)
    draw = partial(equation, network.on(focus.task), message_sizes=cache(workings.message_sizes))
    return TABS["inspect"]["equation"], _opening_on(layer, replies.for_focus(focus, draw))


def _influence(
    run: Run,
    network: Network,
    *,
    node: object = None,
    item: object = None,
    smiles: object = None,
    layer: object = None,
) -> Shown:
    focus = options.focus_of(run.task, node, item, smiles)
    if focus.smiles and node is None and layer is None:
        return molecule.TAB, molecule.molecule(network.on(focus.task), focus)
    payload = replies.for_focus(focus, partial(influence, network.on(focus.task)))
    return TABS["inspect"]["influence"], _opening_on(layer, payload)


def _picture(
    run: Run, network: Network, *, node: object = None, item: object = None, smiles: object = None
) -> Shown:
    focus = options.focus_of(run.task, node, item, smiles)
    payload = replies.for_focus(focus, partial(own_pictures, network.on(focus.task)))
    return TABS["inspect"]["picture"], payload


def _what_if(
    run: Run,
    network: Network,
    *,
    node: object = None,
    item: object = None,
    smiles: object = None,
    add: object = (),
    remove: object = (),
) -> Shown:
    focus = options.focus_of(run.task, node, item, smiles)
    edits = options.edits_of(focus.task.graph, add, remove)
    found = what_if(network.on(focus.task), edits, WITH_BAR)
    if edits.edges and found.refusal:
        raise GnnvizError(found.refusal)
    hint = "To edit edges, call show() again with add= or remove=, as in add=[(0, 33)]."
    payload = replies.for_focus(focus, partial(before_and_after, found), edges=hint)
    tab = TABS["inspect"]["what-if"]
    return tab if edits.edges else tab._replace(caption=f"{tab.caption} {hint}"), payload


def _tree(
    run: Run, network: Network, *, sentence: object = None, item: object = None, node: object = None
) -> Shown:
    if sentence is not None and item is not None:
        raise GnnvizError("Give either a sentence or an item of the data, not both.")
    if sentence is None:
        index, node = options.located(run.task, node, item)
        shown = trees.Sentence.of(run.task, index)
    else:
        texts = (
            sentence if isinstance(sentence, list | tuple) else str(sentence).strip().split("\n")
        )
        typed = trees.Sentence.of(run.task).retyped([*map(str, texts)], network.spec)
        shown = replace(typed, before=None)
    if node is not None:
        shown = replace(shown, node=options.node_of(shown.task.graph, node))
    own, nodes = network.on(shown.task), range(shown.task.graph.node_count)
    payload = trees.tree(network, shown)
    return Tab("", "Tree"), replies.for_nodes(
        payload, nodes, lambda n: {"chosen": trees.chosen(own, n)}
    )


def _opening_on(layer: object, payload: Payload) -> Payload:
    if layer is None:
        return payload
    names = [each["name"] for each in payload.values["layers"]]
    return replace(payload, values=payload.values | {"layer": named("layer", layer, names)})


class Described(NamedTuple):
    """A picture with the words that go beside it."""

    payload: Payload
    title: str
    caption: str
    equation: str
    summary: str
    symbols: Symbols | None


class View(NamedTuple):
    make: Callable[..., Shown]  # its keyword arguments are the view's options
    needs: type[ModelSpec] = ModelSpec
    lacks: str = ""  # what is to be said of any other model
    refusal: Callable[[Task, ModelSpec], str] = lambda task, spec: ""  # why it does not fit

    @property
    def options(self) -> list[str]:
        return list(inspect.signature(self.make).parameters)[2:]


VIEWS = {
    "training": View(_training),
    "links": View(_links, refusal=lambda task, spec: "" if task.links else NO_LINKS),
    "embeddings": View(_embeddings),
    "fixed-point": View(_fixed_point, FixedPointSpec, "has no fixed point"),
    CHECKS: View(_convergence, lacks="has no checked fixed point, which log(fixed_point=) gives"),
    "filters": View(_filters),
    "equation": View(_equation),
    "influence": View(_influence),
    "picture": View(_picture),
    "what-if": View(_what_if, refusal=lambda task, spec: LinkPrediction.refusal * bool(task.links)),
    "depth": View(_depth),
    "symmetry": View(limits.symmetry, refusal=why_no_shuffle),
    "telling-graphs-apart": View(limits.telling_apart),
    "attack": View(limits.attack, refusal=why_no_attack),
    "over-squashing": View(remedies.over_squashing),
    "network": View(_network),
    "tree": View(_tree, TreeSpec, "does not read trees"),
}
# These need no live model.
_RECORDED = ("training", "links", "embeddings", "filters", "depth", CHECKS)


def views_of(run: Run) -> list[str]:
    spec = run.experiment.model
    names = [name for name, view in VIEWS.items() if isinstance(spec, view.needs)]
    if not (isinstance(run, LoggedRun) and run.checks.by_epoch):
        names.remove(CHECKS)
    names = [name for name in names if not VIEWS[name].refusal(run.task, spec)]
    return [name for name in names if name in _RECORDED or not isinstance(spec, RecordedSpec)]


def figure(run: Run, network: Network, name: object, given: dict[str, Any]) -> Figure:
    return Figure(*described(run, network, name, given))


def described(run: Run, network: Network, name: object, given: dict[str, Any]) -> Described:
    spec, fitting = network.spec, views_of(run)
    known = {link.slug(str(name)).replace("_", "-")} & VIEWS.keys()
    name = known.pop() if known else choose("view", name, fitting)
    view = VIEWS[name]
    if why := view.refusal(run.task, spec):
        raise GnnvizError(why)
    if name not in fitting:
        why = f"{spec.title} {view.lacks}." if view.lacks else RecordedSpec.needs_model
        raise GnnvizError(f"{why} Choose from: {', '.join(fitting)}.")
    chosen = {choose(f"option of {name}", key, view.options): v for key, v in given.items()}
    scene_of(run.task, WITH_BAR)
    if name not in ("training", "depth", CHECKS) and not network.outputs.isfinite().all():
        raise GnnvizError(
            f"The outputs at epoch {network.epoch} are not finite numbers. Give an earlier epoch."
        )
    tab, payload = view.make(run, network, **chosen)
    if "epochs" in payload.values:  # its player may stop at the epoch that is shown
        payload = replace(payload, values=payload.values | {"lastEpoch": run.epoch})
    title = f"{spec.title} on {run.experiment.data_name}: {name}" + f", {tab.name}" * (
        "tab" in given
    )
    summary = f"Epoch {network.epoch} of {run.epoch}: {training.scores_at(run, network.epoch)}."
    if name == CHECKS:
        summary += "".join(f"\n{label}: {text}" for label, text in payload.values.get("rows", ()))
    tab = tab.of(spec)
    return Described(payload, title, tab.caption, tab.equation, summary, tab.symbols)
