"""What gnnviz is, over a fixed point in motion."""

import streamlit as st

from gnnviz.figures.welcome import EQUATION, welcome
from gnnviz.ui import canvas

WAYS_IN = [
    ("graph", "Pick a graph", "hub"),
    ("train", "Train a model", "play_arrow"),
    ("fixed_point", "States settle", "target"),
    ("spectral", "Filters form", "graphic_eq"),
    ("inspect", "Inside a node", "frame_inspect"),
    ("trees", "Read a tree", "account_tree"),
    ("embeddings", "Explore t-SNE", "scatter_plot"),
    ("limits", "Limits", "layers"),
    ("compare", "Compare", "compare_arrows"),
    ("lessons", "Lessons", "school"),
]

with st.container(key="headline", horizontal=True, vertical_alignment="bottom"):
    with st.container(gap=None):
        st.title("See how graph neural networks work", anchor=False)
        st.markdown(
            "Pick a graph and a model, train it live, and watch its states converge, "
            "its filters take shape and its classes pull apart."
        )
    st.latex(EQUATION, width="content")

with st.container(key="ways-in", horizontal=True):
    for page, label, icon in WAYS_IN:
        st.page_link(f"pages/{page}.py", label=label, icon=f":material/{icon}:", width="stretch")

canvas.show(welcome())
