"""The views of what message passing cannot do: symmetry, telling graphs apart, and attack."""

from functools import partial

from gnnviz import link
from gnnviz.analysis.network import Network
from gnnviz.analysis.telling_apart import compared
from gnnviz.datasets import pairs
from gnnviz.datasets.sketch import MOST_NODES
from gnnviz.errors import GnnvizError
from gnnviz.figures.attack import attacked
from gnnviz.figures.payload import Payload
from gnnviz.figures.symmetry import renumbered
from gnnviz.figures.tabs import TABS, Tab
from gnnviz.figures.telling_apart import round_by_round
from gnnviz.graphs.graph import Graph
from gnnviz.library import options, replies
from gnnviz.library.progress import progress_bar
from gnnviz.loading import Choices
from gnnviz.loading.sources import task_of
from gnnviz.params import choose
from gnnviz.training.run import Run


def symmetry(
    run: Run, network: Network, *, shuffle: object = None, item: object = None
) -> tuple[Tab, Payload]:
    focus, number = options.focus_of(run.task, None, item), options.parsed(shuffle=shuffle)
    with progress_bar("Shuffling"):
        payload = renumbered(network, focus, link.option(number, "shuffle"))
    return TABS["limits"]["symmetry"], payload


def telling_apart(
    run: Run,
    network: Network,
    *,
    pair: object = pairs.FIRST,
    left: object = None,
    right: object = None,
    start: object = None,
    aggregate: object = None,
    round: object = None,
) -> tuple[Tab, Payload]:
    chosen = options.parsed(start=start, aggregate=aggregate, round=round)
    name = choose("pair", pair, pairs.TITLES)
    shown = pairs.pair_named(name, lambda: run.task)
    if (left is None) != (right is None):
        raise GnnvizError("Give both left and right, or else choose a pair by its name.")
    if left is not None:
        shown = pairs.Pair("", "", *pairs.sketches_of(_small(left), _small(right)))
    found = compared(shown.left, shown.right)
    payload = round_by_round(found, shown, name, partial(link.option, chosen))
    return TABS["limits"]["telling-graphs-apart"], payload


def attack(
    run: Run,
    network: Network,
    *,
    node: object = None,
    item: object = None,
    smiles: object = None,
    budget: object = None,
) -> tuple[Tab, Payload]:
    focus = options.focus_of(run.task, node, item, smiles)
    most = link.option(options.parsed(budget=budget), "budget")
    with progress_bar("Trying edge changes"):
        payload = attacked(network, focus, None if node is None else focus.node, most)
    hint = "To attack another node, call show() again with node=."
    payload = replies.recorded(payload, iter(()), 0, node=hint)
    caption = f"{payload.values['title']}: {payload.values['sentence']}"
    return TABS["limits"]["attack"]._replace(caption=caption), payload


def _small(data: object) -> Graph:
    """From all that `train` takes as data. Nodes without features of their own start alike."""
    graph = task_of(data, None, Choices())[1].graph
    if graph.node_count > MOST_NODES:
        raise GnnvizError(
            f"A graph of a pair has at most {MOST_NODES} nodes, and this one has "
            f"{graph.node_count:,}. Use a smaller one."
        )
    return graph
