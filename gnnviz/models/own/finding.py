"""Which of a file's classes and functions are models, and which only their parts and helpers."""

import ast
import inspect
import re
from contextlib import suppress
from typing import Any

from torch import nn

from gnnviz.errors import GnnvizError
from gnnviz.models.own import script
from gnnviz.models.own.running import reported, seeded
from gnnviz.models.own.source import Program

_OF_A_GRAPH = re.compile("edge|adj|graph|propagate", re.IGNORECASE)
_LIKE_A_CLASS = re.compile(r"(\w+\.)*[A-Z]\w+")


def model_names(program: Program) -> list[str]:
    """A broken model is among them, so that its fault gets told."""
    names, file = program.names, program.source.name
    found = _listed(program) if "__all__" in names else _Outline(program).models()
    if not found:
        where = f"The __all__ of {file} names" if "__all__" in names else f"{file} defines"
        raise GnnvizError(
            f"{where} no model. Write a torch.nn.Module with __init__(self, features, outputs) "
            "and forward(self, x, edge_index), or a function of two counts that gives one."
        )
    return found


def misfit(program: Program, name: str) -> str:
    """Why it cannot be made from two counts and run on a graph, as far as its signatures show."""
    maker, node = program.names[name], dict(script.definitions(program.tree)).get(name)
    place = f"{name} in {program.source.name}" + (f", line {node.lineno}," if node else "")
    if not _takes(maker, 2):
        return (
            f"{place} must be made from two counts, as {name}(features, outputs), and it takes "
            f"{_spelled(maker)}. Put those two first and give the others defaults, or add a "
            "function of the two that builds it."
        )
    if _is_module_class(maker) and maker.forward is nn.Module.forward:
        return f"{place} has no method forward(self, x, edge_index). Check its spelling."
    if _is_module_class(maker) and not _runs_on_graphs(maker):
        return (
            f"{place} is called as model(x, edge_index), and its forward takes "
            f"{_spelled(maker.forward)}. Write forward(self, x, edge_index)."
        )
    return ""


def _listed(program: Program) -> list[str]:
    names, outline = program.names, _Outline(program)
    listed = names["__all__"]
    listed = [*map(str, listed)] if isinstance(listed, list | tuple) else [str(listed)]
    if missing := [name for name in listed if name not in names]:
        raise GnnvizError(
            f"The __all__ of {program.source.name} names {missing[0]}, which it does not define."
        )
    return [
        name
        for name in dict.fromkeys(listed)
        if _is_module_class(names[name])
        or outline.builds(name)
        or (name not in outline.trainers and isinstance(_made(names[name]), nn.Module))
    ]


class _Outline:
    """No function is called unless it is seen to return a module, since it might do anything."""

    def __init__(self, program: Program) -> None:
        self.program, self.names = program, program.names
        self.trainers = script.training_functions(program.tree)
        self.nodes = {n: d for n, d in script.definitions(program.tree) if n in self.names}

    def models(self) -> list[str]:
        found = [name for name in self.nodes if name[0] != "_" and self._is_model(name)]
        parts = self._parts(found)
        # What only a function or a subclass can complete is no model by itself.
        completed = {
            used for name in found for used in script.mentioned(self.nodes[name]) if used != name
        }
        return [
            name
            for name in found
            if name not in parts and not (name in completed and self._is_unfinished(name))
        ]

    def builds(self, name: str, seen: tuple[str, ...] = ()) -> bool:
        node = self.nodes.get(name)
        if not isinstance(node, script.Function) or name in (*seen, *self.trainers):
            return False
        local = {n for n, d in script.definitions(node) if isinstance(d, ast.ClassDef)}
        for result in script.results(node):
            if not isinstance(result, ast.Call):
                if isinstance(self._value(result), nn.Module):
                    return True
                continue
            callee, value = getattr(result.func, "id", ""), self._value(result.func)
            if callee in local or _is_module_class(value) or self.builds(callee, (*seen, name)):
                return True
            # A class that is misspelt, or imported in the function.
            if value is None and _LIKE_A_CLASS.fullmatch(ast.unparse(result.func)):
                return True
        return False

    def _is_model(self, name: str) -> bool:
        value, node = self.names[name], self.nodes[name]
        if not isinstance(node, ast.ClassDef):
            if not (self.builds(name) and _takes(value, 2)):
                return False
            made = _made(value)
            return made is None or (isinstance(made, nn.Module) and _runs_on_graphs(type(made)))
        if not _is_module_class(value) or name.endswith("Loss"):
            return False
        return _runs_on_graphs(value) or bool(_OF_A_GRAPH.search(ast.unparse(node)))

    def _is_unfinished(self, name: str) -> bool:
        return bool(misfit(self.program, name)) or inspect.isabstract(self.names[name])

    def _parts(self, models: list[str]) -> set[str]:
        parts: set[str] = set()
        for name in models:
            reached, waiting = {name}, self._held(name, ())
            while waiting := waiting & self.nodes.keys() - reached:
                reached |= waiting
                waiting = script.mentioned(*(self.nodes[part] for part in waiting))
            parts |= reached - {name}
        return parts

    def _held(self, name: str, seen: tuple[str, ...]) -> set[str]:
        """What it uses, apart from what it is: its bases, or the class that it returns."""
        node = self.nodes[name]
        if isinstance(node, ast.ClassDef):
            own, used = script.mentioned(*node.bases), script.mentioned(*node.body)
        else:
            callees = (r.func for r in script.results(node) if isinstance(r, ast.Call))
            own, used = script.mentioned(*callees), script.mentioned(node)
        inherited = (self._held(base, (*seen, name)) for base in own & self.nodes.keys() - {*seen})
        return (used - own).union(*inherited)

    def _value(self, node: ast.expr) -> Any:
        match node:
            case ast.Name(name):
                return self.names.get(name)
            case ast.Attribute(owner, name) if inspect.ismodule(module := self._value(owner)):
                return getattr(module, name, None)
            case ast.Subscript(table) if isinstance(entries := self._value(table), dict):
                return next(iter(entries.values()), None)
        return None


def _made(maker: Any) -> Any:
    if callable(maker) and not isinstance(maker, nn.Module):
        with suppress(GnnvizError), seeded(), reported(""):
            return maker(8, 4)
    return None


def _is_module_class(value: Any) -> bool:
    return inspect.isclass(value) and issubclass(value, nn.Module)


def _runs_on_graphs(kind: type[nn.Module]) -> bool:
    return _takes(kind.forward, 3) or _takes(kind.forward, 3, batch=None)


def _takes(function: Any, count: int, **named: Any) -> bool:
    try:
        inspect.signature(function).bind(*range(count), **named)
    except TypeError:
        return False
    except ValueError:  # it has no signature
        pass
    return True


def _spelled(function: Any) -> str:
    return f"({', '.join(inspect.signature(function).parameters)})"
