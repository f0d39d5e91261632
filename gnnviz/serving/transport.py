"""Messages between the server and one worker. Large values that never change travel only once.

A class says so with `sent_once = True`. The worker then keeps each such object, with all that it
has cached on it, for as long as the server keeps its own.
"""

import pickle
import weakref
from collections.abc import Callable, Iterator, Mapping
from dataclasses import fields, is_dataclass
from hashlib import blake2b
from itertools import count
from types import SimpleNamespace
from typing import IO, Any, TypeVar

import cloudpickle
import numpy as np

K = TypeVar("K")
V = TypeVar("V")

_HEADER_BYTES = 8
_LARGE_BYTES = 2**18  # of an array that is sent without a copy
_numbers: dict[int, int] = {}  # by id
_next_number = count()


class OnDemand(dict[K, V]):
    """A worker gets only the keys, and fetches a value when it reads one. Never change it."""

    sent_once = True


class Fetched(Mapping[K, V]):
    """A worker's side of an `OnDemand`."""

    def __init__(self, keys: list[K], fetch: Callable[["Fetched[K, V]", K], V]) -> None:
        self._keys, self._fetch = dict.fromkeys(keys), fetch

    def __getitem__(self, key: K) -> V:
        if key not in self._keys:
            raise KeyError(key)
        return self._fetch(self, key)

    def __contains__(self, key: object) -> bool:
        return key in self._keys

    def __iter__(self) -> Iterator[K]:
        return iter(self._keys)

    def __len__(self) -> int:
        return len(self._keys)


def digest(*values: Any) -> bytes:
    """Equal for equal values. What is sent once counts by its identity."""
    hashed = blake2b(digest_size=16)
    pickler = _Digester(SimpleNamespace(write=hashed.update), pickle.HIGHEST_PROTOCOL)
    pickler.fast = True  # or it would matter which equal parts are one object
    pickler.dump(values)
    return hashed.digest()


class Channel:
    """One end. `held` has what both ends have, by number."""

    def __init__(self, reading: IO[bytes], writing: IO[bytes], in_worker: bool) -> None:
        self._reading, self._writing, self._in_worker = reading, writing, in_worker
        self.held: dict[int, Any] = {}
        self.received_bytes = 0  # of the last message

    def packed(self, message: Any) -> list[memoryview]:
        """In pieces, so that large arrays are not copied."""
        pieces: list[Any] = []
        file = SimpleNamespace(write=pieces.append)
        (_WorkerPickler if self._in_worker else _ServerPickler)(file, self.held).dump(message)
        return [pickle.PickleBuffer(piece).raw() for piece in pieces]

    def write(self, pieces: list[memoryview]) -> None:
        self._writing.write(sum(map(len, pieces)).to_bytes(_HEADER_BYTES))
        self._writing.writelines(pieces)
        self._writing.flush()

    def send(self, message: Any) -> None:
        self.write(self.packed(message))

    def receive(self) -> Any:
        """Raises EOFError if the other end has gone."""
        if len(header := self._reading.read(_HEADER_BYTES)) < _HEADER_BYTES:
            raise EOFError
        self.received_bytes = int.from_bytes(header)
        try:
            return _Unpickler(self._reading, self).load()
        except pickle.UnpicklingError:
            raise EOFError from None

    def close(self) -> None:
        for end in (self._writing, self._reading):
            try:
                end.close()
            except OSError:  # what was left to write has no reader
                continue

    def _recalled(self, number: int) -> Any:
        return self.held[number]

    def _kept(self, number: int, make: Any, arguments: tuple[Any, ...], state: Any = None) -> Any:
        self.held[number] = value = make(*arguments)
        vars(value).update(state or {})
        return value

    def _fetched(self, keys: list[Any]) -> Fetched[Any, Any]:
        def fetch(mapping: Fetched[Any, Any], key: Any) -> Any:
            self.send(("fetch", (mapping, key)))
            return self.receive()

        return Fetched(keys, fetch)


def _number(value: Any) -> int:
    """Unlike an id, it is never used again."""
    if id(value) not in _numbers:
        _numbers.setdefault(id(value), next(_next_number))
        weakref.finalize(value, _numbers.pop, id(value), None).atexit = False
    return _numbers[id(value)]


def _is_sent_once(value: Any) -> bool:
    return getattr(value, "sent_once", False) is True and not isinstance(value, type)


def _recipe(value: Any) -> tuple[Any, ...]:
    """How to make it again, without what is cached on it."""
    kind = type(value)
    if isinstance(value, OnDemand):
        return Channel._fetched, (list(value),)
    if is_dataclass(value):
        return kind, tuple(getattr(value, entry.name) for entry in fields(value) if entry.init)
    if kind.__reduce__ is not object.__reduce__:
        return tuple(value.__reduce__())
    return _blank, (kind,), dict(vars(value))


def _blank(kind: type) -> Any:
    return object.__new__(kind)


class _Digester(pickle.Pickler):
    def persistent_id(self, value: Any) -> int | None:
        return _number(value) if isinstance(value, type) or _is_sent_once(value) else None


class _ServerPickler(cloudpickle.Pickler):
    def __init__(self, file: Any, held: dict[int, Any]) -> None:
        super().__init__(file, pickle.HIGHEST_PROTOCOL)
        self._held = held

    def reducer_override(self, value: Any) -> Any:
        if not _is_sent_once(value):
            return super().reducer_override(value)
        if (number := _number(value)) in self._held:
            return Channel._recalled, (number,)
        self._held[number] = value
        return Channel._kept, (number, *_recipe(value))


class _WorkerPickler(cloudpickle.Pickler):
    def __init__(self, file: Any, held: dict[int, Any]) -> None:
        super().__init__(file, pickle.HIGHEST_PROTOCOL)
        self._numbers = {id(value): number for number, value in held.items()}

    def reducer_override(self, value: Any) -> Any:
        if id(value) in self._numbers:
            return Channel._recalled, (self._numbers[id(value)],)
        # Sent as a buffer, each array would keep two objects that every collection walks through.
        if type(value) is np.ndarray and value.nbytes < _LARGE_BYTES:
            return value.__reduce__()
        return super().reducer_override(value)


class _Unpickler(pickle.Unpickler):
    def __init__(self, file: IO[bytes], channel: Channel) -> None:
        super().__init__(file)
        self._channel = channel

    def find_class(self, module: str, name: str) -> Any:
        """The methods of `Channel` that a message names are those of the end that reads it."""
        if module == __name__ and name.startswith("Channel."):
            return getattr(self._channel, name.removeprefix("Channel."))
        return super().find_class(module, name)
