"""The measured frequency response, by layer and epoch."""

from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np

from gnnviz.analysis.response import Measurement, Response, response, responses, sampled_graphs
from gnnviz.datasets.task import Task
from gnnviz.figures.payload import Payload
from gnnviz.models.parts.spec import OUTPUT_LAYER
from gnnviz.spectral.response import EXACT_NODES

_DEAD = 1e-10  # a gain that float32 would lose beside any other term
_FILTER, _MOSTLY = 0.02, 0.5  # leaked shares


def measured(
    by_epoch: Mapping[int, Measurement], task: Task, names: Sequence[str], status: str = ""
) -> Payload:
    """It opens on the Laplacian that leaks least at the last epoch. `status` is of work to come."""
    epochs = np.array(sorted(by_epoch))
    last = by_epoch[epochs[-1]]
    layers, best = [names[place] for place in last["layers"]], response(last).laplacian
    tried = list(zip(*(responses(by_epoch[epoch]) for epoch in epochs), strict=True))
    laplacians = [_over(frames, layers) for frames in tried]
    chosen = [frames[0].laplacian for frames in tried].index(best)
    unsettled = [epoch for epoch in epochs if not by_epoch[epoch]["settled"][0]]
    values = {
        "epochs": epochs,
        "layers": layers,
        "laplacians": laplacians,
        "best": chosen,
        "exact": bool(last["nodes"][0] <= EXACT_NODES),
        "note": " ".join(_notes(task, layers, unsettled)),
        "status": status,
    }
    shown = laplacians[chosen]
    data = {"epochs": epochs, "laplacian": best.name} | {
        key: shown[key] for key in ("eigenvalues", "density")
    }
    for name, curves in zip(layers, shown["layers"], strict=True):
        data |= {f"{name}/{key}": curves[key] for key in ("gain", "leak", "leaked")}
    return Payload("response", values, data=data)


def verdict(found: Response, layer: int) -> str:
    gain, leaked = found.gain[layer], found.leaked[layer]
    if max(gain.max(), found.leak[layer].max()) < _DEAD:
        return "It does not respond: a small change to the features changes nothing here."
    share = f"{leaked:.0%}" if leaked >= 0.01 else "less than 1%"
    if leaked > _MOSTLY:
        return f"No filter describes it well, since {share} of its energy leaks."
    peak = f"Its gain is largest at λ = {found.eigenvalues[gain.argmax()]:.2f}."
    if np.ptp(gain) < 0.1 * gain.max():
        peak = "Its gain is about the same at every frequency."
    kind = "acts as a filter" if leaked < _FILTER else "is partly a filter"
    return f"It {kind}: {share} of its energy leaks. {peak}"


def _over(frames: Sequence[Response], layers: Sequence[str]) -> dict[str, Any]:
    """One Laplacian's curves, each [epochs, eigenvalues]."""
    first = frames[0]
    return {
        "name": first.laplacian.name.capitalize(),
        "axis": f"Eigenvalue λ of {first.laplacian.symbol}",
        "eigenvalues": first.eigenvalues,
        "density": first.density,
        "layers": [
            {
                "gain": np.array([frame.gain[layer] for frame in frames]),
                "leak": np.array([frame.leak[layer] for frame in frames]),
                "leaked": np.array([frame.leaked[layer] for frame in frames]),
                "verdicts": [verdict(frame, layer) for frame in frames],
            }
            for layer in range(len(layers))
        ],
    }


def _notes(task: Task, layers: Sequence[str], unsettled: Sequence[int]) -> list[str]:
    graph, notes = task.graph, []
    if task.level == "graph":
        count = len(sampled_graphs(task))
        part = "all" if count == graph.graph_count else f"{count:,} of the"
        notes.append(f"Measured on the nodes of {part} {graph.graph_count:,} graphs.")
    if OUTPUT_LAYER not in layers:
        notes.append("The output is not a signal on the nodes, so it is left out.")
    if task.level == "edge":
        notes.append("Each edge counts as one more node, as it does for the network.")
    if graph.directed:
        notes.append("A Laplacian ignores the edges' direction, so what depends on it leaks.")
    if unsettled:
        notes.append(
            f"At epoch {unsettled[-1]} the states did not settle, so that response is unreliable."
        )
    return notes
