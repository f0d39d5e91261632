"""The keys of a lesson's file, in each version of the format."""

from typing import Any
from urllib.parse import parse_qsl, urlsplit

from gnnviz.errors import GnnvizError
from gnnviz.lessons.steps import OTHER, Place, Step
from gnnviz.link import HIDEABLE, OWN, Link
from gnnviz.params import choose, quoted

VERSION = 2
RECAP = "Recap"  # the title of the step that it becomes
PAGES = (
    "network",
    "graph",
    "train",
    "fixed-point",
    "spectral",
    "inspect",
    "trees",
    "embeddings",
    "limits",
    "compare",
)
CONTROLS = tuple(name for name in HIDEABLE if name != "pages")
HIDDEN = {1: "data,model,share", 2: ",".join(CONTROLS)}  # by version, unless a step says otherwise
_IN_THE_TOOLBAR = {"data", "model", "settings", "share"}
_KINDS: dict[type, str] = {
    str: "a text in quotes",
    dict: "a table",
    list: "a list",
    int: "a whole number",
    float: "a number",
    bool: "true or false",
}
_ALWAYS = ("title", "text", "link")
_OF_ANY_STEP: dict[str, Any] = {"try": "", "action": "Try it", "claims": []}
_OF_A_QUESTION: dict[str, Any] = {
    "question": "",
    "explanation": "",
    "choices": {},
    "answer": "",
    "within": 0.0,
    "replies": {},
    "compare": {},
    "claims": [],
}
_SINCE_2: dict[str, Any] = _OF_A_QUESTION | {"controls": [], "beside": False}
_OFTEN_LAST = ("explanation", "claims", "beside", "try", "controls", "within")


def heading(given: dict[str, Any]) -> dict[str, Any]:
    """The keys outside the steps, with their defaults."""
    version = next((value for key, value in given.items() if key.lower() == "version"), 1)
    if type(version) is not int or version not in HIDDEN:
        raise GnnvizError(
            f"This gnnviz reads lessons of version 1 to {VERSION}, not {quoted(version)}. "
            "Upgrade gnnviz, or mend the line."
        )
    defaults = {"version": 1, "group": "More lessons", "minutes": 0, "recap": ""}
    table = checked(given, {"title": str, "summary": str, "step": list}, defaults)
    if table["minutes"] < 0:
        raise GnnvizError("'minutes' cannot be negative.")
    return dict(table, minutes=table["minutes"] or 2 * len(table["step"]))


def step_of(given: Any, version: int) -> Step:
    texts: dict[str, type] = dict.fromkeys(_ALWAYS, str)
    if version == 1:
        needed = texts | {"question": str, "explanation": str, "choices": dict}
        newer = [key for key in _SINCE_2 if key not in needed | _OF_ANY_STEP]
        if isinstance(given, dict) and (used := [key for key in newer if key in given]):
            raise GnnvizError(f"{quoted(used[0])} needs the line version = 2 at the file's top.")
        step = _SINCE_2 | checked(given, needed, _OF_ANY_STEP)
    else:
        step = checked(given, texts, _OF_ANY_STEP | _SINCE_2)
    _check_question(step)
    hidden = HIDDEN[1] if version == 1 else _hidden_but(step["controls"])
    before = place_of(step["link"], Place("", (("hide", hidden),)))
    return Step(
        step["title"],
        step["text"],
        before,
        step["question"],
        tuple(step["choices"].items()),
        step["action"],
        place_of(step["try"], before),
        step["explanation"],
        tuple(step["claims"]),
        answer=step["answer"],
        within=step["within"],
        replies=tuple(step["replies"].items()),
        compare=tuple(step["compare"].items()),
        beside=step["beside"],
    )


def recap_of(text: str, last: Step) -> Step:
    """It is read beside the picture that the lesson ended on."""
    return Step(RECAP, text, last.after, "", (), "", last.after, "", (), last.models)


def _check_question(step: dict[str, Any]) -> None:
    for table in ("choices", "replies", "compare"):
        # In TOML, every line below a table's heading belongs to that table.
        if strayed := [key for key in step[table] if key in _OFTEN_LAST and not step[key]]:
            raise GnnvizError(f"Move the line {quoted(strayed[0])} above [step.{table}].")
    if not all(isinstance(entry, str) for entry in [*step["choices"].values(), *step["claims"]]):
        raise GnnvizError('Each choice and claim needs a condition in quotes, as "after.norm < 1".')
    if not all(isinstance(e, str) for key in ("replies", "compare") for e in step[key].values()):
        raise GnnvizError("Each entry of 'replies' and 'compare' must be a text in quotes.")
    if not step["question"]:
        if used := [key for key in _OF_A_QUESTION if step[key]]:
            raise GnnvizError(f"{quoted(used[0])} needs a 'question'.")
    elif bool(step["choices"]) == bool(step["answer"]):
        raise GnnvizError("A question needs either 'choices' or, for a number, an 'answer'.")
    if not step["within"] >= 0:
        raise GnnvizError("'within' must be 0 or more.")
    for choice in step["replies"] if step["choices"] else ():
        if choice not in (*step["choices"], OTHER):
            raise GnnvizError(f"The reply to {quoted(choice)} has no choice of just those words.")


def _hidden_but(controls: list[Any]) -> str:
    shown = {choose("control", name, CONTROLS) for name in controls}
    shown |= {"toolbar"} if shown & _IN_THE_TOOLBAR else set()
    return ",".join(name for name in CONTROLS if name not in shown)


def place_of(link: str, base: Place) -> Place:
    """A link as copied from the address bar, or only the parameters that differ from `base`."""
    whole = "?" in link or link.strip().startswith(("/", "http:", "https:"))
    parts = urlsplit(link.strip() if whole else f"?{link.strip()}")
    # The home page shows the Network page's small example.
    page = choose("page", parts.path.rpartition("/")[2] or base.page or "network", PAGES)
    given = {key.lower(): value for key, value in parse_qsl(parts.query, keep_blank_values=True)}
    query = dict(base.query)
    if given.get("model", query.get("model")) != query.get("model"):
        query = {key: value for key, value in query.items() if not key.startswith("model.")}
    if "pause" not in query and ((changes := Link.of(given)).settings or changes.data):
        query.pop("epoch", None)  # an address names the epoch that was kept, of another run
    if (page, given.get("view", base.get("view"))) != (base.page, base.get("view")):
        query = {k: v for k, v in query.items() if k not in ("panels", "frame")}  # of that picture
    query |= ({"data": OWN} if given.get("graph") else {}) | given
    if "data" not in query:
        raise GnnvizError("The link needs data=, as in /train?data=karate&model=gcn.")
    return Place(page, tuple(query.items()))


def checked(given: Any, needed: dict[str, type], defaults: dict[str, Any]) -> dict[str, Any]:
    kinds = needed | {key: type(value) for key, value in defaults.items()}
    if not isinstance(given, dict):
        raise GnnvizError("Begin it with a line [[step]].")
    table = defaults | {choose("key", key, kinds): value for key, value in given.items()}
    for key, kind in kinds.items():
        allowed = (int, float) if kind is float else (kind,)
        if key not in table:
            raise GnnvizError(f"{quoted(key)} is missing. It must be {_KINDS[kind]}.")
        if type(table[key]) not in allowed or (key in needed and not table[key]):
            raise GnnvizError(f"{quoted(key)} must be {_KINDS[kind]}.")
    return table
