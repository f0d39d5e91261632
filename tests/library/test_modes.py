"""The library gives the same numbers whatever the caller has set in torch, and leaves it so."""

from contextlib import contextmanager, nullcontext
from functools import cache

import networkx as nx
import numpy as np
import pytest
import torch

import gnnviz
from gnnviz.training.threads import usual_modes


@contextmanager
def float64():
    torch.set_default_dtype(torch.float64)
    try:
        yield
    finally:
        torch.set_default_dtype(torch.float32)


MODES = {
    "inference": torch.inference_mode,
    "autocast": lambda: torch.autocast("cpu"),
    "no_grad": torch.no_grad,
    "float64": float64,
    "device": lambda: torch.device("meta"),
}


def settings():
    modes = torch.is_inference_mode_enabled(), torch.is_autocast_enabled("cpu")
    return *modes, torch.is_grad_enabled(), torch.get_default_dtype(), torch.get_default_device()


def numbers(model, view, mode, folder):
    """On a graph of its own, since operators are kept with their graph."""
    with mode():
        before = settings()
        first = gnnviz.train(nx.path_graph(8), model, epochs=1)
        first.save(folder / "run.gnnviz")
        result = gnnviz.open_run(folder / "run.gnnviz").resume(epochs=2)
        found = {
            "history": result.history,
            "members": [result.logits(), result.predictions, result.activations()],
            "influence": result.influence(0),
            "figure": result.show(view).data,
        }
        assert settings() == before
    return found | {"afterwards": [first.resume(epochs=2).history, result.influence(1)]}


@pytest.fixture(scope="module")
def usual(tmp_path_factory):
    return cache(lambda *case: numbers(*case, nullcontext, tmp_path_factory.mktemp("usual")))


@pytest.mark.parametrize("mode", MODES)
@pytest.mark.parametrize("case", [("gcn", "filters"), ("gnn-nonlinear", "fixed-point")], ids=str)
def test_the_callers_modes_change_nothing(usual, tmp_path, case, mode):
    np.testing.assert_equal(numbers(*case, MODES[mode], tmp_path), usual(*case))


def test_the_default_type_is_put_back_when_the_last_of_two_threads_ends():
    first, second = usual_modes(), usual_modes()
    with float64():
        first.__enter__(), second.__enter__()
        first.__exit__(None, None, None)
        assert torch.get_default_dtype() == torch.float32
        second.__exit__(None, None, None)
        assert torch.get_default_dtype() == torch.float64
