"""Whether a keyword, a string or a piece of text refers to one renamed member."""

import ast
import re
import sys
from functools import cached_property

from codemods.refactorings.python.members.accesses import Access, AccessKind
from codemods.refactorings.python.members.member_target import MemberTarget
from codemods.refactorings.python.members.mentions import MentionKind
from codemods.refactorings.python.name_observation import NameObservation
from codemods.refactorings.unresolved import Classification
from codemods.semantic.name_words import is_distinctive_name
from codemods.semantic.python.conventions.records import is_record_class, is_typed_dict
from codemods.semantic.python.dynamic_access import DynamicAccess
from codemods.semantic.python.dynamic_lookups import DynamicLookup, LookupKind
from codemods.semantic.python.flow.lookup_receivers import LookupReceivers
from codemods.semantic.python.flow.references import ReferenceIndex
from codemods.semantic.python.flow.types import CLIENT_TYPE, UNKNOWN_TYPE, Types
from codemods.semantic.python.flow.value_flow import ValueFlow
from codemods.semantic.python.import_graph import list_imported_names
from codemods.semantic.python.model import PythonModel
from codemods.semantic.python.standard_classes import find_standard_members
from codemods.semantic.python.subclasses import SubclassIndex
from codemods.semantic.python.symbols import Symbol, SymbolKind
from codemods.syntax.python.nodes import find_indexed_mapping
from codemods.syntax.python.sites import Site, SiteRole
from codemods.syntax.python.syntax_tree import FUNCTIONS
from codemods.syntax.source_file import SourceFile

_MAPPING_FORMAT = re.compile(rb"\.format(?:_map\(|\(\*\*)|% *(?:vars\(|[\w.]+__dict__)")
_OWN_NAMESPACE = re.compile(rb"self\.__dict__|vars\(self")
_DATA_SUFFIXES = (".json", ".jsonl", ".yaml", ".yml", ".toml", ".ini", ".cfg")


