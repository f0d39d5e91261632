"""The same weights on an edited graph, beside what they gave before."""

from dataclasses import dataclass, replace

import numpy as np

from gnnviz.analysis.network import Network
from gnnviz.analysis.runner import IN_PLACE, Runner
from gnnviz.datasets.edits import Edits
from gnnviz.datasets.task import Task
from gnnviz.errors import GnnvizError
from gnnviz.graphs.graph import Graph
from gnnviz.graphs.spectrum import Spectrum, spectrum
from gnnviz.models.parts.filters import SpectralSpec
from gnnviz.models.parts.spec import ModelSpec
from gnnviz.models.parts.trees import TreeSpec
from gnnviz.training.threads import one_thread

_ROUNDING = 1e-6
_SLOW_SECONDS = 1


@dataclass(frozen=True, eq=False)
class WhatIf:
    before: Network
    after: Network
    edits: Edits  # those that were made
    refusal: str  # why edges cannot be edited, if they cannot
    origins: np.ndarray  # [items after]: each one's place before, or −1 if it is new
    moves: np.ndarray  # [items after]: the largest change in its readings
    flipped: np.ndarray  # [items after]: whether its class changed
    spectra: tuple[Spectrum, Spectrum] | None  # before and after, of a spectral model


def what_if(before: Network, edits: Edits, runner: Runner = IN_PLACE) -> WhatIf:
    spec, refusal = before.spec, why_edges_stay(before)
    edits = replace(edits, edges=()) if refusal else edits
    after, origins = before.edited(edits)
    task = after.task
    prepare(spec, after.graph, runner)

    known, moves = origins >= 0, np.zeros(len(origins))
    moves[known] = np.abs(readings(after)[known] - readings(before)[origins[known]]).max(axis=1)
    flipped = known & (after.predictions != before.predictions[origins]) & (task.values is None)
    spectra = None
    if isinstance(spec, SpectralSpec):
        old, new = (
            runner.prepared("Finding the spectrum", spectrum, n.graph, spec.laplacian, seconds=3)
            for n in (before, after)
        )
        spectra = old, new
    moves = np.where(moves > _ROUNDING, moves, 0)
    return WhatIf(before, after, edits, refusal, origins, moves, flipped, spectra)


def prepare(spec: ModelSpec, graph: Graph, runner: Runner) -> None:
    """Do the slow work that this model needs on this graph."""
    if slow := spec.groundwork(graph):
        runner.ahead(slow.title, slow.work, graph, *slow.arguments, seconds=slow.seconds)


def refuse_slow_repeats(network: Network) -> None:
    """For an analysis that runs the network on many versions of its graph."""
    if (slow := network.spec.groundwork(network.graph)) and slow.seconds > _SLOW_SECONDS:
        raise GnnvizError(
            f"{network.spec.title} takes about {slow.seconds:.0f} s to prepare for each version of "
            "this graph, and this needs many. Choose a smaller graph, or a model such as ChebNet."
        )


def readings(network: Network) -> np.ndarray:
    """[items, outputs] as a person reads them: probabilities, scores or the predicted number."""
    if network.task.values is not None:
        return network.predictions[:, None]
    shares = network.objective.gives_probabilities
    return network.probabilities if shares else network.outputs.numpy()


@one_thread()
def why_edges_stay(network: Network) -> str:
    known = why_edges_are_bound(network.task, network.spec)
    return known or network.model.why_edges_stay(network.graph)


def why_edges_are_bound(task: Task, spec: ModelSpec) -> str:
    """As far as that is known without running the network."""
    if isinstance(spec, TreeSpec) or task.vocabulary:
        return "With an edge more or less this would be no tree. Regroup it on the Trees page."
    # Where edges are predicted, each is a node to the network.
    if spec.bound_to == "eigenvectors" or (spec.bound_to and task.level == "edge"):
        return (
            f"The weights of {spec.title} belong to this graph's {spec.bound_to}, which an edge "
            "would change. Only features can be edited."
        )
    return ""
