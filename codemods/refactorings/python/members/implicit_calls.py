"""Code that reaches a member without spelling its name: Python itself, a library, or a computed lookup."""

import ast
import re
from collections.abc import Iterator, Sequence
from itertools import chain

from codemods.base.encoding import encode
from codemods.changes.conflict_kinds.python_members import MemberConflict
from codemods.changes.conflicts import Conflict, create_conflict
from codemods.changes.occurrences import Location
from codemods.refactorings.python.members.accesses import Access, AccessKind
from codemods.refactorings.python.members.member_target import MemberTarget
from codemods.rules.model import UnresolvedPolicy
from codemods.semantic.name_words import is_distinctive_name, is_generic_name
from codemods.semantic.python.classes import UNKNOWN_BASE, get_declaring_class
from codemods.semantic.python.computed_bases import ComputedBases
from codemods.semantic.python.conventions.records import is_field_parameter
from codemods.semantic.python.dynamic_access import DynamicAccess
from codemods.semantic.python.flow.references import ReferenceIndex
from codemods.semantic.python.identifier_index import IdentifierIndex
from codemods.semantic.python.libraries import find_library
from codemods.semantic.python.model import PythonModel
from codemods.semantic.python.standard_classes import find_standard_members
from codemods.semantic.python.subclasses import SubclassIndex
from codemods.semantic.python.symbols import Symbol, SymbolKind, Value, ValueKind
from codemods.syntax.python.nodes import get_string, get_unqualified_name, list_decorator_names
from codemods.syntax.python.sites import Site, find_sites

_HOOK_PREFIXES_BY_MODULE = {
    "ast": ("visit_",),
    "cmd": ("do_", "help_", "complete_"),
    "pdb": ("do_", "help_", "complete_"),
    "http": ("do_",),
    "urllib": ("http_", "https_", "ftp_", "file_", "default_open", "unknown_open"),
    "xmlrpc": ("do_",),
}
_PYTEST_HOOKS = frozenset({"setup_method", "teardown_method", "setup_class", "teardown_class", "pytestmark"})
_STREAM_METHODS = frozenset({"read", "write", "readline", "readinto"})
_STREAM_MEMBERS = _STREAM_METHODS | set(
    "read1 readlines writelines flush close closed seek tell truncate fileno isatty readable writable seekable".split()
)
_IMPORT_HOOKS = frozenset({"find_spec", "create_module", "exec_module", "invalidate_caches"})


def find_implicit_call_conflict(
    model: PythonModel, target: MemberTarget, references: Sequence[Access]
) -> Conflict | None:
    """Return a conflict if code that is not among `references` depends on the old name, or would call the new one."""
    assert target.new_name is not None
    if target.is_migrated or any(member.kind is SymbolKind.EXTERNAL for member in target.members):
        return None
    for name in (target.old_name, target.new_name):
        if _is_special_name(name) or _changes_test_collection(model, target, name):
            return create_conflict(MemberConflict.SPECIAL_NAME, name=name)
    if target.rule.unresolved is not UnresolvedPolicy.HOLD:
        return None
    if base := _find_calling_base(model, target, references):
        return create_conflict(MemberConflict.EXTERNAL_BASE, base=".".join(base.name))
    implementers = (
        class_symbol for class_symbol in target.classes if _is_protocol_member(model, class_symbol, target.old_name)
    )
    if any(_has_escaping_instance(model, class_symbol) for class_symbol in implementers):
        return create_conflict(MemberConflict.INFORMAL_PROTOCOL, name=target.old_name)
    derivations = (location for member in target.members for location in _iter_derived_names(model, member))
    generated_names = _iter_generated_names(model, target.old_name)
    location = next(chain(_iter_computed_names(model, target, references), derivations, generated_names), None)
    if location is None:
        return None
    return create_conflict(MemberConflict.COMPUTED_NAME, path=location.path, line=str(location.line))


def _iter_computed_names(model: PythonModel, target: MemberTarget, references: Sequence[Access]) -> Iterator[Location]:
    """Yield the code that may get the member's name from data, or build it from parts."""
    dynamic_access = model.database.get_model(DynamicAccess)
    lookups = dynamic_access.find_computed_lookups(target.classes, target.old_name)
    is_unreferenced = all(access.is_declaration or access.kind is AccessKind.TEXT for access in references)
    if is_unreferenced and any(map(dynamic_access.has_own_lookup, target.classes)):
        lookups += dynamic_access.may_look_up(target.classes, target.old_name)
    for lookup in lookups:
        if source := model.project.get_file(lookup.path):
            yield Location.from_offset(source, lookup.start)
    for member in sorted(target.members, key=repr):
        class_symbol = get_declaring_class(member)
        yield from _iter_slot_conversions(model, class_symbol, target.old_name)
        is_field = any(definition.annotation for _, definition in model.names.find_definitions(member))
        if is_field and is_field_parameter(model, class_symbol, target.old_name):
            yield from _iter_constructions_from_data(model, class_symbol)


