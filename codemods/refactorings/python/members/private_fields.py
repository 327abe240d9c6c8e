"""The constructor keyword `name` that attrs generates for the private field `_name`."""

import ast
from collections.abc import Iterator

from codemods.base.edits import TextEdit
from codemods.base.encoding import encode
from codemods.changes.occurrences import Occurrence
from codemods.refactorings.python.members.member_target import MemberTarget
from codemods.refactorings.unresolved import Classification, apply_unresolved_policy
from codemods.semantic.python.classes import get_declaring_class
from codemods.semantic.python.conventions.records import (
    evaluate_constructed_records,
    find_private_field,
    has_stripped_keyword,
)
from codemods.semantic.python.identifier_index import IdentifierIndex
from codemods.semantic.python.model import PythonModel
from codemods.semantic.python.subclasses import SubclassIndex
from codemods.semantic.python.symbols import Symbol, SymbolKind
from codemods.syntax.python.sites import Site, SiteRole, find_sites


def iter_keyword_occurrences(model: PythonModel, target: MemberTarget) -> Iterator[tuple[str, Occurrence]]:
    """Yield each keyword argument that sets, or may set, the private attrs field of `target`, with its path."""
    rule, keyword, new_keyword = target.rule, target.old_name.lstrip("_"), (target.new_name or "").lstrip("_")
    classes = [get_declaring_class(member) for member in target.members if has_stripped_keyword(model, member)]
    if not classes or new_keyword in ("", keyword):
        return
    subclasses = model.database.get_model(SubclassIndex)
    class_names = [name for class_symbol in classes for name in subclasses.list_candidate_names(class_symbol)]
    paths = model.database.get_model(IdentifierIndex).list_paths(keyword)
    for module in filter(None, map(model.names.get_module, paths)):
        names_class = any(name in module.source.content for name in class_names)
        for site in find_sites(module, keyword):
            classification = _classify_site(model, target, site, names_class=names_class)
            edit = TextEdit(site.start, site.end, encode(new_keyword))
            occurrence = Occurrence(site.start, site.end, rule, rule.old, rule.new, (edit,))
            if classification is Classification.TARGET:
                yield module.source.path, occurrence
            elif classification is Classification.UNRESOLVED:
                yield module.source.path, apply_unresolved_policy(occurrence)


def _classify_site(model: PythonModel, target: MemberTarget, site: Site, *, names_class: bool) -> Classification:
    """`names_class` tells whether the file of `site` mentions the field's class or a subclass."""
    parent = site.get_ancestor(1)
    if site.role is SiteRole.KEYWORD_ARGUMENT and isinstance(parent, ast.Call):
        if records := evaluate_constructed_records(model, site.scope, parent, site.name):
            matches = {find_private_field(model, value.symbol, site.name) in target.members for value in records}
            if len(matches) > 1:
                return Classification.UNRESOLVED
            return Classification.TARGET if matches.pop() else Classification.OTHER
        callees = model.evaluate_node(site.scope, parent.func)
        is_forwarded = callees is None or any(_may_forward(model, callee.symbol, site.name) for callee in callees)
    else:
        is_forwarded = site.is_whole_string and isinstance(parent, ast.Dict) and site.node in parent.keys
    return Classification.UNRESOLVED if is_forwarded and names_class else Classification.OTHER


def _may_forward(model: PythonModel, callee: Symbol, keyword: str) -> bool:
    """Return whether `callee` may pass `keyword` on to a constructor."""
    if callee.kind is SymbolKind.EXTERNAL:
        return callee.name[-1] in ("dict", "partial", "evolve")
    return not model.declares_local_name(callee, keyword)
