"""The user's step as a map between flat tensors, on its own device and with few copies."""

from collections.abc import Callable
from typing import Any

import numpy as np
import torch
from torch import Tensor

from gnnviz.convergence.diagnosis.layout import Layout
from gnnviz.errors import GnnvizError

Product = Callable[[Tensor], Tensor]


class FlatStep:
    def __init__(self, step: Callable[[Any], Any], start: Any, layout: Layout) -> None:
        self._step, self.layout, self._needs_grad = step, layout, False
        given = layout.leaves(start)
        self._in_numpy = [not isinstance(leaf, Tensor) for leaf in given]
        leaves = [
            leaf if leaf.is_floating_point() else leaf.double() for leaf in map(_tensor, given)
        ]
        self._kinds = [(leaf.device, leaf.dtype) for leaf in leaves]
        wide = any(leaf.dtype == torch.float64 for leaf in leaves)
        self._like = torch.empty(
            0, dtype=torch.float64 if wide else torch.float32, device=leaves[0].device
        )
        self.eps = max(torch.finfo(leaf.dtype).eps for leaf in leaves)
        self.start = self._joined(leaves).detach()

    def __call__(self, state: Tensor) -> Tensor:
        with torch.set_grad_enabled(self._needs_grad):
            try:
                return self._image(state).detach()
            except GnnvizError as error:
                # A step that descends an energy differentiates inside itself.
                if self._needs_grad or "does not require grad" not in str(error):
                    raise
        self._needs_grad = True
        return self(state)

    def transposed_jacobian(self, state: Tensor) -> Product | None:
        """v → Jᵀv, as back-propagation has it. None if autograd cannot follow the step."""
        leaf = state.clone().requires_grad_()

        def product(vector: Tensor) -> Tensor:
            return torch.autograd.grad(image, leaf, vector, retain_graph=True)[0]

        try:
            with torch.enable_grad():
                image = self._image(leaf)
        except GnnvizError:
            return None
        return product if image.requires_grad else None

    def jacobian(self, state: Tensor) -> Product:
        """v → Jv, by finite differences."""
        reach = self.eps ** (1 / 3) * (float(state.abs().max()) or 1)

        def product(vector: Tensor) -> Tensor:
            width = reach / float(vector.abs().max())
            return (self(state + width * vector) - self(state - width * vector)) / (2 * width)

        return product

    def largest_by_node(self, sizes: Tensor) -> Tensor:
        """[nodes], of entries that are not negative."""
        found = []
        for part, piece in zip(self.layout.parts, self._split(sizes), strict=True):
            if part.node_axis is not None:
                rows = piece.reshape(part.shape or (1,)).movedim(part.node_axis, 0)
                found.append(rows.amax(dim=tuple(range(1, rows.dim()))) if rows.dim() > 1 else rows)
        return found[0] if len(found) == 1 else torch.stack(found).amax(dim=0)

    def _split(self, state: Tensor) -> tuple[Tensor, ...]:
        sizes = [part.size for part in self.layout.parts]
        return (state,) if len(sizes) == 1 else tuple(state.split(sizes))

    def _joined(self, leaves: list[Tensor]) -> Tensor:
        flat = [leaf.reshape(-1).to(self._like) for leaf in leaves]
        return flat[0] if len(flat) == 1 else torch.cat(flat)

    def _image(self, state: Tensor) -> Tensor:
        parts = self.layout.parts
        # Copies, since a step may work in place.
        given = [
            piece.view(part.shape).to(*kind, copy=True)
            for part, piece, kind in zip(parts, self._split(state), self._kinds, strict=True)
        ]
        try:
            each = zip(given, self._in_numpy, strict=True)
            output = self._step(self.layout.rebuilt(z.numpy() if plain else z for z, plain in each))
            leaves = [*map(_tensor, self.layout.leaves(output))]
        except GnnvizError:
            raise
        except Exception as error:
            raise GnnvizError(f"step raised {type(error).__name__}: {error}") from error
        for part, leaf in zip(parts, leaves, strict=True):
            if leaf.shape != part.shape:
                raise GnnvizError(
                    f"step returned shape {tuple(leaf.shape)} for a state of shape {part.shape}. "
                    "It must return the shape that it is given."
                )
        return self._joined(leaves)


def _tensor(leaf: Any) -> Tensor:
    return leaf if isinstance(leaf, Tensor) else torch.from_numpy(np.array(leaf))
