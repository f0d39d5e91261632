"""What gnnviz is, over a whole network that is small enough to check by hand."""

import streamlit as st

from gnnviz.ui.controls.example import example_diagram

with st.container(key="home", horizontal=True, vertical_alignment="center"):
    st.title("Inside a graph neural network", anchor=False, width="content")
    with st.container(key="network-caption", width="stretch"):
        st.markdown("Who joins the team, and who the band? Point at any number, or press Train.")
    with st.container(key="ways-in", horizontal=True, width="content"):
        with st.container(key="start-here", width="content"):
            st.page_link(
                "pages/lessons.py",
                label="Start here",
                icon=":material/arrow_forward:",
                query_params={"lesson": "network"},
            )
        st.page_link(
            "pages/graph.py",
            label="Draw a graph",
            icon=":material/draw:",
            query_params={"view": "draw"},
        )

example_diagram(tour=False)
