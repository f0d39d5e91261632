"""torchdeq's solver module, which is known by what it has."""

from collections.abc import Callable
from typing import Any

import torch
from torch import nn
from torch.utils._pytree import tree_leaves, tree_map

_UNROLLED = 40


def is_solver(part: nn.Module) -> bool:
    return hasattr(part, "f_solver") and hasattr(part, "b_solver")


def problem_of(args: tuple[Any, ...], kwargs: dict[str, Any]) -> tuple[Callable[[Any], Any], Any]:
    """The step and the start in a call of the solver. Several states are a step's arguments."""
    given = dict(zip(("func", "z_init"), args, strict=False)) | kwargs
    func, start = given["func"], given["z_init" if "z_init" in given else "z_star"]
    if isinstance(start, torch.Tensor):
        return func, start
    return (lambda state: tuple(func(*state))), tuple(start)


def with_gradient(output: Any, step: Callable[[Any], Any]) -> Any:
    """In evaluation the solver gives none. Steps from its solution sum the implicit gradient."""
    (*earlier, solved), info = output
    state = solved = solved if isinstance(solved, torch.Tensor) else tuple(solved)
    for _ in range(_UNROLLED):
        state = step(state)
    if not all(leaf.isfinite().all() for leaf in tree_leaves(state)):
        return output
    return [*earlier, tree_map(lambda z, moved: z + (moved - moved.detach()), solved, state)], info


def renormalise(module: nn.Module) -> None:
    """Its normalised weights are attributes, which loading leaves as they were."""
    for part in module.modules():
        if hasattr(part, "_deq_norm"):
            vars(part)["_deq_norm"](part)
