"""Train a model, and watch it learn."""

from gnnviz.ui import canvas
from gnnviz.ui.explanation import explanation_row, tabs
from gnnviz.ui.lab import Lab
from gnnviz.ui.messages import say
from gnnviz.ui.state.focus import focus_on
from gnnviz.ui.views.folds import folds
from gnnviz.ui.views.gallery import Pages
from gnnviz.ui.views.mistakes import mistakes
from gnnviz.ui.views.training import progress

lab = Lab(start=False)
spec, row = lab.experiment.model, explanation_row()
offered = {
    "Progress": True,
    "Mistakes": lab.task.level == "graph",
    "Cross-validate": lab.live.key[1].fold_count > 1,
}
titles = [title for title, applies in offered.items() if applies]
with row:
    tab = tabs(titles) if len(titles) > 1 else "Progress"

if tab == "Mistakes":
    pages = Pages("mistakes", focus_on(lab.task))
    lab.explain("The worst come first. Click one, and Inspect opens on it.", row=row)
    lab.follow(
        lambda: canvas.show("mistakes", mistakes(lab.live.moment(), pages), pages.receive), 1
    )
elif tab == "Cross-validate":
    lab.explain("Each fold is the test set once, for a network trained afresh.", row=row)
    validation = lab.live.cross_validation()
    if validation.run.failure:
        with lab.notices:
            say(validation.run.failure)
    lab.follow(lambda: canvas.show("folds", folds(validation.run)), 0.5, [validation])
else:
    lab.explain(f"{spec.summary} :gray[{spec.paper}.]", row=row)
    lab.follow(lambda: canvas.show(*progress(lab.live.moment(), lab.scene)))
