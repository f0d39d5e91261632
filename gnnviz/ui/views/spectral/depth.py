"""One filter, applied again and again."""

from typing import Any

import numpy as np

from gnnviz.figures import fields
from gnnviz.spectral import smoothing
from gnnviz.ui.views.spectral.studio import Studio

LAYERS = 30


def depth(studio: Studio) -> dict[str, Any]:
    rules = {
        "Renormalised, Â": smoothing.RENORMALISED_RULE,
        "Not renormalised, I + S": smoothing.FIRST_ORDER_RULE,
        "Neighbours only, S": smoothing.NEIGHBOURS_RULE,
        "Your filter": smoothing.Rule(studio.picks.filter),
    }
    return {
        "scene": studio.scene,
        "node": studio.picks.node if studio.picks.kind == "Impulse" else None,
        "layers": np.arange(LAYERS + 1),
        "rules": [{"name": name, **_applied(studio, rule)} for name, rule in rules.items()],
    }


def _applied(studio: Studio, rule: smoothing.Rule) -> dict[str, Any]:
    frames = np.array(list(smoothing.repeated(studio.graph, rule, studio.signal, LAYERS)))
    drawn = frames[:, studio.drawn]
    peaks = abs(drawn).max(axis=1, keepdims=True)
    return {
        "energy": list(map(smoothing.dirichlet_energy(studio.graph, rule.loops), frames)),
        "size": np.linalg.norm(frames, axis=1).tolist(),
        "fields": [
            fields.signed("Signal, over its peak", drawn / np.where(peaks, peaks, 1), limit=1),
            fields.signed(
                "Signal", drawn.clip(-2 * peaks[0], 2 * peaks[0]), float(peaks[0, 0]) or 1
            ),
        ],
    }
