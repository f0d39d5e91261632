"""`gnnviz list`: the models and the data sets."""

import json
from argparse import Namespace
from typing import Any

from rich import box
from rich.console import Console
from rich.table import Table

from gnnviz.cli import model_files
from gnnviz.cli.parser import Parser


def configure(parser: Parser) -> None:
    parser.add_argument("--json", action="store_true", help="print one JSON object")
    model_files.configure(parser)
    parser.set_defaults(run=run)


def run(options: Namespace) -> None:
    from gnnviz.datasets import DATASETS
    from gnnviz.models import MODELS

    model_files.tell_of_faults(own := model_files.loaded(model_files.given(options)))
    tables: dict[str, list[dict[str, Any]]] = {
        "models": [
            {"name": spec.name, "paper": spec.paper, "params": spec().values()}
            for spec in (*own, *MODELS.values())
        ],
        "datasets": [
            {"name": name, "summary": dataset.summary, "download": dataset.downloaded}
            for name, dataset in DATASETS.items()
        ],
    }
    if options.json:
        print(json.dumps(tables))
        return
    for title, rows in zip(("Models", "Data sets"), tables.values(), strict=True):
        table = Table(*map(str.capitalize, rows[0]), title=title, box=box.SIMPLE_HEAD)
        table.columns[0].no_wrap = True
        for row in rows:
            table.add_row(*map(_cell, row.values()))
        Console(markup=False).print(table)


def _cell(value: Any) -> str:
    if isinstance(value, dict):
        return " ".join(f"{key}={entry}" for key, entry in value.items())
    return ("yes" if value else "no") if isinstance(value, bool) else value
