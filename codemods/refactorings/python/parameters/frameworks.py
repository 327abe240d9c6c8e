"""The parameters that a framework supplies by name: pytest, click, Hypothesis, web frameworks and base classes."""

import ast
import re
from collections.abc import Iterator

from codemods.base.conflict_kind import ConflictKind
from codemods.base.edits import TextEdit
from codemods.base.encoding import encode
from codemods.changes.conflict_kinds.python_parameters import ParameterConflict
from codemods.changes.conflicts import Conflict
from codemods.changes.occurrences import Occurrence
from codemods.changes.remediations import SetOption
from codemods.refactorings.python.parameters.parameter_rename import ParameterRename
from codemods.refactorings.unresolved import apply_unresolved_policy
from codemods.rules.model import UnresolvedPolicy
from codemods.semantic.python.classes import UNKNOWN_BASE
from codemods.semantic.python.parametrization import iter_parametrizations
from codemods.semantic.python.signatures import find_default_value, read_signature
from codemods.semantic.python.standard_classes import find_standard_members, may_pass_keyword
from codemods.syntax.python.nodes import get_unqualified_name, list_decorator_names
from codemods.syntax.python.sites import Site, SiteRole, find_sites_in_node
from codemods.syntax.python.symbol_table import Scope

_INJECTING_DECORATORS = frozenset({"given", "example"})
_HANDLER_DECORATORS = frozenset(
    {"get", "post", "put", "patch", "delete", "api_route", "websocket", "command", "callback"}
)
_SIGNATURE_FRAMEWORK = re.compile(rb"(?m)^[ \t]*(?:from|import) (fastapi|typer|fire|litestar|ninja|cyclopts)\b")


def iter_decorator_occurrences(rename: ParameterRename, scope: Scope) -> Iterator[Occurrence]:
    """Yield the occurrences in the decorators of the function of `scope`, which may supply the parameter."""
    parametrizations = {
        parametrization.decorator: parametrization for parametrization in iter_parametrizations(scope.node)
    }
    for decorator in getattr(scope.node, "decorator_list", ()):
        if not isinstance(decorator, ast.Call):
            continue
        sites = find_sites_in_node(scope.module, decorator, rename.old_name)
        if parametrization := parametrizations.get(decorator):
            name_sites = (site for site in sites if parametrization.names_node in site.nodes)
            yield from (rename.create_occurrence(site.start, site.end) for site in name_sites)
        elif get_unqualified_name(decorator.func) == "option":
            yield from _iter_option_occurrences(rename, scope, decorator)
        else:
            yield from filter(None, (_classify_decorator_site(rename, site, decorator) for site in sites))


def find_caller_conflict(rename: ParameterRename, scope: Scope) -> Conflict | None:
    """Return the conflict if code outside the project passes the parameter of `scope` by its name."""
    if rename.rule.unresolved is UnresolvedPolicy.RENAME or not rename.rule.new:
        return None
    if framework := _find_supplying_framework(rename, scope):
        return _create_overridable_conflict(rename, ParameterConflict.SUPPLIED_BY_NAME, framework=framework)
    for base in sorted(rename.external_bases, key=lambda symbol: symbol.name):
        if find_standard_members(base.name) is None:
            is_called_by_keyword = base != UNKNOWN_BASE and _may_override_dependency(rename, scope)
        else:
            is_called_by_keyword = may_pass_keyword(base.name, scope.name[-1], rename.old_name)
        if is_called_by_keyword:
            return _create_overridable_conflict(
                rename, ParameterConflict.CALLED_BY_EXTERNAL_BASE, base=".".join(base.name)
            )
    return None


def _create_overridable_conflict(rename: ParameterRename, kind: ConflictKind, **arguments: str) -> Conflict:
    remediation = SetOption.from_rule(rename.rule, "unresolved", UnresolvedPolicy.RENAME)
    return Conflict(kind, tuple(arguments.items()), (remediation,))


