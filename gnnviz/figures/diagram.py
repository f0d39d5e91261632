"""The whole network from left to right, for assets/views/network.js."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Any

import numpy as np

from gnnviz.analysis.network import Network
from gnnviz.analysis.stages import Pass, Stage, terms_at, whole_pass
from gnnviz.analysis.what_if import what_if
from gnnviz.datasets.built_in.small import FRIENDS_FEATURES
from gnnviz.figures.equations import written
from gnnviz.figures.focus import Focus
from gnnviz.figures.payload import Payload
from gnnviz.graphs.layout import layout
from gnnviz.graphs.neighbours import neighbours_and_self
from gnnviz.graphs.sample import neighbourhood, subgraph
from gnnviz.models.parts.recurrent import FixedPointSpec
from gnnviz.models.parts.spec import OUTPUT_LAYER
from gnnviz.models.simple import AGGREGATIONS
from gnnviz.params import short
from gnnviz.training.run import Run

MOST_ROWS = 10
MOST_CHANNELS = 8
ON_THE_DIAGRAM = ("aggregation", "layers", "hidden")  # a model's settings, if it has them
_MOST_WEIGHTS = 12
_MOST_CENTRES = 40
_FRAMES, _SMALL = 11, 500


def epochs_to_play(run: Run, shown: int) -> list[int]:
    """A few of the recorded ones, if the graph is small enough for each to be quick."""
    if run.task.graph.node_count > _SMALL:
        return [shown]
    recorded = sorted(run.snapshots.by_epoch)
    places = np.linspace(0, len(recorded) - 1, _FRAMES).round().astype(int)
    return sorted({shown, *(recorded[place] for place in places)})


def of_a_run(run: Run, network: Network, focus: Focus) -> Payload:
    """At one epoch, after the focus's edits, and with the settings that can be changed on it."""
    refusal = ""
    if focus.edits.edges or focus.edits.features:
        found = what_if(network, focus.edits)
        refusal = found.refusal if focus.edits.edges else ""
        network, focus = found.after, replace(focus, edits=found.edits)
    payload, params = diagram([network], focus), network.spec.params()
    more = {
        "limits": {key: [p.low, p.high] for key, p in params.items() if key in ON_THE_DIAGRAM},
        "note": f"{refusal} {payload.values['note']}".strip(),
        "curve": losses(run),
    }
    return replace(payload, values=payload.values | more)


def losses(run: Run) -> list[float | None]:
    """By epoch, for a diagram that has one frame."""
    return [scores.get("train", {}).get("loss") for scores in run.history]


def other_centres(focus: Focus) -> list[int]:
    """The nodes that a saved figure can be centred on. Each costs a pass through the network."""
    graph = focus.task.on_nodes.graph
    if graph.node_count <= MOST_ROWS:
        return []
    most = _MOST_CENTRES if graph.node_count <= _SMALL else MOST_ROWS
    return neighbourhood(graph, focus.node, most).tolist()


