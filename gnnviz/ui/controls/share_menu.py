"""Hand a run to someone else: as a link, a run file, tables or a script."""

from collections.abc import Callable, Mapping
from functools import partial
from io import BytesIO
from urllib.parse import urlencode

import streamlit as st

from gnnviz.analysis import recording
from gnnviz.analysis.exports import activations, predictions
from gnnviz.datasets import linked
from gnnviz.link import HIDEABLE
from gnnviz.serving.addresses import for_others
from gnnviz.serving.jobs import Size
from gnnviz.serving.limits import limits
from gnnviz.session.live import LiveRun
from gnnviz.session.recordings import holds_no_model
from gnnviz.training import estimate, exports
from gnnviz.ui import state
from gnnviz.ui.messages import say
from gnnviz.ui.widgets import file_input

Files = Mapping[str, tuple[str, Callable[[], bytes | str]]]  # by title: a name, and its content
_ACTIVATIONS = "activations.csv"


def share_menu(live: LiveRun, more: Callable[[], Files]) -> None:
    """Nothing is drawn until it is opened, and a file is made only when its button is pressed."""
    menu = st.popover("Share", icon=":material/share:", key="share", on_change="rerun")
    if not menu.open:
        return
    table, most = estimate.table_megabytes(live.run.setup), limits().file_megabytes
    with menu, st.container(width=520, gap="xsmall"):
        _link(live)
        st.markdown("**Download**")
        with st.container(horizontal=True, gap="xsmall"):
            for title, (name, content) in {**_files(live), **more()}.items():
                barred = name == _ACTIVATIONS and table > most
                st.download_button(
                    title, content, name, on_click="ignore", width=165, disabled=barred
                )
        if table > most:
            say(
                f"The activations would take about {table:,} MB, past this server's limit of "
                f"{most:,} MB. Lower Layers or Hidden, or open the run file in Python.",
                "notice",
            )
        st.caption(
            "The run file holds the graph, settings, history and weights. Tables are of the "
            "epoch shown. For pictures and videos, press :material/download: on a panel."
        )
        file_input("**Open a run file**", "run-file", _uploaded)


def _link(live: LiveRun) -> None:
    link = state.current().link()
    st.markdown("**Link**")
    if holds_no_model(live.run.experiment.model):
        say("This run came from a file, which no link can hold. Send the run file.", "notice")
        return
    if link.get("graph", "").startswith(linked.TOO_LARGE):
        say(
            f"A link holds a graph of up to {linked.MOST_NODES} nodes with few features, and "
            "yours is larger. Send the run file.",
            "notice",
        )
        return
    with st.container(horizontal=True, vertical_alignment="center"):
        hidden = st.multiselect(
            "Hide",
            HIDEABLE,
            key="hide",
            placeholder="Controls to hide",
            label_visibility="collapsed",
        )
        large = st.toggle("Large text", key="large", help="For a projector.")
    link = {key: value for key, value in link.items() if key not in ("hide", "text")}
    link |= {"hide": ",".join(hidden)} if hidden else {}
    link |= {"text": "large"} if large else {}
    page = for_others(st.context.url or "", *map(st.get_option, ("server.address", "server.port")))
    st.code(f"{page}?{urlencode(link, safe=',')}", language=None)


def _files(live: LiveRun) -> Files:
    """Each is of the run as it is when the button is pressed."""
    made = partial(state.current().compute, size=Size.LONG)
    files: dict[str, tuple[str, Callable[[], bytes | str]]] = {
        "Run file": (exports.RUN_FILE, lambda: made(recording.packed, live.run)),
        "Python script": ("run.py", lambda: exports.script(live.run.experiment)),
        "Metrics (CSV)": ("metrics.csv", lambda: made(exports.metrics, live.run)),
        "Predictions (CSV)": ("predictions.csv", lambda: made(predictions, live.network())),
        "Activations (CSV)": (_ACTIVATIONS, lambda: made(activations, live.network())),
    }
    if not live.run.experiment.model.portable:  # a script could not name the model
        del files["Python script"]
    return files


def _uploaded(file: BytesIO | None) -> None:
    if file:
        state.current().workspace.saved_run = file.getvalue()
        st.session_state["share"] = False
