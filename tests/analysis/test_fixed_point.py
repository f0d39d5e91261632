import pickle

import numpy as np
import pytest

from gnnviz import datasets
from gnnviz.analysis.fixed_point.contraction import contraction, starts
from gnnviz.analysis.fixed_point.equation import Equation
from gnnviz.analysis.fixed_point.iteration import diagnosis
from gnnviz.analysis.fixed_point.remedy import prescribe
from gnnviz.analysis.fixed_point.solvers import solvers
from gnnviz.analysis.network import Network
from gnnviz.figures import fixed_point as figures
from gnnviz.models import MODELS
from gnnviz.models.parts.scarselli import ScarselliSpec
from gnnviz.training.experiment import Experiment
from gnnviz.training.run import Run
from tests.models.building import named

PRESETS = [(name, p) for name in named(ScarselliSpec) for p in MODELS[name].presets if p.verdict]
NODES = np.arange(34)


def trained(name, settings):
    run = Run(Experiment.of("karate", name, settings), datasets.load("karate"))
    while not run.ending:
        run.step()
    return run


def network_of(run, epoch=None):
    return Network.at(run, run.best_epoch if epoch is None else epoch)


@pytest.mark.parametrize(("name", "preset"), PRESETS, ids=[p.title for _, p in PRESETS])
def test_each_preset_does_what_it_says_and_its_remedy_works(name, preset):
    run = trained(name, preset.settings)
    for epoch in (0, run.epoch, run.best_epoch):
        report = diagnosis(network_of(run, epoch))
        assert report.verdict == preset.verdict
    if remedy := prescribe(run.experiment.model, report):
        changes = {f"model.{key}": value for key, value in remedy.changes.items()}
        mended = trained(name, preset.settings | changes)
        assert diagnosis(network_of(mended)).verdict == "converged"
        for epoch in (0, mended.best_epoch, mended.epoch):
            assert figures.forward(network_of(mended, epoch)).values["ending"].startswith("Settled")
    else:
        assert preset.verdict == "converged"


@pytest.fixture(scope="module", params=[0, 0.4], ids=["plain", "damped"])
def linear(request):
    return network_of(trained("gnn-linear", {"epochs": 10, "model.damping": request.param}))


def test_measures_equal_dense_ones(linear):
    equation = Equation(linear)
    dense = equation.jacobian.matrix.toarray()
    found = contraction(pickle.loads(pickle.dumps(linear)))
    assert found.norm == pytest.approx(np.linalg.norm(dense, 1))
    assert found.radius == pytest.approx(abs(np.linalg.eigvals(dense)).max(), rel=0.01)
    exact = np.linalg.solve(np.eye(len(dense)) - dense.T, equation.source.ravel())
    np.testing.assert_allclose(equation.adjoint_sequel.limit.ravel(), exact, atol=1e-10)


@pytest.mark.parametrize("study", [figures.forward, figures.adjoint])
def test_certificates_hold_at_every_step(linear, study):
    data = {key: np.array(value) for key, value in study(linear).values.items()}
    assert data["kind"] == "certificate"
    assert (data["residuals"] <= data["bound"] * (1 + 1e-9)).all()
    assert (data["errors"] <= data["aPosteriori"]).all()
    assert (data["aPosteriori"] <= data["aPriori"] * (1 + 1e-9)).all()


def test_a_nonlinear_bound_is_only_an_estimate():
    network = network_of(trained("gnn-nonlinear", {"epochs": 0, "model.feedback": 0.05}))
    data = figures.forward(network).values
    assert data["kind"] == "estimate"
    assert data["aPriori"]


def test_the_adjoint_and_a_long_unrolling_reach_the_true_gradient(linear):
    errors = solvers(linear, np.array([1, 150])).gradients
    assert min(errors.adjoint[0], errors.unrolled[0], errors.truncated[0]) > 0.05
    assert max(errors.adjoint[1], errors.unrolled[1]) < 1e-8
    assert errors.truncated[1] < 0.05


def test_runs_from_other_starts_meet_only_under_a_contraction(linear):
    gaps = starts(linear, NODES).gaps
    assert (gaps[:, -1] < 1e-2 * gaps[:, 0]).all()
    locked = network_of(trained("gnn-nonlinear", {"epochs": 0, "model.feedback": 3}))
    gaps = starts(locked, NODES).gaps
    assert (gaps[:, -1] > 0.1 * gaps[:, 0]).any()


def test_the_first_epoch_without_contraction_is_marked():
    run = trained(
        "gnn-linear", {"epochs": 60, "model.mu": 1.2, "model.steering": "none", "model.state": 1}
    )
    by_epoch = {epoch: contraction(network_of(run, epoch)) for epoch in range(0, 61, 4)}
    lost = figures.contraction([*by_epoch.values()], run, 0).values["lost"]["condition"]
    assert by_epoch[lost].norm >= 1 > max(by_epoch[e].norm for e in by_epoch if e < lost)
