"""The toolbar's buttons that train a run, and the slider that goes through its epochs."""

import weakref
from functools import partial
from typing import Any

import streamlit as st

from gnnviz.figures.training import scores_at
from gnnviz.folders import ASSETS
from gnnviz.params import counted
from gnnviz.session import experiments
from gnnviz.session.live import LiveRun
from gnnviz.session.recordings import holds_no_model
from gnnviz.session.runs import MOST_PINS
from gnnviz.training.run import Ending, Run
from gnnviz.ui import state
from gnnviz.ui.widgets import bound

_UNTRAINED = "Untrained. Press Start."
_STATES = {
    None: "Paused",
    Ending.COMPLETED: "Finished",
    Ending.STOPPED_EARLY: "Stopped early",
    Ending.FAILED: "Failed",
}

_progress_bar = st.components.v2.component(
    "gnnviz_progress", js=(ASSETS / "progress.js").read_text(encoding="utf-8"), isolate_styles=False
)


def transport(live: LiveRun, playing: bool, slider: bool) -> None:
    """Start, Step and Reset; and then the slider or, while it trains, its `progress`."""
    if not holds_no_model(live.run.experiment.model):
        _buttons(live, playing)
    with st.container(key="epoch-place"):
        if playing:
            _progress_bar(data=progress(live.run))
        else:
            (_epoch_slider if slider else _outcome)(live)


def _buttons(live: LiveRun, playing: bool) -> None:
    ended = bool(live.run.ending) and not playing
    st.button(
        "Pause" if playing else "Start",
        "play",
        icon=f":material/{'pause' if playing else 'play_arrow'}:",
        on_click=live.pause if playing else live.play,
        disabled=ended,
        type="primary",
    )
    step, reset = live.finish_epoch, partial(experiments.reset, state.current(), live)
    untrained = live.run.epoch == 0 and not (ended or playing)
    st.button("Step", "step", icon=":material/skip_next:", on_click=step, disabled=ended or playing)
    st.button("Reset", "reset", icon=":material/replay:", on_click=reset, disabled=untrained)


def progress(run: Run) -> dict[str, Any]:
    epoch, most = run.epoch, run.experiment.training.epochs
    text = f"Training: epoch {epoch} of {most} · {_scores(run, epoch)}"
    return {"share": min(1, (epoch + run.progress) / most), "text": text}


def pin_button(live: LiveRun) -> None:
    session = state.current()
    runs = session.workspace.runs
    pins = runs.pinned()
    pinned = live in pins

    def pressed() -> None:
        (runs.unpin if pinned else runs.pin)(live)
        session.selection.forget("pins")  # those of a link give way to the visitor's own

    st.button(
        "Unpin" if pinned else "Pin",
        key="pin",
        icon=f":material/{'keep_off' if pinned else 'keep'}:",
        help=f"Keep up to {MOST_PINS} runs, to set them side by side on the Compare page.",
        on_click=pressed,
        disabled=len(pins) >= MOST_PINS and not pinned,
    )


def _scores(run: Run, epoch: int) -> str:
    """Where the words are long, the toolbar has room for only one score."""
    return scores_at(run, epoch, brief=bool(run.task.links) or run.task.on_communities)


def _status(run: Run) -> str:
    return "From a file" if holds_no_model(run.experiment.model) else _STATES[run.ending]


def _outcome(live: LiveRun) -> None:
    """Of the whole run, so that it holds whichever epoch the view is playing."""
    run = live.run
    kept = run.shown_epoch
    best = f", best at epoch {kept}" * (kept != run.epoch)
    label = f"{_status(run)} after {counted(run.epoch, 'epoch')}{best} · {_scores(run, kept)}"
    st.caption(label if run.epoch or run.ending else _UNTRAINED, width="stretch")


def _epoch_slider(live: LiveRun) -> None:
    run, epoch = live.run, live.epoch
    kept = "best " if run.ending and epoch == run.best_epoch != run.epoch else ""
    last = run.epoch if run.ending else run.experiment.training.epochs
    label = f"{_status(run)}: {kept}epoch {epoch} of {last} · {_scores(run, epoch)}"
    recorded = sorted(run.snapshots.by_epoch)
    if len(recorded) == 1:
        st.caption(label if run.ending else _UNTRAINED, width="stretch")
        return

    # Streamlit keeps the callback of every slider that a page has ever shown.
    shown = weakref.ref(live)

    def scrubbed(viewed: int) -> None:
        if scrubbed_run := shown():
            scrubbed_run.viewed = viewed

    st.select_slider(label, recorded, epoch, **bound("epoch", epoch, scrubbed))
