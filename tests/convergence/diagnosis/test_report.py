import base64
import contextlib
import json
import subprocess
import sys
import zlib
from pathlib import Path

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from markdown_it import MarkdownIt

from gnnviz.convergence.diagnosis.diagnose import diagnose
from gnnviz.convergence.diagnosis.replay import ARRAYS
from gnnviz.convergence.diagnosis.report import Report
from gnnviz.convergence.diagnosis.report_file import MAX_BYTES
from gnnviz.errors import GnnvizError

FIXTURE = Path(__file__).with_name("report-v1.json")
SAVED = json.loads(FIXTURE.read_bytes())
SECOND = json.loads(FIXTURE.with_name("report-v2.json").read_bytes())


def load(saved=SAVED, **changes):
    return Report.load(json.dumps(saved | changes).encode())


def with_array(name, values):
    array = np.array(values, ARRAYS[name][0])
    data = base64.b64encode(array.tobytes()).decode()
    entry = {"shape": array.shape, "crc32": zlib.crc32(array.tobytes()), "data": data}
    return {"replay": SAVED["replay"] | {name: entry}}


def test_a_version_1_file_still_opens():
    report = load()
    assert (report.verdict, report.period, report.culprits) == ("oscillating", 2, [1])
    assert report.replay.values[:4, 1].tolist() == [0, 1, 0, 1]
    assert report.replay.edges.tolist() == [[0, 1], [1, 2]]
    assert (report.solver, report.remedies, report.equilibrium_radius) == ("plain", (), None)
    assert (report.state, report.name(1), len(report.residuals)) == (None, "1", report.steps)


def test_a_version_2_file_opens_whole_and_is_written_again_as_it_was(tmp_path):
    report = load(SECOND)
    assert (report.verdict, report.solver, report.budget) == ("oscillating", "damped", 5)
    assert report.equilibrium_radius == pytest.approx(4, rel=1e-6)
    assert dict(report.rows())["Nodes to blame"] == "Bo, Jr."
    assert "axis 1" in report.assumed
    assert [(r.name, r.converged) for r in report.remedies] == [
        ("Damping 0.9", True),
        ("Anderson", True),
    ]
    report.save(tmp_path / "again.json")
    assert json.loads((tmp_path / "again.json").read_bytes()) == SECOND


@pytest.mark.parametrize(
    "changes",
    [
        {"solver": "newton"},
        {"names": [[0, "\x1b[2J"]]},
        {"names": [[0, "a" * 81]]},
        {"equilibrium_eigenvalues": [[1.7e308, 1.7e308]]},
        {"remedies": [SECOND["remedies"][0] | {"trace": [[1, -1]]}]},
        {"remedies": [SECOND["remedies"][0] | {"extra": 1}]},
        {"state_error": -1},
    ],
)
def test_damage_to_what_version_2_adds_is_refused(changes):
    with pytest.raises(GnnvizError, match="damaged"):
        load(SECOND, **changes)


def test_loading_and_numpy_steps_need_no_torch():
    code = (
        "import sys, pathlib\n"
        "from gnnviz import diagnose\n"
        "from gnnviz.convergence.diagnosis.report import Report\n"
        "diagnose(lambda z: 1 - z, [0.0] * 34, edges='karate', max_steps=9)\n"
        "print(Report.load(pathlib.Path(sys.argv[1]).read_bytes()), diagnose(abs, 1.0))\n"
        "assert 'torch' not in sys.modules"
    )
    root = Path(__file__).parents[3]
    subprocess.run([sys.executable, "-c", code, FIXTURE], check=True, cwd=root)


def test_the_replay_holds_the_run():
    rates = np.array([[0.999], [-0.999], [0.9]])
    replay = diagnose(lambda z: rates * z, np.ones((3, 1)), max_steps=2000).replay
    times = replay.iterations
    assert len(times) <= 200
    assert times[:50].tolist() == list(range(50))
    assert times[-50:].tolist() == list(range(1951, 2001))
    assert np.diff(times).max() < 100
    states = rates.T ** times[:, None]
    np.testing.assert_allclose(replay.values, states, atol=1e-6)
    np.testing.assert_allclose(replay.distances, abs(states - states[-1]), atol=1e-6)
    np.testing.assert_allclose(replay.step_sizes[1:], abs(states - states / rates.T)[1:], atol=1e-6)
    np.testing.assert_allclose(replay.residuals, 1.999 * 0.999 ** np.arange(2000))


@pytest.mark.parametrize(("gain", "meet"), [(0.5, True), (3, False)])
def test_trajectories_meet_only_if_the_runs_do(gain, meet):
    paths = diagnose(lambda z: np.tanh(gain * z + 0.1), np.ones((30, 2))).replay.trajectories
    assert len(paths) >= 4
    assert np.ptp(paths[:, 0], axis=0).max() > 1
    assert (np.ptp(paths[:, -1], axis=0).max() < 1e-3) == meet


