"""The data, model and settings that follow a visitor from page to page."""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from typing import Any

from cachetools import TTLCache

from gnnviz import link
from gnnviz.errors import GnnvizError
from gnnviz.params import Value

_ECHO_SECONDS = 1.5  # after this, an address that was replaced comes from the Back button


@dataclass
class Selection:
    data: str
    model: str = link.FIRST_MODEL
    picked: bool = False  # whether the visitor took the model from the list
    seed: Value = 0
    task: Value = "labels"
    leak: Value = "off"
    changes: dict[str, dict[str, Value]] = field(default_factory=dict)  # from defaults, by model
    items: dict[str, dict[str, Value]] = field(default_factory=dict)  # the split's, by data
    unread: dict[str, str] = field(default_factory=dict)  # from a link, until torch is there
    spelled_out: dict[str, Value] = field(default_factory=dict)  # every setting, for the link
    stand_in: dict[str, Value] = field(default_factory=dict)  # the same, of what is shown instead
    page: str = ""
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
        self.data, self.spelled_out, self.stand_in, self.complaints = data, {}, {}, []
        self.forget("node", "sentence", "smiles", "item")

    def enter(self, page: str) -> None:
        """Each run of a page begins with this."""
        if page != self.page:
            self.forget(*link.OF_ONE_PAGE)
        self.page, self.stand_in = page, {}

    def forget(self, *keys: str) -> None:
        for key in keys:
            self.options.pop(key, None)

    def option(self, key: str) -> Any:
        return link.option(self.options, key)

    def newly(self, key: str) -> str:
        """An option that a page acts on once, when a link brings it."""
        given = self.asked(key)
        self.acted_on.add(key)
        return given or ""

    def asked(self, key: str) -> Any:
        """What a link gives for an option, until the page has told what it shows. Else None."""
        return None if key in self.acted_on else self.options.get(key)

    def tell(self, key: str, shown: Value | None) -> None:
        """Put what the page shows in the address."""
        self.acted_on.add(key)
        if shown is None:
            self.forget(key)
        else:
            self.options[key] = shown

    @contextmanager
    def following(self) -> Iterator[None]:
        """What is wrong with a part of the link leaves out that part alone."""
        try:
            yield
        except GnnvizError as error:
            self.complaints.append(str(error))

    def hides(self, control: str) -> bool:
        return control in self.option("hide").split(",")
