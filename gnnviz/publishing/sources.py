"""What one picture is made from: a link of the app, and perhaps a run file."""

from dataclasses import dataclass, replace
from pathlib import Path
from typing import Self
from urllib.parse import parse_qsl, urlencode, urlsplit

from gnnviz import datasets, link, models
from gnnviz.errors import GnnvizError
from gnnviz.figures import example
from gnnviz.figures.tabs import TABS
from gnnviz.lessons.format import PAGES
from gnnviz.lessons.steps import Place
from gnnviz.params import choose, quoted
from gnnviz.training.experiment import MODEL_PREFIX, Experiment

HOME = "home"
# The browser sees to these, so links that differ only in them share a recording.
DRAWN = ("panels", "colour", "frame")
_LOOKS = (*DRAWN, "hide", "text", "lesson", "step")
_NEEDS_THE_APP = {
    "draw": "Drawing",
    "load": "Loading a file",
    "cross-validate": "Cross-validation",
}


@dataclass(frozen=True)
class Source:
    page: str
    query: tuple[tuple[str, str], ...]  # sorted
    run: Path | None = None

    @classmethod
    def of(cls, place: Place, run: Path | None = None) -> Self:
        kept = ((key, value) for key, value in place.query if value and key not in _LOOKS)
        return cls(place.page, tuple(sorted(kept)), run)

    def __str__(self) -> str:
        address = f"/{self.page}?{urlencode(self.query)}".rstrip("?")
        return f"{address} of {self.run.name}" if self.run else address

    @property
    def link(self) -> link.Link:
        return link.Link.of(dict(self.query))

    @property
    def tab(self) -> str:
        tabs, given = TABS.get(self.page, {}), self.link.view
        if self.page == "network" and not given and self.run:
            return "any-model"
        if not tabs or (self.page, given) == ("inspect", "molecule"):
            return given
        return link.named("view", given, tabs) if given else next(iter(tabs))

    @property
    def is_example(self) -> bool:
        return self.page == HOME or (self.page, self.tab) == ("network", "small-example")

    @property
    def data(self) -> str:
        given = self.link.data
        return link.OWN if given == link.OWN else datasets.find(given).name

    @property
    def example(self) -> example.Example:
        """Its settings are named as any model's, so that they can be varied alike."""
        text = str(link.option(self.link.options, "example"))
        chosen = example.read(text) if text else example.Example()
        own = {name: dict(self.query).get(MODEL_PREFIX + name) for name in example.SETTINGS}
        if self.link.settings.get("model", example.MODEL) != example.MODEL:
            return chosen  # they are the settings of another page's model
        parsed = {name: example.SETTINGS[name].parse(name, v) for name, v in own.items() if v}
        return replace(chosen, **parsed)  # type: ignore[arg-type]

    def with_values(self, changes: dict[str, str]) -> Self:
        """Another model keeps those of the link's parameters that it has too."""
        query = dict(self.query)
        if self.is_example and query.get("model", example.MODEL) != example.MODEL:
            query = {k: v for k, v in query.items() if k.partition(".")[0] != "model"}
        if "model" in changes:
            known = {MODEL_PREFIX + name for name in models.find(changes["model"]).params()}
            query = {k: v for k, v in query.items() if k in known or not k.startswith(MODEL_PREFIX)}
        if "pause" not in query and ((given := link.Link.of(changes)).settings or given.data):
            query.pop("epoch", None)  # an address names the epoch that was kept, of another run
        return replace(self, query=tuple(sorted((query | changes).items())))

    def check(self) -> None:
        """Raises what can be known to be wrong without training."""
        given = self.link
        if given.problems:
            raise GnnvizError(given.problems[0])
        overlaid = link.option(given.options, "overlay") not in ("", "none")
        if overlaid or (self.page == "compare" and self.tab not in ("curves", "disagreement")):
            raise GnnvizError("These runs cannot be recorded side by side. Vary model instead.")
        if what := _NEEDS_THE_APP.get(self.tab):
            raise GnnvizError(f"{what} needs the running app. Link to another view.")
        if self.tab == "what-if" and not given.options.get("edits"):
            raise GnnvizError("Readers cannot edit. Make the edits in What if, then copy the link.")
        if self.run:
            if given.data or given.settings:
                raise GnnvizError(
                    "A run file has its own data, model and settings. Leave those out of the link."
                )
        elif self.is_example:
            self.example  # noqa: B018
        elif not given.data:
            raise GnnvizError("The link needs data=, as in /train?data=karate&model=gcn.")
        elif Place(self.page, self.query).lacks_its_graph:
            raise GnnvizError(
                "The link does not hold its graph. Save the run in the app, and publish that file."
            )
        elif found := Experiment.from_link(self.data, link.FIRST_MODEL, given.settings, None)[1]:
            raise GnnvizError(found[0])


def looks_of(place: Place) -> dict[str, str]:
    """What assets/publishing/recordings.js applies to a recording."""
    return {key: place.get(key) for key in DRAWN}


def place_of(address: str) -> Place:
    """Of a link as it is copied from the address bar, whatever its host and folder."""
    try:
        parts = urlsplit(address.strip())
    except ValueError:
        raise GnnvizError(f"{quoted(address)} is no link. Copy it from the address bar.") from None
    name = parts.path.rpartition("/")[2]
    query = {key.lower(): value for key, value in parse_qsl(parts.query)}
    return Place(choose("page", name, PAGES) if name else HOME, tuple(query.items()))