def test_a_big_graph_shows_the_culprits_and_their_neighbours(tmp_path):
    edges = np.random.default_rng(0).integers(6000, size=(2, 300_000))
    signs = np.where(np.arange(6000) == 4321, -1, 0.5)
    report = diagnose(lambda z: signs * z + 1, np.zeros(6000), edges=edges, max_steps=60)
    replay = report.replay
    assert len(replay.nodes) == 2000
    assert set(edges[:, (edges == 4321).any(axis=0)].ravel()) <= set(replay.nodes)
    shown = set(zip(*replay.nodes[replay.edges].tolist(), strict=True))
    every = set(zip(*edges.tolist(), strict=True))
    assert {edge for edge in every if 4321 in edge} <= shown <= every
    assert replay.values[-2:, replay.nodes == 4321].ravel().tolist() == [1, 0]
    report.save(tmp_path / "big.json")
    loaded = Report.load((tmp_path / "big.json").read_bytes()).replay
    for name in ARRAYS:
        np.testing.assert_array_equal(getattr(loaded, name), getattr(replay, name))


def test_a_big_replay_is_the_worst_culprits_surroundings_and_nothing_else():
    """A hundred culprits on a ring of 9,000, with 3,000 nodes that are joined to nothing."""
    ring = np.arange(9000)
    edges = np.array([ring, np.roll(ring, 1)])
    gains, pushes = np.full(12_000, 0.5), np.ones(12_000)
    gains[:9000:90], pushes[:9000:90] = -1, np.arange(100, 200)
    report = diagnose(lambda z: gains * z + pushes, np.zeros(12_000), edges=edges, max_steps=40)
    assert report.culprits[:2] == [8910, 8820]
    assert len(report.replay.nodes) == 2000
    assert report.replay.edges.shape[1] == 1999  # one stretch of the ring
    assert set(report.culprits[:10]) <= set(report.replay.nodes)


def test_it_prints_and_renders_with_text_kept_as_text():
    hostile = "<img src=x> [a](b) *c* `d`"
    report = load(evidence=hostile)
    assert str(report).splitlines()[0].split() == ["Verdict", "oscillating", "with", "period", "2"]
    html = MarkdownIt().render(report._repr_markdown_())
    assert "&lt;img src=x&gt; [a](b) *c* `d`" in html


def test_a_failed_save_leaves_nothing_behind(tmp_path):
    (tmp_path / "folder").mkdir()
    for target in ("folder", "missing/report.json"):
        with pytest.raises(GnnvizError, match="Cannot write"):
            load().save(tmp_path / target)
    assert [path.name for path in tmp_path.rglob("*")] == ["folder"]


@pytest.mark.parametrize(
    ("data", "message"),
    [
        (b"", "not a gnnviz report"),
        (b"\x80\x04K\x01.", "not a gnnviz report"),
        (b"[]", "not a gnnviz report"),
        (b"[" * 5000, "not a gnnviz report"),
        (FIXTURE.read_bytes()[:-20], "cut short"),
        (FIXTURE, "as bytes"),
    ],
    ids=["empty", "pickle", "list", "deep", "cut", "path"],
)
def test_other_files_are_refused(data, message):
    with pytest.raises(GnnvizError, match=message):
        Report.load(data)


def test_oversized_and_newer_files_are_refused():
    with pytest.raises(GnnvizError, match="larger than"):
        Report.load(bytes(MAX_BYTES + 1))
    with pytest.raises(GnnvizError, match="newer gnnviz"):
        load(version=3)


@pytest.mark.parametrize(
    "changes",
    [
        {"verdict": "fine"},
        {"culprits": [3]},
        {"period": None},
        {"spectral_radius": float("nan")},
        {"evidence": "\x1b[2J"},
        {"steps": 5},
        with_array("edges", [[0], [3]]),
        with_array("nodes", [0, 2, 1]),
        with_array("nodes", [0, 1]),
        with_array("residuals", [np.inf] * SAVED["steps"]),
        {"replay": SAVED["replay"] | {"values": SAVED["replay"]["values"] | {"crc32": 1}}},
    ],
)
def test_damage_is_refused(changes):
    with pytest.raises(GnnvizError, match="damaged"):
        load(**changes)


JSON = st.recursive(
    st.none() | st.booleans() | st.integers() | st.floats() | st.text(max_size=3),
    lambda inner: st.lists(inner, max_size=3) | st.dictionaries(st.text(max_size=2), inner),
    max_leaves=4,
)


@settings(max_examples=80)
@given(st.sampled_from([*SECOND, "shape", "data"]), JSON)
def test_any_value_is_refused_or_usable(key, value):
    changes = {key: value}
    if key not in SECOND:
        changes = {"replay": SECOND["replay"] | {"edges": SECOND["replay"]["edges"] | changes}}
    with contextlib.suppress(GnnvizError):
        report = load(SECOND, **changes)
        assert report.verdict in str(report)
        json.dumps(report.to_dict(), allow_nan=False)
