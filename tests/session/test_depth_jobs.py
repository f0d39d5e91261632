from concurrent.futures import wait

import numpy as np
from torch import nn

import gnnviz
from gnnviz.session import depth
from gnnviz.session.session import Session
from gnnviz.session.visitors import Visitors
from tests.session.test_background import live_run


def test_an_own_model_is_measured_by_workers_an_epoch_at_a_time(monkeypatch):
    class Two(nn.Sequential):
        def __init__(self, inputs, outputs):
            super().__init__(nn.Linear(inputs, 8), nn.Linear(8, outputs))

        def forward(self, x, edge_index):
            return super().forward(x)

    result = gnnviz.train("karate", Two, epochs=2)
    session, live = Session(Visitors(), "someone"), live_run(result._run, "someone")
    monkeypatch.setattr(depth, "_QUICK_EDGES", 0)
    payload, jobs = depth.picture(session, live, playing=False)
    assert (payload, len(jobs)) == (None, 3)
    wait(jobs)
    payload, jobs = depth.picture(session, live, playing=False)
    assert jobs == []
    np.testing.assert_array_equal(payload.data["reach"][2], result.depth(2)["reach"])
