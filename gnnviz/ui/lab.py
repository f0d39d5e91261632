"""The frame of every page that shows a run: its toolbar, its explanation and its live refresh."""

import weakref
from collections.abc import Callable, Sequence
from contextlib import nullcontext
from typing import Any

import streamlit as st
from streamlit.errors import StreamlitAPIException

from gnnviz import models
from gnnviz.models.parts.spec import ModelSpec
from gnnviz.serving import pace
from gnnviz.training.run import Ending
from gnnviz.ui.controls import model_picker
from gnnviz.ui.controls.data_picker import Offer, all_data, chosen_task, data_picker
from gnnviz.ui.controls.share_menu import Files, share_menu
from gnnviz.ui.explanation import explain
from gnnviz.ui.messages import explained, say
from gnnviz.ui.scene import scene_of
from gnnviz.ui.state import live, runs, selection
from gnnviz.ui.state.visitor import identity
from gnnviz.ui.widgets import bound

_SCORE_TEXTS = {
    "accuracy": "accuracy {:.1%}",
    "f1": "F1 {:.1%}",
    "relative_error": "relative error {:.1%}",
    "pearson": "Pearson {:.3f}",
}


class Lab:
    def __init__(
        self,
        needs: type[ModelSpec] = ModelSpec,
        lacks: str = "",
        start: bool = True,
        preset_notes: bool = True,
        data: Offer | None = None,
        files: Callable[[], Files] = dict,
    ) -> None:
        """Draws the toolbar. If the chosen model is not a `needs`, one that is stands in for it.

        `lacks` ends the sentence that says so. With `start`, a new run begins to train at once.
        `files` gives the page's own downloads.
        """
        toolbar = st.container(key="toolbar", horizontal=True, vertical_alignment="center")
        self.notices = st.container(key="notices")
        model_picker.adopt_link()
        chosen = selection.current()
        chosen.spelled_out = model_picker.experiment_with(chosen.model).settings()
        offered = {name: spec for name, spec in models.MODELS.items() if issubclass(spec, needs)}
        shown = chosen.model if chosen.model in offered else next(iter(offered))
        data = data or all_data()
        self.experiment = model_picker.experiment_with(shown, data.shown)
        self._stand_in, self._moved = "", False
        if shown != chosen.model:
            missing = models.MODELS[chosen.model].title
            self._stand_in = f"**{missing} {lacks}, so this is the {offered[shown].title}.** "

        with toolbar:
            data_picker(data)
            if selection.hides("model"):
                st.markdown(f"**{self.experiment.model.title}**", width="content")
            else:
                model_picker.model_picker(self.experiment, offered)
            if not selection.hides("settings"):
                model_picker.settings_menu(self.experiment)
        selection.write_link()
        with self.notices:
            if data.why:
                say(data.why)
            self.live = runs.run_of(self.experiment, chosen_task(data.shown))
            if start:
                self.live.start_by_itself()
            self.run, self.task = self.live.run, self.live.run.task
            self.scene = scene_of(self.task)
            # Read once, so that the buttons and the refresh agree even if the run ends meanwhile.
            self.playing = self.live.playing
            if self.run.failure:
                say(self.run.failure)
            self.preset_note = model_picker.preset_note(self.experiment)
            if self.preset_note and preset_notes:
                say(self.preset_note, "notice")
        with toolbar:
            self._buttons()
            self._progress = st.empty() if self.playing else None
            if not self.playing:
                self._epoch_slider()
            if not selection.hides("share"):
                self._pin_button()
                share_menu(self.live, files)

    def explain(self, text: str, equation: str | None = None, row: Any = None) -> None:
        """One sentence on what to look for, beside the model's equation or another."""
        explain(self._stand_in + text, equation or self.experiment.model.formula, row)

    def follow(
        self,
        draw: Callable[[], None],
        seconds: float = 0.25,
        others: Sequence[live.Background[Any]] = (),
    ) -> None:
        """Call `draw` now and, while the run or one of the `others` trains, again and again."""
        playing = [*[self.live] * self.playing, *(run for run in others if run.playing)]
        interval = seconds * min(5, max(1, (self.run.setup.graph.node_count / 1000) ** 0.5))

        visitor = identity()

        @st.fragment(run_every=pace.interval(interval, visitor) if playing else None)
        def refresh() -> None:
            if self._moved or not all(run.playing for run in playing):
                st.rerun()
            if self._progress is not None:
                epoch, most = self.run.epoch, self.experiment.training.epochs
                text = f"Training: epoch {epoch} of {most}{self._scores(epoch)}"
                try:
                    self._progress.progress(min(1, (epoch + self.run.progress) / most), text)
                except StreamlitAPIException:  # this refresh is of a page that a click cut short
                    st.rerun()
            with explained(), pace.refreshing(visitor, "run") if playing else nullcontext():
                draw()

        refresh()

    def go_to_epoch(self, message: Any) -> None:
        """For a view in which an epoch can be chosen."""
        match message:
            case {"epoch": int(epoch)}:
                self.live.pause()
                self.live.viewed, self._moved = epoch, True

    def _buttons(self) -> None:
        run, ended = self.live, bool(self.run.ending) and not self.playing
        label, icon, action = (
            ("Pause", "pause", run.pause) if self.playing else ("Start", "play_arrow", run.play)
        )
        buttons: list[tuple[str, str, str, Callable[[], Any], bool]] = [
            ("play", label, icon, action, ended),
            ("step", "Step", "skip_next", run.finish_epoch, ended or self.playing),
            (
                "reset",
                "Reset",
                "replay",
                lambda: runs.reset(run),
                self.run.epoch == 0 and not ended,
            ),
        ]
        for key, label, icon, action, disabled in buttons:
            st.button(
                label,
                key=key,
                icon=f":material/{icon}:",
                on_click=action,
                disabled=disabled,
                type="primary" if key == "play" else "secondary",
                width=88 if key == "play" else "content",
            )

    def _pin_button(self) -> None:
        pins = runs.pinned()
        pinned, full = self.live in pins, len(pins) >= runs.MOST_PINS
        st.button(
            "Unpin" if pinned else "Pin",
            key="pin",
            icon=f":material/{'keep_off' if pinned else 'keep'}:",
            help=f"Keep up to {runs.MOST_PINS} runs, to set them side by side on the Compare page.",
            on_click=runs.toggle_pin,
            args=[self.live],
            disabled=full and not pinned,
        )

    def _epoch_slider(self) -> None:
        run, epoch = self.run, self.live.epoch
        state = {
            None: "Paused",
            Ending.COMPLETED: "Finished",
            Ending.STOPPED_EARLY: "Stopped early",
            Ending.FAILED: "Failed",
        }[run.ending]
        kept = "best " if run.ending and epoch == run.best_epoch != run.epoch else ""
        label = f"{state}: {kept}epoch {epoch} of {run.epoch}{self._scores(epoch)}"
        recorded = sorted(run.snapshots.by_epoch)
        if len(recorded) == 1:
            st.caption(label if run.ending else "Untrained. Press Start.", width="stretch")
            return

        # Streamlit keeps the callback of every slider that a page has ever shown.
        shown = weakref.ref(self.live)

        def scrubbed(viewed: int) -> None:
            if scrubbed_run := shown():
                scrubbed_run.viewed = viewed

        st.select_slider(label, recorded, epoch, **bound("epoch", epoch, scrubbed))

    def _scores(self, epoch: int) -> str:
        part, scores = list(self.run.history[epoch].items())[-1]
        named = [text.format(scores[key]) for key, text in _SCORE_TEXTS.items() if key in scores]
        return f" · {part} {', '.join(named)}"
