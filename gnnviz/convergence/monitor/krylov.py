"""A short Arnoldi run from the last epoch's eigenvector. It gives the radius and, since powers of
the matrix on that vector stay in its basis, the backward iteration as well."""

from dataclasses import dataclass

import numpy as np
import torch
from torch import Tensor

from gnnviz.convergence.monitor.flat import Product

_SMALL = 5000  # entries, up to which products cost next to nothing
_FRESH = 0.05  # of noise beside the last eigenvector, so that another can overtake it
_LISTED = 6
_LONGEST, _THOROUGH = 24, 120  # products in one run, and in all
_FOUND, _ROUGH = 1e-3, 0.16  # residuals of an eigenvalue


@dataclass(frozen=True, eq=False)
class Krylov:
    basis: Tensor  # [size, entries], orthonormal
    matrix: np.ndarray  # [size, size]: the operator within it
    eigenvalues: np.ndarray  # the largest, and those others that have been found
    vector: Tensor  # from which the next run sets out

    @property
    def radius(self) -> float:
        return float(abs(self.eigenvalues[0]))


def leading(
    product: Product, noise: Tensor, last: Tensor | None, hint: Tensor | None, budget: int
) -> Krylov | None:
    """None if a product is not finite. After a `last` run, it takes about `budget` products.

    `noise` has length 1. `hint` is a direction that may have overtaken the last one.
    """
    start = noise if last is None else last + _FRESH * noise
    if hint is not None and 0 < (size := float(hint.norm())) < np.inf:
        start = start + hint * (1 if start @ hint >= 0 else -1) / size
    if last is None or len(noise) <= _SMALL:
        budget = _THOROUGH
    while True:
        length = min(budget, _LONGEST, len(noise))
        try:
            found, residual = _arnoldi(product, start, length)
        except FloatingPointError:
            return None
        start, budget = found.vector, budget - length
        if residual <= _FOUND or budget < _LONGEST // 2:
            return found


def _arnoldi(product: Product, start: Tensor, length: int) -> tuple[Krylov, float]:
    basis, matrix = start.new_empty(length + 1, len(start)), np.zeros((length + 1, length))
    basis[0], rounding = start / start.norm(), 100 * torch.finfo(start.dtype).eps
    for size in range(1, length + 1):
        known, image = basis[:size], product(basis[size - 1])
        for _ in range(2):  # a second time, if most of it cancelled
            shares = known @ image
            image = image.addmv(known.T, shares, alpha=-1)
            matrix[:size, size - 1] += shares.cpu().numpy()
            if (rest := float(image.norm())) > 0.3 * float(shares.norm()):
                break
        if not np.isfinite(rest + matrix[:size, size - 1].sum()):
            raise FloatingPointError
        matrix[size, size - 1] = rest
        exhausted = rest <= rounding * abs(matrix[:size]).max()
        torch.div(image, rest or 1, out=basis[size])
        if exhausted or size == length or size % 8 == 0:
            values, vectors = np.linalg.eig(matrix[:size, :size])
            order = np.argsort(-abs(values), kind="stable")
            residuals = (
                rest * abs(vectors[-1, order]) / (abs(values[order[0]]) or 1) * (not exhausted)
            )
            if residuals[0] <= _FOUND:
                break
    listed = values[[order[0], *order[1:][residuals[1:] <= 0.1]][:_LISTED]].astype(complex)
    if exhausted:
        power = vectors[:, order[0]].real + vectors[:, order[0]].imag
    else:
        # The start times the matrix's power, which unlike a Ritz vector gains with every product.
        power, growth = np.ones(1), 0.0
        for known_size in range(1, size + 1):
            power = matrix[: known_size + 1, :known_size] @ power
            growth += np.log(length_now := np.linalg.norm(power)) / size
            power /= length_now
        if residuals[0] > _ROUGH:  # Ritz values stay well inside a spectrum that fills a circle
            listed = np.exp(growth + 1j * np.angle(listed[:1]))
    vector = torch.from_numpy(power / np.linalg.norm(power)).to(start) @ basis[: len(power)]
    return Krylov(basis[:size], matrix[:size, :size], listed, vector), float(residuals[0])
