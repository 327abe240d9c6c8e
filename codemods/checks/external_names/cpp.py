"""The C++ names that only an external header can declare."""

import re
from collections import defaultdict
from collections.abc import Iterator, Sequence
from functools import cached_property
from itertools import chain

from codemods.base.encoding import decode, encode
from codemods.base.enums import Language, LexicalContext
from codemods.changes.occurrences import Occurrence
from codemods.checks.external_names.name_index import (
    ExternalUsage,
    Mention,
    NameIndex,
    Reference,
    is_definition,
    select_followed_by,
)
from codemods.search.scanner import SearchPattern
from codemods.semantic.cpp.include_graph import IncludeGraph
from codemods.semantic.cpp.token_pasting import TokenPasteIndex
from codemods.semantic.derived_names import is_export_header
from codemods.semantic.name_words import is_distinctive_name, split_words
from codemods.syntax.cpp.declarations import may_be_declared
from codemods.syntax.cpp.directives import INCLUDE, find_include_at
from codemods.syntax.cpp.qualified_names import read_name_ending_at
from codemods.syntax.local_variables import is_member_access
from codemods.syntax.source_file import SourceFile

_MAX_PREFIX_BYTES = 200
_TYPE_PREFIX = re.compile(
    rb"[ \t]*(?:#[ \t]*define[ \t]+|(?:\w[\w:<>,*&( \t]*)?\b(?!(?:return|co_\w+|new|delete|else|case|throw|goto|do"
    rb"|using|namespace|public|private|protected|const|typename|and|or|not|struct|enum|static|extern|inline"
    rb"|constexpr|typedef|volatile)\b)\w+(?:[>*&]* | [*&]+))"
)
"""The start of a line that is certainly a declaration of the next identifier. It saves parsing most files."""
_BODY_START = re.compile(rb"\s*(?:\{|:(?!:)|final\b)")
_ENUMERATOR_VALUE = re.compile(rb" = \w+,")
_OVERRIDE = re.compile(rb"\([^;{}]*\)[\w\s]*\b(?:override|final|\w+_OVERRIDE)\b")
_VIRTUAL_PREFIX = re.compile(rb"\bvirtual\b[^;{}]*\Z")
_CLASS_WITH_QUALIFIED_BASE = re.compile(rb"(?:class|struct) [\w ]+:\s*(?:public |virtual )*(?:::)?(\w+)::[\w:]+\s*[,{]")
_CLASS_END = re.compile(rb"^\};", re.MULTILINE)
_CALLABLE_TYPE = re.compile(rb"(?i)\(\*|func|fn|callback|handler")
_CONDITION = re.compile(rb"[ \t]*#[ \t]*(?:if|el|undef)|.*\bdefined[ \t(]*\Z")
_MACRO_CALL = re.compile(rb"\b(?!EXPECT|ASSERT|D?CHECK|REQUIRE)([A-Z][A-Z\d]+(?:_\w*)?)[ \t]*\((?:[^();{}]*,)?\s*\Z")
_OUTERMOST_NAME = re.compile(rb":*(\w+)")
_ARGUMENT_END = re.compile(rb"\s*[,)]")
_PASTE_OPERATOR = re.compile(rb"[ \t]*##")
_EXPORT_MACRO = re.compile(r"\w+_(?:EXPORTS?|DEPRECATED|NO_DEPRECATED|STATIC_DEFINE)")
"""The macros that CMake derives from the name of a target."""
_SCHEMA_SUFFIXES = (".proto", ".fbs", ".td", ".idl", ".thrift", ".capnp", ".ui", ".yaml")
_SCOPE_DEFINITIONS = (
    rb"namespace\s+(?:\w+::)*%s\b[\w:\s]*[{=]",
    rb"(?:class|struct|union|enum)\s+(?:\w+\s+)*%s\s*(?:[{;]|:[^:]|final)",
    rb"using\s+%s\s*=",
    rb"typedef[^;]*\s%s\s*;",
    rb"#\s*define\s+(?:\w+\s+)?%s\s",
    rb"(?:^|\n)(?:package|namespace)\s+(?:\w+\.)*%s[.;]",
)
"""The regexes, for a name, of the C++ and schema statements after which it can be a qualifier."""


