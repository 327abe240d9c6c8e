"""Runs the LibCST codemods of a script."""

import inspect
from collections.abc import Mapping
from contextlib import suppress
from dataclasses import replace
from functools import partial
from types import ModuleType

import libcst
from libcst.codemod import Codemod, CodemodContext, SkipFile
from libcst.helpers import ModuleNameAndPackage
from libcst.metadata import FilePathProvider, FullRepoManager, FullyQualifiedNameProvider, ProviderT

from codemods.base.recursion import raise_recursion_limit
from codemods.refactorings.scripts.transform import ScriptParseError, Transform, TransformResult
from codemods.semantic.database import SemanticDatabase
from codemods.semantic.python.module_index import is_package_initializer, split_module_path
from codemods.semantic.python.module_resolver import ModuleResolver
from codemods.syntax.source_file import SourceFile


def build_transform(script: ModuleType, database: SemanticDatabase) -> Transform | None:
    """Return a transform that runs the codemods of `script` in order of definition, or None if it defines none."""
    codemod_classes = [value for value in vars(script).values() if _is_runnable_codemod(value, script)]
    if not codemod_classes:
        return None
    # LibCST visits a long chain of binary operators recursively.
    raise_recursion_limit()
    return partial(_run_codemods, codemod_classes, database)


def _is_runnable_codemod(value: object, script: ModuleType) -> bool:
    if not (isinstance(value, type) and issubclass(value, Codemod)):
        return False
    is_base_class = inspect.isabstract(value) or bool(value.__subclasses__())
    return value.__module__ == script.__name__ and not is_base_class


def _run_codemods(
    codemod_classes: list[type[Codemod]], database: SemanticDatabase, source: SourceFile
) -> TransformResult:
    try:
        original_tree = libcst.parse_module(source.content)
    except (libcst.ParserSyntaxError, SyntaxError, UnicodeError):
        raise ScriptParseError from None
    module_name = database.get_model(ModuleResolver).get_module_name(split_module_path(source.path))
    package_name = module_name if is_package_initializer(source.path) else module_name[:-1]
    module = ModuleNameAndPackage(".".join(module_name), ".".join(package_name))
    context = CodemodContext(
        filename=source.path,
        full_module_name=module.name,
        full_package_name=module.package,
        metadata_manager=_FileMetadataManager(database.project.tree.root, source.path, module),
    )
    tree = original_tree
    for codemod_class in codemod_classes:
        with suppress(SkipFile):
            tree = codemod_class(replace(context, scratch={})).transform_module(tree)
    return TransformResult(original_tree.bytes, tree.bytes)


class _FileMetadataManager(FullRepoManager):
    """Provides the repository-wide metadata of one file. LibCST's own module names ignore source roots."""

    def __init__(self, root: str, path: str, module: ModuleNameAndPackage) -> None:
        super().__init__(root, [path], [FilePathProvider])
        self._module = module

    def get_cache_for_path(self, path: str) -> Mapping[ProviderT, object]:
        return {**super().get_cache_for_path(path), FullyQualifiedNameProvider: self._module}
