"""`gnnviz train`: train one model, with a progress bar."""

import json
import signal
from argparse import Namespace
from collections.abc import Iterator
from contextlib import contextmanager
from itertools import count
from pathlib import Path
from threading import Event
from typing import Any

from rich.progress import Progress

from gnnviz import atomic
from gnnviz.cli import experiment_options, file_options, model_files
from gnnviz.cli.parser import Parser
from gnnviz.cli.terminal import progress_bars, tell
from gnnviz.errors import GnnvizError
from gnnviz.loading import Choices
from gnnviz.loading.sources import content
from gnnviz.params import quoted

_PARTS = ("train", "validation", "test")
_NOT_RESUMABLE = (
    "A run of your own model cannot be resumed, since its file holds no code and no state of the "
    "optimiser. Train it again with --model-file and more --epochs: a seed repeats its numbers."
)


def configure(parser: Parser) -> None:
    experiment_options.configure(parser, "see gnnviz list", required=False)
    parser.add_argument("--json", action="store_true", help="print one JSON object")
    parser.add_argument(
        "--cross-validate", action="store_true", help="train on every fold, and average the scores"
    )
    parser.add_argument("--save", metavar="FILE", help="write a run file, also on Ctrl+C")
    parser.add_argument("--resume", metavar="FILE", help="go on from a run file, to --epochs")
    parser.set_defaults(run=run)


def run(options: Namespace) -> None:
    from gnnviz.analysis import recording
    from gnnviz.models.own.spec import OwnSpec

    if options.cross_validate and (options.save or options.resume):
        raise GnnvizError("A run file holds one fold. Leave out --cross-validate, and use --fold.")
    if options.save is not None:
        atomic.check_writable(options.save)
    with progress_bars() as bars, model_files.prints_aside():
        training, notes = (_resumed(options), ()) if options.resume else _begun(options, bars)
        bar = bars.add_task("Training", total=training.experiment.training.epochs)
        with _deferring_interrupt(bool(options.save)) as interrupted:
            while not training.ending and not interrupted.is_set():
                training.step()
                bars.update(bar, completed=training.epoch)
                if options.cross_validate:
                    fold = training.current.experiment.training.fold
                    bars.update(bar, description=f"Fold {fold}")
        moved = _save(Path(options.save), recording.packed(training)) if options.save else ""
        if training.failure:
            raise GnnvizError(f"{training.failure} {moved}".strip())
    if not training.ending:
        resumable = not isinstance(training.experiment.model, OwnSpec)
        stop = f"Saved at epoch {training.epoch}." + " Go on with --resume." * resumable
        tell(f"{moved} {stop}".strip())
        raise KeyboardInterrupt
    tell(*experiment_options.with_caveats(notes, [training.experiment]))
    bars.update(bar, total=training.epoch)
    bars.console.print(bars.make_tasks_table(bars.tasks))
    summary = training.summary()
    print(json.dumps(summary) if options.json else _report(summary))
    if moved:  # a script must not go on with the stale file
        raise GnnvizError(moved)


def _save(path: Path, content: bytes) -> str:
    """Beside a file that cannot be replaced, if need be. Then it gives what to tell."""
    try:
        atomic.write(path, content)
    except atomic.InUse as error:
        others = (path.with_stem(f"{path.stem}-{number}") for number in count(2))
        atomic.write(other := next(free for free in others if not free.exists()), content)
        return f"{error} The run was saved as {quoted(other, 200)} instead."
    return ""


def _begun(options: Namespace, bars: Progress) -> tuple[Any, tuple[str, ...]]:
    from gnnviz.training.cross_validation import CrossValidation
    from gnnviz.training.experiment import Experiment
    from gnnviz.training.run import Run

    names, files = [] if options.model is None else [options.model], model_files.given(options)
    needed = {"--data": options.data is not None, "--model": names or files}
    if missing := [flag for flag, there in needed.items() if not there]:
        raise GnnvizError(f"Give {' and '.join(missing)}, or --resume. See gnnviz train --help.")
    given = experiment_options.settings(options)
    (spec,) = model_files.chosen(names, model_files.loaded(files))
    Experiment.of("", spec, given)  # a slip is refused before any download
    if options.cross_validate and "fold" in given:
        raise GnnvizError("--cross-validate trains on every fold, so leave out --fold.")
    name, task, notes = experiment_options.load(options, bars)
    experiment = Experiment.of(name, spec, given, task.recipe)
    return (CrossValidation if options.cross_validate else Run)(experiment, task), notes


def _resumed(options: Namespace) -> Any:
    from gnnviz.training import run_file
    from gnnviz.training.recording import Recording

    if model_files.given(options):
        raise GnnvizError(_NOT_RESUMABLE)
    given = experiment_options.settings(options)
    named = options.data or options.model or options.nodes
    if named or given.keys() - {"epochs", "patience"} or file_options.choices(options) != Choices():
        raise GnnvizError(
            "A run file holds its data and settings. With --resume, only --epochs and --patience "
            "can change."
        )
    saved = run_file.opened(content(options.resume))
    if isinstance(saved, Recording):
        raise GnnvizError(_NOT_RESUMABLE)
    return saved.resumed(saved.experiment.lasting(**given))


@contextmanager
def _deferring_interrupt(wanted: bool) -> Iterator[Event]:
    """The first Ctrl+C lets the epoch end, so that it can be saved. A second acts at once."""
    interrupted, usual = Event(), signal.getsignal(signal.SIGINT)

    def defer(*_: Any) -> None:
        interrupted.set()
        signal.signal(signal.SIGINT, usual)

    if wanted:
        signal.signal(signal.SIGINT, defer)
    try:
        yield interrupted
    finally:
        if wanted:
            signal.signal(signal.SIGINT, usual)


def _report(summary: dict[str, Any]) -> str:
    folds = summary.get("folds")
    scored = (
        f"The means of {len(folds)} folds are"
        if folds
        else f"The weights of epoch {summary['best_epoch']} score"
    )
    lines = [
        f"{summary['model']} on {summary['data']}: {summary['epochs']} epochs in "
        f"{summary['train_seconds']:.1f} s. {scored}:"
    ]
    for part in _PARTS:
        if scores := summary[part]:
            lines.append(f"  {part:<11}" + "  ".join(f"{k} {v:.4f}" for k, v in scores.items()))
    if summary["detected_communities"]:
        lines.append(experiment_options.ON_COMMUNITIES)
    return "\n".join(lines)
