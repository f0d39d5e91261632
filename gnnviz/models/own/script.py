"""What can be told of a Python file by reading it: its imports, and where it starts to train."""

import ast
from collections.abc import Iterator
from contextlib import suppress
from functools import lru_cache

Function = ast.FunctionDef | ast.Lambda

_DEFINING = (ast.ClassDef, ast.FunctionDef, ast.AsyncFunctionDef)
_IMPORTING = (ast.Import, ast.ImportFrom)


@lru_cache(256)
def imports(text: bytes, package: str) -> tuple[str, ...]:
    """Every module that it may import. Running it will report a syntax error."""
    found: list[str] = []
    with suppress(SyntaxError, ValueError, RecursionError):
        for node in ast.walk(ast.parse(text)):
            if isinstance(node, ast.Import):
                found += [alias.name for alias in node.names]
            elif isinstance(node, ast.ImportFrom):
                above = package.split(".") if package and node.level else []
                base = [*above[: len(above) + 1 - node.level], *filter(None, [node.module])]
                found += [".".join([*base, alias.name]) for alias in node.names]
    return tuple(found)


def without_training(tree: ast.Module) -> tuple[ast.Module, int | None]:
    """With the line at which it starts to train, if it does.

    From there on, only definitions and what they need are kept. The rest would take long, and
    might save untrained weights over the user's own.
    """
    trainers = training_functions(tree)
    training = [s for s in tree.body if _runs(s) and _called(s) & trainers]
    if not training:
        return tree, None
    start = tree.body.index(training[0])
    later = [s for s in tree.body[start:] if s not in training]
    kept = {s for s in later if _defines(s)}
    readers = [s for s in tree.body if _defines(s) and getattr(s, "name", "") not in trainers]
    needed = {"__all__"}.union(*map(_read, readers))
    for statement in reversed(later):
        if _assigned(statement) & needed:
            kept.add(statement)
            needed |= mentioned(statement)
    body = [*tree.body[:start], *(s for s in later if s in kept)]
    return ast.Module(body, []), training[0].lineno


def training_functions(tree: ast.Module) -> set[str]:
    """The names of those that lead to a backward pass."""
    calls = [(n.name, _called(n)) for n in ast.walk(tree) if isinstance(n, ast.FunctionDef)]
    found = {"backward", "train"}
    while more := {name for name, called in calls if called & found} - found:
        found |= more
    return found


def definitions(node: ast.AST) -> Iterator[tuple[str, ast.ClassDef | Function]]:
    """Those of this scope, in order."""
    for child in ast.iter_child_nodes(node):
        match child:
            case ast.ClassDef() | ast.FunctionDef():
                yield child.name, child
            case ast.Assign([ast.Name(name)], ast.Lambda() as function):
                yield name, function
            case _:
                yield from definitions(child)


def results(function: Function) -> list[ast.expr]:
    """What it may return, with its variables followed back to their values."""
    if isinstance(function, ast.Lambda):
        return [function.body]
    nodes = list(_in_scope(function))
    assignments = [n for n in nodes if isinstance(n, ast.Assign | ast.AnnAssign) and n.value]
    waiting = [n.value for n in nodes if isinstance(n, ast.Return)]
    found: list[ast.expr] = []
    while waiting:
        match value := waiting.pop():
            case ast.IfExp():
                waiting += [value.body, value.orelse]
            case ast.Call(ast.Attribute(module, "to" | "cpu" | "cuda" | "float" | "double")):
                waiting.append(module)
            case ast.expr() if value not in found:
                found.append(value)
                name = value.id if isinstance(value, ast.Name) else ""
                waiting += [n.value for n in assignments if name in _assigned(n)]
    return found


def mentioned(*nodes: ast.AST) -> set[str]:
    return {n.id for node in nodes for n in ast.walk(node) if isinstance(n, ast.Name)}


def _in_scope(node: ast.AST) -> Iterator[ast.AST]:
    for child in ast.iter_child_nodes(node):
        if not isinstance(child, _DEFINING):
            yield child
            yield from _in_scope(child)


def _runs(statement: ast.stmt) -> bool:
    guarded = isinstance(statement, ast.If) and "__name__" in mentioned(statement.test)
    return not guarded and not isinstance(statement, _DEFINING)


def _defines(statement: ast.stmt) -> bool:
    wrapping = isinstance(statement, ast.Try | ast.If)
    inner = ast.walk(statement) if wrapping else [statement]
    return any(isinstance(node, (*_DEFINING, *_IMPORTING)) for node in inner)


def _called(node: ast.AST) -> set[str]:
    callees = (n.func for n in ast.walk(node) if isinstance(n, ast.Call))
    return {getattr(callee, "id", getattr(callee, "attr", "")) for callee in callees}


def _read(statement: ast.stmt) -> set[str]:
    """Roughly, the global names that it reads."""
    arguments = {n.arg for n in ast.walk(statement) if isinstance(n, ast.arg)}
    defaults = [n for n in ast.walk(statement) if isinstance(n, ast.arguments)]
    stored = {
        n.id for n in ast.walk(statement) if isinstance(n, ast.Name) and type(n.ctx) is ast.Store
    }
    return mentioned(statement) - arguments - stored | mentioned(*defaults)


def _assigned(statement: ast.stmt) -> set[str]:
    """The names that it gives a value, or an attribute or an entry."""
    found = set()
    for node in _in_scope(statement) if not isinstance(statement, _DEFINING) else ():
        if isinstance(getattr(node, "ctx", None), ast.Store):
            while isinstance(node, ast.Attribute | ast.Subscript):
                node = node.value
            found |= mentioned(node)
    return found
