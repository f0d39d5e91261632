"""What the laboratory says, beside the residuals that it draws."""

from itertools import product

import numpy as np
import pytest

import gnnviz
from gnnviz.analysis.fixed_point.contraction import contraction
from gnnviz.analysis.fixed_point.equation import Equation
from gnnviz.analysis.fixed_point.iteration import diagnosis
from gnnviz.analysis.fixed_point.remedy import prescribe
from gnnviz.convergence.diagnosis.report import Report
from gnnviz.figures import fixed_point as figures
from gnnviz.figures.report import replayed
from tests.analysis.test_fixed_point import PRESETS, network_of, trained

TITLES = [preset.title for _, preset in PRESETS]


def run_of(title, **changes):
    """Untrained, as a preset has its fault from the start."""
    name, chosen = next(pair for pair in PRESETS if pair[1].title == title)
    changes = {f"model.{key}": value for key, value in changes.items()}
    return trained(name, chosen.settings | changes | {"epochs": 0})


def preset(title, **changes):
    return network_of(run_of(title, **changes))


def ending_of(title, **changes):
    return figures.forward(preset(title, **changes)).values["ending"]


def checked(network):
    """The report and the Forward tab, once their words are seen to fit the curves."""
    report, shown = diagnosis(network), figures.forward(network)
    ending, remark, residuals = (shown.values[key] for key in ("ending", "remark", "residuals"))
    solver, size = network.spec.solver, abs(shown.data["states"][-1]).sum()
    small, settled = residuals[-1] <= solver.tolerance * size, ending.startswith("Settled")

    assert f" {len(residuals)} step" in ending
    assert small == ending.startswith(("Settled", "Stopped by the tolerance"))
    assert report.verdict == "start_dependent" or settled == (report.verdict == "converged")
    assert settled == ("settle to" in report.stop)
    assert ("loose tolerance" in report.stop) == (small and not settled)
    assert report.evidence.startswith(report.stop)
    assert settled or "It settles" not in remark
    if settled and shown.values["errors"]:
        assert shown.values["errors"][-1] <= 0.12 * size
    if report.verdict == "slow":
        assert report.steps_needed > len(residuals)
    fails = report.verdict in ("diverging", "oscillating", "drifting", "irregular")
    assert fails == ("no fixed point" in remark)
    if network.spec.name == "gnn-linear":
        assert fails == (report.spectral_radius > 1)
    assert (prescribe(network.spec, report) is None) == (report.verdict == "converged")
    return report, shown.values


SOLVERS = [{"damping": 0.9}, {"damping": 0.2, "tolerance": 0.1, "mu": 1.1}]


@pytest.mark.parametrize(("title", "changes"), list(product(TITLES, SOLVERS)), ids=str)
def test_no_words_contradict_the_residuals_and_a_remedy_ends_in_settled(title, changes):
    network = preset(title, **changes)
    if remedy := prescribe(network.spec, checked(network)[0]):
        assert ending_of(title, **changes | remedy.changes).startswith("Settled")


def test_a_contraction_that_is_too_slow_still_has_a_fixed_point():
    remark = figures.forward(preset("Crawl", damping=0.9)).values["remark"]
    assert remark.endswith(
        "proves that there is a fixed point, but the iteration is too slow to reach it."
    )


def test_a_loose_tolerance_is_blamed_for_stopping_a_run_that_diverges():
    report, values = checked(preset("Diverge", mu=1.1, tolerance=0.1))
    assert report.verdict == "diverging"
    assert values["ending"].startswith("Stopped by the tolerance after")


@pytest.mark.parametrize(
    ("changes", "title"),
    [
        ({"max_iterations": 3}, "Allow"),
        ({"tolerance": 0.1}, "Tighten the tolerance"),
        ({"tolerance": 0}, "Loosen the tolerance"),
        ({"damping": 0.95, "tolerance": 1e-4}, "Damp less"),
    ],
)
def test_a_contraction_is_mended_where_its_solver_is_at_fault(changes, title):
    network = preset("Crawl", mu=0.9, **changes)
    remedy = prescribe(network.spec, diagnosis(network))
    assert remedy.title.startswith(title)
    assert ending_of("Crawl", mu=0.9, **changes | remedy.changes).startswith("Settled")


def test_the_damped_and_the_undamped_radius_are_each_named_as_the_chart_has_them():
    run = run_of("Oscillate", damping=0.7, max_iterations=400)
    network = network_of(run)
    drawn = figures.contraction([contraction(network)], run, 0).values
    damped, undamped = drawn["damped_radius"][0], drawn["radius"][0]
    jacobian = Equation(network).jacobian.matrix.toarray()
    assert damped == pytest.approx(abs(0.7 + 0.3 * np.linalg.eigvals(jacobian)).max(), rel=1e-3)
    assert damped < 1 < undamped
    rows = dict(replayed(diagnosis(network)).values["rows"])
    assert rows["Spectral radius"] == f"{damped:.4g} damped, {undamped:.4g} undamped"


def test_the_report_names_nodes_as_the_other_tabs_do():
    network = preset("Diverge")
    report, names = diagnosis(network), network.task.graph.names
    shown = replayed(report).values
    assert shown["graph"]["names"] == list(names)
    blamed = dict(shown["rows"])["Nodes to blame"].split(", ")
    assert blamed[:3] == [names[node] for node in report.culprits[:3]]
    assert set(blamed[:2]) == {"34", "1"}


def test_a_networks_report_can_be_saved(tmp_path):
    report = diagnosis(preset("Converge", max_iterations=3))
    report.save(file := tmp_path / "report.json")
    assert Report.load(file.read_bytes()).to_dict() == report.to_dict()


def test_reports_that_differ_only_in_their_edges_are_told_apart():
    plain, same, joined = (
        replayed(gnnviz.diagnose(lambda z: z / 2 + 1, np.zeros(3), edges=edges)).values["digest"]
        for edges in (None, None, [[0], [1]])
    )
    assert plain == same != joined
