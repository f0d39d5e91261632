"""t-SNE or PCA of any layer, still or in motion, linked to the graph."""

import streamlit as st

from gnnviz.models.parts.recurrent import FixedPointSpec
from gnnviz.ui import canvas, jobs
from gnnviz.ui.explanation import tabs
from gnnviz.ui.lab import Lab
from gnnviz.ui.state import selection
from gnnviz.ui.views.embedding import controls, shots
from gnnviz.ui.views.embedding.film import Film, develop, warm_up
from gnnviz.ui.views.embedding.picture import coordinates, film_of, picture, side_by_side, still
from gnnviz.ui.views.embedding.selected import Selected

TABS = {
    "Picture": "Points that the layer treats alike lie close. Click one for its neighbours.",
    "Epochs": "Each frame starts from the last, so you can follow a point as classes part.",
    "Layers": "From the features to the output: see which layer does the sorting.",
    "Iterations": "The states on their way to the fixed point: each step hears one more hop.",
    "Before and after": "Credit training only with what the first two pictures do not show.",
}

films: list[Film] = []
lab: Lab = Lab(
    files=lambda: {"Coordinates (CSV)": ("coordinates.csv", lambda: coordinates(lab.task, films))}
)
live, run, selected = lab.live, lab.run, Selected(lab.task)
iterates = isinstance(lab.experiment.model, FixedPointSpec)
with st.container(key="tabs", horizontal=True, vertical_alignment="center"):
    tab = tabs([title for title in TABS if title != "Iterations" or iterates])
    st.space("stretch")
    every = tab in ("Layers", "Iterations")
    layer = controls.chosen_layer(live)[0] if every else controls.layer_picker(live)
    method = controls.method_picker()
    if not selection.option("hide"):
        st.page_link("pages/inspect.py", label="Inspect", icon=":material/frame_inspect:")
if lab.playing and method.name != "PCA":
    warm_up(lab.scene)
lab.explain(TABS[tab])


def chosen_films(epoch: int) -> dict[str, Film]:
    """By what each is of. While the run trains, one picture follows it."""
    now = f"{layer.lower()}, epoch {epoch}"
    if tab == "Before and after":
        return {
            "raw features": still(live, 0, shots.RAW, method),
            f"{layer.lower()}, untrained": still(live, 0, layer, method),
            now: still(live, epoch, layer, method, lab.playing),
        }
    if lab.playing or tab == "Picture":
        return {now: still(live, epoch, layer, method, lab.playing)}
    subject, key, taken = {
        "Epochs": (layer.lower(), (layer, run.epoch), lambda: shots.over_epochs(run, layer)),
        "Layers": (f"each layer, epoch {epoch}", epoch, lambda: shots.over_layers(run, epoch)),
        "Iterations": (
            f"the states, epoch {epoch}",
            epoch,
            lambda: shots.over_iterations(run, epoch),
        ),
    }[tab]
    return {subject: film_of(live, (tab, key), taken, method)}


def draw() -> None:
    chosen = chosen_films(live.epoch)
    films[:] = chosen.values()
    waited = develop(*films)
    pictures = [picture(lab.task, film, subject) for subject, film in chosen.items()]
    if lab.playing and (method.name != "PCA" or tab != "Picture"):
        pictures[-1]["pending"] = "The rest follows when training stops"
    if len(pictures) > 1:
        canvas.show("scatters", side_by_side(pictures), selected.receive)
    else:
        canvas.show("embedding", pictures[0] | selected.beside(films[0]), selected.receive)
    if waited is not None:
        jobs.watch(*waited)


lab.follow(draw)
