"""The points of an embedding that a visitor has selected."""

from typing import Any

import streamlit as st

from gnnviz.datasets.task import Task
from gnnviz.ui.scene import scene_of_items
from gnnviz.ui.state.focus import focus_on
from gnnviz.ui.views.embedding.film import Film
from gnnviz.ui.views.embedding.picture import neighbours
from gnnviz.ui.views.gallery import CARDS, cards


class Selected:
    """A single point is also the focus, on which the Inspect page opens."""

    def __init__(self, task: Task) -> None:
        self.task, self.scene = task, scene_of_items(task)
        self.places: list[int] = st.session_state.setdefault(f"selected-{self.scene.key}", [])

    def receive(self, message: Any) -> None:
        focus = focus_on(self.task)
        focus.receive(message)
        match message:
            case {"places": list(places)}:
                known = range(len(self.scene.nodes))
                self.places[:] = [p for p in places[:CARDS] if isinstance(p, int) and p in known]
                if self.places:
                    kind = "graph" if self.task.level == "graph" else "node"
                    focus.receive({kind: int(self.scene.nodes[self.places[0]])})

    def beside(self, film: Film) -> dict[str, Any]:
        """A single point's neighbours; and for a collection, the graphs behind the points."""
        single = self.places[0] if len(self.places) == 1 else None
        near = None if single is None else neighbours(film, single)
        gallery = None
        if self.task.level == "graph":
            places = (
                self.places + (near[-1] if near else []) or range(len(self.scene.nodes))[:CARDS]
            )
            gallery = cards(self.task, self.scene.nodes[list(places)])
            gallery["chosen"] = focus_on(self.task).graph
        return {"single": single, "neighbours": near, "gallery": gallery}
