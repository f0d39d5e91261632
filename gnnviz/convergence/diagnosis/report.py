"""What `diagnose` returns. Needs NumPy only, so that a saved report opens without torch."""

import os
import re
import textwrap
from collections.abc import Mapping
from dataclasses import KW_ONLY, asdict, dataclass, field
from typing import TYPE_CHECKING, Any

import numpy as np

from gnnviz import atomic
from gnnviz.convergence.diagnosis import report_file
from gnnviz.convergence.diagnosis.remedy import Remedy
from gnnviz.convergence.diagnosis.replay import Replay

if TYPE_CHECKING:
    from gnnviz.figures.figure import Figure

CULPRITS_PRINTED = 10
_COMPLEX = ("eigenvalues", "equilibrium_eigenvalues")


@dataclass(frozen=True, eq=False, repr=False)
class Report:
    """A verdict on an iteration, with its reasons. See docs/debugger.md for the fields."""

    verdict: str
    evidence: str
    advice: str
    steps: int
    tolerance: float
    node_count: int
    period: int | None
    steps_needed: int | None
    spectral_radius: float | None
    eigenvalues: np.ndarray
    culprits: list[int]
    replay: Replay
    _: KW_ONLY
    damping: float = 0  # that the step is known to hold; not saved
    state: Any = None  # not saved
    solver: str = "plain"
    assumed: str = ""
    equilibrium_eigenvalues: np.ndarray = field(default_factory=lambda: np.zeros(0, complex))
    remedies: tuple[Remedy, ...] = ()
    budget: int | None = None
    state_error: float | None = None
    gradient_error: float | None = None
    names: Mapping[int, str] = field(default_factory=dict)  # of the nodes that are shown or blamed

    @property
    def residuals(self) -> np.ndarray:
        return self.replay.residuals

    @property
    def equilibrium_radius(self) -> float | None:
        found = self.equilibrium_eigenvalues
        return float(abs(found[0])) if found.size else None

    @property
    def headline(self) -> str:
        """The verdict, with its number if it has one."""
        if self.period is not None:
            return f"{self.verdict} with period {self.period}"
        if self.steps_needed is not None:
            about = float(f"{self.steps_needed:.2g}")
            figure = f"{about:,.0f}" if about < 1e9 else f"{about:.0e}"
            return f"{self.verdict}, needs about {figure} steps"
        return self.verdict

    @property
    def radius_words(self) -> str:
        radius = self.spectral_radius
        last = "not measurable" if radius is None else radius_text(radius)
        if self.equilibrium_radius is None:
            moving = radius is not None and self.verdict in ("oscillating", "irregular")
            return last + " at the last state, which is no equilibrium" * moving
        there = radius_text(self.equilibrium_radius)
        return last if there == last else f"{there} at the equilibrium; {last} at the last state"

    def name(self, node: int) -> str:
        return self.names.get(node, str(node))

    def to_dict(self) -> dict[str, Any]:
        """Everything but the replay, as strict JSON values. Eigenvalues are [real, imaginary]."""
        fields = self._stored()
        fields["equilibrium_radius"] = self.equilibrium_radius
        del fields["names"], fields["equilibrium_eigenvalues"]
        for remedy in fields["remedies"]:
            del remedy["trace"]
        return fields

    def _stored(self) -> dict[str, Any]:
        return {name: getattr(self, name) for name in report_file.FIELDS} | {
            **{name: [[v.real, v.imag] for v in getattr(self, name).tolist()] for name in _COMPLEX},
            "culprits": list(self.culprits),
            "remedies": list(map(asdict, self.remedies)),
            "names": list(self.names.items()),
        }

    def save(self, path: str | os.PathLike[str]) -> None:
        """Write the report and its replay as JSON. The file appears whole or not at all."""
        atomic.write(path, self._dumped())

    def _dumped(self) -> bytes:
        return report_file.dumped(self._stored(), self.replay)

    def to_html(self, path: str | os.PathLike[str]) -> None:
        """Write the report and its animated replay as one web page that works offline."""
        atomic.write(path, self._figure()._page().encode())

    @classmethod
    def load(cls, data: bytes) -> "Report":
        """Read the contents of a saved report, which may come from anyone."""
        fields, replay = report_file.read(data)
        for name in _COMPLEX:
            fields[name] = np.array([complex(*pair) for pair in fields[name]], complex)
        fields["names"] = dict(fields["names"])
        fields["remedies"] = tuple(
            Remedy(**remedy | {"trace": tuple(map(tuple, remedy["trace"]))})
            for remedy in fields["remedies"]
        )
        return cls(**fields, replay=replay)

    def __repr__(self) -> str:
        return "\n".join(
            textwrap.fill(text, 88, initial_indent=f"{label:<17}", subsequent_indent=" " * 17)
            for label, text in self.rows()
        )

    def _repr_html_(self) -> str:
        return self._figure()._repr_html_()

    def _figure(self) -> "Figure":
        from gnnviz.figures.report import report_figure

        return report_figure(self)

    def _repr_markdown_(self) -> str:
        return "\n\n".join(f"**{label}:** {_literal(text)}" for label, text in self.rows())

    def rows(self) -> list[tuple[str, str]]:
        nodes = ", ".join(map(self.name, self.culprits[:CULPRITS_PRINTED]))
        more = ", ..." if len(self.culprits) > CULPRITS_PRINTED else ""
        rows = [
            ("Verdict", self.headline + report_file.SOLVERS[self.solver]),
            ("Spectral radius", self.radius_words),
            ("Nodes to blame", nodes + more or "none"),
            ("Evidence", self.evidence),
            ("Budget", self._budget_words()),
            *((remedy.name, remedy.outcome) for remedy in self.remedies),
            ("What to try", self.advice),
            ("Layout", self.assumed),
        ]
        return [row for row in rows if row[1]]

    def _budget_words(self) -> str:
        if self.budget is None:
            return ""
        after = f"After {self.budget:,} step{'s' * (self.budget > 1)}"
        if self.state_error is None:
            found = self.equilibrium_radius is not None
            why = "the state is not finite" if found else "no equilibrium was found"
            return f"{after} the error cannot be measured, as {why}."
        gradient = "cannot be measured"
        if self.gradient_error is not None:
            gradient = f"is {_share(self.gradient_error)}"
        state = _share(self.state_error)
        return f"{after} the state's error is {state}, and the gradient's {gradient}."


def radius_text(radius: float) -> str:
    """Enough digits to show on which side of 1 a rate lies."""
    return f"{radius:.7g}" if abs(radius - 1) < 1e-3 else f"{radius:.4g}"


def _share(error: float) -> str:
    if error >= 9:
        return f"{error:.3g} times its size"
    return f"{100 * error:.3g}%" if error >= 1e-4 else f"{error:.1e} of its size"


def _literal(text: str) -> str:
    return re.sub(r"[\\`*_\[\]<>&$~|#:@]", r"\\\g<0>", text)
