"""What a lesson is made of."""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Self

from gnnviz.datasets import linked
from gnnviz.link import OWN

LOOKS = ("hide", "text", "panels", "frame")  # parameters that change no answer
OTHER = "other"  # among the replies: to any wrong answer that has none of its own


@dataclass(frozen=True)
class Place:
    page: str
    query: tuple[tuple[str, str], ...]

    def get(self, key: str) -> str:
        return dict(self.query).get(key, "")

    @property
    def lacks_its_graph(self) -> bool:
        """Whether it is of the visitor's own graph, such as the one that `--data` gives to all."""
        graph = self.get("graph")
        return self.get("data") == OWN and (not graph or graph.startswith(linked.TOO_LARGE))

    def with_defaults(self, **defaults: str) -> Self:
        return replace(self, query=tuple((defaults | dict(self.query)).items()))


@dataclass(frozen=True)
class Step:
    """One with no question is only read. A question has either choices or an `answer`."""

    title: str
    text: str  # Markdown
    before: Place
    question: str
    choices: tuple[tuple[str, str], ...]  # each with the condition under which it is right
    action: str  # the words on the button that leads to `after`
    after: Place
    explanation: str  # Markdown, with measures in << >>
    claims: tuple[str, ...]  # conditions for whatever else the texts assert
    models: tuple[str, ...] = ()  # if a link names none: those that suit it, the stand-in first
    answer: str = ""  # for a number to be typed: its expression, perhaps with `:format`
    within: float = 0  # how far a typed number may be off
    replies: tuple[tuple[str, str], ...] = ()  # to a wrong choice, or to an expression's number
    compare: tuple[tuple[str, str], ...] = ()  # labels, each with a measure and perhaps `:format`
    beside: bool = False  # whether the picture from before stays beside the one after

    @property
    def asks(self) -> bool:
        return bool(self.question)

    def with_model(self, model: str) -> Self:
        """Both links then name a model, so that the page and the check cannot differ."""
        if not self.models:
            return self
        model = model if model in self.models else self.models[0]
        before, after = (place.with_defaults(model=model) for place in (self.before, self.after))
        return replace(self, before=before, after=after)

    def shows_after(self, page: str, link: Mapping[str, str]) -> bool:
        """Whether this page and link are where the step's button leads."""
        only_the_page = self.after.query == self.before.query and page != self.before.page
        return page == self.after.page and (only_the_page or self.is_tried_in(link))

    def is_tried_in(self, link: Mapping[str, str]) -> bool:
        """Whether this link has every change that the step's button makes."""
        changes = set(self.after.query) - set(self.before.query)
        changes = {pair for pair in changes if pair[0] not in LOOKS} or changes
        return bool(changes) and all(_same(link.get(key, ""), value) for key, value in changes)


@dataclass(frozen=True)
class Lesson:
    name: str
    title: str
    summary: str
    steps: tuple[Step, ...]  # a recap is the last of them
    faults: tuple[str, ...] = ()  # of steps that open, but cannot be checked
    group: str = ""
    minutes: int = 0
    picture: Path | None = None

    @property
    def questions(self) -> dict[int, Step]:
        """By the step's number."""
        return {number: step for number, step in enumerate(self.steps, 1) if step.asks}


def _same(one: str, other: str) -> bool:
    try:
        return float(one) == float(other)
    except ValueError:
        return one.lower() == other.lower()
