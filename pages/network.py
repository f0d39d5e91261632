"""See the whole network: what goes in, what each layer computes, and what comes out."""

import streamlit as st

from gnnviz.figures.glossary import with_terms
from gnnviz.figures.tabs import TABS
from gnnviz.ui import shell
from gnnviz.ui.controls.example import example_diagram
from gnnviz.ui.explanation import row, tabs

with (heading := row("tabs")):
    tab = tabs(TABS["network"].values())
    caption = st.container(key="network-caption", width="stretch")

if tab.name == "small-example":
    caption.markdown(with_terms(tab.caption))
    example_diagram(tour=True)
else:
    with st.container(key="network-loading"):
        shell.wait_for_torch()
    from gnnviz.ui.controls.run_diagram import run_diagram

    run_diagram(heading, caption)