def find_external_usages(references: Sequence[Reference], index: NameIndex) -> list[ExternalUsage]:
    """Return those of `references`, which are in C++ files, whose declaration is not in the repository."""
    finder = _ExternalNameFinder(index)
    qualified_usages = []
    references_by_name = defaultdict(list)
    for source, occurrence in references:
        if text := finder.find_externally_qualified_name(source, occurrence.start, occurrence.old):
            is_always_qualified = not finder.is_imported(text)
            qualified_usages.append(ExternalUsage(source, occurrence, text if is_always_qualified else ""))
        elif occurrence.old == "main" and source.content.endswith(b"int main(", 0, occurrence.end + 1):
            qualified_usages.append(ExternalUsage(source, occurrence, "int main"))
        else:
            references_by_name[occurrence.old].append((source, occurrence))
    # Through a namespace alias, the same text can denote the repository's own name in another file.
    qualified_usages = [
        usage._replace(qualified_text="") if usage.qualified_text in finder.own_qualified_names else usage
        for usage in qualified_usages
    ]
    usages = []
    for name, group in references_by_name.items():
        usages += finder.list_undeclared_usages(name, group) or finder.list_inherited_usages(name, group)
    scope_usages = index.exclude_stale_references(
        [usage for usage in usages if usage.qualified_text], _is_scope_definition
    )
    other_usages = index.exclude_stale_references([usage for usage in usages if not usage.qualified_text])
    return qualified_usages + scope_usages + other_usages


