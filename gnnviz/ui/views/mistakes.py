"""The graphs of a collection that a network gets wrong, the worst first."""

from typing import Any

import numpy as np

from gnnviz.training.moment import Moment
from gnnviz.ui.views.gallery import Pages
from gnnviz.ui.views.predictions import PART_NAMES, verdict


def mistakes(moment: Moment, pages: Pages) -> dict[str, Any]:
    task, errors = moment.run.task, moment.errors
    parts = {PART_NAMES[part]: items for part, items in task.split.parts().items()}
    lists = []
    for title, items in {"all": np.concatenate(list(parts.values())), **parts}.items():
        wrong = items[errors[items] > 0]
        lists.append((title, wrong[np.argsort(-errors[wrong], kind="stable")]))
    gallery = pages.of(lists)
    for card in gallery["cards"]:
        part = PART_NAMES[task.part_names[card["graph"]]]
        card["name"] += f" · {part}"
        card["guess"] = verdict(task, moment.run.objective, moment.outputs, card["graph"])
    return {"gallery": gallery, "numbers": task.values is not None}