def diagram(networks: Sequence[Network], focus: Focus, epoch: int | None = None) -> Payload:
    """A frame for each network. They are on the focus's graph, or on an edited copy of it."""
    network, nodes = networks[-1], _rows(focus)
    task, spec, graph = network.task, network.spec, network.task.on_nodes.graph
    passes = [whole_pass(each, nodes, focus.item) for each in networks]
    # A solver may stop after fewer steps at one epoch than at another.
    common = set.intersection(*({(s.kind, s.title) for s in each.stages} for each in passes))
    by_frame = [[s for s in each.stages if (s.kind, s.title) in common] for each in passes]
    sizes, row = np.abs(by_frame[-1][0].values), int(np.searchsorted(nodes, focus.node))
    features = sizes.sum(axis=0) + sizes[row]
    stages: list[dict[str, Any]] = []
    for frames in zip(*by_frame, strict=True):
        before = stages[-1]["channels"] if stages else None
        stages.append(_stage(networks, frames, nodes, _channels(frames[0], features), before))
    _name_columns(stages, network)
    part, epochs = subgraph(graph, nodes), [each.epoch for each in networks]
    values = {
        "ids": nodes.tolist(),
        "names": [network.label(node) for node in nodes.tolist()],
        "points": _points(focus, nodes).tolist(),
        "edges": np.column_stack([part.senders, part.receivers])[part.listed].tolist(),
        "directed": graph.directed,
        "partial": len(nodes) < graph.node_count,
        "node": row,
        "targets": task.on_nodes.targets[nodes].tolist(),
        "trained": (task.on_nodes.part_numbers[nodes] == 1).tolist(),
        "trainCount": len(task.split.train),
        "classNames": [] if task.values is not None else task.class_titles,
        "level": task.level,
        "ofLinks": bool(task.links),
        "lossName": network.objective.loss_name,
        "epochs": epochs,
        "epoch": epochs[0] if epoch is None else epoch,
        "losses": [each.loss for each in passes],
        "stages": stages,
        "weights": _weights(passes),
        "fixedPoint": isinstance(spec, FixedPointSpec),
        "settings": {key: value for key, value in spec.values().items() if key in ON_THE_DIAGRAM},
        "editable": task.level != "edge" and not (task.vocabulary or task.links),
        "edits": {
            "edges": focus.edits.edges,
            "features": [[*place, value] for place, value in focus.edits.features.items()],
        },
        "note": _note(focus, nodes, stages, passes[-1]),
    }
    return Payload("network", values, data=_data(stages, nodes, epochs))


def _rows(focus: Focus) -> np.ndarray:
    """Of the graph before any edit, so that an edit moves no row."""
    graph = focus.task.on_nodes.graph
    if graph.node_count <= MOST_ROWS:
        return np.arange(graph.node_count)
    return neighbourhood(graph, focus.node, MOST_ROWS)


def _points(focus: Focus, nodes: np.ndarray) -> np.ndarray:
    graph = focus.task.on_nodes.graph
    part = subgraph(graph, nodes)
    return layout(part if len(nodes) == graph.node_count else replace(part, positions=None))


def _channels(stage: Stage, features: np.ndarray) -> np.ndarray:
    """The first few. Features may be mostly zeros, so of those it is the ones most in use."""
    width = stage.values.shape[1]
    if width != len(features):
        return np.arange(min(width, MOST_CHANNELS))
    return np.sort(np.argsort(-features, kind="stable")[:MOST_CHANNELS])


def _stage(
    networks: Sequence[Network],
    frames: Sequence[Stage],
    nodes: np.ndarray,
    channels: np.ndarray,
    before: list[int] | None,
) -> dict[str, Any]:
    """Arrays are [frames, rows, channels], and those of weights [frames, before, channels]."""
    first, network = frames[0], networks[-1]

    def stacked(arrays: Sequence[np.ndarray | None], rows: Any = slice(None)) -> np.ndarray | None:
        known = [array[rows][:, channels] for array in arrays if array is not None]
        return np.stack(known) if len(known) == len(arrays) else None

    stage: dict[str, Any] = {
        "kind": first.kind,
        "layer": first.layer,
        "title": first.title,
        "channels": channels.tolist(),
        "width": first.values.shape[1],
        "rows": len(first.values),
        "values": stacked([frame.values for frame in frames]),
        "gradient": stacked([frame.gradient for frame in frames]),
    }
    returned = [frame.returned for frame in frames if frame.returned is not None]
    if len(returned) == len(frames):
        stage["returned"] = np.stack(returned)[..., channels]
    steps = [frame.step for frame in frames if frame.step]
    if first.kind == "iteration" and isinstance(network.spec, FixedPointSpec):
        edges = network.spec.edges(network.graph)
        senders = [edges.senders[edges.receivers == node] for node in nodes]
        stage |= {"senders": [_places(nodes, each) for each in senders]}
    elif first.kind == "weights":
        weights = [None if s.weights is None else s.weights.detach().numpy() for s in steps]
        stage["weights"] = stacked(weights, before)
        stage["weightGradient"] = stacked([frame.weight_gradient for frame in frames], before)
    elif first.kind in AGGREGATIONS and (arriving := steps[0].arriving):
        terms = [arriving(node) for node in nodes.tolist()]
        shown = [np.isin(each.senders, nodes) for each in terms]
        stage |= {
            "kind": "aggregate",
            "how": first.kind,
            "senders": [_places(nodes, each.senders) for each in terms],
            "factors": [
                [1] * int(kept.sum())
                if each.factors is None
                else each.factors.numpy()[kept].tolist()
                for each, kept in zip(terms, shown, strict=True)
            ],
            "counts": neighbours_and_self(network.graph).degrees[nodes].tolist(),
        }
    elif first.kind == "step":
        stage |= {"title": steps[0].equation, "note": steps[0].note, "combine": steps[0].combine}
        stage["written"] = written(steps[0].equation, networks[0].spec.symbols)
        stage["terms"] = [
            [_terms(each, frame, node, nodes, channels) for node in nodes.tolist()]
            for each, frame in zip(networks, frames, strict=True)
        ]
        if steps[0].arriving:
            rows = zip(*stage["terms"], strict=True)
            stage["senders"] = [
                sorted({term["row"] for terms in row for term in terms} - {None}) for row in rows
            ]
    return stage


