"""The user's update function, seen as a map between flat float64 vectors."""

import copy
from collections.abc import Callable
from typing import Any, Self

import numpy as np
from propcache.api import cached_property

from gnnviz.convergence.accelerators import Advance
from gnnviz.convergence.arnoldi import Product
from gnnviz.convergence.diagnosis.layout import Layout
from gnnviz.errors import GnnvizError

_UNREADABLE = (TypeError, ValueError, RuntimeError)


def largest(values: np.ndarray) -> float:
    """The max-norm, in which one bad node among millions counts in full."""
    return float(max(np.maximum.reduce(values, None), -np.minimum.reduce(values, None)))


class Step:
    """Calls a function of NumPy arrays in its own structure and types, on a fresh copy."""

    damping = 0.0
    """The share of the old state that each call keeps."""
    accelerator: Callable[[], Advance] | None = None
    """Chooses a run's next state from the calls so far."""
    wide = False

    def __init__(self, function: Callable[[Any], Any], start: Any, layout: Layout) -> None:
        self.function, self.layout = function, layout
        self._given = layout.leaves(start)
        try:
            self.start = self._flat([readable(leaf) for leaf in self._given])
        except _UNREADABLE as error:
            raise GnnvizError(
                "start must be a tensor or an array of real numbers, or a tuple or dict of them: "
                f"{error}"
            ) from error
        if not np.isfinite(self.start).all():
            raise GnnvizError("start holds NaN or infinity. Give a finite state, such as zeros.")
        self._given_types = [self._float_type(v, v) or self._default_type(v) for v in self._given]
        self._adopt(self._given_types)
        self._hidden: tuple[str, float] = ("", 0.0)

    def under(self, damping: float = 0, accelerator: Callable[[], Advance] | None = None) -> Self:
        """The same function under another solver, by default plain iteration."""
        other = copy.copy(self)
        other.damping, other.accelerator = damping, accelerator
        return other

    def widened(self) -> Self:
        """The same function with its state in float64."""
        other = copy.copy(self)
        other.wide, other._hidden = True, ("", 0.0)
        other._adopt([self._widest(leaf) for leaf in self._given])
        return other

    @property
    def is_plain(self) -> bool:
        return not (self.damping or self.accelerator)

    @property
    def eps(self) -> float:
        """The relative rounding error of one step."""
        return max(self._eps, self._hidden[1])

    @property
    def precision(self) -> str:
        return self._hidden[0] or self._type_name

    def __call__(self, state: np.ndarray, iteration: int) -> np.ndarray:
        try:
            output = self._apply(state, self.wide)
        except Exception as error:
            raise GnnvizError(
                f"step raised {type(error).__name__} at iteration {iteration}: {error}"
            ) from error
        image = self._read(output, f"At iteration {iteration}, step returned")
        if iteration == 1:
            # As in the user's own loop, the next step gets the types that this one returned.
            found = map(self._float_type, self.layout.leaves(output), self._given)
            self._adopt([new or old for new, old in zip(found, self._types, strict=True)])
        return self._damped(state, image, self.wide)

    def attempt(self, state: np.ndarray, wide: bool = False) -> np.ndarray:
        """The step at a state that the user never chose, in float64 if `wide`. NaN if it fails."""
        wide = wide or self.wide
        try:
            return self._damped(state, self._read(self._apply(state, wide)), wide)
        except Exception:
            return np.full_like(state, np.nan)

    def as_given(self, state: np.ndarray) -> Any:
        """In the structure and types of the start."""
        leaves = self._leaves(state, self._given_types)
        lone_number = self.layout.frame is None and type(self._given[0]) in (int, float)
        return float(leaves[0]) if lone_number else self.layout.rebuilt(leaves)

    def rounded(self, state: np.ndarray) -> np.ndarray:
        """As the state's own types would hold it."""
        if self._eps < 1e-12:
            return state
        return self._flat([readable(leaf) for leaf in self._leaves(state, self._types)])

    def transposed_jacobian(self, state: np.ndarray) -> Product | None:
        """v → Jᵀv by automatic differentiation, if that is to be had."""
        return None

    def allow_for(self, noise: float, source: str = "") -> None:
        """Count a relative noise, such as that of sums in a changing order, as rounding."""
        if noise > self.eps:
            self._hidden = (source or self.precision, noise)

    @cached_property
    def widens(self) -> bool:
        """Whether the step computes in float64 when it is given float64."""
        return self.output_bits(self.start, wide=True) > 40

    @cached_property
    def fixes_zero(self) -> bool:
        image = self.attempt(np.zeros_like(self.start))
        return largest(image) <= min(self.eps, 1e-7) * min(largest(self.start), 1)

    def output_bits(self, state: np.ndarray, wide: bool = False) -> int:
        """The most significant bits in any output that responds to an arbitrary input."""
        rng, plain = np.random.default_rng(0), self.under()
        reach = 0.1 * (largest(state) or 1)
        samples = np.array(
            [
                plain.attempt(state + reach * rng.random(state.size), wide)
                for _ in range(3 if state.size > 16 else 12)
            ]
        )
        responsive = np.isfinite(samples).all(axis=0) & (samples != samples[0]).any(axis=0)
        mantissas = (abs(np.frexp(samples[:, responsive])[0]) * 2.0**53).astype(np.int64)
        used = int(np.bitwise_or.reduce(mantissas, axis=None))
        return 54 - (used & -used).bit_length() if used else 0

    def _adopt(self, types: list[Any]) -> None:
        self._types = types
        limits = [self._limits(kind) for kind in types]
        coarsest = max(limits, key=lambda limit: float(limit.eps))
        self._eps, self._type_name = float(coarsest.eps), str(coarsest.dtype)
        self.ceiling = min(float(limit.max) for limit in limits)

    def _damped(self, state: np.ndarray, image: np.ndarray, wide: bool) -> np.ndarray:
        if not self.damping:
            return image
        mixed = state - image
        mixed *= self.damping
        mixed += image
        return mixed if wide else self.rounded(mixed)

    def _apply(self, state: np.ndarray, wide: bool) -> Any:
        types = [self._widest(leaf) for leaf in self._given] if wide else self._types
        return self.function(self.layout.rebuilt(self._leaves(state, types)))

    def _leaves(self, state: np.ndarray, types: list[Any]) -> list[Any]:
        return list(map(self._native, self.layout.split(state), types, self._given))

    def _read(self, output: Any, returned: str = "") -> np.ndarray:
        try:
            arrays = [readable(leaf) for leaf in self.layout.leaves(output)]
        except (*_UNREADABLE, GnnvizError) as error:
            alone = "the next state alone, as a tensor or an array of real numbers"
            alike = "the next state alone, with the same parts as start, each of real numbers"
            raise GnnvizError(
                f"{returned} {type(output).__name__}. It must return "
                f"{alone if self.layout.frame is None else alike}."
            ) from error
        for part, array in zip(self.layout.parts, arrays, strict=True):
            if array.shape != part.shape:
                raise GnnvizError(
                    f"{returned} shape {array.shape} for a {part.name} of shape {part.shape}. It "
                    "must return the shape that it is given."
                )
        return self._flat(arrays)

    def _flat(self, arrays: list[np.ndarray]) -> np.ndarray:
        if len(arrays) == 1:
            return np.array(arrays[0], np.float64, order="C").reshape(-1)
        return np.concatenate([array.ravel() for array in arrays], dtype=np.float64)

    def _native(self, values: np.ndarray, kind: Any, given: Any) -> Any:
        plain_part = type(given) in (int, float) and self.layout.frame is not None
        return float(values) if plain_part else values.astype(kind)

    def _float_type(self, value: Any, given: Any) -> Any:
        native = isinstance(value, np.ndarray | np.generic) and value.dtype.kind == "f"
        return value.dtype.type if native and value.dtype.itemsize <= 8 else None

    def _default_type(self, given: Any) -> Any:
        return np.float64

    def _widest(self, given: Any) -> Any:
        return np.float64

    def _limits(self, kind: Any) -> Any:
        return np.finfo(kind)


def readable(value: Any) -> np.ndarray:
    """An array of real numbers, which may share its memory with `value`."""
    if hasattr(value, "detach"):
        value = value.detach().cpu().to_dense()
        narrow = value.is_floating_point() and value.element_size() < 4
        value = (value.float() if narrow else value).numpy()
    array = np.asarray(value)
    if array.dtype.kind not in "biuf":
        raise TypeError(f"its type is {array.dtype}.")
    return array
