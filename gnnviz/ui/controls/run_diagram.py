"""The diagram of the visitor's own choice of data and model, which follows the run as it trains."""

from typing import Any

from streamlit.delta_generator import DeltaGenerator

from gnnviz.errors import GnnvizError
from gnnviz.figures.diagram import ON_THE_DIAGRAM, of_a_run
from gnnviz.session import experiments, focus
from gnnviz.session.example import PAGES
from gnnviz.training.recording import RecordedSpec
from gnnviz.ui import canvas, state
from gnnviz.ui.controls.focus_picker import focus_picker
from gnnviz.ui.explanation import show_equation
from gnnviz.ui.run_page import open_run_page


def run_diagram(heading: DeltaGenerator, caption: DeltaGenerator) -> None:
    """The model's equation goes in the `caption`, and the choice of a node in the `heading`."""
    session, page = state.current(), open_run_page()
    spec = page.experiment.model
    if isinstance(spec, RecordedSpec):
        raise GnnvizError(RecordedSpec.needs_model)

    with caption:
        show_equation(spec.formula, spec.symbols)
    with heading:
        focus_picker(page.task, page.notices)

    def received(message: Any) -> None:
        focus.receive(session, page.task, message)
        match message:
            case {"open": str(name)} if name in PAGES:
                page.leads_to = f"pages/{name}.py"
                session.selection.view = PAGES[name]
                focus.name_in_link(session, focus.focus_on(session, page.task))
            case {"settings": dict(settings)}:
                now = spec.values()
                changes = {k: settings[k] for k in ON_THE_DIAGRAM if k in now and k in settings}
                if changes != {key: now[key] for key in changes}:
                    named = {f"model.{key}": value for key, value in changes.items()}
                    experiments.change(session, page.experiment, named)
                    page.moved = True

    def draw() -> None:
        chosen = focus.focus_on(session, page.task)
        network = page.live.network(chosen.task)
        canvas.show(page.picture(of_a_run, page.live.run, network, chosen), received)
        focus.name_in_link(session, chosen)

    page.follow(draw, seconds=0.7)
