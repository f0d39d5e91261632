"""Puts back what running the user's step changes: models, tensors and random generators."""

import gc
import random
import sys
from collections import deque
from collections.abc import Callable, Iterator
from functools import partial
from types import CodeType, FunctionType, ModuleType
from typing import Any

import numpy as np

MAX_OBJECTS = 100_000
# Tensors outside any module are copied, smallest first, until they fill this many bytes.
LOOSE_BYTES = 256 * 2**20
# Their own state is no part of the user's model, and through them everything can be reached.
LIBRARIES = frozenset({"torch", "numpy", "scipy", "gnnviz", *sys.stdlib_module_names})
# Their objects hold the user's tensors, but their code does not.
WITHOUT_GLOBALS = LIBRARIES | {"torch_geometric", "torchdeq"}
CONTAINERS = frozenset({"builtins", "collections", "functools", "types"})


class Snapshot:
    """The state of all that `step` refers to. Leaving the `with` block restores it."""

    def __init__(self, step: Callable[[Any], Any], loose_bytes: int = LOOSE_BYTES) -> None:
        # A program that has not imported torch holds no tensors, and should not wait for it.
        self._torch: Any = sys.modules.get("torch")
        self._undo: list[Callable[[], Any]] = []
        self._watch(random.getstate, random.setstate)
        self._watch(np.random.get_state, np.random.set_state)
        if self._torch:
            self._watch(self._torch.get_rng_state, self._torch.set_rng_state)
            if (cuda := self._torch.cuda).is_initialized():
                self._watch(cuda.get_rng_state_all, cuda.set_rng_state_all)
        self.training_layers: list[str] = []
        self._owned: set[int] = set()
        arrays = [item for item in self._reachable(step) if self._note(item)]
        room = loose_bytes
        for array in sorted(arrays, key=lambda array: array.nbytes):
            if id(array) not in self._owned:
                room -= array.nbytes
                if room < 0:
                    continue
            keep = self._keep_array if isinstance(array, np.ndarray) else self._keep_tensor
            keep(array)

    def __enter__(self) -> "Snapshot":
        return self

    def __exit__(self, *_: object) -> None:
        self.restore()

    def restore(self) -> None:
        for undo in self._undo:
            undo()

    def _watch(self, get: Callable[[], Any], put: Callable[[Any], Any]) -> None:
        self._undo.append(partial(put, get()))

    def _note(self, item: Any) -> bool:
        """Save a module or a generator. Say whether the item is an array, to be copied later."""
        kind, torch = type(item), self._torch
        if issubclass(kind, np.random.Generator):
            bits = item.bit_generator
            self._watch(lambda: bits.state, partial(setattr, bits, "state"))
        elif kind is random.Random:
            self._watch(item.getstate, item.setstate)
        elif kind is np.random.RandomState or (torch and kind is torch.Generator):
            self._watch(item.get_state, item.set_state)
        elif torch and issubclass(kind, torch.nn.Module):
            self._keep_module(item)
        elif torch and issubclass(kind, torch.Tensor):
            plain = not torch.nn.parameter.is_lazy(item) and item.layout == torch.strided
            return plain and not item.is_meta and not item.is_nested
        return issubclass(kind, np.ndarray) and item.flags.writeable and item.dtype.kind in "biufc"

    def _keep_module(self, module: Any) -> None:
        own = [*module.parameters(recurse=False), *module.buffers(recurse=False)]
        if any(map(self._torch.nn.parameter.is_lazy, own)):
            return  # Its first call builds it, and half of that cannot be undone.
        self._owned.update(map(id, own))
        for table in (vars(module), module._buffers, module._parameters, module._modules):
            if isinstance(table, dict):
                self._watch(table.copy, partial(_refill, table))
        name = type(module).__name__
        if module.training and ("Dropout" in name or "RReLU" in name):
            self.training_layers.append(name)

    def _keep_array(self, array: np.ndarray) -> None:
        def put(saved: np.ndarray) -> None:
            if not np.array_equal(array, saved, equal_nan=True):
                array[...] = saved

        self._watch(array.copy, put)

    def _keep_tensor(self, tensor: Any) -> None:
        def put(saved: Any) -> None:
            if tensor.data_ptr() != storage.data_ptr() or tensor.shape != storage.shape:
                tensor.data = storage
            if not storage.equal(saved):
                with self._torch.inference_mode(storage.is_inference()):
                    storage.copy_(saved)

        storage = tensor.data
        self._watch(storage.clone, put)
        if tensor.is_leaf and tensor.requires_grad:
            self._watch(lambda: tensor.grad, partial(setattr, tensor, "grad"))
            if tensor.grad is not None and not tensor.grad.is_sparse:
                self._keep_tensor(tensor.grad)

    def _reachable(self, root: Any) -> Iterator[Any]:
        """Breadth first through closures, the globals that code names, attributes and items."""
        seen, queue = {id(root): root}, deque([root])
        while queue:
            item = queue.popleft()
            yield item
            # A long list of data must not crowd out the model.
            for child in self._children(item)[: MAX_OBJECTS // 20]:
                if id(child) not in seen and len(seen) < MAX_OBJECTS:
                    seen[id(child)] = child
                    queue.append(child)

    def _children(self, item: Any) -> list[Any]:
        kind = type(item)
        if kind is FunctionType:
            bound = [item.__closure__, item.__defaults__, item.__kwdefaults__]
            return bound if _package(item) in WITHOUT_GLOBALS else bound + _named_globals(item)
        if issubclass(kind, type):
            return (
                [] if _package(item) in WITHOUT_GLOBALS else [*vars(item).values(), *item.__bases__]
            )
        if issubclass(kind, ModuleType):
            return []
        is_module = self._torch and issubclass(kind, self._torch.nn.Module)
        if is_module or _package(kind) in CONTAINERS or _package(kind) not in LIBRARIES:
            return gc.get_referents(item)
        return []


def _package(definition: Any) -> str:
    return str(getattr(definition, "__module__", "")).partition(".")[0]


def _named_globals(function: FunctionType) -> list[Any]:
    names = _names(function.__code__)
    found = [function.__globals__.get(name) for name in names]
    for module in [item for item in found if type(item) is ModuleType]:
        if module.__name__.partition(".")[0] not in LIBRARIES:
            found += [vars(module).get(name) for name in names]
    return found


def _names(code: CodeType) -> list[str]:
    inner = (constant for constant in code.co_consts if isinstance(constant, CodeType))
    return [*code.co_names, *(name for block in inner for name in _names(block))]


def _refill(table: dict[str, Any], saved: dict[str, Any]) -> None:
    for name in table.keys() - saved.keys():
        del table[name]
    table.update(saved)
