"""What message passing cannot do. Each tab is a module of gnnviz/ui/limits."""

from importlib import import_module

import streamlit as st

from gnnviz.figures.tabs import TABS
from gnnviz.ui import state
from gnnviz.ui.explanation import row, tabs
from gnnviz.ui.limits import Rows

offered, chosen = TABS["limits"], state.current().selection
if chosen.view not in offered:
    # Links from when this page had a single tab name a run, and none of these views.
    chosen.view = "over-smoothing" if st.query_params else next(iter(offered))

top = st.container(key="top", gap="xsmall")
with (beside := row("tabs")):
    tab = tabs(offered.values())
import_module(f"gnnviz.ui.limits.{tab.name.replace('-', '_')}").show(Rows(tab, top, beside))
