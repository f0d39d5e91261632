"""Open a report that `gnnviz.diagnose` saved elsewhere."""

from io import BytesIO
from typing import Any

import streamlit as st

from gnnviz.convergence.diagnosis.report import Report
from gnnviz.convergence.diagnosis.report_view import report_view
from gnnviz.errors import GnnvizError
from gnnviz.ui.messages import say
from gnnviz.ui.state import workspace
from gnnviz.ui.widgets import file_input


def opened_report() -> dict[str, Any] | None:
    """Draws the uploader. A file that is refused leaves the last report open."""
    work = workspace.current()

    def changed(file: BytesIO | None) -> None:
        try:
            work.report = report_view(Report.load(file.getvalue())) if file else work.report
        except GnnvizError as error:
            st.session_state["report-refusal"] = str(error)

    st.markdown("**Examine your own model**")
    st.code('gnnviz.diagnose(\n  step, start\n).save("report.json")')
    file_input("Open a saved report", "report-file", changed)
    if refusal := st.session_state.pop("report-refusal", ""):
        say(refusal)
    if work.report:
        st.button("Back to this run's report", on_click=setattr, args=[work, "report", None])
    else:
        st.caption(
            "A report holds states, and no code or weights. This one is of the run above. "
            "It numbers the nodes from 0."
        )
    return work.report
