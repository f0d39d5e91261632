"""The views of what a network learns: its curves, its links, its numbers and its embeddings."""

from functools import partial
from typing import Any

from gnnviz import link
from gnnviz.analysis.embeddings import layer_names
from gnnviz.analysis.network import Network
from gnnviz.figures import diagram, embeddings, training, watched
from gnnviz.figures.links import links
from gnnviz.figures.payload import Payload
from gnnviz.figures.tabs import LINKS, TABS, Tab
from gnnviz.library import options, replies
from gnnviz.library.progress import WITH_BAR, tracked
from gnnviz.link import named
from gnnviz.training.logged import LoggedRun
from gnnviz.training.run import Run


def progress(run: Run, network: Network, *, tab: object = "progress") -> tuple[Tab, Payload]:
    offered = ["progress", *["mistakes"] * (run.task.level == "graph")]
    chosen = TABS["train"][named("tab", tab, offered)]
    if run.task.links:
        return predicted_links(run, network)
    if chosen.name == "mistakes":
        return chosen, replies.for_pages(partial(training.mistakes, network, chosen=None))
    if isinstance(run, LoggedRun) and network.spec.watched:
        return watched.TAB, watched.progress(run, network)
    return chosen, training.progress(run, network)


def predicted_links(run: Run, network: Network, *, node: object = None) -> tuple[Tab, Payload]:
    payload = links(run, network, options.focus_of(run.task, node, None).node)
    if payload.scenes[0].note:  # only a part is drawn, so the browser cannot rank all neighbours
        payload = replies.for_nodes(payload, (), lambda _: {})
    return LINKS, payload


def whole_network(
    run: Run, network: Network, *, node: object = None, item: object = None
) -> tuple[Tab, Payload]:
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


def embedded(
    run: Run,
    network: Network,
    *,
    tab: object = "picture",
    layer: object = None,
    method: object = None,
    perplexity: object = None,
    picture_seed: object = None,
) -> tuple[Tab, Payload]:
    tabs, layers = embeddings.tabs_for(network.spec), layer_names(network)
    chosen = tabs[named("tab", tab, tabs)]
    checked = options.parsed(method=method, perplexity=perplexity, picture_seed=picture_seed)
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
