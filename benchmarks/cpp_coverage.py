"""Measure the share of a repository's C, C++ and CUDA files that parse with nothing skipped.

    python benchmarks/cpp_coverage.py TREE [--list]

Each file is parsed by itself, with all its function bodies and `#if` branches. Macro definitions are not parsed.
"""

import argparse
from pathlib import Path

from codemods.base.enums import Language
from codemods.base.errors import CodemodsError
from codemods.project.project import Project
from codemods.syntax.cpp.nodes import NodeKind
from codemods.syntax.cpp.syntax_tree import get_syntax_tree
from codemods.syntax.source_file import SourceFile
from codemods.workspace.working_tree import WorkingTree


def is_fully_parsed(source: SourceFile) -> bool:
    """Return whether the braces of `source` are balanced, and the parser skips no token."""
    try:
        tree = get_syntax_tree(source)
        return tree.is_balanced and all(node.kind is not NodeKind.ERROR for node in tree.iter_nodes())
    except CodemodsError:
        return False


def main() -> None:
    """Print the count and the share of fully parsed files."""
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("tree", type=Path)
    parser.add_argument("--list", action="store_true", help="print each file that is not fully parsed")
    arguments = parser.parse_args()
    project = Project(WorkingTree(arguments.tree), frozenset())
    paths = project.list_paths_by_language(Language.CPP)
    if not paths:
        parser.error(f"{arguments.tree} has no C++ file")
    failed_paths = [path for path in paths if not is_fully_parsed(SourceFile(path, project.read_text(path)))]
    if arguments.list:
        print(*failed_paths, sep="\n")
    parsed_count = len(paths) - len(failed_paths)
    print(f"{parsed_count:,} of {len(paths):,} files ({parsed_count / len(paths):.1%}) parse with nothing skipped.")


if __name__ == "__main__":
    main()
