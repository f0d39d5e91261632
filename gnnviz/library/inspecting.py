"""The views of one node: its equation, influences, pictures, edited edges, or place in a tree."""

from dataclasses import replace
from functools import cache, partial

from gnnviz.analysis import workings
from gnnviz.analysis.network import Network
from gnnviz.analysis.what_if import what_if
from gnnviz.errors import GnnvizError
from gnnviz.figures import inspect, molecule, trees
from gnnviz.figures.payload import Payload
from gnnviz.figures.tabs import TABS, Tab
from gnnviz.figures.what_if import before_and_after
from gnnviz.library import options, replies
from gnnviz.library.progress import WITH_BAR
from gnnviz.link import named
from gnnviz.training.run import Run


def equation(
    run: Run,
    network: Network,
    *,
    node: object = None,
    item: object = None,
    smiles: object = None,
    layer: object = None,
) -> tuple[Tab, Payload]:
    focus = options.focus_of(run.task, node, item, smiles)
    draw = partial(
        inspect.equation, network.on(focus.task), message_sizes=cache(workings.message_sizes)
    )
    return TABS["inspect"]["equation"], _opening_on(layer, replies.for_focus(focus, draw))


def influence(
    run: Run,
    network: Network,
    *,
    node: object = None,
    item: object = None,
    smiles: object = None,
    layer: object = None,
) -> tuple[Tab, Payload]:
    focus = options.focus_of(run.task, node, item, smiles)
    if focus.smiles and node is None and layer is None:
        return molecule.TAB, molecule.molecule(network.on(focus.task), focus)
    payload = replies.for_focus(focus, partial(inspect.influence, network.on(focus.task)))
    return TABS["inspect"]["influence"], _opening_on(layer, payload)


def picture(
    run: Run, network: Network, *, node: object = None, item: object = None, smiles: object = None
) -> tuple[Tab, Payload]:
    focus = options.focus_of(run.task, node, item, smiles)
    payload = replies.for_focus(focus, partial(inspect.own_pictures, network.on(focus.task)))
    return TABS["inspect"]["picture"], payload


def edited(
    run: Run,
    network: Network,
    *,
    node: object = None,
    item: object = None,
    smiles: object = None,
    add: object = (),
    remove: object = (),
) -> tuple[Tab, Payload]:
    focus = options.focus_of(run.task, node, item, smiles)
    edits = options.edits_of(focus.task.graph, add, remove)
    found = what_if(network.on(focus.task), edits, WITH_BAR)
    if edits.edges and found.refusal:
        raise GnnvizError(found.refusal)
    hint = "To edit edges, call show() again with add= or remove=, as in add=[(0, 33)]."
    payload = replies.for_focus(focus, partial(before_and_after, found), edges=hint)
    tab = TABS["inspect"]["what-if"]
    return tab if edits.edges else tab._replace(caption=f"{tab.caption} {hint}"), payload


def tree(
    run: Run, network: Network, *, sentence: object = None, item: object = None, node: object = None
) -> tuple[Tab, Payload]:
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
