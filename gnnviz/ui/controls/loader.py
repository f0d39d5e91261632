"""Load a graph from a file or pasted text, and show how it was read."""

from dataclasses import replace
from functools import partial
from typing import Any

import streamlit as st

from gnnviz.datasets.features import FALLBACKS
from gnnviz.loading import NONE, Choices, Receipt
from gnnviz.loading.document import AUTOMATIC
from gnnviz.loading.sources import Source
from gnnviz.session.data import accept, open_doubts, read_again, read_offered
from gnnviz.storage import parcel
from gnnviz.ui import state
from gnnviz.ui.controls.role_tables import role_tables
from gnnviz.ui.messages import say
from gnnviz.ui.widgets import choice, file_input

_FORMATS = (
    "Edge lists (CSV, xlsx, Parquet), matrices, arrays (npz, npy, mat), GraphML, GEXF, GML, Pajek, "
    "DOT, JSON, tables of molecules as SMILES, or a run file. Give a folder, an OGB data set or "
    "a collection as a zip."
)
SAMPLES = {
    "Pairs": ("One edge a line.", "Ann, Bob\nAnn, Cy\nBob, Cy\nCy, Dee\nDee, Eve"),
    "A table": (
        "Its first line names the columns.",
        "source,target,weight\nOslo,Bergen,3\nOslo,Malmo,2\nMalmo,Lund,5\nLund,Oslo,1",
    ),
    "A matrix": (
        "A 1 joins its row to its column.",
        "0 1 1 0 0\n1 0 1 0 0\n1 1 0 1 0\n0 0 1 0 1\n0 0 0 1 0",
    ),
    "DOT": (
        "The language of Graphviz.",
        "digraph {\n  seed -> plant -> flower\n  flower -> fruit -> seed\n  bee -> flower\n}",
    ),
}
_TYPED = {"Source": "source", "Target": "target", "Weight": "weight", "Class": "label"}
_GIVEN = "\n"  # stands for whichever column holds the classes
# The other answer to a doubt, by the choice that it makes.
_OTHER_WAYS = {
    ("label", True): "predict the other column",
    ("label", False): "find communities",
    ("id", True): "join by the other column",
    ("id", False): "take the rows in order",
    ("two_mode", True): "they are two nodes",
    ("two_mode", False): "they are one node",
    ("ignore", True): "leave that feature out",
    ("split_column", False): "draw a new split",
    ("weight", True): "it is a weight",
}
# Keys of st.session_state. A node table goes with one graph, and is cleared by the next.
_JOINED, _CLEARED, _LEFT_OUT = "table-joined", "tables-cleared", "table-left-out"


def read_what_was_offered() -> None:
    """Call before anything shows the chosen data."""
    work = state.current().workspace
    if work.source and not work.loaded and not work.refusal:
        with st.spinner("Reading the file…"):
            read_offered(state.current())
    tables = _tables()
    if tables and work.source and work.loaded and work.source.nodes == tables[0].getvalue():
        st.session_state[_JOINED] = tables[0].file_id


def inputs() -> None:
    file_input("Graph file", "graph-file", _file_changed, help=_FORMATS)
    file_input(
        "Node tables (optional)",
        _table_key(),
        partial(_table_changed, _table_key()),
        help="A row for each node: its id, then classes, features or positions. Classes and "
        "features may be files of their own. With a zip, a row for each graph.",
        accept_multiple_files=True,
    )
    with st.form("paste", border=False):
        st.text_area("Or paste a graph", key="pasted", placeholder="Ann, Bob\nBob, Cy", height=130)
        st.form_submit_button("Load the text", on_click=_text_submitted)
    st.caption(_FORMATS)


def receipt() -> None:
    work = state.current().workspace
    if work.source is None:
        if _tables():
            say("The node table is here. Now add the graph file that holds its edges.", "notice")
        _samples()
        return
    source, loaded = work.source, work.loaded
    tables = [*filter(None, [source.nodes_filename]), *(name for name, _ in source.more)]
    with st.container(key="receipt", gap="xsmall"):
        st.text(
            " with ".join(filter(None, [source.filename or "Pasted text", " and ".join(tables)]))
        )
        if loaded is None:
            say(f"{work.refusal}\nThe current graph is unchanged.")
        else:
            say(loaded.receipt.headline, "notice")
            if work.asking:
                _ask()
    if table := st.session_state.get(_LEFT_OUT):
        say(f"{table} went with the last graph. Add again what is for this one too.", "notice")
    if work.read_as and work.read_as.edited:
        say(
            f"You have edited this graph. A change below reads the file again as a new graph, and "
            f"your edits stay in the list of data, as “{work.read_as.name}”.",
            "notice",
        )
    if loaded:
        role_tables(loaded.receipt)
    _choices(source.choices, loaded.receipt if loaded else None)
    if loaded:
        answered = () if work.asking else (doubt.text for doubt in loaded.receipt.doubts)
        with st.container(key="receipt-notes", gap="xxsmall"):
            st.markdown("**What was assumed or repaired**")
            st.text("\n".join(f"• {note}" for note in (*answered, *loaded.receipt.notes)))


