"""One file a model. Every file here that defines a named `ModelSpec` is registered."""

from collections.abc import Iterable
from importlib import import_module
from inspect import getmembers, isclass
from pkgutil import iter_modules

from gnnviz.models.parts.spec import ModelSpec
from gnnviz.params import choose


def _discover() -> dict[str, type[ModelSpec]]:
    modules = [import_module(f"{__name__}.{entry.name}") for entry in iter_modules(__path__)]
    specs = {
        member
        for module in modules
        for _, member in getmembers(module, isclass)
        if issubclass(member, ModelSpec) and "name" in vars(member)
    }
    return {spec.name: spec for spec in sorted(specs, key=lambda spec: spec.position)}


BUILT_IN = MODELS = _discover()


def offer(own: Iterable[type[ModelSpec]]) -> None:
    """Add a server's own models, in the place of its last. Other threads may be reading those."""
    global MODELS
    MODELS = BUILT_IN | {spec.name: spec for spec in own}


def find(name: object) -> type[ModelSpec]:
    """A user's own model has no name to look up, and stands for itself."""
    if isclass(name) and issubclass(name, ModelSpec):
        return name
    return MODELS[choose("model", name, MODELS)]