def _may_override_dependency(rename: ParameterRename, scope: Scope) -> bool:
    """Return whether the method shows that it overrides one of a dependency, whose calls are not analysed."""
    sites = find_sites_in_node(scope.module, scope.node, scope.name[-1])
    receivers = (site.node.value for site in sites if isinstance(site.node, ast.Attribute))
    calls_super = any(isinstance(node, ast.Call) and get_unqualified_name(node.func) == "super" for node in receivers)
    is_only_declaration = len(rename.functions) == 1
    return is_only_declaration and (calls_super or "override" in list_decorator_names(scope.node))


def _find_supplying_framework(rename: ParameterRename, scope: Scope) -> str | None:
    decorator_names, function_name = set(list_decorator_names(scope.node)), scope.name[-1]
    source = scope.module.source
    if "fixture" in decorator_names or "hookimpl" in decorator_names or function_name.startswith("pytest_"):
        return "pytest"
    if function_name.startswith("test") and "test" in source.path.rpartition("/")[2]:
        return "pytest" if _is_fixture_request(rename.old_name, scope) else None
    framework = _SIGNATURE_FRAMEWORK.search(source.content)
    if framework and (framework[1] == b"fire" or not decorator_names.isdisjoint(_HANDLER_DECORATORS)):
        return framework[1].decode()
    return None


def _is_fixture_request(name: str, scope: Scope) -> bool:
    for parametrization in iter_parametrizations(scope.node):
        if name in parametrization.names:
            return parametrization.has_indirect_option
    decorator_names, signature = list_decorator_names(scope.node), read_signature(scope)
    if name not in signature.positional_names:
        return True
    index = signature.positional_names.index(name)
    has_default = find_default_value(scope, name) is not None
    # `mock.patch` passes its mocks first, by position.
    mock_count = sum(decorator in ("patch", "object") for decorator in decorator_names)
    receiver_count = 1 if signature.receiver_name else 0
    is_mock = index < receiver_count + mock_count
    return not (has_default or is_mock or "given" in decorator_names or "expand" in decorator_names)


def _classify_decorator_site(rename: ParameterRename, site: Site, decorator: ast.Call) -> Occurrence | None:
    occurrence = rename.create_occurrence(site.start, site.end)
    if site.role is SiteRole.KEYWORD_ARGUMENT and site.get_ancestor(1) is decorator:
        return occurrence if get_unqualified_name(decorator.func) in _INJECTING_DECORATORS else None
    content = site.module.source.content
    is_route_variable = site.role is SiteRole.STRING and re.match(rb"[>}]|:\w+\}", content[site.end : site.end + 16])
    is_route = any(str(getattr(argument, "value", "")).startswith("/") for argument in decorator.args[:1])
    if is_route and is_route_variable:
        return occurrence
    return apply_unresolved_policy(occurrence) if site.is_whole_string else None


def _iter_option_occurrences(rename: ParameterRename, scope: Scope, decorator: ast.Call) -> Iterator[Occurrence]:
    """Yield the edit that makes a click option supply the new name. The command line does not change."""
    declarations = {str(node.value): node for node in decorator.args if isinstance(node, ast.Constant)}
    explicit_name = next(filter(str.isidentifier, declarations), None)
    flags = sorted(declarations, key=lambda flag: not flag.startswith("--"))
    derived_name = flags[0].partition("/")[0].strip("- ").replace("-", "_").lower() if flags else None
    if (explicit_name or derived_name) != rename.old_name:
        return
    start, end = scope.module.tree.get_range(declarations[explicit_name] if explicit_name else decorator.args[-1])
    if explicit_name:
        yield rename.create_occurrence(end - 1 - len(encode(explicit_name)), end - 1)
    elif rename.rule.new:
        quote = scope.module.source.content[end - 1 : end]
        edit = TextEdit(end, end, b", " + quote + encode(rename.new_name) + quote)
        yield rename.create_occurrence(start, end)._replace(edits=(edit,))
