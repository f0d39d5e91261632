"""See how one node's value came about."""

from functools import partial

from gnnviz.datasets.molecules import scheme_of
from gnnviz.figures import inspect, molecule
from gnnviz.figures.tabs import TABS
from gnnviz.figures.what_if import after_edits
from gnnviz.session import focus
from gnnviz.ui import canvas, state
from gnnviz.ui.controls.focus_picker import focus_picker
from gnnviz.ui.explanation import row, tabs
from gnnviz.ui.run_page import open_run_page

EDITING = "Drag between two nodes to add or remove an edge, or change a feature."
DRAWN = inspect.BY_TAB | {"what-if": after_edits, molecule.TAB.name: molecule.molecule}

session, page = state.current(), open_run_page()
offered, opening = list(TABS["inspect"].values()), focus.focus_on(session, page.task)
if opening.formula:
    offered.append(molecule.TAB)
    if opening.smiles and not session.selection.view:
        session.selection.view = molecule.TAB.name
with row("tabs"):
    tab = tabs(offered)
    focus_picker(page.task, page.notices)
page.explain(tab, EDITING * (tab.name == "what-if"))


def draw() -> None:
    if scheme_of(page.task):  # another molecule's prediction would pass for the typed one's
        focus.check_smiles(session, page.task)
    focus.edits_in_link(session, page.task)
    chosen = focus.focus_on(session, page.task)
    received = partial(focus.receive, session, page.task)
    canvas.show(page.picture(DRAWN[tab.name], page.live.network(chosen.task), chosen), received)
    focus.name_in_link(session, chosen)


page.follow(draw, seconds=0.7)
