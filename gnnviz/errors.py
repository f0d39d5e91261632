"""The one exception that users are meant to read."""

from collections.abc import Iterator
from contextlib import contextmanager


class GnnvizError(Exception):
    """Bad input. The message is plain text that names the cause and says what to do."""


@contextmanager
def about(label: str) -> Iterator[None]:
    """Say in a GnnvizError which file or sheet it is about."""
    try:
        yield
    except GnnvizError as error:
        raise GnnvizError(f"{label[-100:]}: {error}" if label else str(error)) from None
