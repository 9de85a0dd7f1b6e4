"""Tells whether a function has been edited, whatever its comments, its layout and its file."""

import ast
import contextlib
import functools
import hashlib
import inspect
import textwrap
from collections.abc import Callable
from types import CodeType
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


def name_of(function: Callable[..., Any]) -> str:
    if isinstance(function, functools.partial):
        return name_of(function.func)
    return str(getattr(function, "__qualname__", type(function).__qualname__))


def hash_of(function: Callable[..., Any]) -> str:
    """It covers the function's own text, and not that of the functions which it calls."""
    return hashlib.sha256(_source(function).encode()).hexdigest()[:16]