def _terms(
    network: Network, stage: Stage, node: int, nodes: np.ndarray, channels: np.ndarray
) -> list[dict[str, Any]]:
    assert stage.step
    rows, width = {node: row for row, node in enumerate(nodes.tolist())}, stage.values.shape[1]
    return [
        {
            "label": term.label,
            "row": rows.get(term.node),
            "factor": term.factor,
            "values": term.values[channels].tolist() if len(term.values) == width else None,
        }
        for term in terms_at(network, stage.step, node)
    ]


def _places(nodes: np.ndarray, senders: np.ndarray) -> list[int]:
    return np.searchsorted(nodes, senders[np.isin(senders, nodes)]).tolist()


def _name_columns(stages: list[dict[str, Any]], network: Network) -> None:
    task = network.task
    features = FRIENDS_FEATURES if network.setup.experiment.data == "friends" else task.vocabulary
    classes = task.class_titles if task.values is None and not task.links else ()
    scores = [stage for stage in stages if stage["layer"] == OUTPUT_LAYER][-1:]
    for place, stage in enumerate(stages):
        names: Sequence[str] = ()
        if place == 0 or (place == 1 and stage["kind"] == "aggregate"):
            names = features
        elif stage["kind"] in ("softmax", "readout") or any(stage is each for each in scores):
            names = classes
        stage["named"] = named = len(names) == stage["width"]
        stage["columns"] = [names[c] if named else str(c + 1) for c in stage["channels"]]


def _weights(passes: Sequence[Pass]) -> list[dict[str, Any]]:
    """The length of the gradient for each array of weights, by frame."""
    found = [each.gradients.weights for each in passes]
    names = [name for name in found[-1] if all(name in each for each in found)]
    return [
        {
            "name": name,
            "shape": found[-1][name].shape,
            "lengths": [float(np.linalg.norm(each[name])) for each in found],
        }
        for name in names[:_MOST_WEIGHTS]
    ]


def _note(focus: Focus, nodes: np.ndarray, stages: list[dict[str, Any]], last: Pass) -> str:
    graph, parts = focus.task.on_nodes.graph, []
    if len(nodes) < graph.node_count:
        parts.append(
            f"Shown: the {len(nodes)} of {graph.node_count:,} nodes that are nearest to "
            f"{short(graph.name(focus.node))}."
        )
    if any(stage["width"] > MOST_CHANNELS for stage in stages):
        parts.append(f"Wide tables show {MOST_CHANNELS} of their columns.")
    if last.left_out:
        parts.append("Some steps in the middle are left out, and Inspect has them all.")
    return " ".join(parts)


def _data(stages: list[dict[str, Any]], nodes: np.ndarray, epochs: list[int]) -> dict[str, Any]:
    data: dict[str, Any] = {"nodes": nodes, "epochs": epochs}
    for place, stage in enumerate(stages):
        name = f"{place} {stage['layer']}, {stage['kind']}"
        data |= {name: stage["values"], f"{name}/channels": stage["channels"]}
        data |= {f"{name}/{key}": stage.get(key) for key in ("gradient", "weights")}
        data[f"{name}/weight gradient"] = stage.get("weightGradient")
    return data
