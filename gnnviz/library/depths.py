"""The views of what depth does to a network: over-smoothing and over-squashing."""

from collections.abc import Iterable
from dataclasses import replace
from functools import partial

from gnnviz import link
from gnnviz.analysis import added_layers, squashing
from gnnviz.analysis.depth import depth, sampled_epochs
from gnnviz.analysis.network import Network
from gnnviz.errors import GnnvizError
from gnnviz.figures.added_layers import by_depth, tab_for
from gnnviz.figures.depth import by_layer
from gnnviz.figures.payload import Payload
from gnnviz.figures.squashing import by_distance
from gnnviz.figures.tabs import ADDED_LAYERS, TABS, Tab
from gnnviz.library import options, replies
from gnnviz.library.progress import tracked
from gnnviz.params import Param, choose
from gnnviz.training.run import Run

_SEEDS = Param(added_layers.SEEDS, "Networks at each depth.", 1, 20)
_CLICKABLE = 40  # nodes. Each click is measured beforehand.


def over_smoothing(
    run: Run,
    network: Network,
    *,
    tab: object = "one-network",
    remedy: object = None,
    layers: object = None,
    seeds: object = None,
) -> tuple[Tab, Payload]:
    if link.PARAMS["study"].parse("tab", tab) == ADDED_LAYERS.name:
        return _added_layers(run, remedy, layers, seeds)
    if any(option is not None for option in (remedy, layers, seeds)):
        raise GnnvizError('remedy, layers and seeds train new networks. Add tab="added-layers".')
    epochs, words = sampled_epochs(run, network.epoch), TABS["limits"]["over-smoothing"]
    found = tracked("Epochs", epochs, lambda epoch: depth(Network.at(run, epoch)))
    sentence = found[epochs.index(network.epoch)].finding.sentence
    caption = f"Epoch {network.epoch}: {sentence}"
    return words._replace(caption=caption), by_layer(found, run.task, network.epoch)


def _added_layers(run: Run, remedy: object, layers: object, seeds: object) -> tuple[Tab, Payload]:
    spec = run.experiment.model
    if why := added_layers.why_no_depths(spec):
        raise GnnvizError(f"{why} Train it at each depth yourself, and leave out tab.")
    if remedy is not None:
        spec = added_layers.with_remedy(spec, choose("remedy", remedy, added_layers.REMEDIES))
    counts: Iterable[object] = added_layers.DEPTHS
    if layers is not None:
        given = layers if isinstance(layers, Iterable) and not isinstance(layers, str) else [layers]
        counts = [spec.params()["layers"].parse("layers", count) for count in given] or counts
    chosen = sorted({int(str(count)) for count in counts})
    repeats = int(_SEEDS.parse("seeds", _SEEDS.default if seeds is None else seeds))
    train, results = partial(added_layers.trained, task=run.whole), []
    for experiment in added_layers.compared(replace(run.experiment, model=spec)):
        trials = added_layers.trials(experiment, run.whole, chosen, repeats)
        results.append(dict(zip(trials, tracked("Training", trials, train), strict=True)))
    payload = by_depth(results, run.whole)
    caption = " ".join(each["sentence"] for each in payload.values["networks"])
    return tab_for(spec)._replace(caption=caption), payload


def over_squashing(
    run: Run,
    network: Network,
    *,
    shape: object = "data",
    remedy: object = squashing.PLAIN,
    node: object = None,
    item: object = None,
) -> tuple[Tab, Payload]:
    tab, how = TABS["limits"]["over-squashing"], link.parsed("remedy", str(remedy))
    if (example := link.parsed("shape", str(shape))) in squashing.EXAMPLES:
        if node is not None or item is not None:
            raise GnnvizError("An example is seen from its first node. Leave out node and item.")
        part, trials = squashing.part_of_example(example), squashing.trials(how)
        found = tracked("Training", trials, lambda trial: squashing.accuracy(example, *trial))
        scores = dict(zip(trials, found, strict=True))
        return tab, by_distance(part, squashing.squashing(part, how), example, scores)
    focus = options.focus_of(run.task, node, item)
    part = squashing.part_around(focus.task.graph, focus.node)

    def seen_from(receiver: int) -> Payload:
        moved = part._replace(node=int(part.nodes.searchsorted(receiver)))
        return by_distance(moved, squashing.squashing(moved, how))

    clickable = part.nodes.tolist() if len(part.nodes) <= _CLICKABLE else []
    first = seen_from(part.nodes[part.node])
    return tab, replies.for_nodes(first, clickable, lambda other: seen_from(other).values)
