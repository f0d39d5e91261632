"""Set runs side by side, or sweep one setting."""

import streamlit as st

from gnnviz.ui import canvas, jobs
from gnnviz.ui.explanation import tabs
from gnnviz.ui.lab import Lab
from gnnviz.ui.state import runs
from gnnviz.ui.state.focus import focus_on
from gnnviz.ui.views.compare.curves import curves
from gnnviz.ui.views.compare.disagreement import disagreement
from gnnviz.ui.views.compare.lineup import lineup, names
from gnnviz.ui.views.compare.sweep_form import sweep_form
from gnnviz.ui.views.embedding import controls
from gnnviz.ui.views.embedding.film import develop
from gnnviz.ui.views.embedding.picture import picture, side_by_side, still

TABS = {
    "Curves": "Pin this run, then change the model or a setting. Choose by the validation score.",
    "Embeddings": "Lasso points in one picture to find them in the others.",
    "Disagreement": "Click a row, and Inspect opens on it.",
    "Sweep": "A gap counts only if it is wide beside the spread over seeds.",
}

lab = Lab()
row = st.container(key="tabs", horizontal=True, vertical_alignment="center")
with row:
    tab = tabs(list(TABS))
    st.markdown(TABS[tab], width="stretch")


def run_picker(letter: str, titles: list[str], first: int) -> int:
    named = [f"{letter}: {title}" for title in titles]
    first = min(first, len(named) - 1)
    return named.index(st.selectbox(letter, named, first, label_visibility="collapsed", width=260))


def side_by_side_tabs() -> None:
    with lab.notices:
        compared = lineup(lab.live)
    titles = names(compared)
    with row:
        if tab == "Embeddings":
            controls.layer_picker(lab.live)
            method = controls.method_picker()
        elif tab == "Disagreement":
            chosen = [run_picker(letter, titles, index) for index, letter in enumerate("AB")]
        elif pins := runs.pinned():
            with st.popover(f"{len(pins)} pinned"):
                for place, (live, title) in enumerate(zip(pins, titles, strict=False)):
                    st.button(
                        f"Unpin {title}", f"unpin-{place}", on_click=runs.toggle_pin, args=[live]
                    )

    def draw() -> None:
        if tab == "Curves":
            canvas.show("curves", curves(compared, titles))
        elif tab == "Disagreement":
            data = disagreement([compared[i] for i in chosen], [titles[i] for i in chosen])
            canvas.show("disagreement", data, focus_on(compared[chosen[0]].run.task).receive)
        else:
            layers = [controls.chosen_layer(live)[0] for live in compared]
            films = [
                still(live, live.epoch, layer, method, live.playing)
                for live, layer in zip(compared, layers, strict=True)
            ]
            waited = develop(*films)
            subjects = [
                f"{title}: {layer.lower()}" for title, layer in zip(titles, layers, strict=True)
            ]
            tasks = [live.run.task for live in compared]
            canvas.show("scatters", side_by_side(list(map(picture, tasks, films, subjects))))
            if waited is not None:
                jobs.watch(*waited)

    lab.follow(draw, 0.4, compared)


def sweep_tab() -> None:
    sweep = sweep_form(lab.live, lab.notices)
    waited = sweep.go_on() if sweep else []
    idle = "Choose what to vary, and press Run the sweep."
    lab.follow(lambda: canvas.show("sweep", sweep.chart()) if sweep else canvas.waiting(idle), 1)
    if waited:
        jobs.watch(*waited)


(sweep_tab if tab == "Sweep" else side_by_side_tabs)()
