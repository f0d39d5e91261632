"""Tasks to learn: built in, or downloaded on first use."""

from gnnviz.datasets.built_in import bottlenecks, chains, scarselli, small, synthetic, toy_sentiment
from gnnviz.datasets.downloaded import planetoid, siena, treebanks, tu, webkb
from gnnviz.datasets.task import Dataset, Progress, Task
from gnnviz.errors import GnnvizError
from gnnviz.params import choose

DATASETS: dict[str, Dataset] = {
    dataset.name: dataset
    for module in (
        small,
        synthetic,
        chains,
        bottlenecks,
        toy_sentiment,
        planetoid,
        webkb,
        tu,
        treebanks,
        scarselli,
        siena,
    )
    for dataset in module.DATASETS
}

_loaded: dict[str, Task] = {}


def find(name: object) -> Dataset:
    return DATASETS[choose("data set", name, DATASETS)]


def at_hand(name: str) -> Task | None:
    """The named task, if there is one and it takes no download."""

    def refuse(received: int, expected: int) -> None:
        raise FileNotFoundError(name)  # a download reports before its first request

    try:
        return load(name, refuse) if name in DATASETS else None
    except (FileNotFoundError, GnnvizError):
        return None


def is_loaded(name: str) -> bool:
    return name in _loaded


def load(name: str, progress: Progress | None = None) -> Task:
    """The named task. Tasks never change, so a process keeps one copy of each for everyone."""
    dataset = find(name)
    if dataset.name not in _loaded:
        _loaded.setdefault(dataset.name, dataset.load(progress))
    return _loaded[dataset.name]
