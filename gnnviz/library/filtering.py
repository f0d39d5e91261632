"""The views of a network as a filter: measured for any model, and exact for a spectral one."""

from dataclasses import replace

from gnnviz.analysis import response
from gnnviz.analysis.network import Network
from gnnviz.analysis.runner import structure
from gnnviz.errors import GnnvizError
from gnnviz.figures import filters
from gnnviz.figures.payload import Payload
from gnnviz.figures.response import measured
from gnnviz.figures.signals import Filtering
from gnnviz.figures.tabs import TABS, WAVELETS, Tab
from gnnviz.graphs.spectrum import spectrum
from gnnviz.library import options, replies
from gnnviz.library.progress import WITH_BAR, tracked
from gnnviz.link import named
from gnnviz.models.parts.filters import SpectralSpec, WaveletSpec
from gnnviz.params import quoted
from gnnviz.training.run import Run


def as_filter(
    run: Run, network: Network, *, tab: object = None, node: object = None
) -> tuple[Tab, Payload]:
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


def _exact_filters(run: Run, network: Network, node: object) -> tuple[Tab, Payload]:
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
