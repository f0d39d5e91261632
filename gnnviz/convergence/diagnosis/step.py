"""The user's update function, seen as a map between float64 arrays of nodes by channels."""

from collections.abc import Callable
from typing import Any

import numpy as np
from propcache.api import cached_property

from gnnviz.convergence.arnoldi import Product
from gnnviz.errors import GnnvizError

# Significant bits of the formats that a step may use inside, whatever type it returns.
NARROW_FORMATS = {"bfloat16": 8, "float16": 11, "float32": 24}


def largest(values: np.ndarray) -> float:
    """The max-norm, in which one bad node among millions counts in full."""
    return float(max(values.max(), -values.min()))


class Step:
    """Calls a function of NumPy arrays in its own shape and type, always on a fresh copy."""

    def __init__(self, function: Callable[[Any], Any], start: Any) -> None:
        self.function = function
        try:
            values = self._to_array(start)
        except (TypeError, ValueError, RuntimeError) as error:
            raise GnnvizError(
                f"start must be a tensor or an array of real numbers: {error}"
            ) from error
        if not values.size:
            raise GnnvizError("start is empty. Give a state with at least one node and channel.")
        if not np.isfinite(values).all():
            raise GnnvizError("start holds NaN or infinity. Give a finite state, such as zeros.")
        self.shape = values.shape
        self.start = values.reshape(len(values) if values.ndim else 1, -1)
        self.dtype = self._float_type(start) or self._default_type()
        self._hidden: tuple[str, float] = ("", 0.0)

    @property
    def eps(self) -> float:
        """The relative rounding error of one step."""
        return max(float(self._limits().eps), self._hidden[1])

    @property
    def ceiling(self) -> float:
        return float(self._limits().max)

    @property
    def precision(self) -> str:
        return self._hidden[0] or str(self._limits().dtype)

    def __call__(self, state: np.ndarray, iteration: int) -> np.ndarray:
        try:
            output = self._apply(state, wide=False)
        except Exception as error:
            raise GnnvizError(
                f"step raised {type(error).__name__} at iteration {iteration}: {error}"
            ) from error
        try:
            values = self._to_array(output)
        except (TypeError, ValueError, RuntimeError) as error:
            raise GnnvizError(
                f"At iteration {iteration}, step returned {type(output).__name__}. It must return "
                "the next state alone, as a tensor or an array of real numbers."
            ) from error
        if values.shape != self.shape:
            raise GnnvizError(
                f"At iteration {iteration}, step returned shape {values.shape} for a state of "
                f"shape {self.shape}. It must return the shape that it is given."
            )
        if iteration == 1:
            # As in the user's own loop, the next step gets the type that this one returned.
            self.dtype = self._float_type(output) or self.dtype
        return values.reshape(state.shape)

    def attempt(self, state: np.ndarray, wide: bool = False) -> np.ndarray:
        """The step at a state that the user never chose, in float64 if `wide`. NaN if it fails."""
        try:
            return self._to_array(self._apply(state, wide)).reshape(state.shape)
        except Exception:
            return np.full_like(state, np.nan)

    def transposed_jacobian(self, state: np.ndarray) -> Product | None:
        """v → Jᵀv by automatic differentiation, if that is to be had."""
        return None

    def allow_for(self, noise: float) -> None:
        """Count a relative noise, such as that of sums in a changing order, as rounding."""
        if noise > self.eps:
            self._hidden = (self.precision, noise)

    def measure_precision(self, state: np.ndarray) -> None:
        """Notice a step that works in a narrower type than it returns."""
        bits = self._output_bits(state, wide=False)
        for name, width in NARROW_FORMATS.items():
            if width - 2 <= bits <= width and 2.0 ** (1 - width) > self.eps:
                self._hidden = (name, 2.0 ** (1 - width))

    @cached_property
    def widens(self) -> bool:
        """Whether the step computes in float64 when it is given float64."""
        return self._output_bits(self.start, wide=True) > 40

    @cached_property
    def fixes_zero(self) -> bool:
        image = self.attempt(np.zeros_like(self.start))
        return largest(image) <= min(self.eps, 1e-7) * min(largest(self.start), 1)

    def _output_bits(self, state: np.ndarray, wide: bool) -> int:
        """The most significant bits in any output that responds to an arbitrary input."""
        rng = np.random.default_rng(0)
        reach = 0.1 * (largest(state) or 1)
        samples = np.array(
            [
                self.attempt(state + reach * rng.random(state.shape), wide).ravel()
                for _ in range(3 if state.size > 16 else 12)
            ]
        )
        responsive = np.isfinite(samples).all(axis=0) & (samples != samples[0]).any(axis=0)
        mantissas = (abs(np.frexp(samples[:, responsive])[0]) * 2.0**53).astype(np.int64)
        used = int(np.bitwise_or.reduce(mantissas, axis=None))
        return 54 - (used & -used).bit_length() if used else 0

    def _apply(self, state: np.ndarray, wide: bool) -> Any:
        return self.function(self._to_native(state, wide))

    def _to_native(self, state: np.ndarray, wide: bool) -> Any:
        return state.reshape(self.shape).astype(np.float64 if wide else self.dtype)

    def _to_array(self, value: Any) -> np.ndarray:
        if hasattr(value, "detach"):
            value = value.detach().cpu().to_dense()
            value = (value.double() if value.is_floating_point() else value).numpy()
        array = np.asarray(value)
        if array.dtype.kind not in "biuf":
            raise TypeError(f"its type is {array.dtype}.")
        return np.array(array, dtype=np.float64, order="C")

    def _float_type(self, value: Any) -> Any:
        native = isinstance(value, np.ndarray | np.generic) and value.dtype.kind == "f"
        return value.dtype.type if native and value.dtype.itemsize <= 8 else None

    def _default_type(self) -> Any:
        return np.float64

    def _limits(self) -> Any:
        return np.finfo(self.dtype)
