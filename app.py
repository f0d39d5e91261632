"""The app's navigation. Start it with `gnnviz`, or with `streamlit run app.py`."""

import streamlit as st

from gnnviz.ui import shell
from gnnviz.ui.server import middleware, routes


def main() -> None:
    instant = [
        st.Page("pages/home.py", title="gnnviz", default=True),
        st.Page("pages/network.py", title="Network"),
        st.Page("pages/graph.py", title="Graph"),
    ]
    lessons = st.Page("pages/lessons.py", title="Lessons")
    with_models = [
        train := st.Page("pages/train.py", title="Train"),
        st.Page("pages/fixed_point.py", title="Fixed point", url_path="fixed-point"),
        st.Page("pages/spectral.py", title="Spectral"),
        st.Page("pages/inspect.py", title="Inspect"),
        st.Page("pages/trees.py", title="Trees"),
        st.Page("pages/embeddings.py", title="Embeddings"),
        st.Page("pages/limits.py", title="Limits"),
        st.Page("pages/compare.py", title="Compare"),
    ]
    page = st.navigation([*instant, *with_models, lessons], position="top")
    shell.run(page, needs_torch=page in with_models, training_page=train)


app = st.App(main, routes=routes(), middleware=middleware())
