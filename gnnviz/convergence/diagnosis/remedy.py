"""What one remedy did when it was tried."""

from dataclasses import dataclass, field

MOST_POINTS = 120
AT_ROUNDING = "came to rest, but at rounding error above the tolerance"
FLOAT64, MORE_STEPS = "Float64", "More steps"


@dataclass(frozen=True)
class Remedy:
    name: str
    change: str
    """What the user would do."""
    converged: bool
    steps: int
    outcome: str
    trace: tuple[tuple[int, float], ...] = field(default=(), repr=False)
    """Iterations with their residuals, for the picture."""
