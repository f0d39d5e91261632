"""Load a graph from a file or pasted text, and show how it was read."""

from collections.abc import Sequence
from dataclasses import replace
from functools import partial
from typing import Any

import streamlit as st

from gnnviz.datasets.features import FALLBACKS
from gnnviz.loading import NONE, Choices
from gnnviz.loading.sources import Source
from gnnviz.session.data import read_offered
from gnnviz.storage import parcel
from gnnviz.ui import state
from gnnviz.ui.messages import say
from gnnviz.ui.widgets import bound, choice, file_input

_FORMATS = (
    "Edge lists (CSV, TSV, spaces, SNAP, KONECT, xlsx), adjacency matrices, GraphML, GEXF, GML, "
    "Pajek, DOT, Matrix Market and JSON (node-link, graphology, Cytoscape), gzipped or not. "
    "For a collection, a zip in the TU format, or of graph files with a table of their labels. "
    "A run file opens with its run."
)
# Keys of st.session_state. A node table goes with one graph, and is cleared by the next.
_JOINED, _CLEARED, _LEFT_OUT = "table-joined", "tables-cleared", "table-left-out"


def read_what_was_offered() -> None:
    """Call before anything shows the chosen data."""
    work = state.current().workspace
    if work.source and not work.loaded and not work.refusal:
        with st.spinner("Reading the file…"):
            read_offered(state.current())
    table = _table()
    if table and work.source and work.loaded and work.source.nodes == table.getvalue():
        st.session_state[_JOINED] = table.file_id


def inputs() -> None:
    file_input("Graph file", "graph-file", _file_changed, help=_FORMATS)
    file_input(
        "Node table (optional)",
        _table_key(),
        partial(_table_changed, _table_key()),
        help="A row for each node: its id, then classes, features or positions. "
        "With a zip, a row for each graph.",
    )
    with st.form("paste", border=False):
        st.text_area("Or paste a graph", key="pasted", placeholder="Ann, Bob\nBob, Cy", height=130)
        st.form_submit_button("Load the text", on_click=_text_submitted)
    st.caption(_FORMATS)


def receipt() -> None:
    work = state.current().workspace
    if work.source is None:
        st.subheader("Receipt", anchor=False)
        st.caption("What was read, and everything that was assumed or repaired, will show here.")
        if _table():
            say("The node table is here. Now add the graph file that holds its edges.", "notice")
        return
    files = filter(None, [work.source.filename or "Pasted text", work.source.nodes_filename])
    with st.container(key="receipt", gap="xsmall"):
        st.subheader("Receipt", anchor=False)
        st.text(" with ".join(files))
        if work.loaded is None:
            say(f"{work.refusal}\nThe current graph is unchanged.")
        else:
            say(work.loaded.receipt.headline, "notice")
            st.text("\n".join(f"• {note}" for note in work.loaded.receipt.notes))
    if table := st.session_state.get(_LEFT_OUT):
        say(f"{table} went with the last graph. If it is for this one too, add it again.", "notice")
    if work.read_as and work.read_as.edited:
        say(
            f"You have edited this graph. A change below reads the file again as a new graph, and "
            f"your edits stay in the list of data, as “{work.read_as.name}”.",
            "notice",
        )
    _choices(work.source.choices, work.loaded)


def _choices(given: Choices, loaded: Any) -> None:
    """After a refusal the columns are unknown, so their names can be typed."""
    known = loaded.receipt if loaded else None
    used = known.choices if known else given
    edges, nodes = (known.edge_columns, known.node_columns) if known else ((), ())
    with st.container(horizontal=True, gap="xsmall"):
        for name in ("source", "target"):
            if not known or getattr(used, name) is not None:
                _column(name.capitalize(), name, used, edges, typed=not known)
        _column("Weight", "weight", used, edges, "None", typed=not known)
        spare = [name for name in edges if name not in (used.source, used.target)]
        if known and known.graph_columns:
            _column("Class", "label", used, known.graph_columns, typed=False)
        else:
            if not used.edge_class:
                _column("Class", "label", used, nodes, "Detect communities", typed=not known)
            if spare or used.edge_class:
                _column("Edge class", "edge_class", used, spare, "None", typed=not known)
        _switch("Edges", "directed", used, "Directed", "Undirected")
        if not known or used.header is not None:
            _switch("First row", "header", used, "Names the columns", "Is an edge")
        if not known or used.matrix is not None:
            _switch("Table", "matrix", used, "Adjacency matrix", "Edge list")
        if not known or used.label or used.edge_class:
            _switch("Predict", "regression", used, "A number", "A class")
        if not used.features:
            _widget("Features", "fallback", used.fallback, FALLBACKS, width=168)
    if nodes or used.features:
        offered = dict.fromkeys([*nodes, *(used.features or ())])
        _widget("Feature columns", "features", list(used.features or ()), offered)
    if spare := [name for name in spare if name not in (used.weight, used.edge_class)]:
        chosen = list(used.edge_labels or ())
        offered = dict.fromkeys([*spare, *chosen])
        _widget("Edge label columns", "edge_labels", chosen, offered)


