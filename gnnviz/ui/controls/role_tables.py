"""The first rows of each table that was read, with each column's role above it, to change."""

from functools import partial

import streamlit as st

from gnnviz.loading import Receipt
from gnnviz.loading.document import Table
from gnnviz.loading.roles import change
from gnnviz.loading.values import whole
from gnnviz.session.data import read_again
from gnnviz.ui import state
from gnnviz.ui.widgets import bound

_MOST_COLUMNS = 12
_LONGEST = 40  # letters of a cell


def role_tables(receipt: Receipt) -> None:
    for number, table in enumerate(receipt.tables):
        title = f"{table.item.capitalize()}s"
        with st.container(key=f"roles-{number}", gap="xxsmall"):
            with st.container(horizontal=True, vertical_alignment="bottom", gap="xsmall"):
                st.markdown(f"**{title}**", width="content")
                st.text(table.name)
                shown = _shown(table, number)
            with st.container(horizontal=True, gap=None, key=f"role-columns-{number}"):
                for place, column in enumerate(table.cells, 1):
                    if column in shown:
                        _column(
                            receipt, table, column, f"Role of column {place} in table {number + 1}"
                        )


def _shown(table: Table, number: int) -> set[str]:
    """Of a wide table: the columns with a rare role, the first others, and one that is sought."""
    names = sorted(table.cells, key=lambda name: table.roles[name] in ("feature", "ignored"))
    if len(names) <= _MOST_COLUMNS:
        return set(names)
    sought = st.selectbox(
        "Find a column",
        list(table.cells),
        None,
        key=f"sought-column-{number}",
        placeholder=f"Find one of {len(names):,} columns",
        label_visibility="collapsed",
        width=230,
    )
    return {sought} if sought else set(names[:_MOST_COLUMNS])


def _column(receipt: Receipt, table: Table, column: str, label: str) -> None:
    """The label is Markdown, so it holds nothing from the file."""
    role = table.roles[column]
    roles = change.offered(table, column, receipt.choices, receipt.graphs > 1)
    kind = {"number to predict": "class", "source": "id", "target": "id"}.get(role, role)
    with st.container(
        key=f"role-{kind}-{label.replace(' ', '-')}",
        width=124 + 48 * (role == "number to predict"),
        gap="xxsmall",
    ):
        st.selectbox(
            label,
            roles,
            roles.index(role),
            label_visibility="collapsed",
            disabled=len(roles) == 1,
            **bound(label, role, partial(_changed, table, column)),
        )
        cells = (
            " ".join(whole(cell)[:_LONGEST].split()) or " "
            for cell in (column, *table.cells[column])
        )
        st.text("\n".join(cells), width="stretch")


def _changed(table: Table, column: str, role: str) -> None:
    work = state.current().workspace
    if work.source and work.loaded:
        given, used = work.source.choices, work.loaded.receipt.choices
        read_again(state.current(), **change.changes(given, used, table, column, role))
