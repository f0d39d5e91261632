"""A step whose state holds torch tensors."""

from contextlib import nullcontext
from typing import Any

import numpy as np
import torch
from torch import Tensor
from torch.overrides import TorchFunctionMode

from gnnviz.convergence.arnoldi import Product
from gnnviz.convergence.diagnosis.step import Step, readable


class TorchStep(Step):
    _needs_grad = False

    def transposed_jacobian(self, state: np.ndarray) -> Product | None:
        def product(vector: np.ndarray) -> np.ndarray:
            with torch.inference_mode(False), torch.enable_grad():
                # A scalar, because handing autograd a vector makes it import SymPy.
                total: Any = sum(
                    image.reshape(-1) @ torch.from_numpy(weights).to(image).reshape(-1)
                    for image, weights in zip(images, self.layout.split(vector), strict=True)
                    if image.requires_grad
                )
                found = torch.autograd.grad(
                    total, leaves, retain_graph=True, materialize_grads=True
                )
            pulled = self._flat([readable(gradient) for gradient in found])
            return pulled + self.damping * (vector - pulled) if self.damping else pulled

        try:
            with torch.inference_mode(False), torch.enable_grad():
                leaves = [leaf.requires_grad_() for leaf in self._leaves(state, self._types)]
                # Autograd forbids changing a leaf in place, which the step may do.
                copies = self.layout.rebuilt(leaf.clone() for leaf in leaves)
                images = self.layout.leaves(self.function(copies))
            product(np.ones(state.size))
        except Exception:
            return None
        return product

    def _apply(self, state: np.ndarray, wide: bool) -> Any:
        try:
            with torch.set_grad_enabled(self._needs_grad), _Wide() if self.wide else nullcontext():
                return super()._apply(state, wide)
        except RuntimeError as error:
            # A step that descends an energy differentiates inside itself.
            if self._needs_grad or "does not require grad" not in str(error):
                raise
            self._needs_grad = True
            return self._apply(state, wide)

    def _native(self, values: np.ndarray, kind: Any, given: Any) -> Any:
        if not isinstance(given, Tensor):
            return super()._native(values, kind, given)
        return torch.from_numpy(values).to(given.device, kind, copy=True)

    def _float_type(self, value: Any, given: Any) -> Any:
        if not isinstance(given, Tensor):
            return super()._float_type(value, given)
        return value.dtype if isinstance(value, Tensor) and value.is_floating_point() else None

    def _default_type(self, given: Any) -> Any:
        return torch.get_default_dtype() if isinstance(given, Tensor) else np.float64

    def _widest(self, given: Any) -> Any:
        return torch.float64 if isinstance(given, Tensor) else np.float64

    def _limits(self, kind: Any) -> Any:
        return torch.finfo(kind) if isinstance(kind, torch.dtype) else np.finfo(kind)


class _Wide(TorchFunctionMode):
    """Runs every operation in float64, which autocast leaves alone. No weight is changed."""

    def __torch_function__(self, func: Any, types: Any, args: Any = (), kwargs: Any = None) -> Any:
        if func in (Tensor.half, Tensor.bfloat16, Tensor.float):
            func = Tensor.double
        name = getattr(func, "__name__", "")
        # What is changed in place must be the tensor itself, and not a wider copy.
        own = name in ("__setitem__", "__set__") or (name.endswith("_") and name[0] != "_")
        options = {key: _widened(value) for key, value in (kwargs or {}).items()}
        result = func(*args[:own], *map(_widened, args[own:]), **options)
        return _widened(result) if isinstance(result, Tensor) and not own else result


def _widened(value: Any) -> Any:
    if type(value) in (tuple, list):
        return type(value)(map(_widened, value))
    if isinstance(value, torch.dtype) and value.is_floating_point:
        return torch.float64
    return value.double() if isinstance(value, Tensor) and value.is_floating_point() else value
