from concurrent.futures import wait
from threading import Event

import numpy as np
from torch_geometric.nn import GCN

import gnnviz
from gnnviz.session import depth
from gnnviz.session.live import LiveRun
from gnnviz.session.session import Session
from gnnviz.session.visitors import Visitors


def test_a_large_run_of_an_own_model_is_measured_aside_and_without_a_worker(monkeypatch):
    result = gnnviz.train("karate", lambda inputs, outputs: GCN(inputs, 8, 3, outputs), epochs=2)
    session, live, allowed = (
        Session(Visitors(), "someone"),
        LiveRun(result._run, "someone"),
        Event(),
    )
    measure = depth.depth
    monkeypatch.setattr(depth, "_QUICK_EDGES", 0)
    monkeypatch.setattr(depth, "depth", lambda network: allowed.wait(60) and measure(network))
    monkeypatch.setattr(session, "submit", None)
    payload, jobs = depth.picture(session, live, playing=False)
    assert (payload, len(jobs)) == (None, 3)
    assert depth.picture(session, live, playing=False)[1] == jobs
    allowed.set()
    wait(jobs)
    payload, jobs = depth.picture(session, live, playing=False)
    assert jobs == []
    np.testing.assert_array_equal(payload.data["reach"][2], result.depth(2)["reach"])
