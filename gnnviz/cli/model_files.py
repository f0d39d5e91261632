"""The flag that names a Python file with the user's own models."""

import sys
from argparse import Namespace
from collections.abc import Sequence
from contextlib import AbstractContextManager, redirect_stdout
from typing import TYPE_CHECKING, Any

from gnnviz.cli.parser import Parser
from gnnviz.cli.terminal import tell
from gnnviz.errors import GnnvizError
from gnnviz.params import choose

if TYPE_CHECKING:
    from gnnviz.models.own.from_file import FileSpec
    from gnnviz.models.parts.spec import ModelSpec

    Own = Sequence[type[FileSpec]]


def configure(parser: Parser, kept_as: str = "model_files") -> None:
    parser.add_argument(
        "--model-file",
        metavar="FILE",
        action="append",
        default=[],
        dest=kept_as,
        help="a Python file with your own models; repeat it for more",
    )


def given(options: Namespace) -> list[str]:
    """Before the command's name, or after it."""
    return [*options.served_files, *getattr(options, "model_files", ())]


def prints_aside() -> AbstractContextManager[Any]:
    """What a user's code prints must not spoil what the command does."""
    return redirect_stdout(sys.stderr)


def loaded(paths: Sequence[str]) -> "Own":
    from gnnviz.models.own.from_file import paths_of, specs_in
    from gnnviz.models.own.source import Source

    with prints_aside():
        own = specs_in([*map(Source.read, paths_of(paths))])
    tell_what_was_skipped(own)
    return own


def tell_what_was_skipped(own: "Own") -> None:
    for program in dict.fromkeys(spec.program() for spec in own):
        if line := program.training_line:
            tell(f"{program.source.name} starts to train at line {line}, which was skipped.")


def tell_of_faults(own: "Own") -> None:
    with prints_aside():
        for fault in filter(None, [spec.fault() for spec in own]):
            tell(fault)


def chosen(names: Sequence[str], own: "Own") -> "list[type[ModelSpec]]":
    """A name that a file defines means that model, unless the list has it by its other name."""
    from gnnviz.models import BUILT_IN

    if own and not names:
        if len(own) > 1:
            raise GnnvizError(f"Choose a model with --model: {', '.join(s.name for s in own)}.")
        return [*own]
    offered = {spec.name: spec for spec in own} | BUILT_IN
    by_name = [offered[choose("model", name, offered)] for name in names or [""]]
    found = []
    for name, spec in zip(names, by_name, strict=True):
        alike = [s for s in own if s.named(s.defined_as).name == spec.name]
        rivals = [s for s in alike if s is spec or s not in by_name]
        exact = [s for s in rivals if s.defined_as == name.strip()]
        meant: Sequence[type[ModelSpec]] = exact or rivals or [spec]
        if len(meant) > 1:
            each = ", ".join(f"{s.name} is from {s.source.name}" for s in rivals)
            tell(f"Several models are called {name}, and this is {meant[0].name}: {each}.")
        elif meant[0].name != spec.name and spec.name in BUILT_IN:
            tell(
                f"{name} is your model {meant[0].name} here, and not the built-in one. "
                f"A sweep takes both as --model {spec.name},{meant[0].name}."
            )
        found.append(meant[0])
    return list(dict.fromkeys(found))
