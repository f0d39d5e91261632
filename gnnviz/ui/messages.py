"""Messages that may quote a visitor's text, and so are never Markdown."""

from collections.abc import Iterator
from contextlib import contextmanager
from typing import Literal
from uuid import uuid4

import streamlit as st

from gnnviz.errors import GnnvizError
from gnnviz.params import DIRECTION_CONTROLS


def say(text: str, kind: Literal["problem", "notice"] = "problem") -> None:
    # The key becomes a CSS class, which is how the box gets its colour.
    st.container(key=f"{kind}-{uuid4().hex}").text(DIRECTION_CONTROLS.sub("", text))


@contextmanager
def explained() -> Iterator[None]:
    """Show a GnnvizError as a message in place of what could not be drawn."""
    try:
        yield
    except GnnvizError as error:
        say(str(error))
