"""The debugger's course of work. `gnnviz.diagnose` reads a user's graph and then calls this."""

import sys
from collections.abc import Callable, Sequence
from dataclasses import replace
from itertools import islice
from typing import Any

import numpy as np

from gnnviz.convergence.diagnosis import arguments, faults, lookalikes, precision
from gnnviz.convergence.diagnosis.accelerated import judge_accelerated
from gnnviz.convergence.diagnosis.advice import advise
from gnnviz.convergence.diagnosis.budget import errors_after
from gnnviz.convergence.diagnosis.equilibrium import find_equilibrium, polished
from gnnviz.convergence.diagnosis.finding import Case, Finding
from gnnviz.convergence.diagnosis.jacobian import UNKNOWN, Linearisation, linearise
from gnnviz.convergence.diagnosis.layout import Layout, printable
from gnnviz.convergence.diagnosis.neighbourhood import MAX_NODES, shown_nodes
from gnnviz.convergence.diagnosis.orbit import Orbit, follow
from gnnviz.convergence.diagnosis.preservation import Snapshot
from gnnviz.convergence.diagnosis.recording import Recorder
from gnnviz.convergence.diagnosis.remarks import remarks
from gnnviz.convergence.diagnosis.remedies import Tried, try_remedies
from gnnviz.convergence.diagnosis.remedy import MORE_STEPS
from gnnviz.convergence.diagnosis.report import Report
from gnnviz.convergence.diagnosis.report_file import MAX_CULPRITS
from gnnviz.convergence.diagnosis.solvers import SOLVERS
from gnnviz.convergence.diagnosis.starts import judge_starts, other_starts
from gnnviz.convergence.diagnosis.step import Step
from gnnviz.convergence.diagnosis.unsettled import judge_unsettled

# A node is blamed if it is at least this bad, relative to the worst.
BLAME_SHARE = 0.01
# Up to this many numbers in the state, the replay shows other starts whatever the verdict.
CHEAP_STATE = 20_000


def diagnose(
    step: Callable[[Any], Any],
    start: Any,
    *,
    edges: Any = None,
    max_steps: int = 500,
    tolerance: float = 1e-6,
    node_axis: Any = None,
    solver: str = "plain",
    budget: int | None = None,
    node_count: int | None = None,
    names: Sequence[str] | None = None,
    edges_in_order: bool = True,
    remedies: bool = True,
    thorough: bool = True,
) -> Report:
    """As `gnnviz.diagnose`, with `edges` as a 2×M array.

    Args:
        node_count: The graph's, if it is known beyond what `edges` shows.
        names: Of all the nodes.
        edges_in_order: Whether a part of the state with M rows follows the order of `edges`.
        remedies: Whether to try them.
        thorough: Whether to look for an equilibrium that the run does not reach, and for the
            surprises in a stranger's step: hidden rounding, a solver inside, one-way structure.
    """
    arguments.check(step, max_steps, tolerance, solver, budget)
    max_steps, tolerance, pairs = int(max_steps), float(tolerance), arguments.edge_array(edges)
    seen = int(pairs.max()) + 1 if pairs.size else None
    edge_count = pairs.shape[1] if edges_in_order else None
    layout = Layout.of(start, node_axis, node_count or seen, edge_count, or_more=not node_count)
    update = _wrap(step, start, layout).under(*SOLVERS[solver])
    first, count = update.start, layout.node_count

    with Snapshot(step) as snapshot, np.errstate(all="ignore"):
        recorder = Recorder(np.arange(count), first, layout, pairs) if count <= MAX_NODES else None
        orbit = follow(update, first, max_steps, tolerance, observer=recorder, own=True)
        case = Case(update, orbit, tolerance, thorough=thorough)
        finding = _judge(case, max_steps)
        scores = orbit.activity[1] if finding.blame is None else finding.blame
        blamed = _blamed(layout.worst_by_node(scores, pairs), scores.max())
        culprits = blamed[:MAX_CULPRITS].tolist()
        evidence = finding.evidence + remarks(case, finding, scores, len(blamed))
        others = finding.others or _runs_to_draw(case)
        tried = list(try_remedies(case, finding, max_steps)) if remedies else []
        point, there = _equilibrium(case, finding, tried)
        errors = _errors(case, budget, point)
        advice = advise(case, finding, snapshot.training_layers, [r for r, _ in tried], there)
        if recorder is None:
            # Only now is it known which nodes to show, so the run is made again.
            snapshot.restore()
            recorder = Recorder(shown_nodes(count, culprits, pairs), first, layout, pairs)
            follow(update, first, orbit.steps, tolerance, observer=recorder)
        replay = recorder.replay(culprits, orbit, others)

    local, named = case.undamped, [*replay.nodes.tolist(), *culprits] if names else []
    return Report(
        verdict=finding.verdict,
        evidence=" ".join(evidence),
        advice=advice,
        steps=orbit.steps,
        tolerance=tolerance,
        node_count=count,
        period=finding.period,
        steps_needed=_steps_needed(finding, tried),
        spectral_radius=local.radius if local.eigenvalues.size else None,
        eigenvalues=local.eigenvalues,
        culprits=culprits,
        replay=replace(replay, residuals=replay.residuals / (1 - update.damping)),
        state=update.as_given(orbit.last),
        solver=solver,
        assumed=layout.assumed,
        equilibrium_eigenvalues=there.eigenvalues,
        remedies=tuple(remedy for remedy, _ in tried),
        budget=budget and int(budget),
        state_error=errors[0],
        gradient_error=errors[1],
        names={node: printable(str(names[node])) for node in named if names},
    )


