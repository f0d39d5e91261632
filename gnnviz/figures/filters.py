"""What a spectral model learns: each layer's filters over the epochs, or a wavelet's weights."""

from collections.abc import Sequence
from typing import Any, cast

import numpy as np

from gnnviz.analysis import filters, signals
from gnnviz.analysis.filters import Responses
from gnnviz.analysis.network import Network
from gnnviz.figures import fields
from gnnviz.figures.payload import Payload, Quantised
from gnnviz.figures.scene import scene_of
from gnnviz.figures.signals import Filtering
from gnnviz.graphs.spectrum import Spectrum
from gnnviz.models.parts.filters import SpectralSpec, WaveletSpec
from gnnviz.training.run import Run

MOST_FRAMES = 40
_MOST_VALUES = 300_000
_SCALES = np.array([0.1, 0.2, 0.3, 0.5, 0.7, 1, 1.5, 2, 3, 4, 5, 7, 10])


def over_epochs(
    run: Run, last: int, training: bool = False, also: int | None = None
) -> list[Network]:
    """While it trains only the last frame shows, and the rest would be worked out for nothing."""
    frames = min(MOST_FRAMES, _MOST_VALUES // len(scene_of(run.task).nodes))
    recorded = sorted(epoch for epoch in run.snapshots.by_epoch if epoch <= last) or [last]
    places = np.unique(np.linspace(0, len(recorded) - 1, max(2, frames)).round().astype(int))
    epochs = sorted({recorded[place] for place in places} | {e for e in recorded if e == also})
    return [Network.at(run, epoch) for epoch in (epochs[-1:] if training else epochs)]


def of_runs(
    runs: Sequence[tuple[Run, int, bool]], chosen: Filtering, spectrum: Spectrum | None
) -> Payload:
    """Each run comes with the epoch shown and whether it trains. The others overlay the first."""
    (run, epoch, training), *others = runs
    own = over_epochs(run, run.epoch, training, also=epoch)
    return learned(own, chosen, spectrum, training, [over_epochs(*other) for other in others])


def learned(
    networks: Sequence[Network],
    chosen: Filtering,
    spectrum: Spectrum | None,
    training: bool = False,
    others: Sequence[Sequence[Network]] = (),
) -> Payload:
    """With `others`, each run's overall response is laid over this one's."""
    spec, found = cast(SpectralSpec, networks[0].spec), filters.responses(networks)
    place = min(chosen.pair[0], len(found) - 1)
    layer, curve = found[place], min(chosen.pair[1], len(found[place].pairs) - 1)
    nodes, epochs = chosen.scene.nodes, np.array([network.epoch for network in networks])
    (impulse,) = filters.impulse_responses(
        networks, layer.depth, layer.pairs[curve], nodes[[chosen.node]], nodes
    )
    circle = filters.on_circle(networks, layer.depth, spectrum) if spectrum else None
    values = {
        "live": training,
        "epochs": epochs,
        "layers": list(map(_curves, found)),
        "axis": f"Eigenvalue λ of {spec.laplacian.symbol}",
        "density": spectrum and spectrum.density,
        "note": f"{spec.caveat} {spectrum.note if spectrum else 'Finding the eigenvalues…'}",
        "node": chosen.node,
        "pair": [place, curve],
        "impulse": impulse_field(impulse, chosen.node),
        "circle": circle_of(circle),
        "overlay": list(map(_gains, [networks, *others])) if others else None,
    }
    data = {"epochs": epochs, "nodes": nodes, "impulse": impulse, "density": values["density"]}
    for each in found:
        own = {"eigenvalues": each.eigenvalues, "pairs": each.pairs, "responses": each.curves}
        data |= {f"{_name(each)}/{key}": v for key, v in (own | {"gain": each.gain}).items()}
    return Payload("responses", values, (chosen.scene,), data)


def impulse_field(responses: np.ndarray, source: int) -> fields.Field:
    # The node itself is left out of the scale, which it would dominate.
    limit = float(np.delete(abs(responses), source, axis=1).max(initial=0))
    return fields.signed("Response", responses, limit or None)


def circle_of(circle: filters.Circle | None) -> dict[str, Any] | None:
    if circle is None:
        return None
    points = np.stack([circle.places.real, circle.places.imag], axis=-1)
    return {"eigenvalues": circle.eigenvalues, "points": points, "zooms": circle.zooms}


def wavelets(network: Network, chosen: Filtering, spectrum: Spectrum | None) -> Payload:
    """A heat wavelet as its scale grows, and the weights that are learned for the nodes."""
    spec, nodes = cast(WaveletSpec, network.spec), chosen.scene.nodes
    scales = np.union1d(_SCALES, [spec.scale])
    heat, weights = signals.heat(chosen.domain, chosen.node, scales), filters.node_weights(network)
    values = {
        "node": chosen.node,
        "scales": scales.tolist(),
        "own": spec.scale,
        "grid": filters.GRID,
        "density": spectrum and spectrum.density,
        "note": f"{spec.caveat} {spectrum.note if spectrum else ''}",
        "wavelet": fields.reach("Wavelet", np.where(heat < 1e-4, 0, heat)),
        "weights": [
            fields.ranged(f"f of layer {depth}", f[None, nodes], f.min(), f.max())
            for depth, f in enumerate(weights, start=1)
        ],
    }
    data = {"scales": scales, "nodes": nodes, "wavelet": heat, "density": values["density"]}
    data |= {f"Layer {depth}/weights": f[nodes] for depth, f in enumerate(weights, start=1)}
    return Payload("wavelets", values, (chosen.scene,), data)


def _name(layer: Responses) -> str:
    return f"Layer {layer.depth + 1}"


def _gain(layer: Responses) -> dict[str, Any]:
    return {"x": layer.eigenvalues, "dotted": layer.discrete, "gain": layer.gain}


def _curves(layer: Responses) -> dict[str, Any]:
    return _gain(layer) | {
        "name": _name(layer),
        "pairs": layer.pairs.tolist(),
        "curves": Quantised(layer.curves),
        "ideal": None if layer.ideal is None else Quantised(layer.ideal),
        "limit": float(np.abs(layer.curves).max()) or 1.0,
    }


def _gains(networks: Sequence[Network]) -> dict[str, Any]:
    spec = cast(SpectralSpec, networks[0].spec)
    return {
        "name": f"{spec.title} ({spec.laplacian.symbol})",
        "epochs": np.array([network.epoch for network in networks]),
        "layers": list(map(_gain, filters.responses(networks))),
    }