class IndirectAccesses:
    def __init__(self, model: PythonModel, target: MemberTarget) -> None:
        self._model = model
        self._target = target

    @cached_property
    def is_typed_dict_key(self) -> bool:
        """Whether the member is a key of a TypedDict."""
        return any(is_typed_dict(self._model, class_symbol) for class_symbol in self._target.classes)

    @cached_property
    def accepts_keyword(self) -> bool:
        """Whether a keyword argument may set the member without a parameter of that name."""
        return self._is_field and (self._is_reflected or bool(self._own_lookups))

    @cached_property
    def may_run_source_strings(self) -> bool:
        """Whether the project may run a string as Python, in its own process or in another."""
        references = self._model.database.get_model(ReferenceIndex)
        site_lists = [references.find_code_sites(name) for name in ("exec", "eval", "executable")]
        return any(sites is None or sites for sites in site_lists)

    def classify_keyword(self, callees: Types) -> Classification:
        """Classify a keyword argument, which no convention explains, of a call of `callees`."""
        if self.is_typed_dict_key:
            is_unpacked = any(self._has_annotated_keywords(callee.symbol) for callee in callees)
            return Classification.UNRESOLVED if is_unpacked else Classification.OTHER
        is_possible = any(
            (callee in (UNKNOWN_TYPE, CLIENT_TYPE) and self._is_reflected) or self._may_forward_keyword(callee.symbol)
            for callee in callees
        )
        return Classification.UNRESOLVED if is_possible else Classification.OTHER

    def classify_string(self, access: Access) -> Classification:
        """Classify a string that equals the member's name."""
        if self._is_registered_by_name:
            return Classification.UNRESOLVED
        if access.kind is AccessKind.KEY:
            is_reachable = (
                self._is_reflected_by_dependency or self._is_used_as_key or self._may_be_compared_with_names(access)
            )
        else:
            is_reachable = bool(self._lookups) or (self._is_reflected and self._may_name_field(access))
        return Classification.UNRESOLVED if is_reachable else Classification.OTHER

    def classify_mention(self, access: Access) -> Classification | None:
        """Classify text whose qualifier or position names a class, or that is a string in another language."""
        assert access.mention is not None
        kind, qualifier = access.mention
        is_in_own_class = kind is MentionKind.CROSS_REFERENCE or qualifier in (("self",), ("cls",))
        if is_in_own_class and access.enclosing_class and kind is not MentionKind.SOURCE_STRING:
            return Classification.TARGET if self._inherits_member(access.enclosing_class) else None
        if qualifier and (classification := self._classify_qualifier(qualifier)):
            return classification
        if self._may_be_formatted_field(access):
            return Classification.UNRESOLVED
        if kind is MentionKind.FOREIGN_STRING and not self._target.is_migrated:
            return Classification.UNRESOLVED if self._may_be_named_in_file(access.path) else None
        return None

    def classify_typed_dict_key(self, site: Site, flow: ValueFlow) -> Classification:
        """Classify a string that the project uses as data, if the member is a key of a TypedDict."""
        if mapping := find_indexed_mapping(site.nodes) or _find_matched_mapping(site):
            mappings = flow.infer_types(site.scope, mapping) - {CLIENT_TYPE}
            matches = {self._inherits_member(mapping_type.symbol) for mapping_type in mappings}
            if UNKNOWN_TYPE in mappings or len(matches) != 1:
                return Classification.UNRESOLVED
            return Classification.TARGET if matches.pop() else Classification.OTHER
        literal = site.get_ancestor(1)
        if isinstance(literal, ast.MatchMapping):
            return Classification.UNRESOLVED
        if not (isinstance(literal, ast.Dict) and site.node in literal.keys):
            return Classification.OTHER
        keys = [key.value for key in literal.keys if isinstance(key, ast.Constant)]
        find_descendants = self._model.database.get_model(SubclassIndex).find_descendants
        classes = self._target.classes.union(*map(find_descendants, self._target.classes))
        find_member = self._model.classes.find_member
        has_all_keys = any(all(find_member(class_symbol, str(key)) for key in keys) for class_symbol in classes)
        return Classification.UNRESOLVED if has_all_keys else Classification.OTHER

    def _may_be_formatted_field(self, access: Access) -> bool:
        """Return whether `access` is `{name}` or `%(name)s` in a template that the instance's dictionary may fill."""
        source = self._model.project.get_file(access.path) if access.role is SiteRole.STRING else None
        if source is None or not source.content.endswith((b"{", b"%("), 0, access.start) or self._target.is_migrated:
            return False
        return _MAPPING_FORMAT.search(source.content) is not None and self._is_used_as_key

    def _may_name_field(self, access: Access) -> bool:
        """Return whether the project, or a library that the file of `access` imports, may use the string as a field."""
        if self._is_reflected_by_dependency or self._is_used_as_key or is_distinctive_name(access.name):
            return True
        source = self._model.project.get_file(access.path)
        if source is None or self._model.database.get_model(DynamicAccess).reflects_records:
            return True
        imported_names = list_imported_names(source.content) - sys.stdlib_module_names - {"pytest"}
        return not all(map(self._model.names.modules.is_module, ((name,) for name in imported_names)))

    def _may_be_compared_with_names(self, access: Access) -> bool:
        """Return whether the file of a data string enumerates or looks up the attributes of the member's class."""
        source = self._model.project.get_file(access.path)
        if not (source and self._mentions_class(source)):
            return False
        is_in_own_class = access.enclosing_class is not None and self._inherits_member(access.enclosing_class)
        # Pickling and copying methods filter the instance's dictionary by name.
        if is_in_own_class and self._is_field and _OWN_NAMESPACE.search(source.content):
            return True
        return any(lookup.path == access.path or lookup.kind is LookupKind.ENUMERATION for lookup in self._own_lookups)

    def _mentions_class(self, source: SourceFile) -> bool:
        list_names = self._model.database.get_model(SubclassIndex).list_candidate_names
        return any(name in source.content for class_symbol in self._target.classes for name in list_names(class_symbol))

    def _classify_qualifier(self, qualifier: tuple[str, ...]) -> Classification | None:
        containers = self._model.resolve_qualified_name(qualifier)
        if any(container.kind in (SymbolKind.CLASS, SymbolKind.MODULE) for container in containers):
            return Classification.TARGET if any(map(self._inherits_member, containers)) else Classification.OTHER
        if not qualifier[-1].lstrip("_")[:1].isupper():
            return None
        subclasses = self._model.database.get_model(SubclassIndex)
        has_class = any(
            class_symbol.name[-1] == qualifier[-1] or subclasses.has_descendant_named(class_symbol, qualifier[-1])
            for class_symbol in self._target.classes
        )
        is_foreign = (
            len(qualifier) > 1 and qualifier[0].islower() and qualifier[0] not in self._target.rule.old.split(".")
        )
        return Classification.TARGET if has_class and not is_foreign else None

    def _may_be_named_in_file(self, path: str) -> bool:
        source = self._model.project.get_file(path)
        if path.endswith(_DATA_SUFFIXES) and self._is_used_as_key:
            return True
        uses_python_api = source is not None and any(marker in source.content for marker in (b"PyObject", b".attr("))
        if not is_distinctive_name(self._target.old_name):
            return uses_python_api and bool(source and f'attr("{self._target.old_name}")'.encode() in source.content)
        return uses_python_api or self._is_reflected or bool(self._own_lookups)

    def _inherits_member(self, class_symbol: Symbol) -> bool:
        return not self._target.classes.isdisjoint(self._model.classes.get_ancestors(class_symbol))

    def _has_annotated_keywords(self, callee: Symbol) -> bool:
        """Return whether `callee` declares `**kwargs: Unpack[Owner]`."""
        scopes = self._model.find_callee_scopes(callee)
        parameters = filter(None, (scope.node.args.kwarg for scope in scopes if isinstance(scope.node, FUNCTIONS)))
        annotations = [ast.unparse(parameter.annotation) for parameter in parameters if parameter.annotation]
        return any(
            class_symbol.name[-1] in annotation for annotation in annotations for class_symbol in self._target.classes
        )

    def _may_forward_keyword(self, callee: Symbol) -> bool:
        if callee.kind is SymbolKind.EXTERNAL:
            return callee.name[-1] in ("dict", "partial")
        if callee.kind is SymbolKind.CLASS and not self._inherits_member(callee):
            return False
        return not self._model.declares_local_name(callee, self._target.old_name)

    @cached_property
    def _is_registered_by_name(self) -> bool:
        """Whether a decorator of the method may use its `__name__` as a key."""
        observation = self._model.database.get_model(NameObservation)
        return any(observation.is_registered_by_decorator(member) for member in self._target.members)

    @cached_property
    def _is_field(self) -> bool:
        return any(member.kind is SymbolKind.VARIABLE for member in self._target.members)

    @cached_property
    def _is_reflected(self) -> bool:
        """Whether a library reads the names of the class's fields: a dataclass, an enumeration, a model."""
        bases = {
            base for class_symbol in self._target.classes for base in self._model.classes.get_ancestors(class_symbol)
        }
        is_class_variable = any(
            member.kind is SymbolKind.VARIABLE and self._model.names.find_definitions(member)
            for member in self._target.members
        )
        return is_class_variable and any(
            is_record_class(self._model, base)
            or (base.kind is SymbolKind.EXTERNAL and (base.name[0] == "enum" or not find_standard_members(base.name)))
            for base in bases
        )

    @cached_property
    def _is_reflected_by_dependency(self) -> bool:
        """Whether the class has a base, such as a model, that may convert its fields to and from mappings."""
        return self._is_reflected and any(
            find_standard_members(base.name) is None for base in self._target.external_bases
        )

    @cached_property
    def _is_used_as_key(self) -> bool:
        if not self._is_field:
            return False
        database, class_symbols = self._model.database, self._target.classes
        if database.get_model(DynamicAccess).may_use_keys(class_symbols):
            return True
        return database.get_model(LookupReceivers).is_enumerated(class_symbols)

    @cached_property
    def _lookups(self) -> list[DynamicLookup]:
        dynamic_access = self._model.database.get_model(DynamicAccess)
        receivers, class_symbols = self._model.database.get_model(LookupReceivers), self._target.classes
        return dynamic_access.may_look_up(
            class_symbols, self._target.old_name, lambda lookup: receivers.may_reach(lookup, class_symbols)
        )

    @cached_property
    def _own_lookups(self) -> list[DynamicLookup]:
        """The lookups whose receiver is known to be one of the member's classes."""
        return [lookup for lookup in self._lookups if lookup.receivers and lookup.kind is not LookupKind.FALLBACK]


def _find_matched_mapping(site: Site) -> ast.expr | None:
    """Return the subject of the `match` statement if `site` is a key of one of its top-level mapping patterns."""
    match site.nodes[-4:]:
        case [ast.Match(subject=subject), ast.match_case(), ast.MatchMapping(), _]:
            return subject
    return None
