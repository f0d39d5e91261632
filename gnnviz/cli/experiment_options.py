"""The flags that say what to train, and on what."""

from argparse import Namespace
from collections.abc import Sequence
from functools import partial
from typing import TYPE_CHECKING, Any

from rich.progress import Progress

from gnnviz.cli import file_options, model_files, vectors_option
from gnnviz.cli.parser import Parser
from gnnviz.cli.terminal import new_bar
from gnnviz.datasets.task import Task
from gnnviz.errors import GnnvizError
from gnnviz.loading.parts.labels import NOT_GIVEN
from gnnviz.loading.sources import task_of

if TYPE_CHECKING:
    from gnnviz.training.experiment import Experiment

ON_COMMUNITIES = "These scores are on detected communities, not on classes that the data gave."
_MODEL_FLAG = "--model."


def configure(parser: Parser, models: str, required: bool = True) -> None:
    from gnnviz.training.experiment import SEED, Training

    settings = {"seed": SEED, **Training.params()}
    parser.add_argument(
        "--data", required=required, metavar="NAME|FILE", help="a data set, file or folder"
    )
    parser.add_argument("--model", metavar="NAME", help=models)
    model_files.configure(parser)
    for name, declared in settings.items():
        switch: Any = {"nargs": "?", "const": "on"} if declared.choices == ("off", "on") else {}
        flag = f"--{name.replace('_', '-')}"
        words = f"{declared.help} It is {declared.allowed}."
        parser.add_argument(flag, metavar="VALUE", help=words, **switch)
    vectors_option.configure(parser)
    file_options.configure(parser)
    parser.epilog = (
        "--model.KEY VALUE sets one of the model's parameters, which gnnviz list shows. "
        "--epochs N runs exactly N epochs, unless --patience is given too."
    )
    parser.read_rest = partial(_read_settings, parser, list(settings))


def settings(options: Namespace) -> dict[str, Any]:
    """Those that were given, named as in a link."""
    vectors = {"model.vectors": "given"} if vectors_option.offered(options) else {}
    return vectors | options.settings


def load(options: Namespace, bars: Progress) -> tuple[str, Task, tuple[str, ...]]:
    progress = new_bar(bars, "Loading")
    found = task_of(
        options.data,
        options.nodes,
        file_options.choices(options),
        progress,
        doubted=file_options.warn,
    )
    bars.remove_task(bars.task_ids[-1])
    return found


def with_caveats(notes: Sequence[str], experiments: "Sequence[Experiment]") -> list[str]:
    """Links need no classes, so nothing is said of making some. A leak is warned of."""
    from gnnviz.figures.links import LEAKED

    of_links = [one.training for one in experiments if one.training.task == "links"]
    leaked = any(training.leak == "on" for training in of_links)
    return [note for note in notes if not of_links or note != NOT_GIVEN] + [LEAKED] * leaked


def _read_settings(parser: Parser, names: list[str], options: Namespace, rest: list[str]) -> None:
    options.settings = {name: v for name in names if (v := getattr(options, name)) is not None}
    words = iter(rest)
    for word in words:
        flag, equals, value = word.partition("=")
        if not flag.startswith(_MODEL_FLAG):
            parser.refuse(flag, f"{_MODEL_FLAG}KEY")
        if not equals and not (value := next(words, "")):
            raise GnnvizError(f"{flag} needs a value, as in {flag} VALUE.")
        options.settings[flag.removeprefix("--")] = value
