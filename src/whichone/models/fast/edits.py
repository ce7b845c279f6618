"""Whether a part is still the code that its fast form was written for."""

import ast
import hashlib
import inspect
from functools import lru_cache
from textwrap import dedent
from types import CodeType, FunctionType

from torch import nn

_HOOKS = ("_forward_hooks", "_forward_pre_hooks", "_backward_hooks", "_backward_pre_hooks")
_NOT_EQUATIONS = ("__init__", "__annotate_func__")


def is_stock(module: nn.Module, kind: type) -> bool:
    """Whether it is of exactly this class, with no hook and no method of its own."""
    own = vars(module)
    return (
        type(module) is kind
        and not any(own.get(hooks) for hooks in _HOOKS)
        and not any(map(callable, own.values()))
    )


def source_digest(part: type) -> str:
    """Of a part's methods, and of the project's functions and numbers that they use, as they are
    in this process. Comments, docstrings and layout don't count, nor does `__init__`."""
    found: dict[object, None] = {}
    for base in part.__mro__:
        for name, method in () if base in nn.Module.__mro__ else vars(base).items():
            if callable(method) and name not in _NOT_EQUATIONS:
                _collect(method, found)
    return _digest(tuple(found))


def _collect(function: object, found: dict[object, None]) -> None:
    if not isinstance(function, FunctionType):
        found[type(function).__name__] = None  # Such as a `partial` or a mock in its place.
    elif function.__code__ not in found:
        found[function.__code__] = None
        for name in _names(function.__code__):
            value = function.__globals__.get(name)
            if isinstance(value, int | float):
                found[f"{name} = {value}"] = None
            elif callable(value) and not isinstance(value, type):
                _collect(value, found)


@lru_cache(maxsize=256)
def _names(code: CodeType) -> tuple[str, ...]:
    """Sorted, because Python's versions differ in which code they nest."""
    nested = (_names(inner) for inner in code.co_consts if isinstance(inner, CodeType))
    return tuple(sorted(set(code.co_names).union(*nested)))


@lru_cache(maxsize=256)
def _digest(ingredients: tuple[object, ...]) -> str:
    texts = (_source(item) if isinstance(item, CodeType) else str(item) for item in ingredients)
    return hashlib.sha256("\n".join(texts).encode()).hexdigest()[:12]


def _source(code: CodeType) -> str:
    try:
        function = ast.parse(dedent(inspect.getsource(code))).body[0]
    except (OSError, SyntaxError):  # It was typed at a prompt, or is a piece of a line.
        return ""
    if isinstance(function, ast.FunctionDef) and ast.get_docstring(function):
        del function.body[0]
    return ast.unparse(function)
