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
from gnnviz.ui.widgets import bound, choice, fold_button, param_input

# The first two of these that a model has are shown before the rest of its settings.
_TELLING = (
    *("mu", "kappa", "gamma", "alpha", "layers", "steps", "order", "heads", "aggregator"),
    *("aggregation", "kernels", "scale", "frequencies", "splines", "state", "hidden"),
)


def model_picker(experiment: Experiment, needs: Kinds) -> None:
    session = state.current()
    offered = experiments.models_that_are(needs, session)
    if session.selection.hides("model"):
        st.markdown(f"**{experiment.model.title}**", width="content")
        return

    def changed(name: str) -> None:
        session.selection.picked = True
        experiments.choose(session, experiments.with_model(session, name, experiment.data))

    choice(
        "Model",
        sorted(offered, key=lambda name: not issubclass(offered[name], FileSpec)),
        experiment.model.name,
        changed,
        format_func=lambda name: offered[name].title,
        label_visibility="collapsed",
        width=165,
    )


def settings_button(experiment: Experiment) -> bool:
    """Whether the settings are open. They stay so from page to page."""
    hides = state.current().selection.hides
    if hides("settings") or hides("toolbar") or holds_no_model(experiment.model):
        return False
    return fold_button("Settings", "settings", "tune")


def settings(experiment: Experiment) -> None:
    """A strip above the picture, so that a change and its effect are in view together."""
    session, spec = state.current(), experiment.model
    choose = partial(experiments.choose, session)
    of_model = {MODEL_PREFIX + name: declared for name, declared in spec.params().items()}
    of_training = {"seed": SEED, **experiment.training.in_use()}
    ranked = [key for name in _TELLING if (key := MODEL_PREFIX + name) in of_model]
    first = [*list(dict.fromkeys([*ranked, *of_model]))[:2], "learning_rate", "epochs"]
    with st.container(key="settings-strip", gap="xsmall"):
        with st.container(horizontal=True, vertical_alignment="bottom", gap="xsmall"):
            for key in first:
                setting(experiment, key, (of_model | of_training)[key])
            unfolded = fold_button("More", "more-settings", "unfold_more")
            defaults = experiments.defaults(session, experiment.data, spec.name)
            st.button("Defaults", on_click=choose, args=[defaults], disabled=experiment == defaults)
            for preset in spec.presets:
                if not preset.default and not preset.verdict:
                    preferred = experiments.of(session, preset.data, spec.name, preset.settings)
                    st.button(preset.title, on_click=choose, args=[preferred], help=preset.note)
        if unfolded:
            with st.container(key="other-settings", horizontal=True, gap="xsmall"):
                for key, declared in (of_model | of_training).items():
                    if key not in first:
                        setting(experiment, key, declared)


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
        if value is not None:
            experiments.change_one(state.current(), experiment, key, value)

    return bound(f"{place}-{experiment.model.name}-{key}", experiment.settings()[key], changed)


def setting(experiment: Experiment, key: str, declared: Param) -> None:
    name, value = key.removeprefix(MODEL_PREFIX), experiment.settings()[key]
    param_input(name, declared, value, width=140, **_bound(experiment, key, "menu"))