class _ExternalNameFinder:
    def __init__(self, index: NameIndex) -> None:
        self._index = index
        self._project = index.database.project
        self._is_external_by_namespace = {"std": True}
        self._namespaces_by_qualifier: dict[tuple[SourceFile, str], str] = {}
        self._is_imported_by_name: dict[str, bool] = {}
        self.own_qualified_names: set[str] = set()
        """The names that `find_externally_qualified_name` has found in a namespace of the repository."""

    def find_externally_qualified_name(self, source: SourceFile, start: int, name: str) -> str:
        """Return `name` with its qualifiers if the first is a namespace of a dependency, or else an empty string."""
        if not source.content.endswith(b"::", 0, start):
            return ""
        parts = read_name_ending_at(source.content, start, name).parts
        text = "::".join(parts)
        is_plain_name = len(parts) > 1 and source.content.endswith(encode(text), 0, start + len(encode(name)))
        if not is_plain_name:
            return ""
        if not self._is_external_namespace(parts[0], source, name):
            self.own_qualified_names.add(text)
            return ""
        return text if source.is_python_or_cpp_code(start) else ""

    def is_imported(self, qualified_name: str) -> bool:
        """Return whether a file that has the last component of `qualified_name` may use it without qualifiers."""
        if qualified_name not in self._is_imported_by_name:
            namespace, _, name = qualified_name.rpartition("::")
            statements = encode(f"using namespace {namespace};"), encode(f"using {qualified_name};")
            sources = {source for source, _, _ in self._index.iter_mentions(name, Language.CPP)}
            is_imported = any(statement in source.content for source in sources for statement in statements)
            self._is_imported_by_name[qualified_name] = is_imported
        return self._is_imported_by_name[qualified_name]

    def _is_external_namespace(self, name: str, source: SourceFile, member: str) -> bool:
        """Return whether the qualifier `name` of `member` in `source` denotes a namespace of a dependency."""
        if (source, name) not in self._namespaces_by_qualifier:
            self._namespaces_by_qualifier[source, name] = _resolve_namespace_alias(name, source)
        namespace = self._namespaces_by_qualifier[source, name]
        if namespace not in self._is_external_by_namespace:
            files = {mention[0] for mention in self._index.mentions[member]}
            opener = b"namespace %s {" % encode(namespace)
            # The tests are ordered by cost: the last one searches the repository.
            may_be_external = (
                namespace.islower()
                and namespace not in self._index.mentions
                and not any(opener in file.content for file in files)
                and namespace not in self._directory_names
            )
            self._is_external_by_namespace[namespace] = may_be_external and (
                self._is_included_external_alias(namespace, source)
                or (self._includes_dependency(source, files, name) and not self._is_scope_defined(namespace))
            )
        return self._is_external_by_namespace[namespace]

    def _is_included_external_alias(self, name: str, source: SourceFile) -> bool:
        """Return whether a header of `source` declares `name` as an alias for a namespace of a dependency."""
        headers = filter(None, map(self._project.get_file, self._graph.get_transitive_includes(source.path)))
        targets = {_resolve_namespace_alias(name, header) for header in headers} - {name}
        return any(target == "std" or not self._is_scope_defined(target) for target in targets)

    def _includes_dependency(self, source: SourceFile, files: set[SourceFile], qualifier: str) -> bool:
        """Return whether `source`, or one of `files` that has `qualifier`, includes a header of a dependency."""
        prefix = encode(f"{qualifier}::")
        other_files = (file for file in files if file.language is Language.CPP and prefix in file.content)
        return any(self._graph.includes_dependency(file.path) for file in chain([source], other_files))

    def _is_scope_defined(self, name: str) -> bool:
        regexes = (template % re.escape(encode(name)) for template in _SCOPE_DEFINITIONS)
        patterns = [SearchPattern(regex, first_match_only=True) for regex in regexes]
        return bool(self._project.find_matching_paths(patterns, self._project.tree.paths))

    def list_undeclared_usages(self, name: str, references: Sequence[Reference]) -> list[ExternalUsage]:
        """Return the `references` to `name` that denote nothing which the repository declares or generates."""
        mentions = list(self._index.iter_mentions(name, Language.CPP))
        scope_usages = list(_iter_scope_usages(references))
        if any(map(_is_scope_definition if scope_usages else _is_evident_declaration, mentions)):
            return []
        word = "".join(split_words(references[0][1].rule.old))
        has_library_prefix = "".join(split_words(name)).startswith(word) and self._has_external_header(word)
        if not has_library_prefix and self._may_be_declared_indirectly(name, mentions):
            return []
        candidates = scope_usages or [ExternalUsage(*reference) for reference in references]
        usages = [usage for usage in candidates if _is_code(usage.source, usage.occurrence.start)]
        if not usages or (not scope_usages and self._is_declared(name, mentions)):
            return []
        if has_library_prefix:
            return usages
        is_visible = all(
            self._can_see_external_declaration(name, path) for path in {usage.source.path for usage in usages}
        )
        return usages if is_visible and not (scope_usages and self._is_scope_defined(name)) else []

    def list_inherited_usages(self, name: str, references: Sequence[Reference]) -> list[ExternalUsage]:
        """Return the `references` that override or call a method of a dependency, though `name` has declarations."""
        methods = select_followed_by(references, b"(")
        if not methods:
            return []
        mentions = list(self._index.iter_mentions(name, Language.CPP))
        candidates = _list_rootless_overrides(methods, mentions) or _list_undeclared_calls(name, methods, mentions)
        if not candidates and len(mentions) == len(methods) and all(map(_is_evident_declaration, mentions)):
            # Nothing in the repository calls the method, so its base class may.
            candidates = [method for method in methods if self._has_external_base(*method)]
        if not candidates or self._index.is_in_data(name):
            return []
        if self._may_be_built_by_macro(name) or self._contains_paste_operand(name):
            return []
        return [
            ExternalUsage(source, occurrence)
            for source, occurrence in candidates
            if _is_code(source, occurrence.start) and self._can_see_external_declaration(name, source.path)
        ]

    def _has_external_base(self, source: SourceFile, method: Occurrence) -> bool:
        """Return whether `method` is an instance method of a class whose first base is in a dependency's namespace."""
        prefix = source.get_line_prefix(method.start, _MAX_PREFIX_BYTES)
        if not prefix[:1].isspace() or b"static" in prefix:
            return False
        content = source.content
        head_start = max(content.rfind(b"class ", 0, method.start), content.rfind(b"struct ", 0, method.start))
        head = _CLASS_WITH_QUALIFIED_BASE.match(content, head_start) if head_start >= 0 else None
        if head is None or _CLASS_END.search(content, head_start, method.start):
            return False
        is_test_fixture = head[1] == b"testing"
        return is_test_fixture or self._is_external_namespace(decode(head[1]), source, method.old)

    def _is_declared(self, name: str, mentions: Sequence[Mention]) -> bool:
        """Return whether C++ code declares or pastes `name`, or a build file, a schema or a generator has it."""
        index = self._index
        if _EXPORT_MACRO.fullmatch(name) or self._contains_paste_operand(name) or any(map(_is_declaration, mentions)):
            return True
        # A single word in another language is as likely to be the name of the library itself.
        is_specific = is_distinctive_name(name) or name.isupper()
        return is_specific and (
            index.is_in_data(name)
            or index.is_defined(name, Language.CMAKE)
            or index.is_in_string(name, Language.PYTHON)
        )

    def _may_be_declared_indirectly(self, name: str, mentions: Sequence[Mention]) -> bool:
        """Return whether a macro, CMake or the user's compiler options may declare `name`."""
        return (
            any(_CONDITION.match(source.get_line_prefix(start, _MAX_PREFIX_BYTES)) for source, start, _ in mentions)
            or self._may_be_built_by_macro(name)
            or self._index.is_in_string(name, Language.CMAKE)
        )

    def _can_see_external_declaration(self, name: str, path: str) -> bool:
        """Return whether `path` includes an external header, and no generated one that may declare `name`."""
        graph = self._graph
        if graph.may_include_generated_header(path):
            return not any(_is_generated_from(name, stem) for stem in self._generator_inputs)
        return any(
            not graph.resolve_include(included_path, decode(header))
            for included_path in graph.get_transitive_includes(path)
            for _, header in INCLUDE.findall(self._project.read_text(included_path))
        )

    def _has_external_header(self, word: str) -> bool:
        return any(word in "".join(split_words(header)) for header in self._external_headers)

    @cached_property
    def _external_headers(self) -> set[str]:
        """The headers with an old word in their first component that the repository neither has nor generates."""
        headers = set()
        for name, (source, start, _) in self._iter_cpp_mentions():
            if source.content[start - 1] in b'<"' and (include := find_include_at(source, start)):
                header = decode(include[2])
                is_own = name in self._index.path_names and self._may_be_own_header(source.path, header)
                if not (is_own or is_export_header(self._index.database, header)):
                    headers.add(header)
        return headers

    def _may_be_own_header(self, including_path: str, header: str) -> bool:
        directory, slash, _ = header.partition("/")
        stem = header.partition(".")[0]
        if slash:
            return directory in self._directory_names
        has_source = any(name.partition(".")[0] == stem for name in self._project.paths_by_basename)
        return bool(self._graph.resolve_include(including_path, header)) or (has_source and header != f"{stem}.h")

    def _contains_paste_operand(self, name: str) -> bool:
        return any(
            source.content.endswith((b"##", b"## "), 0, start) or _PASTE_OPERATOR.match(source.content, end)
            for operand in self._list_contained_names(name)
            for source, start, end in self._index.iter_mentions(operand, Language.CPP)
        )

    def _iter_receiving_macros(self, name: str) -> Iterator[bytes]:
        """Yield the macros of which `name` is a whole argument. They may declare it or paste it."""
        for source, start, end in self._index.iter_mentions(name, Language.CPP):
            is_argument = _ARGUMENT_END.match(source.content, end)
            if is_argument and (call := _MACRO_CALL.search(source.content, max(0, start - _MAX_PREFIX_BYTES), start)):
                yield call[1]

    @cached_property
    def _paste_index(self) -> TokenPasteIndex:
        return TokenPasteIndex(self._index.macros)

    def _may_be_built_by_macro(self, name: str) -> bool:
        """Return whether `name` is or contains an argument of a macro. A single word counts only if it is pasted."""
        return any(
            argument == name or is_distinctive_name(argument) or self._paste_index.find_pastes(macro)
            for argument in self._list_contained_names(name)
            for macro in self._iter_receiving_macros(argument)
        )

    def _list_contained_names(self, name: str) -> list[str]:
        """Return the matched identifiers that are a substring of `name`, the longest first."""
        return sorted((other for other in self._index.mentions if other in name), key=len, reverse=True)

    @cached_property
    def _generator_inputs(self) -> set[str]:
        """The identifiers in schemas, and those of several words in any other data file."""
        index = self._index
        return {
            name
            for name, mentions in index.mentions.items()
            if (is_distinctive_name(name) and index.is_in_data(name))
            or any(source.path.endswith(_SCHEMA_SUFFIXES) for source, _, _ in mentions)
        }

    @cached_property
    def _directory_names(self) -> set[str]:
        return {directory.rpartition("/")[2] for directory in self._project.directories}

    @property
    def _graph(self) -> IncludeGraph:
        return self._index.database.get_model(IncludeGraph)

    def _iter_cpp_mentions(self) -> Iterator[tuple[str, Mention]]:
        for name in self._index.mentions:
            yield from ((name, mention) for mention in self._index.iter_mentions(name, Language.CPP))


