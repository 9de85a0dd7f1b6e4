"""Tells whether a function has been edited, whatever its comments, its layout and its file."""

import ast
import contextlib
import functools
import hashlib
import inspect
import textwrap
from collections.abc import Callable
from types import CodeType, FunctionType
from typing import Any


def _lambda_source(code: CodeType) -> str:
    """`inspect` gives a lambda's whole line, which holds the other arguments of `derive` too."""
    lines, _ = inspect.findsource(code)
    lambdas = [
        node
        for node in ast.walk(ast.parse("".join(lines)))
        if isinstance(node, ast.Lambda) and node.lineno == code.co_firstlineno
    ]
    if not lambdas:
        raise OSError("The file no longer holds the lambda.")
    return "\n".join(map(ast.unparse, lambdas))


def _without_docstrings(tree: ast.AST) -> ast.AST:
    for node in ast.walk(tree):
        if isinstance(node, ast.FunctionDef | ast.ClassDef) and ast.get_docstring(node):
            node.body = node.body[1:] or [ast.Pass()]
    return tree


def _compiled(value: Any) -> Any:
    """For a function with no file, such as one typed at a prompt."""
    if isinstance(value, CodeType):
        return value.co_code, value.co_names, [_compiled(one) for one in value.co_consts]
    return sorted(map(repr, value)) if isinstance(value, frozenset) else value


def _source(function: Callable[..., Any]) -> str:
    if isinstance(function, functools.partial):
        from numpy import printoptions

        # An object's default repr holds its address, which changes with every process.
        given = [*enumerate(function.args), *sorted(function.keywords.items())]
        with printoptions(threshold=2**62, floatmode="unique"):
            shown = [(name, repr(value).split(" at 0x")[0]) for name, value in given]
        return f"{_source(function.func)} {shown}"
    function = inspect.unwrap(function)
    code = getattr(function, "__code__", None)
    with contextlib.suppress(OSError, TypeError, SyntaxError):
        if code and code.co_name == "<lambda>":
            return _lambda_source(code)
        text = inspect.getsource(function if code else type(function))
        return ast.unparse(_without_docstrings(ast.parse(textwrap.dedent(text))))
    return repr(_compiled(code)) if code else name_of(function)


def _names_in(code: CodeType) -> set[str]:
    inner = [_names_in(one) for one in code.co_consts if isinstance(one, CodeType)]
    return set(code.co_names).union(*inner)


def _helpers(function: Callable[..., Any]) -> list[FunctionType]:
    """The functions of its own module that it names, and those that they name in turn."""
    while isinstance(function, functools.partial):
        function = function.func
    first = inspect.unwrap(getattr(function, "__func__", function))
    found = [first] if isinstance(first, FunctionType) else []
    # A list's iterator goes on to the items that are added.
    for caller in found:
        named = [caller.__globals__.get(name) for name in _names_in(caller.__code__)]
        with contextlib.suppress(ValueError):
            named += [cell.cell_contents for cell in caller.__closure__ or ()]
        for one in (inspect.unwrap(one) for one in named if inspect.isroutine(one)):
            is_own = isinstance(one, FunctionType) and one.__globals__ is first.__globals__
            if is_own and one not in found:
                found.append(one)
    return found[1:]


def name_of(function: Callable[..., Any]) -> str:
    if isinstance(function, functools.partial):
        return name_of(function.func)
    return str(getattr(function, "__qualname__", type(function).__qualname__))


def hash_of(function: Callable[..., Any]) -> str:
    """It covers the function's text, and that of the functions in its module that it uses."""
    text = "\n".join([_source(function), *sorted(map(_source, _helpers(function)))])
    return hashlib.sha256(text.encode()).hexdigest()[:16]