def _judge(case: Case, max_steps: int) -> Finding:
    step, orbit = case.step, case.orbit
    precision.notice_narrow_output(step, orbit.moderate)
    if finding := faults.judge_noise(case):
        case.noisy = True
        return finding
    if finding := faults.judge_failure(case):
        return finding
    if case.thorough:
        precision.notice_staircase(step, orbit.moderate)
    if step.accelerator:
        finding = judge_accelerated(case)
    elif orbit.settled_at is None and not faults.jitters(case):
        finding = judge_unsettled(case)
    finding = finding or faults.judge_rounding(case) or judge_starts(case, max_steps)
    if case.thorough and lookalikes.looks_like_a_solver(step.under(), orbit.last):
        finding.advice = lookalikes.SOLVER
    elif finding.period == 2 and lookalikes.only_flips_sign(case):
        finding.evidence.append("Only its sign changes, so the state is settled up to sign.")
        finding.advice = lookalikes.SIGN
    return finding


def _equilibrium(
    case: Case, finding: Finding, tried: list[Tried]
) -> tuple[np.ndarray | None, Linearisation]:
    """A fixed point, if one can be found, and the undamped step's eigenvalues there."""
    if finding.at_rest:
        return case.orbit.last, case.undamped
    if not case.thorough or finding.advice or finding.verdict in ("stochastic", "drifting"):
        return None, UNKNOWN
    point = find_equilibrium(case)
    if point is None:
        point = next((point for _, point in tried if point is not None), None)
    if point is None:
        # An affine step has the same Jacobian everywhere.
        same = case.orbit.steps > 2 and case.undamped.contracts and finding.verdict == "slow"
        return None, case.undamped if same and case.affine else UNKNOWN
    return point, linearise(case.step.under(), point, thorough=True)


def _steps_needed(finding: Finding, tried: list[Tried]) -> int | None:
    """A longer run knows better than an estimate."""
    for remedy, point in tried:
        if remedy.name == MORE_STEPS and finding.steps_needed:
            arrived = point is not None
            return remedy.steps if arrived else max(finding.steps_needed, remedy.steps + 1)
    return finding.steps_needed


def _errors(case: Case, budget: int | None, point: np.ndarray | None) -> tuple[float | None, ...]:
    if budget is None or point is None:
        return None, None
    # The user's tolerance may be far coarser than the error to be measured.
    finer = polished(case.step.under(), point, 1e-12)
    return errors_after(case.step, int(budget), point if finer is None else finer)


def _blamed(scores: np.ndarray, worst: float) -> np.ndarray:
    nodes = np.flatnonzero(scores > BLAME_SHARE * worst)
    return nodes[np.argsort(-scores[nodes], kind="stable")]


def _runs_to_draw(case: Case) -> list[Orbit]:
    step, orbit = case.step, case.orbit
    if step.start.size > CHEAP_STATE or not 0 < orbit.steps <= 1000:
        return []
    scale = max(orbit.start_size, orbit.sizes[0]) or 1.0
    starts = islice(other_starts(step.start, scale), 1, 4)
    return [follow(step, start, orbit.steps, case.tolerance) for start in starts]


def _wrap(step: Callable[[Any], Any], start: Any, layout: Layout) -> Step:
    torch = sys.modules.get("torch")
    if torch and any(isinstance(leaf, torch.Tensor) for leaf in layout.leaves(start)):
        from gnnviz.convergence.diagnosis.torch_step import TorchStep

        return TorchStep(step, start, layout)
    return Step(step, start, layout)