def _list_rootless_overrides(methods: Sequence[Reference], mentions: Sequence[Mention]) -> list[Reference]:
    """Return the overrides among `methods`, if none of `mentions` introduces a virtual method."""
    overrides = [(source, method) for source, method in methods if _OVERRIDE.match(source.content, method.end)]
    return [] if not overrides or any(map(_introduces_virtual_method, mentions)) else overrides


def _introduces_virtual_method(mention: Mention) -> bool:
    source, start, end = mention
    is_virtual = _VIRTUAL_PREFIX.search(source.content, max(0, start - _MAX_PREFIX_BYTES), start) is not None
    is_function = source.content.startswith((b"(", b" ("), end)
    return is_virtual and is_function and not _OVERRIDE.match(source.content, end)


def _list_undeclared_calls(name: str, methods: Sequence[Reference], mentions: Sequence[Mention]) -> list[Reference]:
    """Return the member calls among `methods`, if `name` is one word that the repository declares as no function."""
    if is_distinctive_name(name):
        return []
    calls = [(source, method) for source, method in methods if is_member_access(source, method.start)]
    return [] if not calls or any(map(_may_declare_callable, mentions)) else calls


def _may_declare_callable(mention: Mention) -> bool:
    source, start, end = mention
    is_function = source.content.startswith((b"(", b" ("), end)
    is_callable = is_function or bool(_CALLABLE_TYPE.search(source.get_line_prefix(start, _MAX_PREFIX_BYTES)))
    return is_callable and not is_member_access(source, start) and _is_declaration(mention)


