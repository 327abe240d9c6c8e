"""Which usages of a flag its settings and definitions do not reach."""

import posixpath
import re
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence

from codemods.base.encoding import decode
from codemods.project.project import Project
from codemods.semantic.build_flags.usages import FlagUsage, get_definition_site
from codemods.semantic.cpp.include_graph import IncludeGraph
from codemods.semantic.database import SemanticDatabase
from codemods.syntax.conditionals import find_enclosing_branch, is_definitely_reached, parse_conditional_tree
from codemods.syntax.cpp.directives import INCLUDE
from codemods.syntax.cpp.file_kinds import is_configure_template, is_header
from codemods.syntax.path_references import LIST_FILE
from codemods.syntax.source_file import SourceFile


def find_uninitialized_reads(reads: Iterable[FlagUsage], settings: Iterable[FlagUsage]) -> list[FlagUsage]:
    """Return the `reads` that can be executed before any of `settings`.

    A file that sets the flag on every path is assumed to be executed before all other files.
    """
    offsets_by_source = defaultdict(list)
    for setting in settings:
        offsets_by_source[setting.source].append(setting.start)
    initializing_sources = {
        source
        for source, offsets in offsets_by_source.items()
        if is_definitely_reached(source, parse_conditional_tree(source), offsets, len(source.content))
    }
    return [
        read
        for read in reads
        if initializing_sources <= {read.source} and not _is_set_in_file(read, offsets_by_source.get(read.source, []))
    ]


def find_tests_outside_build_scope(tests: Iterable[FlagUsage], definitions: Sequence[FlagUsage]) -> list[FlagUsage]:
    """Return the `tests` in sources outside the directories to which the CMake `definitions` apply."""
    compiled_tests = [
        test for test in tests if not is_header(test.source.path) and not is_configure_template(test.source.path)
    ]
    targets = {get_definition_site(usage).target for usage in definitions}
    sources = {usage.source for usage in definitions}
    if targets == {b""} and all(source.path.endswith(LIST_FILE) for source in sources):
        directories = tuple(source.path.removesuffix(LIST_FILE) for source in sources)
        return [test for test in compiled_tests if not test.source.path.startswith(directories)]
    return []


def includes_definition(database: SemanticDatabase, source: SourceFile, definitions: Iterable[FlagUsage]) -> bool:
    """Return whether `source` contains one of `definitions`, or includes a file that does, at any depth."""
    defining_paths = {usage.source.path for usage in definitions}
    visible_paths = database.get_model(IncludeGraph).get_transitive_includes(source.path)
    if not visible_paths.isdisjoint(defining_paths):
        return True
    # The build chooses the directory of a generated header, so only its basename is known.
    generated_names = {
        posixpath.basename(path).removesuffix(".in").removesuffix(".cmake")
        for path in defining_paths
        if is_configure_template(path)
    }
    if not generated_names:
        return False
    return any(
        posixpath.basename(decode(header)) in generated_names
        for visible_source in filter(None, map(database.project.get_file, visible_paths))
        for _, header in INCLUDE.findall(visible_source.content)
    )


def iter_autoconf_definitions(project: Project, name: bytes) -> Iterator[tuple[SourceFile, int]]:
    """Yield the file and the offset of each `AC_DEFINE` of `name` without its prefix.

    Some projects add a prefix to every autoconf macro in a later step, so `name` itself does not occur there.
    """
    for source in filter(None, map(project.get_file, project.paths_by_basename.get("configure.ac", ()))):
        for definition in re.finditer(rb"AC_DEFINE\(\[?(\w+_\w+)", source.content):
            if name.endswith(b"_" + definition[1]):
                yield source, definition.start()


def _is_set_in_file(read: FlagUsage, setting_offsets: Sequence[int]) -> bool:
    if not setting_offsets:
        return False
    branches = list(find_enclosing_branch(read.source, read.start).iter_ancestors())
    # A function can be called after a setting that follows its definition.
    is_in_function = any(branch.block and branch.block.is_function for branch in branches)
    end = len(read.source.content) if is_in_function else read.start
    return any(is_definitely_reached(read.source, branch, setting_offsets, end) for branch in branches)
