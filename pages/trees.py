"""Watch meaning rise through a sentence."""

from functools import partial

from gnnviz.models.parts.trees import TreeSpec
from gnnviz.training.run import one_thread
from gnnviz.ui import canvas
from gnnviz.ui.controls import model_picker
from gnnviz.ui.controls.data_picker import tree_data
from gnnviz.ui.explanation import explanation_row
from gnnviz.ui.lab import Lab
from gnnviz.ui.state import selection
from gnnviz.ui.state.reader import reader_of
from gnnviz.ui.views.trees import reading

lab = Lab(TreeSpec, "does not read trees", data=tree_data())
reader, row = reader_of(lab.task, lab.experiment.model), explanation_row()
if sentence := selection.newly("sentence"):
    reader.receive({"texts": sentence.split("\n")}, lab.experiment.model)
if lab.task.level == "graph":
    with row:
        model_picker.subset_picker(lab.experiment)
lab.explain(lab.experiment.model.summary, row=row)


def draw() -> None:
    with one_thread():
        data = reading(lab.live.moment(), reader)
    canvas.show("trees", data, partial(reader.receive, spec=lab.experiment.model))
    typed = reader.texts() if reader.item is None else []
    selection.current().options["sentence"] = "\n".join(typed)
    selection.write_link()


lab.follow(draw, seconds=0.5)
