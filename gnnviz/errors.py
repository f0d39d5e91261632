"""The one exception that users are meant to read."""

import re
import traceback
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path

_LIBRARY = re.compile(rf"^{re.escape(str(Path(__file__).parent))}\W|-packages|contextlib")


class GnnvizError(Exception):
    """Bad input. The message is plain text that names the cause and says what to do."""

    @property
    def _render_traceback_(self) -> Callable[[], list[str]]:
        """IPython shows this in place of a screen of our frames, unless the user's code failed."""
        if self.__cause__ is not None:
            raise AttributeError
        frames = traceback.extract_tb(self.__traceback__)
        lines = [f"----> {f.line}" for f in frames if f.line and not _LIBRARY.search(f.filename)]
        return lambda: [*lines[-1:], f"GnnvizError: {self}"]


@contextmanager
def about(label: str) -> Iterator[None]:
    """Say in a GnnvizError which file or sheet it is about."""
    try:
        yield
    except GnnvizError as error:
        raise GnnvizError(f"{label[-100:]}: {error}" if label else str(error)) from None
