"""The data, model and settings that follow a visitor from page to page."""

from dataclasses import dataclass, field
from typing import Any

from cachetools import TTLCache

from gnnviz import link
from gnnviz.params import Value

_ECHO_SECONDS = 1.5  # after this, an address that was replaced comes from the Back button


@dataclass
class Selection:
    data: str
    model: str = link.FIRST_MODEL
    seed: Value = 0
    changes: dict[str, dict[str, Value]] = field(default_factory=dict)  # from defaults, by model
    items: dict[str, dict[str, Value]] = field(default_factory=dict)  # the split's, by data
    unread: dict[str, str] = field(default_factory=dict)  # from a link, until torch is there
    spelled_out: dict[str, Value] = field(default_factory=dict)  # every setting, for the link
    view: str = ""  # which of a page's tabs is open
    options: dict[str, Value] = field(default_factory=dict)  # see `link.KEYS`
    acted_on: set[str] = field(default_factory=set)
    complaints: list[str] = field(default_factory=list)  # about the link that was opened
    written: dict[str, str] = field(default_factory=dict)  # the address, as the app last wrote it
    replaced: TTLCache[str, dict[str, str]] = field(
        default_factory=lambda: TTLCache(8, ttl=_ECHO_SECONDS)
    )

    def turn_to(self, data: str) -> None:
        """Drop what belonged to the last data."""
        self.data, self.spelled_out, self.complaints = data, {}, []
        for key in ("node", "sentence"):
            self.options.pop(key, None)

    def option(self, key: str) -> Any:
        return link.option(self.options, key)

    def newly(self, key: str) -> str:
        """An option that a page acts on once, when a link brings it."""
        if key in self.acted_on:
            return ""
        self.acted_on.add(key)
        return self.option(key)

    def hides(self, control: str) -> bool:
        return control in self.option("hide").split(",")
