"""A private copy of a module, and of its weights. The original is only ever read."""

from collections.abc import Callable, Iterator
from copy import deepcopy
from typing import Any

import numpy as np
import torch
from torch import Tensor, nn
from torch.nn.parameter import is_lazy
from torch.overrides import TorchFunctionMode

# Their hooks set up lazy layers and normalise weights. Others would write to the user's objects.
_TRUSTED = ("torch", "torch_geometric", "torchdeq")
_PARALLEL = (nn.DataParallel, nn.parallel.DistributedDataParallel)


def unwrapped(module: nn.Module) -> nn.Module:
    """What was compiled, or spread over devices."""
    inner = module.module if isinstance(module, _PARALLEL) else getattr(module, "_orig_mod", module)
    return module if inner is module else unwrapped(inner)


def private_copy(module: nn.Module) -> nn.Module:
    """Without gradients, and without the hooks that `foreign_hooks` lists."""
    with _Detaching(), torch.no_grad():
        try:
            copied = deepcopy(module)
        except Exception:  # it holds a file, a lock or the like, which the copy can share
            copied = deepcopy(module, {id(value): value for value in _uncopyable(module)})
    for _, hooks, key in list(_foreign(copied)):
        del hooks[key]
    return copied


def foreign_hooks(module: nn.Module) -> list[str]:
    """The names of the parts that have a hook of the user's."""
    return list(dict.fromkeys(name or "the model" for name, _, _ in _foreign(module)))


def weights_of(module: nn.Module) -> dict[str, np.ndarray]:
    """Sparse buffers are left out, as are lazy weights that have no shape yet."""
    return {
        name: array_of(value)
        for name, value in module.state_dict(keep_vars=True).items()
        if isinstance(value, Tensor) and not is_lazy(value) and value.layout == torch.strided
    }


def array_of(tensor: Tensor) -> np.ndarray:
    """Half precision is widened, which loses nothing."""
    narrow = tensor.is_floating_point() and tensor.element_size() < 4
    return tensor.detach().to("cpu", torch.float32 if narrow else None, copy=True).numpy()


def weight_count(module: nn.Module) -> int:
    return sum(weights.numel() for weights in module.parameters() if not is_lazy(weights))


def has_lazy_weights(module: nn.Module) -> bool:
    return any(map(is_lazy, module.parameters()))


class _Detaching(TorchFunctionMode):
    """torch refuses to copy a stored activation, a computed weight and some sparse tensors."""

    def __torch_function__(
        self, func: Callable[..., Any], types: Any, args: Any = (), kwargs: Any = None
    ) -> Any:
        if func is Tensor.__deepcopy__:
            return args[0].detach().clone()
        return func(*args, **(kwargs or {}))


def _uncopyable(module: nn.Module) -> Iterator[Any]:
    for part in module.modules():
        for name, value in vars(part).items():
            if name == "_modules":
                continue
            for entry in value.values() if name.endswith("_hooks") else [value]:
                try:
                    deepcopy(entry, {id(other): other for other in module.modules()})
                except Exception:
                    yield entry


def _foreign(module: nn.Module) -> Iterator[tuple[str, dict[Any, Any], Any]]:
    parts = set(map(id, module.modules()))
    for name, part in module.named_modules():
        for kind, hooks in vars(part).items():
            if kind.endswith("_hooks") and isinstance(hooks, dict):
                for key, hook in hooks.items():
                    home = str(getattr(hook, "__module__", "")).partition(".")[0]
                    if home not in _TRUSTED and id(getattr(hook, "__self__", None)) not in parts:
                        yield name, hooks, key
