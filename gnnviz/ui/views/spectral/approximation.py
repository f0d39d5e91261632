"""The designed filter as three families approximate it, order by order."""

from functools import lru_cache
from typing import Any

import numpy as np

from gnnviz.figures import fields
from gnnviz.graphs.operators import NORMALISED
from gnnviz.spectral import signals
from gnnviz.spectral.families import TOP, Filter
from gnnviz.spectral.filtering import filtered_by_each
from gnnviz.spectral.fits import METHODS, Fit
from gnnviz.ui.views.spectral.studio import Studio

ORDERS = np.arange(21)
GRID = np.linspace(0, TOP, 201)
_RATIONAL_ORDER = 200  # of the polynomial by which a Cayley filter is applied


def approximation(studio: Studio) -> dict[str, Any]:
    response, graph = studio.picks.filter, studio.graph
    fits = _fits(response)
    bank = np.array([[fit.series(_RATIONAL_ORDER) for fit in each] for each in fits.values()])
    impulse, everywhere = signals.impulse(graph, studio.node), np.arange(graph.node_count)
    spread = filtered_by_each(NORMALISED.matrix(graph), TOP, bank, impulse, everywhere)
    return {
        "scene": studio.scene,
        "node": studio.picks.node,
        "nodeCount": graph.node_count,
        "orders": ORDERS,
        "grid": GRID,
        "target": response(GRID),
        "family": response.family,
        "methods": [
            {
                "name": name,
                "curves": np.array([fit(GRID) for fit in each]).clip(-10, 10),
                "errors": [fit.error(response) for fit in each],
                "zooms": [fit.zoom for fit in each],
                "reach": np.count_nonzero(responses, axis=1),
                "field": fields.reach("Size of the impulse response", responses[:, studio.drawn]),
            }
            for (name, each), responses in zip(fits.items(), spread, strict=True)
        ],
    }


@lru_cache(maxsize=32)
def _fits(response: Filter) -> dict[str, list[Fit]]:
    return {
        name: [fit(response, order) for order in ORDERS.tolist()] for name, fit in METHODS.items()
    }
