"""The tokens of a text format, with one to look ahead at."""

import re
from collections.abc import Iterator

from gnnviz.errors import GnnvizError
from gnnviz.loading.document import broken
from gnnviz.params import quoted


class Tokens:
    """`pattern` skips spaces and comments and captures a token, which is empty at the end."""

    def __init__(self, content: str, pattern: re.Pattern[str]) -> None:
        self.content, self.pattern = content, pattern
        self.ahead = ""
        self._start = self._counted = 0
        self._line = 1
        self.seek(0)

    def seek(self, offset: int) -> None:
        self._matches: Iterator[re.Match[str]] = self.pattern.finditer(self.content, offset)
        self.take()

    def take(self) -> str:
        token = self.ahead
        if match := next(self._matches, None):
            self.ahead, self._start = match[1], match.start(1)
        return token

    def skip(self, token: str) -> bool:
        return self.ahead == token and bool(self.take())

    @property
    def offset(self) -> int:
        return self._start

    @property
    def line(self) -> int:
        """Of the token ahead."""
        self._line += self.content.count("\n", self._counted, self._start)
        self._counted = self._start
        return self._line

    def unexpected(self, wanted: str) -> GnnvizError:
        found = {"": "the end of the file", '"': "a quotation mark that is never closed"}
        instead = found.get(self.ahead) or quoted(self.ahead)
        return broken(self.line, f"expected {wanted}, but found {instead}.")
