"""The app's navigation. Start it with `gnnviz`, or with `streamlit run app.py`."""

import streamlit as st

from gnnviz.ui import shell
from gnnviz.ui.manual import help_pages
from gnnviz.ui.server import middleware, routes


def main() -> None:
    groups = {
        "": [
            home := st.Page("pages/home.py", title="Home", default=True),
            lessons := st.Page("pages/lessons.py", title="Lessons"),
        ],
        "The basics": [
            network := st.Page("pages/network.py", title="Network"),
            train := st.Page("pages/train.py", title="Train"),
            st.Page("pages/inspect.py", title="Inspect"),
            st.Page("pages/embeddings.py", title="Embeddings"),
        ],
        "Laboratories": [
            st.Page("pages/fixed_point.py", title="Fixed point", url_path="fixed-point"),
            st.Page("pages/spectral.py", title="Spectral"),
            st.Page("pages/trees.py", title="Trees"),
            st.Page("pages/limits.py", title="Limits"),
        ],
        "Your own work": [
            graph := st.Page("pages/graph.py", title="Graph"),
            st.Page("pages/compare.py", title="Compare"),
        ],
        "Help": help_pages(),
    }
    page = st.navigation(groups, position="top")
    group = next(place for place, pages in enumerate(groups.values()) if page in pages)
    needs_torch = page not in (home, lessons, network, graph)
    shell.run(page, group, needs_torch, training_page=train)


app = st.App(main, routes=routes(), middleware=middleware(), lifespan=shell.lifespan)
