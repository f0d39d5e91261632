"""`gnnviz check`: test the models in a Python file."""

import json
import shutil
import sys
import textwrap
from argparse import Namespace
from typing import Any

from gnnviz.cli import model_files
from gnnviz.cli.parser import Parser
from gnnviz.params import printable

_MARKS = {True: "ok", False: "FAILED", None: "skipped"}
_WIDEST = 100


def configure(parser: Parser) -> None:
    parser.add_argument("files", metavar="FILE", nargs="+", help="a Python file with your models")
    parser.add_argument("--json", action="store_true", help="print one JSON object")
    parser.set_defaults(run=run)


def run(options: Namespace) -> None:
    from gnnviz.analysis.checks import checked

    found: list[dict[str, Any]] = []
    for spec in model_files.loaded([*model_files.given(options), *options.files]):
        with model_files.prints_aside():
            checks = checked(spec.make, spec.defined_as)
        results = {name: result._asdict() for name, result in checks.items()}
        found.append({"name": spec.defined_as, "file": spec.source.name, "checks": results})
        if not options.json:
            print(_report(found[-1]), end="\n\n", flush=True)
    failed = sum(c["passed"] is False for model in found for c in model["checks"].values())
    if options.json:
        print(json.dumps({"passed": not failed, "models": found}))
    else:
        print(f"{failed} check{'s' * (failed > 1)} failed." if failed else "All checks passed.")
    if failed:
        sys.exit(1)


def _report(model: dict[str, Any]) -> str:
    width = max(50, min(_WIDEST, shutil.get_terminal_size((_WIDEST, 0)).columns))
    lines = [printable(f"{model['name']} in {model['file']}")]
    for name, check in model["checks"].items():
        head = f"  {_MARKS[check['passed']]:<8}{name.replace('_', ' ').capitalize():<16}"
        # A pipe gets whole lines, which can be searched.
        room = width - len(head) if sys.stdout.isatty() else sys.maxsize
        wrapped = textwrap.wrap(printable(check["text"]), room)
        lines.append(head + ("\n" + " " * len(head)).join(wrapped))
    return "\n".join(lines)
