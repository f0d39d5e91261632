"""Train a model, and watch it learn."""

from functools import partial
from typing import Any

from gnnviz.figures import training, watched
from gnnviz.figures.links import links
from gnnviz.figures.tabs import LINKS, TABS
from gnnviz.session import focus
from gnnviz.training.logged import LoggedRun
from gnnviz.ui import canvas, state
from gnnviz.ui.controls.task_picker import leak_switch
from gnnviz.ui.explanation import row, tabs
from gnnviz.ui.messages import explained, say
from gnnviz.ui.run_page import open_run_page

session, page = state.current(), open_run_page(start=False)
live, task = page.live, page.task
folded = live.key[1].fold_count > 1 and not task.links and not isinstance(live.run, LoggedRun)
applies = {"mistakes": task.level == "graph", "cross-validate": folded}
with (explanation := row("explanation")):
    tab = tabs([tab for name, tab in TABS["train"].items() if applies.get(name, True)])


def mistakes() -> None:
    shown, chosen = focus.gallery_page(session, "mistakes", task), focus.focus_on(session, task)
    canvas.show(page.picture(training.mistakes, live.network(), shown, chosen.item), received)


def received(message: Any) -> None:
    focus.receive_from_gallery(session, "mistakes", task, message)
    page.inspect(message, task)


def held_out_edges() -> None:
    chosen = focus.focus_on(session, task)
    payload = page.picture(links, live.run, live.network(), chosen.node)
    canvas.show(payload, partial(focus.receive, session, task))
    focus.name_in_link(session, chosen)


if task.links:
    # Every time, since another seed or the leak gives another graph, and so a new focus.
    if name := session.selection.option("node"):
        with page.notices, explained():
            focus.find(session, task, name)
    page.explain(LINKS, within=explanation)
    with explanation:
        leak_switch(page.experiment)
    page.follow(held_out_edges)
elif tab.name == "mistakes":
    page.explain(tab, "Click one, and Inspect opens on it.", explanation)
    page.follow(mistakes, 1)
elif tab.name == "cross-validate":
    page.explain(tab, within=explanation)
    validation = live.cross_validation()
    if validation.run.failure:
        with page.notices:
            say(validation.run.failure)
    page.follow(lambda: canvas.show(training.folds(validation.run)), 0.5, [validation])
elif isinstance(live.run, LoggedRun) and page.experiment.model.watched:
    page.explain(watched.TAB, within=explanation)
    page.follow(lambda: canvas.show(page.picture(watched.progress, live.run, live.network())))
else:
    page.explain(tab, f":gray[{page.experiment.model.paper}.]", explanation)
    page.follow(lambda: canvas.show(page.picture(training.progress, live.run, live.network())))
