"""References to renamed C++ symbols outside C++ code: in comments, strings and other languages."""

import re

from codemods.base.encoding import decode, encode
from codemods.base.enums import Language, LexicalContext
from codemods.base.name_parts import has_suffix
from codemods.changes.occurrences import Occurrence
from codemods.changes.skip_reasons import SkipReason
from codemods.refactorings.cpp.classifier import UsageClassifier
from codemods.refactorings.cpp.matches import Match
from codemods.refactorings.cpp.occurrence_builder import create_occurrence, rewrite_reference
from codemods.refactorings.cpp.rename_map import CppRenameMap, Rename
from codemods.refactorings.mention_edits import build_mention_edit
from codemods.semantic.cmake.model import CMakeModel
from codemods.semantic.cpp.symbols import GLOBAL_NAMESPACE
from codemods.semantic.name_words import is_distinctive_name
from codemods.syntax.cmake.declarations import TARGET_KINDS, DeclarationKind
from codemods.syntax.cpp.declarations import NAMED_BLOCK_KINDS
from codemods.syntax.cpp.nodes import Node, NodeKind
from codemods.syntax.cpp.qualified_names import WrittenName
from codemods.syntax.reference_roles import is_documentation_file
from codemods.syntax.source_file import SourceFile

_CLOSING_COMMENT = re.compile(rb"[\s;}]*+(?://|/\*)[ \t]*+(?:(?i:end|of|namespace|class|struct|enum) ++)*+[\w:]*+")
_NAMESPACE_HEAD_SUFFIX = re.compile(rb"(?:::\w+)* *\{")
_EMBEDDED_CPP = re.compile(rb"#\s*include|\bmain\(")
# A path, a file name, an option or a variable is named by something other than the symbol.
_FOREIGN_PREFIXES = (b"/", b"-", b"$", b"{", b"::")
_FOREIGN_SUFFIX = re.compile(rb"/|-\w|\.(?:h|hpp|cc|cpp|cu|py|md|txt|json|ya?ml|cmake|proto)\b")
_TARGET_NAME = re.compile(rb"\w++(?:::[\w-]++)++(?![(<])")
_TARGET_CONTEXT = re.compile(rb"(?:\$<TARGET_\w+:|(?i:link_libraries|add_library|add_dependencies)\s*\([^()`]*)\Z")
_MAX_TARGET_CONTEXT_BYTES = 300


