"""A run's scores as a table, and as a script that repeats it."""

from collections.abc import Mapping

from gnnviz import datasets
from gnnviz.storage import sheet
from gnnviz.training.experiment import Experiment
from gnnviz.training.run import Run

RUN_FILE = "run.gnnviz"


def flat(parts: Mapping[str, Mapping[str, float] | None]) -> dict[str, float]:
    """Scores under names such as test_accuracy."""
    return {f"{part}_{k}": v for part, scores in parts.items() for k, v in (scores or {}).items()}


def metrics(run: Run) -> bytes:
    rows = [{"epoch": epoch, **flat(parts)} for epoch, parts in enumerate(run.history)]
    names = list(dict.fromkeys(name for row in rows for name in row))
    return sheet.written([names, *([row.get(name, "") for name in names] for row in rows)])


def script(experiment: Experiment) -> str:
    """Only names from the registries and checked settings go in, so nothing needs escaping."""
    named = experiment.data in datasets.DATASETS
    data = f"{experiment.data!r}," if named else f"{RUN_FILE!r},  # the run file holds your graph"
    params = (f"    {name!r}: {value!r}," for name, value in experiment.model.values().items())
    settings = {"seed": experiment.seed, **experiment.training.values()}
    arguments = [data, f"{experiment.model.name!r},", "params={", *params, "},"]
    arguments += [f"{name}={value!r}," for name, value in settings.items()]
    call = "".join(f"    {line}\n" for line in arguments).replace("'", '"')
    return f"import gnnviz\n\nresult = gnnviz.train(\n{call})\nprint(result)\n"
