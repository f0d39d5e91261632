"""What `diagnose` returns. Needs NumPy only, so that a saved report opens without torch."""

import os
import re
import textwrap
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Any

import numpy as np

from gnnviz import atomic
from gnnviz.convergence.diagnosis import report_file
from gnnviz.convergence.diagnosis.replay import Replay

if TYPE_CHECKING:
    from gnnviz.figures.figure import Figure

CULPRITS_PRINTED = 10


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
    damping: float = field(default=0, kw_only=True)  # that the step is known to hold; not saved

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
        return "not measurable" if radius is None else radius_text(radius)

    def name(self, node: int) -> str:
        return str(node)

    def to_dict(self) -> dict[str, Any]:
        """Everything but the replay, as strict JSON values. Eigenvalues are [real, imaginary]."""
        return {name: getattr(self, name) for name in report_file.FIELDS} | {
            "eigenvalues": [[value.real, value.imag] for value in self.eigenvalues.tolist()],
            "culprits": list(self.culprits),
        }

    def save(self, path: str | os.PathLike[str]) -> None:
        """Write the report and its replay as JSON. The file appears whole or not at all."""
        atomic.write(path, self._dumped())

    def _dumped(self) -> bytes:
        return report_file.dumped(self.to_dict(), self.replay)

    def to_html(self, path: str | os.PathLike[str]) -> None:
        """Write the report and its animated replay as one web page that works offline."""
        atomic.write(path, self._figure()._page().encode())

    @classmethod
    def load(cls, data: bytes) -> "Report":
        """Read the contents of a saved report, which may come from anyone."""
        fields, replay = report_file.read(data)
        fields["eigenvalues"] = np.array(
            [complex(*pair) for pair in fields["eigenvalues"]], complex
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
        return [
            ("Verdict", self.headline),
            ("Spectral radius", self.radius_words),
            ("Nodes to blame", nodes + more or "none"),
            ("Evidence", self.evidence),
            ("What to try", self.advice),
        ]


def radius_text(radius: float) -> str:
    """Enough digits to show on which side of 1 a rate lies."""
    return f"{radius:.7g}" if abs(radius - 1) < 1e-3 else f"{radius:.4g}"


def _literal(text: str) -> str:
    return re.sub(r"[\\`*_\[\]<>&$~|#:@]", r"\\\g<0>", text)
