"""Chebyshev filtering on Pubmed, beside PyGSP."""

import sys
from functools import partial

import numpy as np
import pygsp
import torch

from benchmarks.timing import header, measure, row
from gnnviz import datasets
from gnnviz.graphs.operators import NORMALISED, symmetric_adjacency
from gnnviz.spectral.families import TOP, Filter
from gnnviz.spectral.filtering import chebyshev_series, filtered

SIGNALS = 16
ORDER = 30
TOLERANCE = 1e-10


def main() -> int:
    graph = datasets.load("pubmed").graph
    signals = np.random.default_rng(0).standard_normal((graph.node_count, SIGNALS))
    # Both sides get their Laplacian beforehand, and both bound its eigenvalues by 2.
    laplacian = NORMALISED.matrix(graph)
    theirs = pygsp.graphs.Graph(symmetric_adjacency(graph), lap_type="normalized")
    theirs.estimate_lmax(method="bounds")

    def ours(response: Filter) -> np.ndarray:
        return filtered(laplacian, TOP, chebyshev_series(response, ORDER, TOP), signals)

    torch.set_num_threads(1)
    header()
    met = True
    for response in (Filter("Heat", width=0.2), Filter("Band-pass", centre=1, width=0.2)):
        peer = pygsp.filters.Filter(theirs, response)
        our_time, found = measure(partial(ours, response), repeats=7)
        peer_time, expected = measure(partial(peer.filter, signals, order=ORDER), repeats=7)
        met &= row(f"{response.family}: {SIGNALS} signals, order {ORDER}", our_time, peer_time, 1)
        gap = np.abs(found - expected).max()
        print(f"  largest difference {gap:.1e}, allowed {TOLERANCE:.0e}")
        met &= bool(gap <= TOLERANCE)
    return 0 if met else 1


if __name__ == "__main__":
    sys.exit(main())
