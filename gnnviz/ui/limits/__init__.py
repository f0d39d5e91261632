"""The tabs of the Limits page. Each module is named after its tab, and has `show(rows)`."""

from dataclasses import dataclass

from streamlit.delta_generator import DeltaGenerator

from gnnviz.figures.tabs import Tab


@dataclass(frozen=True)
class Rows:
    """What the page has laid out for the open tab to fill."""

    tab: Tab
    top: DeltaGenerator  # above the tabs, for the toolbar and its notices
    beside: DeltaGenerator  # the row of the tabs, for the tab's own controls