def _iter_slot_conversions(model: PythonModel, class_symbol: Symbol, name: str) -> Iterator[Location]:
    """Yield the code that converts the slot `name` into other text, as `slot[1:] for slot in __slots__` does."""
    for scope in model.names.find_scopes(class_symbol):
        slot_lists = [definition.value for definition in scope.get_definitions("__slots__") if definition.value]
        if name not in (get_string(node) for slot_list in slot_lists for node in ast.walk(slot_list)):
            continue
        nodes = list(ast.walk(scope.node))
        loops = (node for node in nodes if isinstance(node, ast.For | ast.comprehension))
        variables = {ast.unparse(loop.target) for loop in loops if get_unqualified_name(loop.iter) == "__slots__"}
        for node in nodes:
            if isinstance(node, ast.Subscript | ast.Attribute) and getattr(node.value, "id", None) in variables:
                is_predicate = getattr(node, "attr", None) in ("startswith", "endswith")
                if not is_predicate:
                    yield Location.from_offset(scope.module.source, scope.module.tree.get_range(node)[0])


def _iter_constructions_from_data(model: PythonModel, record: Symbol) -> Iterator[Location]:
    """Yield each `Record(**mapping)` whose keys the calling function does not spell."""
    module = model.names.get_module(record.path)
    own_sites = [site for name in (record.name[-1], "cls") for site in find_sites(module, name)] if module else []
    unpacking_call = rb"%s\((?:[^()]|\([^()]*\))*?\*\*" % encode(record.name[-1])
    other_sites = model.database.get_model(ReferenceIndex).search_code_sites(record.name[-1], unpacking_call)
    for site in (*own_sites, *other_sites):
        call = site.find_call()
        if call is None:
            continue
        mappings = [keyword.value for keyword in call.keywords if keyword.arg is None]
        is_computed = any(model.evaluate_node(site.scope, mapping) is None for mapping in mappings)
        if is_computed and Value(record) in (model.evaluate_node(site.scope, call.func) or ()):
            yield Location.from_offset(site.module.source, site.start)


def _iter_derived_names(model: PythonModel, member: Symbol) -> Iterator[Location]:
    """Yield each `__set_name__` of the descriptor `member` that may build the name of another member of its class."""
    methods = (
        method
        for scope, definition in model.names.find_definitions(member)
        if definition.value
        for value in model.evaluate_node(scope, definition.value) or ()
        if value.symbol.kind is SymbolKind.CLASS
        for method in model.resolve_attribute(value.symbol, "__set_name__")
    )
    name = member.name[-1]
    for scope in (scope for method in methods for scope in model.names.find_scopes(method)):
        affixes = filter(None, map(get_string, ast.walk(scope.node)))
        derived_names = (derived for affix in affixes for derived in (affix + name, name + affix))
        if any(model.classes.find_member(get_declaring_class(member), derived) for derived in derived_names):
            yield Location.from_offset(scope.module.source, scope.module.tree.get_range(scope.node)[0])


def _iter_generated_names(model: PythonModel, name: str) -> Iterator[Location]:
    """Yield each f-string that appends a literal to the start of `name`, if the project runs generated code."""
    if not model.database.get_model(ReferenceIndex).search_code_sites("exec", rb"(?<![\w.])exec\("):
        return
    prefixes = (name[:index] for index, character in enumerate(name) if character == "_")
    for prefix in filter(is_distinctive_name, prefixes):
        pattern = re.compile(rb"\b%s\{[^}\n]*%s\b" % (encode(prefix), encode(name.removeprefix(prefix))))
        for source in map(model.project.get_file, model.database.get_model(IdentifierIndex).list_paths(prefix)):
            if source and (match := pattern.search(source.content)):
                yield Location.from_offset(source, match.start())


def _is_special_name(name: str) -> bool:
    is_enclosed_in_underscores = len(name) > 2 and name.startswith("_") and name.endswith("_")
    return is_enclosed_in_underscores or name in _PYTEST_HOOKS or name in _IMPORT_HOOKS or name.startswith("pytest_")


