"""Each layer's filter responses over the recorded epochs."""

from typing import Any, cast

import numpy as np
import torch

from gnnviz.figures import fields
from gnnviz.figures.payload import Frames
from gnnviz.graphs.spectrum import Spectrum
from gnnviz.models.parts.filters import SpectralLayer, SpectralSpec
from gnnviz.models.parts.layers import Stack
from gnnviz.spectral import signals
from gnnviz.training.run import Run, one_thread
from gnnviz.ui.state.live import LiveRun
from gnnviz.ui.views.spectral.studio import Studio

GRID = np.linspace(0, 2, 81)
PAIRS = 6
MOST_LAYERS = 4
MOST_FRAMES = 40
_MOST_VALUES = 300_000
_ON_CIRCLE = 60

History = list[SpectralLayer]  # one layer, at each epoch shown


def learned(live: LiveRun, studio: Studio, spectrum: Spectrum | None) -> dict[str, Any]:
    spec = cast(SpectralSpec, live.run.experiment.model)
    epochs, histories = _histories(live, min(MOST_FRAMES, _MOST_VALUES // len(studio.drawn)))
    layers = [{"name": name, **_curves(history)} for name, history in histories.items()]
    place, curve = min(studio.picks.pair[0], len(layers) - 1), studio.picks.pair[1]
    history, pairs = list(histories.values())[place], layers[place]["pairs"]
    curve = min(curve, len(pairs) - 1)
    return {
        "scene": studio.scene,
        "live": live.playing,
        "epochs": epochs,
        "layers": layers,
        "axis": f"Eigenvalue λ of {spec.laplacian.symbol}",
        "density": spectrum and spectrum.density,
        "note": f"{spec.caveat} {spectrum.note if spectrum else 'Finding the eigenvalues…'}",
        "node": studio.picks.node,
        "pair": [place, curve],
        "impulse": _impulse_responses(history, pairs[curve], live.run, studio),
        "circle": spectrum and _circle(history, spectrum),
    }


def gains(live: LiveRun) -> dict[str, Any]:
    """A run's overall response in each layer, to lay over another's."""
    spec = cast(SpectralSpec, live.run.experiment.model)
    epochs, histories = _histories(live, MOST_FRAMES)
    layers = [_curves(history) for history in histories.values()]
    kept = [{key: layer[key] for key in ("x", "dotted", "gain")} for layer in layers]
    return {"name": f"{spec.title} ({spec.laplacian.symbol})", "epochs": epochs, "layers": kept}


def _histories(live: LiveRun, frames: int) -> tuple[np.ndarray, dict[str, History]]:
    run, last = live.run, live.epoch
    stored = {e: w for e, w in run.snapshots.by_epoch.items() if e <= last}
    picks = np.unique(np.linspace(0, len(stored) - 1, max(2, frames)).round().astype(int))
    # While it trains only the last frame shows, and the rest would be worked out for nothing.
    epochs = np.array(sorted(stored))[picks[-1:] if live.playing else picks]
    stacks = [cast(Stack, run.setup.model_with(stored[epoch])).layers for epoch in epochs]
    depths = np.unique(np.linspace(0, len(stacks[0]) - 1, MOST_LAYERS).round().astype(int))
    return epochs, {f"Layer {d + 1}": [cast(SpectralLayer, s[d]) for s in stacks] for d in depths}


def _curves(history: History) -> dict[str, Any]:
    """The pairs of channels that are strongest at the end, followed from the start."""
    points = history[0].points
    x = GRID if points is None else points[:: len(points) // 400 + 1]
    bases = [layer.basis(x) for layer in history]
    thetas = [layer.theta.transpose(0, 1).flatten(1).numpy() for layer in history]
    energy = ((bases[-1].T @ bases[-1] @ thetas[-1]) * thetas[-1]).sum(axis=0)
    strongest = np.sort(np.argsort(-energy)[:PAIRS])

    def through(each: list[Any]) -> np.ndarray:
        return np.array(
            [(b @ theta[:, strongest]).T for b, theta in zip(each, thetas, strict=True)]
        )

    curves, ideals = through(bases), [layer.ideal_basis(x) for layer in history]
    squares = [((b @ (t @ t.T)) * b).sum(axis=1) for b, t in zip(bases, thetas, strict=True)]
    return {
        "x": x,
        "dotted": points is not None,
        "pairs": np.column_stack(np.divmod(strongest, history[0].theta.shape[2])).tolist(),
        "curves": Frames(curves),
        "ideal": None if ideals[0] is None else Frames(through(ideals)),
        "gain": np.sqrt(np.maximum(squares, 0) / len(energy)),
        "limit": float(np.abs(curves).max()) or 1.0,
    }


def _impulse_responses(history: History, pair: list[int], run: Run, studio: Studio) -> fields.Field:
    graph, nodes = run.setup.graph, studio.scene.nodes
    impulse = torch.tensor(signals.impulse(graph, nodes[studio.picks.node]), dtype=torch.float32)
    source, target = pair
    with one_thread():
        responses = [
            layer.filtered(impulse[:, None], layer.theta[[source]][:, :, [target]], graph)[nodes, 0]
            for layer in history
        ]
    frames = torch.stack(responses).numpy()
    # The node itself is left out of the scale, which it would dominate.
    limit = float(np.delete(abs(frames), studio.picks.node, axis=1).max(initial=0))
    return fields.signed("Response", frames, limit or None)


def _circle(history: History, spectrum: Spectrum) -> dict[str, Any] | None:
    """Eigenvalues at even ranks."""
    ranks = (np.arange(_ON_CIRCLE) + 0.5) / _ON_CIRCLE
    edges = np.linspace(0, spectrum.top, len(spectrum.density) + 1)
    values = np.interp(ranks, np.concatenate([[0], spectrum.density.cumsum()]), edges)
    if spectrum.eigenvalues is not None:
        values = np.quantile(spectrum.eigenvalues, ranks, method="nearest")
    places = [layer.on_circle(np.append(values, 1)) for layer in history]
    if places[0] is None:
        return None
    turned = np.array(places)
    return {
        "eigenvalues": values,
        "points": np.stack([turned.real, turned.imag], axis=-1)[:, :-1],
        "zooms": -1 / np.tan(np.angle(turned[:, -1]) / 2),  # λ = 1 turns by −2 atan(1/h)
    }
