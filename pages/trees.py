"""Watch meaning rise through a sentence."""

from functools import partial

from gnnviz.figures.tabs import Tab
from gnnviz.figures.trees import Search, tree
from gnnviz.models.parts.trees import TreeSpec
from gnnviz.session import sentences
from gnnviz.session.data import tree_data
from gnnviz.ui import canvas, state
from gnnviz.ui.controls import model_picker
from gnnviz.ui.explanation import row
from gnnviz.ui.run_page import open_run_page

UPWARDS = "Each node's vector is made from its children's, from the leaves up."

session = state.current()
page = open_run_page(TreeSpec, "does not read trees", data=tree_data(session))
task, spec, explanation = page.task, page.experiment.model, row("explanation")
received = partial(sentences.receive, session, task, spec)
if item := session.selection.asked("item"):
    received({"item": item - 1})
if linked := session.selection.newly("sentence"):
    sentences.open_linked(session, task, spec, linked.split("\n"))
if task.level == "graph":
    with explanation:
        model_picker.subset_picker(page.experiment)
page.explain(Tab("", "", f"{UPWARDS} {spec.summary}"), within=explanation)


def draw() -> None:
    sentence = sentences.sentence_of(session, task, spec)
    payload = page.picture(
        tree, page.live.network(), sentence, session.workspace.search or Search()
    )
    canvas.show(payload, received)
    typed = payload.values["texts"] if sentence.item is None else []
    session.selection.options["sentence"] = "\n".join(typed)
    session.selection.tell("item", None if sentence.item is None else sentence.item + 1)


page.follow(draw, seconds=0.5)