def _changes_test_collection(model: PythonModel, target: MemberTarget, name: str) -> bool:
    if not name.startswith("test") or target.old_name.startswith("test") == (target.new_name or "").startswith("test"):
        return False
    bases = (base for class_symbol in target.classes for base in model.classes.get_ancestors(class_symbol))
    return any(base.name[-1].startswith("Test") or base.name[-1].endswith("TestCase") for base in bases)


def _find_calling_base(model: PythonModel, target: MemberTarget, references: Sequence[Access]) -> Symbol | None:
    """Return an external base that declares or calls the old name or the new one."""
    subclasses = model.database.get_model(SubclassIndex)
    bases = {base for class_symbol in target.classes for base in subclasses.find_related_classes(class_symbol)}
    find_bases = model.database.get_model(ComputedBases).find_bases
    computed_bases = {base for class_symbol in bases for base in find_bases(class_symbol)}
    bases = bases.union(*map(model.classes.get_ancestors, computed_bases))
    if computed_bases and not any(UNKNOWN_BASE in find_bases(class_symbol) for class_symbol in bases):
        bases.discard(UNKNOWN_BASE)
    for base in sorted((base for base in bases if base.kind is SymbolKind.EXTERNAL), key=repr):
        standard_members = find_standard_members(base.name)
        if standard_members is None:
            if _may_dependency_call(model, base, target, references):
                return base
            continue
        names = (target.old_name,) if target.rule.merge else (target.old_name, target.new_name or "")
        prefixes = _HOOK_PREFIXES_BY_MODULE.get(base.name[0], ())
        if any(name in standard_members or name.startswith(prefixes) for name in names):
            return base
    return None


def _may_dependency_call(model: PythonModel, base: Symbol, target: MemberTarget, references: Sequence[Access]) -> bool:
    is_field = all(member.kind is SymbolKind.VARIABLE for member in target.members)
    if is_field and base.name[-1] == "BaseModel" and not target.old_name.startswith("model_"):
        # pydantic reserves that prefix, and gives no meaning to the name of any other field.
        return False
    reads = [access for access in references if access.kind is AccessKind.ATTRIBUTE and not access.is_store]
    direct_reads = [read for read in reads if all(value.kind is not ValueKind.SUPER for value in read.values or ())]
    is_public = not target.old_name.startswith("_")
    if not direct_reads and is_public and not target.old_name.startswith("test"):
        # Nothing in the project uses the member, so it exists for the base.
        return True
    if len(direct_reads) < len(reads) and len(target.members) == 1:
        return True
    scopes = (scope for member in target.members for scope in model.names.find_scopes(member))
    if len(target.members) == 1 and any("override" in list_decorator_names(scope.node) for scope in scopes):
        return True
    if library := find_library(base.name[0]):
        return library.declares_member(target.old_name) or library.declares_member(target.new_name or "")
    return is_generic_name(target.old_name)


def _is_protocol_member(model: PythonModel, class_symbol: Symbol, name: str) -> bool:
    """Return whether the standard library calls `name` on any object with the interface of `class_symbol`."""
    find_member = model.classes.find_member
    if name == "keys":
        return find_member(class_symbol, "__getitem__") is not None
    if name == "close" and (module := model.names.get_module(class_symbol.path)) and find_sites(module, "closing"):
        return True
    return name in _STREAM_MEMBERS and any(find_member(class_symbol, method) for method in _STREAM_METHODS)


def _has_escaping_instance(model: PythonModel, declaring_class: Symbol) -> bool:
    """Return whether an instance of `declaring_class` may be used other than as the receiver of an attribute."""
    references = model.database.get_model(ReferenceIndex)
    for class_symbol in (declaring_class, *model.database.get_model(SubclassIndex).find_descendants(declaring_class)):
        sites = references.find_code_sites(class_symbol.name[-1])
        if sites is None or any(map(_constructs_escaping_object, sites)):
            return True
    return False


def _constructs_escaping_object(site: Site) -> bool:
    if site.find_call() is None:
        return False
    match site.get_ancestor(2):
        case ast.Assign(targets=[ast.Name(id=variable)]) | ast.withitem(optional_vars=ast.Name(id=variable)):
            references = (
                other_site for other_site in find_sites(site.module, variable) if isinstance(other_site.node, ast.Name)
            )
            parents = (reference.get_ancestor(1) for reference in references)
            return not all(isinstance(parent, ast.Attribute | ast.Assign | ast.withitem) for parent in parents)
        case ast.Attribute():
            return False
    return True
