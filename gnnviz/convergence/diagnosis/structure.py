"""Takes a state of tuples, lists and dicts apart into its arrays, and puts it together again."""

from collections.abc import Iterator, Mapping
from numbers import Number
from typing import Any


def skeleton(state: Any) -> Any:
    """The containers alone, with None for each array."""
    if _is_leaf(state):
        return None
    return _like(state, [skeleton(state[key]) for key in _keys(state)])


def paths(frame: Any, name: str = "state") -> list[str]:
    """How Python would reach each array, as in state['z'][0]."""
    if frame is None:
        return [name]
    return [path for key in _keys(frame) for path in paths(frame[key], f"{name}[{key!r}]")]


def leaves(frame: Any, state: Any) -> list[Any]:
    """What `state` holds where `frame` has None. ValueError if it is built in another way."""
    if frame is None:
        return [state]
    if isinstance(frame, Mapping):
        if not (isinstance(state, Mapping) and state.keys() == frame.keys()):
            raise ValueError(f"a dict with the keys {', '.join(map(repr, frame))}")
    elif not (isinstance(state, tuple | list) and len(state) == len(frame)):
        raise ValueError(f"a {type(frame).__name__} of {len(frame)}")
    return [leaf for key in _keys(frame) for leaf in leaves(frame[key], state[key])]


def rebuilt(frame: Any, parts: Iterator[Any]) -> Any:
    if frame is None:
        return next(parts)
    return _like(frame, [rebuilt(frame[key], parts) for key in _keys(frame)])


def _is_leaf(value: Any) -> bool:
    """A plain list or tuple of plain numbers is one array."""
    if type(value) in (tuple, list):
        return _numbers(value)
    return not isinstance(value, tuple | list | Mapping)


def _numbers(value: Any) -> bool:
    return all(map(_numbers, value)) if type(value) in (tuple, list) else isinstance(value, Number)


def _keys(container: Any) -> Any:
    return container.keys() if isinstance(container, Mapping) else range(len(container))


def _like(container: Any, items: list[Any]) -> Any:
    kind: Any = type(container)
    if isinstance(container, Mapping):
        entries = dict(zip(container, items, strict=True))
        try:
            return kind(entries)
        except TypeError:  # such as a defaultdict
            return entries
    return kind(*items) if hasattr(container, "_fields") else kind(items)
