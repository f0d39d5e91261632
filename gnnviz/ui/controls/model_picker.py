"""Choose the model and its settings."""

from collections.abc import Mapping, Sequence
from typing import Any

import streamlit as st

from gnnviz import models
from gnnviz.errors import GnnvizError
from gnnviz.models.parts.spec import ModelSpec
from gnnviz.params import Param, Value
from gnnviz.training.experiment import MODEL_PREFIX, SEED, Experiment
from gnnviz.ui.state import selection, workspace
from gnnviz.ui.widgets import bound, choice, param_input


def _of(data: str, model: str, settings: Mapping[str, Value] | None = None) -> Experiment:
    own = workspace.current().own
    return Experiment.of(data, model, settings, own.recipe if own else None)


def adopt_link() -> None:
    """Take what is right in a link's model and settings, and say what is not."""
    chosen = selection.current()
    link, chosen.unread = chosen.unread, {}
    if not link:
        return
    complaints = chosen.complaints
    try:
        chosen.model = models.find(link.pop("model", chosen.model)).name
    except GnnvizError as error:
        complaints.append(str(error))
    accepted: dict[str, str] = {}
    for key, value in link.items():
        try:
            _of(chosen.data, chosen.model, accepted | {key: value})
            accepted[key] = value
        except GnnvizError as error:
            complaints.append(str(error))
    choose(_of(chosen.data, chosen.model, accepted))
    chosen.complaints = complaints


def experiment_with(model: str, data: str | None = None) -> Experiment:
    chosen = selection.current()
    data = data or chosen.data
    settings = _of(data, model).settings() | chosen.changes.get(model, {}) | {"seed": chosen.seed}
    return _of(data, model, settings)


def choose(experiment: Experiment) -> None:
    """Only departures from the defaults are kept, since other data may have other defaults."""
    chosen, model = selection.current(), experiment.model.name
    defaults = _of(experiment.data, model).settings()
    if experiment.data != chosen.data:
        chosen.turn_to(experiment.data)
    chosen.model, chosen.seed = model, experiment.seed
    chosen.complaints = []
    chosen.changes[model] = {k: v for k, v in experiment.settings().items() if v != defaults[k]}


def change(experiment: Experiment, settings: Mapping[str, Value]) -> None:
    choose(_of(experiment.data, experiment.model.name, experiment.settings() | {**settings}))


def model_picker(experiment: Experiment, offered: Mapping[str, type[ModelSpec]]) -> None:
    choice(
        "Model",
        offered,
        experiment.model.name,
        lambda name: choose(experiment_with(name, experiment.data)),
        format_func=lambda name: offered[name].title,
        label_visibility="collapsed",
        width=175,
    )


def settings_menu(experiment: Experiment) -> None:
    spec = experiment.model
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
            st.markdown(f"**{title}**")
            with st.container(horizontal=True):
                for key, declared in params.items():
                    setting(experiment, key, declared)
        with st.container(horizontal=True):
            defaults = _of(experiment.data, spec.name)
            st.button("Defaults", on_click=choose, args=[defaults], disabled=experiment == defaults)
            for preset in spec.presets:
                if not preset.default and not preset.verdict:
                    preferred = _of(preset.data, spec.name, preset.settings)
                    st.button(preset.title, on_click=choose, args=[preferred], help=preset.note)


def preset_note(experiment: Experiment) -> str:
    """The note of the preset that this experiment is, with any seed."""
    spec = experiment.model
    for preset in spec.presets:
        settings = {**preset.settings, "seed": experiment.seed}
        if experiment == _of(preset.data, spec.name, settings):
            return preset.note
    return ""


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
            change(experiment_with(experiment.model.name, experiment.data), {key: value})

    return bound(f"{place}-{experiment.model.name}-{key}", experiment.settings()[key], changed)


def setting(experiment: Experiment, key: str, declared: Param) -> None:
    name, value = key.removeprefix(MODEL_PREFIX), experiment.settings()[key]
    param_input(name, declared, value, width=148, **_bound(experiment, key, "menu"))
