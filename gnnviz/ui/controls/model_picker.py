"""Choose the model and its settings."""

from collections.abc import Sequence
from functools import partial
from typing import Any

import streamlit as st

from gnnviz.models.own.from_file import FileSpec
from gnnviz.models.parts.spec import Kinds
from gnnviz.params import Param, Value
from gnnviz.session import experiments
from gnnviz.session.recordings import holds_no_model
from gnnviz.training.experiment import MODEL_PREFIX, SEED, Experiment
from gnnviz.ui import state
from gnnviz.ui.widgets import bound, choice, param_input


def model_picker(experiment: Experiment, needs: Kinds) -> None:
    session = state.current()
    offered = experiments.models_that_are(needs, session)
    if session.selection.hides("model"):
        st.markdown(f"**{experiment.model.title}**", width="content")
        return

    def changed(name: str) -> None:
        experiments.choose(session, experiments.with_model(session, name, experiment.data))

    choice(
        "Model",
        sorted(offered, key=lambda name: not issubclass(offered[name], FileSpec)),
        experiment.model.name,
        changed,
        format_func=lambda name: offered[name].title,
        label_visibility="collapsed",
        width=175,
    )


def settings_menu(experiment: Experiment) -> None:
    session, spec = state.current(), experiment.model
    if session.selection.hides("settings") or holds_no_model(spec):
        return
    choose = partial(experiments.choose, session)
    groups = {
        spec.title: {MODEL_PREFIX + name: declared for name, declared in spec.params().items()},
        "Training": {"seed": SEED, **experiment.training.params()},
    }
    # Drawn only while it is open, since its many widgets would slow down every click.
    menu = st.popover("Settings", icon=":material/tune:", key="settings", on_change="rerun")
    if not menu.open:
        return
    with menu, st.container(width=680):
        for title, params in groups.items():
            if not params:
                continue
            st.markdown(f"**{title}**")
            with st.container(horizontal=True):
                for key, declared in params.items():
                    setting(experiment, key, declared)
        with st.container(horizontal=True):
            defaults = experiments.of(session, experiment.data, spec.name)
            st.button("Defaults", on_click=choose, args=[defaults], disabled=experiment == defaults)
            for preset in spec.presets:
                if not preset.default and not preset.verdict:
                    preferred = experiments.of(session, preset.data, spec.name, preset.settings)
                    st.button(preset.title, on_click=choose, args=[preferred], help=preset.note)


def slider(experiment: Experiment, name: str, label: str, stops: Sequence[float]) -> None:
    """One of the model's parameters, for a page that shows it outside the menu."""
    value = float(experiment.model.values()[name])
    st.select_slider(
        label,
        sorted({value, *map(float, stops)}),
        value,
        format_func="{:g}".format,
        help=experiment.model.params()[name].help,
        **_bound(experiment, MODEL_PREFIX + name, "slider"),
    )


def subset_picker(experiment: Experiment) -> None:
    size = experiment.training.subset
    sizes = sorted({size, 100, 300, 1000, 3000} - {0})
    st.selectbox(
        "Subset",
        [0, *sizes],
        [0, *sizes].index(size),
        format_func=lambda count: f"Train on {count:,}" if count else "Train on all",
        label_visibility="collapsed",
        width=185,
        **_bound(experiment, "subset", "picker"),
    )


def _bound(experiment: Experiment, key: str, place: str) -> dict[str, Any]:
    """A widget's key and callback, by which it shows one setting and changes it."""

    def changed(value: Value | None) -> None:
        # Against the present selection: another widget may have changed it in the same rerun.
        if value is not None:
            session = state.current()
            present = experiments.with_model(session, experiment.model.name, experiment.data)
            experiments.change(session, present, {key: value})

    return bound(f"{place}-{experiment.model.name}-{key}", experiment.settings()[key], changed)


def setting(experiment: Experiment, key: str, declared: Param) -> None:
    name, value = key.removeprefix(MODEL_PREFIX), experiment.settings()[key]
    param_input(name, declared, value, width=148, **_bound(experiment, key, "menu"))
