"""Rewrite the imports and the dotted names of one module, which is a file or the code that a file embeds."""

from collections.abc import Sequence
from operator import attrgetter
from typing import NamedTuple

from codemods.changes.occurrences import Occurrence
from codemods.refactorings.python.import_planner import ImportPlanner
from codemods.refactorings.python.import_rewriter import ImportRewriter
from codemods.refactorings.python.module_context import ModuleContext
from codemods.refactorings.python.occurrence_recorder import OccurrenceRecorder, RuleFilter
from codemods.refactorings.python.reference_rewriter import ReferenceRewriter
from codemods.refactorings.python.references import find_reference
from codemods.refactorings.python.variable_renames import VariableRenames
from codemods.syntax.python.sites import Site, SiteRole


class ModuleResult(NamedTuple):
    occurrences: list[Occurrence]
    explained_offsets: set[int]
    """The sites that need no further classification."""


def rewrite_module(context: ModuleContext, sites: Sequence[Site], is_allowed: RuleFilter) -> ModuleResult:
    """Return the occurrences in the import statements and the dotted names that contain `sites`."""
    planner, variables = ImportPlanner(context), VariableRenames(context, is_allowed)
    recorder = OccurrenceRecorder(planner.editor, is_allowed)
    import_rewriter = ImportRewriter(context, variables, planner, recorder)
    import_sites = [site for site in sites if site.role is SiteRole.IMPORT]
    if planner.file_move:
        imports = context.module.list_imports()
    else:
        imports = list(dict.fromkeys((site.scope, site.get_import()) for site in import_sites))
    for scope, statement in imports:
        import_rewriter.rewrite_statement(scope, statement)
    explained_offsets = {site.start for site in import_sites}

    reference_rewriter = ReferenceRewriter(context, variables, planner, recorder)
    references = filter(None, (find_reference(context.renames.model, site) for site in sites))
    # `getattr(a.b, "c")` extends the reference `a.b`.
    longest_references = {reference.start: reference for reference in sorted(references, key=attrgetter("ranges"))}
    for reference in longest_references.values():
        explained_count = reference_rewriter.rewrite_reference(reference)
        explained_offsets.update(start for start, _ in reference.ranges[:explained_count])
    reference_rewriter.remove_unused_imports()
    return ModuleResult(recorder.list_occurrences(), explained_offsets)