def _resolve_namespace_alias(name: str, source: SourceFile) -> str:
    """Return the outermost namespace for which `source` declares the alias `name`, or else `name`."""
    prefix = b"namespace %s = " % encode(name)
    start = source.content.find(prefix)
    target = _OUTERMOST_NAME.match(source.content, start + len(prefix)) if start >= 0 else None
    return decode(target[1]) if target else name


def _iter_scope_usages(references: Sequence[Reference]) -> Iterator[ExternalUsage]:
    """Yield the `references` that are the first qualifier of a name, or the operand of a using-directive."""
    for source, occurrence in references:
        content, start = source.content, occurrence.start
        if content.startswith(b"::", occurrence.end) and not _has_qualifier(content, start):
            yield ExternalUsage(source, occurrence, f"{occurrence.old}::")
        elif content.endswith(b"using namespace ", 0, start):
            yield ExternalUsage(source, occurrence, f"using namespace {occurrence.old}")


def _has_qualifier(content: bytes, start: int) -> bool:
    return len(read_name_ending_at(content, start, "").parts) > 1


def _is_scope_definition(mention: Mention) -> bool:
    source, start, end = mention
    prefix = source.get_line_prefix(start, _MAX_PREFIX_BYTES)
    if re.search(rb"\b(?:class|struct|union|enum|typename|typedef|define)\b|using \Z|\} *\Z", prefix):
        return _is_code(source, start) and not source.content.startswith(b"::", end)
    return bool(re.search(rb"(?<!using )\bnamespace [\w:]*\Z", prefix)) and _is_code(source, start)


def _is_code(source: SourceFile, offset: int) -> bool:
    return not find_include_at(source, offset) and source.get_lexical_context(offset) is LexicalContext.CODE


def _is_evident_declaration(mention: Mention) -> bool:
    source, start, end = mention
    content, prefix = source.content, source.get_line_prefix(start, _MAX_PREFIX_BYTES)
    if prefix.strip() in (b"class", b"struct", b"enum", b"enum class") and _BODY_START.match(content, end):
        return True
    if not prefix.strip():
        return bool(_ENUMERATOR_VALUE.match(content, end))
    if content[start - 1] not in b" \t*&" or not _TYPE_PREFIX.fullmatch(prefix):
        return False
    is_macro = content.endswith(b"define ", 0, start)
    return is_macro or (may_be_declared(content, start, end) and not _OVERRIDE.match(content, end))


def _is_declaration(mention: Mention) -> bool:
    """Return whether `mention` introduces its name. An override only repeats the name of an inherited method."""
    source, start, end = mention
    if source.get_line_prefix(start, _MAX_PREFIX_BYTES).split()[-1:] in ([b"#cmakedefine"], [b"#cmakedefine01"]):
        return True
    return not _OVERRIDE.match(source.content, end) and is_definition(mention)


def _is_generated_from(name: str, stem: str) -> bool:
    """Return whether a generator may build `name` from `stem`, in any case style."""
    return stem.replace("_", "").lower() in name.replace("_", "").lower()
