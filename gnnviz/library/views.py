"""Which views a run has. Each is made by the analysis and the figure that the app's page uses."""

import inspect
from bisect import bisect_left
from collections.abc import Callable
from dataclasses import replace
from typing import Any, NamedTuple

from gnnviz import link
from gnnviz.analysis.attack import why_no_attack
from gnnviz.analysis.links import NO_LINKS
from gnnviz.analysis.network import Network
from gnnviz.analysis.symmetry import why_no_shuffle
from gnnviz.datasets.task import Task
from gnnviz.errors import GnnvizError
from gnnviz.figures.figure import Figure
from gnnviz.figures.glossary import Symbols
from gnnviz.figures.payload import Payload
from gnnviz.figures.scene import scene_of
from gnnviz.figures.tabs import Tab
from gnnviz.figures.training import scores_at
from gnnviz.library import depths, filtering, fixed_points, inspecting, learning, limits
from gnnviz.library.progress import WITH_BAR
from gnnviz.models.parts.recurrent import FixedPointSpec
from gnnviz.models.parts.spec import ModelSpec
from gnnviz.models.parts.trees import TreeSpec
from gnnviz.params import choose
from gnnviz.training.logged import LoggedRun
from gnnviz.training.objective import LinkPrediction
from gnnviz.training.recording import RecordedSpec
from gnnviz.training.run import Run

CHECKS = "convergence"  # the view that needs no weights


class Described(NamedTuple):
    """A picture with the words that go beside it."""

    payload: Payload
    title: str
    caption: str
    equation: str
    summary: str
    symbols: Symbols | None


class View(NamedTuple):
    make: Callable[..., tuple[Tab, Payload]]  # its keyword arguments are the view's options
    needs: type[ModelSpec] = ModelSpec
    lacks: str = ""  # what is to be said of any other model
    refusal: Callable[[Task, ModelSpec], str] = lambda task, spec: ""  # why it does not fit

    @property
    def options(self) -> list[str]:
        return list(inspect.signature(self.make).parameters)[2:]


VIEWS = {
    "training": View(learning.progress),
    "links": View(
        learning.predicted_links, refusal=lambda task, spec: "" if task.links else NO_LINKS
    ),
    "embeddings": View(learning.embedded),
    "fixed-point": View(fixed_points.built_in, FixedPointSpec, "has no fixed point"),
    CHECKS: View(
        fixed_points.checked, lacks="has no checked fixed point, which log(fixed_point=) gives"
    ),
    "filters": View(filtering.as_filter),
    "equation": View(inspecting.equation),
    "influence": View(inspecting.influence),
    "picture": View(inspecting.picture),
    "what-if": View(
        inspecting.edited, refusal=lambda task, spec: LinkPrediction.refusal * bool(task.links)
    ),
    "depth": View(depths.over_smoothing),
    "symmetry": View(limits.symmetry, refusal=why_no_shuffle),
    "telling-graphs-apart": View(limits.telling_apart),
    "attack": View(limits.attack, refusal=why_no_attack),
    "over-squashing": View(depths.over_squashing),
    "network": View(learning.whole_network),
    "tree": View(inspecting.tree, TreeSpec, "does not read trees"),
}
# These need no live model.
_RECORDED = ("training", "links", "embeddings", "filters", "depth", CHECKS)


def views_of(run: Run) -> list[str]:
    spec = run.experiment.model
    names = [name for name, view in VIEWS.items() if isinstance(spec, view.needs)]
    if not (isinstance(run, LoggedRun) and run.checks.by_epoch):
        names.remove(CHECKS)
    names = [name for name in names if not VIEWS[name].refusal(run.task, spec)]
    return [name for name in names if name in _RECORDED or not isinstance(spec, RecordedSpec)]


def figure(run: Run, network: Network, name: object, given: dict[str, Any]) -> Figure:
    return Figure(*described(run, network, name, given))


def described(run: Run, network: Network, name: object, given: dict[str, Any]) -> Described:
    spec, fitting = network.spec, views_of(run)
    asked = link.slug(str(name)).replace("_", "-")
    known = {"depth" if asked.replace("-", "") == "oversmoothing" else asked} & VIEWS.keys()
    name = known.pop() if known else choose("view", name, fitting)
    view = VIEWS[name]
    if why := view.refusal(run.task, spec):
        raise GnnvizError(why)
    if name not in fitting:
        why = f"{spec.title} {view.lacks}." if view.lacks else RecordedSpec.needs_model
        raise GnnvizError(f"{why} Choose from: {', '.join(fitting)}.")
    chosen = {choose(f"option of {name}", key, view.options): v for key, v in given.items()}
    scene_of(run.task, WITH_BAR)
    if name not in ("training", "depth", CHECKS) and not network.outputs.isfinite().all():
        raise GnnvizError(
            f"The outputs at epoch {network.epoch} are not finite numbers. "
            + _last_finite(run, network.epoch)
        )
    tab, payload = view.make(run, network, **chosen)
    if "epochs" in payload.values:  # its player may stop at the epoch that is shown
        payload = replace(payload, values=payload.values | {"lastEpoch": run.epoch})
    title = f"{spec.title} on {run.experiment.data_name}: {name}" + f", {tab.name}" * (
        "tab" in given
    )
    summary = f"Epoch {network.epoch} of {run.epoch}: {scores_at(run, network.epoch)}."
    if name == CHECKS:
        summary += "".join(f"\n{label}: {text}" for label, text in payload.values.get("rows", ()))
    tab = tab.of(spec)
    return Described(payload, title, tab.caption, tab.equation, summary, tab.symbols)


def _last_finite(run: Run, epoch: int) -> str:
    """By bisection, since a network that has overflowed stays so."""
    earlier = sorted(e for e in run.snapshots.by_epoch if e < epoch)
    lost = bisect_left(earlier, True, key=lambda e: not Network.at(run, e).outputs.isfinite().all())
    if not lost:
        return 'They never were. show("depth") tells from which layer.'
    return f'Give epoch={earlier[lost - 1]}, where they still were, or see show("depth").'