class DocReferenceRewriter:
    def __init__(self, source: SourceFile, renames: CppRenameMap) -> None:
        self._source = source
        self._renames = renames
        self._model = renames.model

    def rewrite_mention(self, name: WrittenName, start: int, end: int) -> Occurrence | None:
        """Return the occurrence of `name`, whose last part is from `start` to `end` in text that is not C++ code."""
        source = self._source
        if closed_blocks := self._list_closed_blocks(start):
            return self._rewrite_closing_comment(closed_blocks, name, start, end)
        is_using_directive = source.content.endswith(b"using namespace ", 0, name.start)
        if source.content.endswith(b"namespace ", 0, name.start) and not is_using_directive:
            rename = self._resolve_generated_namespace(name, end)
            return create_occurrence(rename, start, end) if rename else None
        is_scope = is_using_directive or source.content.startswith(b"::", end)
        if not is_scope and len(name.parts) == 1:
            return self._rewrite_prose(name.parts[0], start, end)
        is_target = self._is_cmake_target(start) or self._is_mentioned_cmake_target(name)
        match = None if is_target else self._resolve_qualified(name, start, is_scope)
        return rewrite_reference(source, self._renames, match, name, end, is_code=False) if match else None

    def _list_closed_blocks(self, start: int) -> list[Node]:
        """Return the named blocks that end before `start`, if that is in a comment like `}  // namespace a`."""
        source = self._source
        if source.language is not Language.CPP:
            return []
        code = source.masked_code
        line_start = source.get_line_range(start)[0]
        braces_start = line_start + len(code[line_start:start].rstrip(b" \t;}"))
        if not _CLOSING_COMMENT.fullmatch(source.content, braces_start, start):
            return []
        offsets = (offset for offset in range(braces_start, start) if code[offset] == ord("}"))
        nodes = (self._model.trees.find_node(source, offset) for offset in offsets)
        return [node for node in nodes if node.kind in NAMED_BLOCK_KINDS]

    def _rewrite_closing_comment(
        self, blocks: list[Node], name: WrittenName, start: int, end: int
    ) -> Occurrence | None:
        for block in blocks:
            head = block.parent.find_child(NodeKind.NAME) if block.parent else None
            declarations = map(self._model.declarations.create_declaration, head.children if head else ())
            names = [declaration.qualified_name for declaration in declarations if declaration]
            # A qualifier in the comment may name an enclosing namespace.
            if self._source.content.startswith(b"::", end) and names:
                names += (names[0][:length] for length in range(1, len(names[0])))
            rename = self._renames.find_first_rename(
                full_name for full_name in names if full_name[-1:] == name.parts[-1:]
            )
            if rename and rename.renames_definition and rename.is_in_place:
                return create_occurrence(rename, start, end)
        return None

    def _is_cmake_target(self, start: int) -> bool:
        """Return whether `a::b` at `start` is in CMake code, where it names a target, and not in embedded C++."""
        source = self._source
        if source.language is not Language.CMAKE or source.get_lexical_context(start) is LexicalContext.COMMENTS:
            return False
        string = source.find_non_code_range(start)
        return string is None or not _EMBEDDED_CPP.search(source.content, string[0], start)

    def _is_mentioned_cmake_target(self, name: WrittenName) -> bool:
        """Return whether `name`, in a template, a document or a CMake comment, is part of a target's name."""
        source = self._source
        written_name = _TARGET_NAME.match(source.content, name.start)
        if source.language is Language.CPP or written_name is None:
            return False
        if _TARGET_CONTEXT.search(source.content, max(0, name.start - _MAX_TARGET_CONTEXT_BYTES), name.start):
            return True
        model, target_name = self._renames.database.get_model(CMakeModel), decode(written_name[0])
        namespace, _, unqualified_name = target_name.rpartition("::")
        is_exported = model.find_declarations(f"{namespace}::", [DeclarationKind.EXPORT_NAMESPACE]) and (
            model.find_declarations(unqualified_name, TARGET_KINDS)
        )
        is_target = bool(is_exported or model.find_declarations(target_name, TARGET_KINDS))
        # If a C++ symbol has the same name, only the context can identify the target.
        return is_target and not any(
            declaration.qualified_name == tuple(target_name.split("::"))
            for declaration in self._model.index.list_declarations(unqualified_name)
        )

    def _resolve_qualified(self, name: WrittenName, start: int, is_scope: bool) -> Match | None:
        if self._source.language is Language.CPP:
            model, node = self._model, self._model.trees.find_node(self._source, start)
            query = model.lookup.create_query(name.parts[-1], node, start, types_only=is_scope)
            if name.is_qualified:
                scope = model.type_resolver.resolve_parts(
                    name.parts[:-1], node, start, GLOBAL_NAMESPACE if name.is_global else None
                )
                resolution = model.lookup.lookup_qualified(scope, query)
            else:
                resolution = model.lookup.lookup_unqualified(query, node, start)
            if resolution.declarations:
                return UsageClassifier(self._renames).find_rename(resolution.declarations[0])
            if rename := self._renames.find_first_rename(resolution.candidate_names):
                return Match(rename)
        rename = self._resolve_by_suffix(name)
        return Match(rename) if rename else None

    def _resolve_by_suffix(self, name: WrittenName) -> Rename | None:
        """Return the rename of the only symbol whose name ends with `name`, for text that has no scope."""
        parts = name.parts
        if parts in self._renames.by_old_name or name.is_global:
            return self._renames.by_old_name.get(parts)
        names = {(*scope, parts[-1]) for scope in self._model.index.get_table(parts[-1]).by_scope}
        names.update(rename.old for rename in self._renames.by_unqualified_name[parts[-1]])
        matching_names = [full_name for full_name in names if has_suffix(full_name, parts)]
        return self._renames.by_old_name.get(matching_names[0]) if len(matching_names) == 1 else None

    def _resolve_generated_namespace(self, name: WrittenName, end: int) -> Rename | None:
        """Return the rename for `namespace a {` or its closing comment, in a generator's string or in a document."""
        content = self._source.content
        is_closing_comment = content.endswith((b"// namespace ", b"//namespace ", b"/* namespace "), 0, name.start)
        if not (is_closing_comment or _NAMESPACE_HEAD_SUFFIX.match(content, end)):
            return None
        for rename in self._renames.by_unqualified_name[name.parts[-1]]:
            outer_scope = rename.old[: -len(name.parts)]
            if not (rename.renames_definition and rename.is_in_place and outer_scope + name.parts == rename.old):
                continue
            if all(re.search(rb"namespace %s\b" % encode(part), content) for part in outer_scope):
                return rename
        return None

    def _rewrite_prose(self, name: str, start: int, end: int) -> Occurrence | None:
        """Return the edit of a distinctive name that has one meaning. Any other mention is listed for review."""
        source, renames = self._source, self._renames
        rename = renames.by_unqualified_name[name][0]
        is_prose = is_documentation_file(source) or source.language is Language.CPP
        if not (is_prose and rename.renames_definition and rename.new[-1] != name):
            return None
        has_one_meaning = all(
            renames.new_by_old_name.get(declaration.qualified_name, ())[-1:] == rename.new[-1:]
            for declaration in self._model.index.list_declarations(name)
        )
        is_foreign = source.content.endswith(_FOREIGN_PREFIXES, 0, start) or _FOREIGN_SUFFIX.match(source.content, end)
        # A string may be a key or a format, which other programs read.
        is_string = source.get_lexical_context(start) is LexicalContext.STRINGS
        if has_one_meaning and is_distinctive_name(name) and not (is_foreign or is_string):
            return build_mention_edit(source, start, end, rename.rule, rename.new[-1])._replace(
                conflict=rename.conflict
            )
        return Occurrence(start, end, rename.rule, rename.rule.old, rename.rule.new, skip_reason=SkipReason.MENTION)
