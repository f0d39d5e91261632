"""Will training move every weight?"""

import re
from collections.abc import Iterable, Iterator
from typing import Any

import torch
from torch import Tensor, nn
from torch.utils._pytree import tree_leaves

from gnnviz.analysis.checks import places
from gnnviz.analysis.checks.subject import Result, Subject, connected, random_rows
from gnnviz.errors import GnnvizError
from gnnviz.models.own.copies import has_lazy_weights
from gnnviz.models.own.running import reported, seeded

_NODES = 24
_STEPS = 8  # a weight behind one that starts at zero gets its first gradient a step later
_MOST_NAMED = 6
_LIKE_A_WEIGHT = re.compile(r"(w|b|theta|weights?|bias)[_\d]*|\w+_(weight|bias)", re.IGNORECASE)


def check(subject: Subject) -> Result:
    made, module = subject.as_made(), subject.new()
    unset = [
        name
        for prefix, part in made.named_modules()
        if not has_lazy_weights(part)  # which sets them all at its first pass
        for name, weights in part.named_parameters(prefix, recurse=False)
        if weights.isnan().any()
    ]
    listed, plain = _unregistered(made)
    try:
        used, moved, broken, strangers = _trained(subject, module)
    except GnnvizError as error:
        advice = " Write h = h + … in place of h += …, and leave out inplace=True."
        return Result(False, str(error) + advice * ("inplace" in str(error)))
    names = [name for name, weights in module.named_parameters() if weights.requires_grad]
    faults = {
        "The optimiser never sees {}, kept in a plain list or dict. Use nn.ModuleList, "
        "nn.ModuleDict or nn.ParameterList.": listed,
        "The optimiser never sees {}, kept as a plain tensor. Wrap the finished tensor in "
        "nn.Parameter or, if it is a constant, use register_buffer.": plain,
        "No starting values are given to {}: torch.empty and torch.Tensor leave whatever was in "
        "memory. Call nn.init.xavier_uniform_ on a matrix, and nn.init.zeros_ on a bias.": unset,
        "No gradient reaches {}. Either forward does not use it for the output, or detach(), "
        ".data, torch.tensor() or NumPy cuts the way back.": [n for n in names if n not in used],
        "The gradient of {} is NaN or infinite. Look for a root, a norm or a logarithm at zero, "
        "and add a small number under it.": [n for n in names if n in broken],
        "The gradient of {} is always zero. The usual causes are weights that all start at zero, "
        "a ReLU that is never on, and a step such as round or sign.": [
            n for n in names if n in used - moved
        ],
    }
    found = [text.format(_listed(made, named)) for text, named in faults.items() if named]
    if strangers and not listed and not plain:
        found.append(
            "It uses weights that are not among its parameters, so they are never trained. Make "
            "every layer in __init__, and not in forward, and keep it as an attribute."
        )
    if not names and not found:
        found.append("It has no weights to train. Give it an nn.Linear or an nn.Parameter.")
    frozen = [name for name, weights in module.named_parameters() if not weights.requires_grad]
    rest = f", apart from the frozen {_listed(made, frozen)}" if frozen else ""
    return Result(not found, " ".join(found) or f"Every weight gets a gradient{rest}.")


def learn(subject: Subject, module: nn.Module, x: Tensor, edges: Tensor, seed: int = 0) -> Tensor:
    """One backward pass, of a loss that wants something different from each output."""
    output = subject.run(module, x, edges, seed)
    if output.requires_grad:
        with seeded(), reported("The backward pass"):
            output.backward(torch.randn(output.shape, dtype=output.dtype))
    return output


def operations(output: Tensor) -> Iterator[Any]:
    """The nodes of autograd's graph."""
    waiting, seen = [output.grad_fn], set()
    while waiting:
        if (node := waiting.pop()) is not None and node not in seen:
            seen.add(node)
            yield node
            waiting += [earlier for earlier, _ in node.next_functions]


def _trained(subject: Subject, module: nn.Module) -> tuple[set[str], set[str], set[str], bool]:
    """The weights with a gradient, with one that is not zero and with one that is not finite, and
    whether it uses others. Both modes are tried, as batch normalisation cancels a bias in one."""
    used, moved, broken, strangers = set(), set(), set(), False
    for step in range(_STEPS):
        module.train(step % 2 == 0).zero_grad()
        output = learn(subject, module, random_rows(_NODES, seed=step), connected(_NODES), step)
        own = set(map(id, module.parameters()))
        leaves = (getattr(node, "variable", None) for node in operations(output))
        strangers |= any(isinstance(w, nn.Parameter) and id(w) not in own for w in leaves)
        for name, weights in module.named_parameters():
            if weights.grad is not None:
                gradient = weights.grad.to_dense()
                used.add(name)
                moved |= {name} if gradient.any() else set()
                broken |= set() if gradient.isfinite().all() else {name}
                weights.data -= 0.01 * gradient.nan_to_num().sign()
    return used, moved, broken, strangers


def _unregistered(module: nn.Module) -> tuple[list[str], list[str]]:
    """Attributes that hold weights in a container, and those that are a bare tensor."""
    own, listed, plain = set(map(id, module.parameters())), [], []
    for prefix, part in module.named_modules():
        for key, value in vars(part).items():
            name = f"{prefix}.{key}".lstrip(".")
            if isinstance(value, Tensor):
                if value.is_floating_point() and _LIKE_A_WEIGHT.fullmatch(key):
                    # weight_norm and its like compute `weight` from weights of longer names.
                    derived = any(n.startswith(f"{key}_") for n, _ in part.named_parameters())
                    plain += [name] * (not derived)
            elif key not in ("_modules", "_parameters", "_buffers"):
                held = (w for entry in tree_leaves(value) for w in _weights(entry))
                listed += [name] * any(id(weights) not in own for weights in held)
    return listed, plain


def _weights(entry: Any) -> Iterable[Tensor]:
    if isinstance(entry, nn.Module):
        return entry.parameters()
    return [entry] if isinstance(entry, nn.Parameter) else []


def _listed(module: nn.Module, names: list[str]) -> str:
    found = [(name, places.of_attribute(module, name)) for name in names[:_MOST_NAMED]]
    following = [place for _, place in found[1:]] + [None]
    words = [
        name + place * (place != then)
        for (name, place), then in zip(found, following, strict=False)
    ]
    return ", ".join(words) + f" and {len(names) - _MOST_NAMED} more" * (len(names) > _MOST_NAMED)
