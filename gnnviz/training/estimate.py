"""The least memory that training will take, known before any network is built.

It errs low, so that nothing that would fit is refused. A worker's cap catches the rest.
"""

from gnnviz.errors import GnnvizError
from gnnviz.models.parts.trees import TreeSpec
from gnnviz.training.setup import Setup
from gnnviz.training.snapshots import FEWEST

_FLOAT_BYTES = 4
_CELL_BYTES = 8
_COPIES = 4  # the weights, their gradients and the optimiser's two memories


def hidden_units(setup: Setup) -> int:
    """Of each node, in all hidden layers together; 0 if the settings do not say."""
    settings = setup.spec.values()
    return int(settings.get("hidden", 0)) * max(1, int(settings.get("layers", 1)) - 1)


def training_bytes(setup: Setup) -> int:
    graph, batch = setup.graph, setup.experiment.training.batch
    nodes = graph.node_count
    if setup.task.level == "graph" and (batch or isinstance(setup.spec, TreeSpec)):
        graphs = min(batch or graph.graph_count, len(setup.task.split.train))
        nodes = nodes * graphs // graph.graph_count
    kept = setup.spec.kept_per_unit
    kept += bool(kept and setup.spec.values().get("dropout"))  # its mask
    return _FLOAT_BYTES * kept * nodes * hidden_units(setup)


def snapshot_bytes(setup: Setup) -> int:
    """Of the first layer's weights alone, in as few copies as any run keeps."""
    copies = _COPIES + min(FEWEST, setup.experiment.training.epochs + 1)
    settings = setup.spec.values()
    if isinstance(setup.spec, TreeSpec) or int(settings.get("layers", 0)) < 2:
        return 0
    return _FLOAT_BYTES * copies * setup.graph.feature_count * int(settings.get("hidden", 0))


def table_megabytes(setup: Setup) -> int:
    """Of every item's activations as text, roughly."""
    return _CELL_BYTES * len(setup.task.targets) * hidden_units(setup) >> 20


def check(setup: Setup, job_megabytes: int, run_megabytes: int) -> None:
    """Raises GnnvizError, saying what to lower, if the run cannot fit."""
    for needed, most, what in (
        (training_bytes(setup), job_megabytes, "Training this network"),
        (snapshot_bytes(setup), run_megabytes, "Keeping this network's weights"),
    ):
        if needed >> 20 > most:
            raise GnnvizError(
                f"{what} needs at least {needed >> 20:,} MB, past this server's limit of "
                f"{most:,} MB. In Settings, {_advice(setup)}, or choose smaller data."
            )


def _advice(setup: Setup) -> str:
    settings, training = setup.spec.values(), setup.experiment.training
    large = [
        f"{name.capitalize()} (now {settings[name]})"
        for name, least in (("layers", 2), ("hidden", 1))
        if int(settings.get(name, 0)) > least
    ]
    advice = f"lower {' or '.join(large)}"
    if setup.task.level == "graph":
        return f"set Batch to a small number such as 32 (now {training.batch}) or {advice}"
    return advice
