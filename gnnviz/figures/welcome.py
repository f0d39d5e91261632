"""A fixed point for the home page, in NumPy alone, so that it can be shown before torch loads."""

from dataclasses import replace
from functools import cache

import numpy as np
from scipy import sparse

from gnnviz import datasets
from gnnviz.convergence.bounds import norm_1, residual_bound
from gnnviz.convergence.solver import Solver
from gnnviz.datasets.task import Split
from gnnviz.figures.payload import Payload
from gnnviz.figures.scene import scene_of

MU = 0.85
EQUATION = rf"x_n \leftarrow {MU} \sum_{{u \to n}} \frac{{x_u}}{{d_u}} + b_n"


@cache
def welcome() -> Payload:
    """The best-connected node of each class is a source of that class's colour."""
    task = datasets.load("lesmis")
    graph = task.graph
    members = task.targets == np.arange(len(task.class_names))[:, None]
    sources = (members * graph.degrees).argmax(axis=1)
    bias = np.eye(graph.node_count)[:, sources]
    # Each source also drains the other colours, so that the classes push back on each other.
    bias[sources] -= 1 / len(sources)
    jacobian = MU * graph.adjacency @ sparse.diags_array(1 / graph.degrees)
    solver = Solver(tolerance=0.005)
    solution = solver.solve(lambda x: jacobian @ x + bias, np.zeros_like(bias), record=True)
    scene = scene_of(replace(task, split=Split(sources, sources[:0], sources[:0])))
    values = {
        "iterations": np.arange(len(solution.states)),
        "states": np.array(solution.states),
        "residuals": solution.residuals,
        "bound": residual_bound(solution.residuals, norm_1(jacobian)),
        "boundName": "Banach's bound",
    }
    return Payload("welcome", values, (scene,))
