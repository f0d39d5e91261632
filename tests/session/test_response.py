"""Measuring a user's model in the background."""

from concurrent.futures import wait

import numpy as np
from torch import nn

import gnnviz
from gnnviz.session.response import measured_so_far
from gnnviz.session.session import Session
from gnnviz.session.visitors import Visitors
from tests.session.test_background import live_run


def test_an_own_model_is_measured_once_and_its_latest_epoch_waits_for_training():
    class Blind(nn.Linear):
        def forward(self, x, edge_index):
            return super().forward(x)

    result = gnnviz.train("karate", Blind, epochs=6, keep="last")
    session, live, asked = Session(Visitors(), "someone"), live_run(result._run, "someone"), set()

    def collect(job):
        asked.add(job)
        wait([job])
        return session.result(job)

    assert measured_so_far(session, live, False, lambda job: None) is None
    assert measured_so_far(session, live, True, collect).data["epochs"].tolist() == [0, 4]
    data = measured_so_far(session, live, False, collect).data
    assert (data["epochs"].tolist(), len(asked)) == ([0, 4, 6], 3)
    (weight,) = (each for each in result.state_dict().values() if each.dim() == 2)
    flat = weight.norm().item() / weight.shape[1] ** 0.5
    np.testing.assert_allclose(data["Output layer/gain"][-1], flat, rtol=1e-5)