def _samples() -> None:
    st.subheader("No file yet? Try one of these", anchor=False)
    st.caption(
        "Each is plain text, which you can change and load again. After loading, this column "
        "shows what was read, and everything that was assumed or repaired."
    )
    with st.container(key="samples", horizontal=True):
        for title, (meaning, text) in SAMPLES.items():
            with st.container(border=True, gap="xsmall"):
                st.markdown(f"**{title}.** {meaning}")
                st.code(text, language=None)
                st.button("Try it", f"sample-{title}", on_click=_sample_chosen, args=[text])


def _sample_chosen(text: str) -> None:
    st.session_state["pasted"] = text
    _text_submitted()


def _ask() -> None:
    session = state.current()
    with st.container(key="doubts", gap="xsmall"):
        st.markdown("**Is this right?** Your current graph stays until you answer.")
        doubts = open_doubts(session)
        for number, doubt in enumerate(doubts, 1):
            st.text(doubt.text)
            with st.container(horizontal=True, gap="xsmall"):
                if number == len(doubts):
                    yes = "Yes, load it" if number == 1 else "Yes to all, load it"
                    st.button(yes, type="primary", on_click=accept, args=(session,))
                if doubt.other:
                    name, value = next(iter(doubt.other.items()))
                    no = _OTHER_WAYS.get((name, bool(value)), "read it the other way")
                    other = partial(read_again, session, **doubt.other)
                    st.button(f"No, {no}", f"doubt-{number}", on_click=other)


def _choices(given: Choices, known: Receipt | None) -> None:
    """What is no one column's role. After a refusal there is no table, so names can be typed."""
    used = known.choices if known else given
    with st.container(horizontal=True, gap="xsmall", vertical_alignment="bottom"):
        if not known:
            for label, name in _TYPED.items():
                value = getattr(used, name)
                offered = {NONE: "None"} if name in ("weight", "label") else {}
                offered |= {value: value} if value else {}
                _widget(label, name, value, offered, accept_new_options=True)
        _switch("Edges", "directed", used, "Directed", "Undirected")
        if not known or used.header is not None:
            _switch("First row", "header", used, "Column names", "An edge")
        if not known or used.matrix is not None:
            _switch("Table", "matrix", used, "Matrix", "Edge list")
        if not known or used.two_mode is not None:
            _switch("Kinds of node", "two_mode", used, "Two (two-mode)", "One")
        if known and known.graphs == 1 and (used.label or given.label == NONE):
            _widget(
                "Classes",
                "label",
                used.label and _GIVEN,
                {_GIVEN: "From a column", NONE: "Communities"},
            )
        if not used.features:
            _widget("Features", "fallback", used.fallback, {kind: kind for kind in FALLBACKS})
        if given != AUTOMATIC:
            st.button(
                "Undo my changes", on_click=partial(read_again, state.current(), **vars(AUTOMATIC))
            )


def _switch(label: str, name: str, used: Choices, yes: str, no: str) -> None:
    _widget(label, name, getattr(used, name), {True: yes, False: no})


def _widget(label: str, name: str, value: Any, texts: dict[Any, str], **options: Any) -> None:
    def changed(chosen: Any) -> None:
        change: dict[str, Any] = {name: None if chosen == _GIVEN else chosen}
        if name == "label":
            change["regression"] = None
        if name in ("header", "matrix"):  # the columns get other names
            change = vars(AUTOMATIC) | change
        read_again(state.current(), **change)

    options |= {"format_func": lambda option: texts.get(option, option), "placeholder": "Automatic"}
    choice(label, texts, value, changed, width=150, **options)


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
    memory, tables = st.session_state, _tables()
    memory[_LEFT_OUT] = ""
    if tables and tables[0].file_id == memory.get(_JOINED):
        memory[_CLEARED] = memory.get(_CLEARED, 0) + 1
        memory[_LEFT_OUT] = " and ".join(table.name for table in tables)
    state.current().workspace.offer(_with_table(source))


def _table_key() -> str:
    """Only a new key empties an uploader."""
    return f"node-file-{st.session_state.get(_CLEARED, 0)}"


def _tables() -> list[Any]:
    """A file that is given again takes the place of its earlier self."""
    return list({file.name: file for file in st.session_state.get(_table_key()) or ()}.values())


def _table_changed(key: str, _: Any) -> None:
    if key != _table_key():  # the uploader that was just cleared
        return
    st.session_state[_LEFT_OUT] = ""
    if source := state.current().workspace.source:
        choices = replace(
            source.choices,
            label=None,
            features=None,
            regression=None,
            id=None,
            time=None,
            split_column=None,
            ignore=(),
        )
        state.current().workspace.offer(
            _with_table(Source(source.data, source.filename, choices=choices))
        )


def _with_table(source: Source) -> Source:
    if not (tables := [(table.name, table.getvalue()) for table in _tables()]):
        return source
    (name, nodes), *more = tables
    return replace(source, nodes=nodes, nodes_filename=name, more=tuple(more))
