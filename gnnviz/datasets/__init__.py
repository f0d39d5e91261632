"""Tasks to learn: built in, or downloaded on first use."""

from gnnviz.datasets.built_in import scarselli, small, synthetic, toy_sentiment
from gnnviz.datasets.downloaded import planetoid, siena, treebanks, tu, webkb
from gnnviz.datasets.task import Dataset, Progress, Task
from gnnviz.params import choose

DATASETS: dict[str, Dataset] = {
    dataset.name: dataset
    for module in (
        small,
        synthetic,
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


def is_at_hand(name: str) -> bool:
    """Whether this is a data set that takes no download."""
    return name in _loaded or (name in DATASETS and not DATASETS[name].downloaded)


def load(name: str, progress: Progress | None = None) -> Task:
    """The named task. Tasks never change, so a process keeps one copy of each for everyone."""
    dataset = find(name)
    if dataset.name not in _loaded:
        _loaded.setdefault(dataset.name, dataset.load(progress))
    return _loaded[dataset.name]