def _column(
    label: str, name: str, used: Choices, columns: Sequence[str], none: str = "", *, typed: bool
) -> None:
    value = getattr(used, name)
    if value is None and none and not typed:
        value = NONE
    offered = dict.fromkeys([*([NONE] if none else []), *columns, *filter(None, [value])])
    shown = {"format_func": lambda column: column or none, "accept_new_options": typed}
    _widget(label, name, value, offered, placeholder="Automatic", width=168, **shown)


def _switch(label: str, name: str, used: Choices, yes: str, no: str) -> None:
    texts = {True: yes, False: no}
    value, shown = getattr(used, name), {"format_func": texts.get, "placeholder": "Automatic"}
    _widget(label, name, value, texts, width=168, **shown)


def _widget(label: str, name: str, value: Any, offered: Any, **options: Any) -> None:
    def changed(chosen: Any) -> None:
        work = state.current().workspace
        if work.source is not None:
            change: dict[str, Any] = {name: tuple(chosen) if isinstance(chosen, list) else chosen}
            if name in ("label", "edge_class"):
                change["regression"] = None
            if name in ("source", "target") and work.loaded:
                change = _ends(work.loaded.receipt.choices, name, chosen)
            work.offer(replace(work.source, choices=replace(work.source.choices, **change)))

    if isinstance(value, list):
        st.multiselect(label, list(offered), value, **bound(f"choice-{name}", value, changed))
    else:
        choice(label, offered, value, changed, **options)


def _ends(used: Choices, name: str, chosen: str) -> dict[str, Any]:
    """Both ends. Choosing the other end's column swaps the two."""
    other = "target" if name == "source" else "source"
    swapped = getattr(used, other) == chosen
    return {name: chosen, other: getattr(used, name if swapped else other)}


def _file_changed(file: Any) -> None:
    if file:
        if parcel.is_parcel(file.getvalue()):
            state.current().workspace.saved_run = file.getvalue()
        else:
            _offer_new(Source(file.getvalue(), file.name))


def _text_submitted() -> None:
    # The byte-order mark overrules the encoding that pasted XML declares.
    _offer_new(Source(st.session_state["pasted"].encode("utf-8-sig")))


def _offer_new(source: Source) -> None:
    """Ids that match by chance would join the last graph's table to this one."""
    memory, table = st.session_state, _table()
    memory[_LEFT_OUT] = ""
    if table and table.file_id == memory.get(_JOINED):
        memory[_CLEARED], memory[_LEFT_OUT] = memory.get(_CLEARED, 0) + 1, table.name
    state.current().workspace.offer(_with_table(source))


def _table_key() -> str:
    """Only a new key empties an uploader."""
    return f"node-file-{st.session_state.get(_CLEARED, 0)}"


def _table() -> Any:
    return st.session_state.get(_table_key())


def _table_changed(key: str, _: Any) -> None:
    if key != _table_key():  # the uploader that was just cleared
        return
    st.session_state[_LEFT_OUT] = ""
    if source := state.current().workspace.source:
        choices = replace(source.choices, label=None, features=None, regression=None)
        state.current().workspace.offer(
            _with_table(Source(source.data, source.filename, choices=choices))
        )


def _with_table(source: Source) -> Source:
    table = _table()
    return replace(source, nodes=table.getvalue(), nodes_filename=table.name) if table else source
