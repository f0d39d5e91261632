"""The tab that shows what a spectral model learns."""

from typing import Any, cast

from gnnviz import models
from gnnviz.graphs.spectrum import spectrum
from gnnviz.models.parts.filters import SpectralSpec, WaveletSpec
from gnnviz.ui import canvas, jobs
from gnnviz.ui.controls import model_picker
from gnnviz.ui.lab import Lab
from gnnviz.ui.messages import explained
from gnnviz.ui.state import live, runs
from gnnviz.ui.views.spectral.learned import gains, learned
from gnnviz.ui.views.spectral.studio import studio_of
from gnnviz.ui.views.spectral.wavelets import wavelets

MOST_OVERLAID = 3


def learned_tab(top: Any, row: Any) -> None:
    with top:
        lab = Lab(needs=SpectralSpec, lacks="is not a spectral filter")
    spec, graph = cast(SpectralSpec, lab.experiment.model), lab.task.graph
    studio = studio_of(lab.task)
    key = (graph.fingerprint, spec.laplacian)
    with lab.notices:
        found = jobs.result_if_done(
            jobs.submit(key, spectrum, jobs.structure(graph), spec.laplacian)
        )

    if isinstance(spec, WaveletSpec):
        lab.explain("A wavelet is heat that has spread from one node for a time s. Click a node.")
        lab.follow(
            lambda: canvas.show(
                "wavelets", wavelets(lab.live.moment(), studio, found), studio.receive
            ),
            0.6,
        )
        return

    others = _overlaid(lab, row)
    lab.explain(
        "A layer multiplies the part of a signal at frequency λ by g(λ). Click a curve and a node "
        "to see how far that filter spreads an impulse."
    )

    def draw() -> None:
        overlay = [gains(run) for run in (lab.live, *others)] if others else None
        canvas.show(
            "responses", learned(lab.live, studio, found) | {"overlay": overlay}, studio.receive
        )

    lab.follow(draw, 0.4, others)


def _overlaid(lab: Lab, row: Any) -> list[live.LiveRun]:
    """The runs of the other models that are chosen, each started if it is new."""
    titles = {
        name: spec.title
        for name, spec in models.MODELS.items()
        if issubclass(spec, SpectralSpec) and not issubclass(spec, WaveletSpec)
        if name != lab.experiment.model.name
    }
    names = row.multiselect(
        "Overlay",
        titles,
        format_func=titles.__getitem__,
        max_selections=MOST_OVERLAID,
        placeholder="Overlay other models",
        label_visibility="collapsed",
        key="overlay",
        width=520,
    )
    others = []
    for name in names:
        with lab.notices, explained():
            others.append(runs.run_of(model_picker.experiment_with(name), lab.live.key[1]))
            others[-1].start_by_itself()
    return others
