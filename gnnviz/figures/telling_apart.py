"""Two graphs' colours and outputs, round by round, for every way of starting and of combining."""

from collections.abc import Callable
from typing import Any

from gnnviz.analysis.telling_apart import Comparison, Trial
from gnnviz.datasets.pairs import TITLES, Pair
from gnnviz.datasets.sketch import COLOURS, MOST_EDGES, MOST_NODES
from gnnviz.figures.payload import Payload

CHOICES = ("start", "aggregate", "round")  # a link's options, which the view changes by itself


def round_by_round(
    found: Comparison, pair: Pair, name: str, option: Callable[[str], Any]
) -> Payload:
    values = {
        "pair": name,
        "pairs": list(TITLES.items()),
        "note": pair.note,
        "left": pair.left.text,
        "right": pair.right.text,
        "limits": {"nodes": MOST_NODES, "edges": MOST_EDGES, "colours": COLOURS},
        "trials": {
            f"{start} {aggregate}": {
                "colours": trial.colours,
                "toldAt": trial.told_at,
                "outputs": trial.outputs,
                "gaps": trial.gaps,
                **finding(trial, found.identical),
            }
            for (start, aggregate), trial in found.trials.items()
        },
        **{key: option(key) for key in CHOICES},
    }
    shown, split = found.trials[option("start"), option("aggregate")], len(pair.left.points)
    data = {
        "left colours": shown.colours[:, :split],
        "right colours": shown.colours[:, split:],
        "left outputs": shown.outputs[:, 0],
        "right outputs": shown.outputs[:, 1],
    }
    return Payload("telling-apart", values, data=data)


def finding(trial: Trial, identical: bool | None) -> dict[str, Any]:
    """The verdict, and whether it is the right one."""
    if trial.told_at is None:
        sentence = {
            True: "Never told apart, and rightly: these are one and the same graph.",
            False: "Never told apart, though these are different graphs.",
            None: "Never told apart. Whether they differ would take too long to find out.",
        }[identical]
        return {"sentence": sentence, "right": bool(identical)}
    when = f"in round {trial.told_at}" if trial.told_at else "from the start"
    if identical:
        return {"sentence": f"Told apart {when}, though these are the same graph.", "right": False}
    return {"sentence": f"Told apart {when}: the counts of the colours differ.", "right": True}
