import numpy as np
import torch
from scipy import sparse

from gnnviz.convergence.adjoint import Transition, fixed_point, solve_adjoint
from gnnviz.convergence.solver import Solver

EXACT = Solver(tolerance=1e-14, max_iterations=500)
RANDOM = np.random.default_rng(0)
WEIGHTS = RANDOM.uniform(-0.15, 0.15, (6, 6))
BIAS = RANDOM.normal(size=(3, 2))


class Squashed(Transition):
    """F(x) = tanh(Wx) + b, with only the methods that a transition must have."""

    def __init__(self, weights, bias):
        self.weights, self.bias, self.start = weights, bias, np.zeros((3, 2))

    def __call__(self, state):
        return (self.weights @ state.flatten()).tanh().view(3, 2) + self.bias

    def jacobian(self, state):
        weights = self.weights.detach().numpy()
        return sparse.csr_array(weights / np.cosh(weights @ state.ravel())[:, None] ** 2)


def test_adjoint_equals_the_dense_solve():
    solution = solve_adjoint(
        lambda z: (z.ravel() @ WEIGHTS).reshape(3, 2), BIAS, EXACT, record=True
    )
    expected = BIAS.ravel() @ np.linalg.inv(np.eye(6) - WEIGHTS)
    np.testing.assert_allclose(solution.value.ravel(), expected)
    np.testing.assert_array_equal(solution.states[1], BIAS)


def test_gradients_equal_finite_differences():
    inputs = [torch.tensor(array, requires_grad=True) for array in (WEIGHTS, BIAS)]
    assert torch.autograd.gradcheck(lambda *given: fixed_point(Squashed(*given), EXACT)[0], inputs)


def test_the_state_is_the_same_with_and_without_gradients():
    transition = Squashed(torch.tensor(WEIGHTS, requires_grad=True), torch.tensor(BIAS))
    two_steps = Solver(0, 2)
    tracked, _ = fixed_point(transition, two_steps)
    with torch.no_grad():
        plain, _ = fixed_point(transition, two_steps)
    assert tracked.requires_grad
    assert not plain.requires_grad
    assert torch.equal(tracked, plain)
    assert torch.allclose(plain, transition(transition(torch.zeros_like(plain))))
