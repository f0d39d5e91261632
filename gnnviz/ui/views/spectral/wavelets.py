"""A heat wavelet as its scale grows, and the weights that a network has learned for the nodes."""

from typing import Any, cast

import numpy as np

from gnnviz.figures import fields
from gnnviz.graphs.operators import NORMALISED
from gnnviz.graphs.spectrum import Spectrum
from gnnviz.models.parts.filters import WaveletSpec
from gnnviz.models.parts.layers import Stack
from gnnviz.spectral import signals
from gnnviz.spectral.families import TOP
from gnnviz.spectral.filtering import chebyshev_series, filtered_by_each
from gnnviz.training.moment import Moment
from gnnviz.ui.views.spectral.studio import Studio

SCALES = np.array([0.1, 0.2, 0.3, 0.5, 0.7, 1, 1.5, 2, 3, 4, 5, 7, 10])
GRID = np.linspace(0, TOP, 81)


def wavelets(moment: Moment, studio: Studio, spectrum: Spectrum | None) -> dict[str, Any]:
    spec, graph = cast(WaveletSpec, moment.run.experiment.model), studio.graph
    scales = np.union1d(SCALES, [spec.scale])
    bank = chebyshev_series(lambda eigenvalues: np.exp(-scales[:, None] * eigenvalues), 40, TOP)
    impulse = signals.impulse(graph, studio.node)
    heat = filtered_by_each(NORMALISED.matrix(graph), TOP, bank, impulse, studio.drawn)
    learned = [np.asarray(layer.node_weights) for layer in cast(Stack, moment.model).layers]
    return {
        "scene": studio.scene,
        "node": studio.picks.node,
        "scales": scales.tolist(),
        "own": spec.scale,
        "grid": GRID,
        "density": spectrum and spectrum.density,
        "note": f"{spec.caveat} {spectrum.note if spectrum else ''}",
        "wavelet": fields.reach("Wavelet", np.where(heat < 1e-4, 0, heat)),
        "weights": [
            fields.ranged(f"f of layer {depth}", f[None, studio.scene.nodes], f.min(), f.max())
            for depth, f in enumerate(learned, start=1)
        ],
    }
