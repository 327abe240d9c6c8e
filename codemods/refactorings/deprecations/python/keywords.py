"""The alias of a parameter: a decorator that translates the old keyword."""

import ast

from codemods.changes.conflict_kinds.files import DeprecationConflict
from codemods.refactorings.deprecations.model import AliasCandidate, UnsupportedAliasError, find_line_start
from codemods.refactorings.deprecations.python.insertions import (
    Helper,
    Insertion,
    InsertionOrder,
    PythonShim,
    build_helper_insertion,
    format_suppressed_line,
)
from codemods.syntax.python.nodes import list_decorator_names
from codemods.syntax.python.sites import Site
from codemods.syntax.python.syntax_tree import FUNCTIONS

_COMPILING_DECORATORS = frozenset({"jit", "njit", "script", "script_method", "to_static", "vectorize", "guvectorize"})

# Type checkers see a decorator that preserves the signature.
_HELPER = Helper(
    "_alias_keyword",
    '''\
if _stdlib_typing.TYPE_CHECKING:
    _Function = _stdlib_typing.TypeVar("_Function")

    def _alias_keyword(old: str, new: str) -> _stdlib_typing.Callable[[_Function], _Function]: ...

else:

    def _alias_keyword(old, new):
        """Accept the deprecated keyword `old` for the parameter `new` of the decorated function."""
        import functools
        import inspect
        import sys
        import types
        import warnings

        def forwards_keyword(frame):
            arguments = inspect.getargvalues(frame)
            is_contextlib = frame.f_globals.get("__name__") == "contextlib"
            return is_contextlib or old in arguments.locals.get(arguments.keywords, ())

        def decorate(function):
            @functools.wraps(function)
            def wrapper(*args, **kwargs):
                if old in kwargs:
                    if new in kwargs:
                        raise TypeError(f"{function.__qualname__}() got both {new!r} and its deprecated alias {old!r}")
                    level, frame = 2, sys._getframe(1)
                    while frame.f_back and forwards_keyword(frame):
                        level, frame = level + 1, frame.f_back
                    message = f"{function.__qualname__}({old}) is deprecated: use {new}."
                    warnings.warn(message, DeprecationWarning, stacklevel=level)
                    kwargs[new] = kwargs.pop(old)
                return function(*args, **kwargs)

            lazy_kinds = inspect.iscoroutinefunction, inspect.isgeneratorfunction, inspect.isasyncgenfunction
            if not any(is_kind(function) for is_kind in lazy_kinds):
                return wrapper

            class Wrapper(functools.partial):
                """`inspect` recognizes a coroutine or generator function through a `partial`."""

                __call__ = staticmethod(wrapper)

                def __get__(self, instance, owner=None):
                    return self if instance is None else types.MethodType(self, instance)

                def __reduce__(self):
                    return function.__qualname__

            return functools.wraps(function)(Wrapper(function))

        return decorate
''',
)


def build_keyword_shim(candidate: AliasCandidate, site: Site) -> PythonShim:
    """Return the shim of the parameter that `site` declares. Raises UnsupportedAliasError."""
    source, function = candidate.source, site.scope.node
    assert isinstance(function, (*FUNCTIONS, ast.Lambda))
    decorators = list_decorator_names(function)
    accepts_keyword = site.node in (*function.args.args, *function.args.kwonlyargs)
    is_anonymous = isinstance(function, ast.Lambda) and not isinstance(site.get_ancestor(3), ast.Assign | ast.AnnAssign)
    if not accepts_keyword or is_anonymous or "overload" in decorators:
        return PythonShim(source)
    if isinstance(function, ast.Lambda) or _COMPILING_DECORATORS.intersection(decorators):
        raise UnsupportedAliasError(DeprecationConflict.UNWRAPPABLE_FUNCTION, candidate)
    # As the innermost decorator it receives a plain function, and the other decorators keep their effect.
    start, _ = site.module.tree.get_range(function)
    text = format_suppressed_line(f'@{_HELPER.name}("{candidate.old}", "{candidate.new}")', candidate.old)
    insertion = Insertion(find_line_start(source, start), text, InsertionOrder.STATEMENT, source.get_indentation(start))
    return PythonShim(source, insertion, build_helper_insertion(site.module, _HELPER, site.nodes[1]))
