"""IGNN, EIGNN and APPNP in the laboratory, and the signal that travels along the chains."""

import numpy as np
import pytest

import gnnviz
from gnnviz import datasets
from gnnviz.analysis.fixed_point import equation
from gnnviz.analysis.fixed_point.contraction import contraction, starts
from gnnviz.analysis.fixed_point.iteration import diagnosis
from gnnviz.analysis.fixed_point.remedy import prescribe
from gnnviz.analysis.fixed_point.solvers import solvers
from gnnviz.analysis.network import Network
from gnnviz.datasets.task import UNLABELLED
from gnnviz.errors import GnnvizError
from gnnviz.figures import fixed_point as figures
from gnnviz.models import MODELS
from gnnviz.models.parts.implicit import ImplicitSpec
from gnnviz.training.experiment import Experiment
from gnnviz.training.run import Run
from tests.models.building import named

NAMES = named(ImplicitSpec)
PRESETS = {
    f"{name} {preset.title}": (name, preset)
    for name in NAMES
    for preset in MODELS[name].presets
    if preset.verdict and preset.data == "karate"
}


def trained(name, settings, data="karate"):
    (run := Run(Experiment.of(data, name, settings), datasets.load(data))).finish()
    return run, Network.at(run, run.epoch)


def mended(run, network):
    changes = prescribe(network.spec, diagnosis(network)).changes
    settings = run.experiment.settings() | {f"model.{key}": v for key, v in changes.items()}
    return figures.forward(trained(network.spec.name, settings, run.experiment.data)[1]).values


@pytest.mark.parametrize(("name", "preset"), PRESETS.values(), ids=PRESETS)
def test_a_preset_fails_only_past_its_condition_and_its_remedy_settles(name, preset):
    run, network = trained(name, preset.settings | {"epochs": 5})
    report, found = diagnosis(network), contraction(network)
    drawn = figures.contraction([found], run, run.epoch).values
    assert report.verdict == preset.verdict
    assert (drawn["lost"]["condition"] is None) == (preset.verdict in ("converged", "slow"))
    assert report.spectral_radius == found.radius <= found.condition + 1e-9
    if drawn["limit"]:
        assert found.condition <= drawn["limit"]["value"] * (1 + 1e-5)
    if preset.verdict != "converged":
        assert mended(run, network)["ending"].startswith("Settled")


@pytest.mark.parametrize("name", NAMES)
def test_its_own_bounds_are_certificates_and_the_adjoint_finds_the_gradient(name):
    network = trained(name, {"epochs": 3, "model.damping": 0.2})[1]
    for study in (figures.forward, figures.adjoint):
        data = {key: np.array(value) for key, value in study(network).values.items()}
        assert data["kind"] == "certificate"
        assert (data["residuals"] <= data["bound"] * (1 + 1e-9)).all()
        assert (data["errors"] <= data["aPosteriori"] * (1 + 1e-6)).all()
    errors = solvers(network, np.array([1, 200])).gradients
    assert max(errors.adjoint[1], errors.unrolled[1]) < 1e-5 < errors.adjoint[0]


@pytest.mark.parametrize(("name", "key"), [("ignn", "kappa"), ("eignn", "gamma")])
def test_training_goes_on_where_the_states_overflow(name, key):
    run, network = trained(name, {"epochs": 3, f"model.{key}": 3, "model.max_iterations": 500})
    assert network.encoding.solution.status == "overflowed"
    assert mended(run, network)["ending"].startswith("Settled")


def test_without_its_features_appnp_keeps_where_each_run_began():
    gaps = starts(trained("appnp", {"epochs": 0, "model.alpha": 0})[1], np.arange(34)).gaps
    assert gaps.shape[1] > 20
    assert (gaps[:, -1] > 0.9 * gaps[:, -2]).all() and gaps[:, -1].min() > 1


def test_the_signal_moves_a_hop_a_step_and_classifies_all_that_it_reaches():
    run, network = trained("eignn", {"epochs": 25}, "chains-100")
    shown = figures.forward(network).values
    places, first = np.arange(4000) % 100, shown["fields"][0]
    reached = places < shown["iterations"][:, None]
    assert shown["ending"] == "Settled in 101 steps"
    assert (first["frames"] == np.where(reached, run.task.targets, UNLABELLED)).all()


def test_a_signal_that_is_stopped_short_says_so_and_gets_more_steps():
    run, network = trained("eignn", {"epochs": 0, "model.max_iterations": 4}, "chains")
    assert "only 160 of the 400 nodes. Allow more" in figures.forward(network).values["remark"]
    assert mended(run, network)["ending"] == "Settled in 11 steps"
    loose = trained("eignn", {"epochs": 0, "model.tolerance": 0.1}, "chains")[1]
    assert "Lower the tolerance" in figures.forward(loose).values["remark"]


def test_gcn_hears_nothing_beyond_its_layers():
    guesses = gnnviz.train("chains", "gcn", epochs=20).predictions.reshape(40, 10)
    assert len(np.unique(guesses[:, 3:])) == 1 < len(np.unique(guesses[:, :3]))


def test_appnp_shows_its_last_layer_as_its_one_filter():
    data = gnnviz.train("karate", "appnp", epochs=2).show("filters").data
    x, curves = data["Layer 2/eigenvalues"], data["Layer 2/responses"][-1]
    assert "Layer 1/responses" not in data
    np.testing.assert_allclose(curves[:, :1] * 0.1 / (1 - 0.9 * (1 - x)), curves, rtol=0.03)


def test_a_run_too_large_to_record_is_refused(monkeypatch):
    network = trained("appnp", {"epochs": 0, "model.alpha": 0.9})[1]
    monkeypatch.setattr(equation, "MOST_RECORDED", 1000)
    assert figures.forward(network).values["ending"].startswith("Settled")
    monkeypatch.setattr(equation, "MOST_RECORDED", 100)
    with pytest.raises(GnnvizError, match="too many to keep"):
        figures.forward(network)
