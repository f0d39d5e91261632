"""A layer's equation at one node as tables that add up, and the messages that it sends."""

from dataclasses import dataclass, replace

import numpy as np

from gnnviz.analysis.network import Network
from gnnviz.models.parts.pictures import Picture, lengths
from gnnviz.models.parts.workings import Terms
from gnnviz.training.threads import one_thread

MOST_CHANNELS = 7
MOST_TERMS = 10
_MOST_CUT = 3  # channels that are shown because the activation cuts them off
_TOTALS: dict[str, np.ufunc] = {"sum": np.add, "max": np.maximum, "min": np.minimum}


@dataclass(frozen=True, eq=False)
class Term:
    label: str
    values: np.ndarray  # [channels]
    node: int | None = None  # the sender, if it has one
    factor: float | None = None


@dataclass(frozen=True, eq=False)
class Table:
    """One step of a layer at one node."""

    equation: str
    channels: np.ndarray  # those that are listed
    width: int  # how many there are in all
    combine: str
    receives: bool  # whether other nodes can add to it
    rows: list[Term]
    result: np.ndarray  # [channels]
    note: str = ""


@one_thread()
def tables(network: Network, layer: str, node: int) -> list[Table]:
    """Steps of one width show the same channels, which `_telling` chooses.

    A sum of sparse features shows its own, if those would be mostly zeros.
    """
    steps = network.workings[layer]
    results = [step.value[node].numpy() for step in steps]
    shown = {len(last): _telling([r for r in results if len(r) == len(last)]) for last in results}
    found = []
    for step, result in zip(steps, results, strict=True):
        rows = [
            Term(label, (term[node] if term.dim() > 1 else term).numpy())
            for label, term in step.own.items()
        ]
        channels, receives = shown[len(result)], step.arriving is not None
        if step.arriving:
            terms, best = step.arriving(node), _largest(result)
            rows += received(network, terms, step.combine)
            if terms.vectors.shape[1] != len(result):  # listed apart, with no result beneath
                channels = _largest(np.abs(products(terms)).sum(axis=0))
                result = np.full(terms.vectors.shape[1], np.nan)
            elif 2 * np.count_nonzero(result[channels]) < np.count_nonzero(result[best]):
                channels = best
        rows = [replace(row, values=row.values[channels]) for row in rows]
        heading = step.equation, channels, len(result), step.combine, receives
        found.append(Table(*heading, rows, result[channels], step.note))
    return found


@one_thread()
def message_sizes(network: Network, layer: str, receiver: int) -> np.ndarray:
    """[nodes]: the length of all that each node sends to this one."""
    sizes = np.zeros(network.graph.node_count)
    steps = [step for step in network.workings[layer] if step.arriving]
    # Beside a sum, what is listed apart are gates. By itself, it is the messages.
    for step in [step for step in steps if step.combine != "apart"] or steps:
        if step.arriving:
            terms = step.arriving(receiver)
            np.add.at(sizes, terms.senders, lengths(products(terms)))
    return sizes


@one_thread()
def own_pictures(network: Network, node: int) -> list[Picture]:
    return network.model.pictures(network.graph, node)


def products(terms: Terms) -> np.ndarray:
    """[terms, width]: each vector times its factor."""
    vectors = terms.vectors.numpy()
    return vectors if terms.factors is None else terms.factors.numpy()[:, None] * vectors


def _largest(values: np.ndarray) -> np.ndarray:
    return np.sort(np.argsort(-np.abs(values), kind="stable")[:MOST_CHANNELS])


def _telling(results: list[np.ndarray]) -> np.ndarray:
    """The largest in the last result, and a few that were negative before it and have shrunk."""
    last, before = results[-1], results[-2:][0]
    cut = np.flatnonzero((before < 0) & (np.abs(last) < np.abs(before)))
    sizes = np.abs(last).astype(float)
    sizes[cut[np.argsort(before[cut], kind="stable")[:_MOST_CUT]]] = np.inf
    return _largest(sizes)


def received(network: Network, terms: Terms, combine: str) -> list[Term]:
    """The largest terms, and the others as one. A sequence keeps its order."""
    amounts = products(terms)
    order = np.arange(len(amounts))
    if combine in _TOTALS:
        order = np.argsort(-np.linalg.norm(amounts, axis=1), kind="stable")
    listed, rest = np.split(order, [MOST_TERMS + (len(order) == MOST_TERMS + 1)])
    rows = [
        Term(
            network.label(terms.senders[term]),
            terms.vectors[term].numpy(),
            int(terms.senders[term]),
            None if terms.factors is None else terms.factors[term].item(),
        )
        for term in listed
    ]
    if len(rest):
        total = _TOTALS.get(combine)
        values = total.reduce(amounts[rest]) if total else np.full_like(amounts[0], np.nan)
        rows.append(Term(f"{len(rest):,} more", values))
    return rows
