"""The files that each rule of a migration affects, so that a subset of the rules needs only a subset of the files."""

import posixpath
import re
from collections import defaultdict
from collections.abc import Container, Sequence
from typing import NamedTuple

from codemods.base.encoding import decode
from codemods.base.paths import iter_parent_directories
from codemods.changes.occurrences import get_rename_key
from codemods.changes.plan import Change, Plan
from codemods.project.project import Project
from codemods.refactorings.files.symlinks import find_listed_prefix, resolve_link_target
from codemods.rules.model import Rule, get_unqualified_name


class PlanningScope(NamedTuple):
    """What must be planned again when some rules are added to a partial migration."""

    paths: set[str]
    """The files whose changes may differ."""
    rules: set[Rule]
    """The rules that determine those changes."""
    context_paths: set[str]
    """The files whose occurrences determine the deprecation shims of `rules`."""


class RuleDependencies:
    """An index between rules and paths, built from plans that apply all rules."""

    def __init__(self, rules: Sequence[Rule], project: Project, plans: Sequence[Plan]) -> None:
        self._normalized_names = {rule: _normalize_name(rule.old, rule) for rule in rules}
        self._coupled_paths = {path for plan in plans for path in plan.coupled_paths}
        self._paths_by_rule: dict[Rule, set[str]] = defaultdict(set)
        self._rules_by_path: dict[str, set[Rule]] = defaultdict(set)
        self._moving_rules_by_prefix: dict[str, set[Rule]] = defaultdict(set)
        """The rules that move each file, or a file in each directory."""
        self._moving_rules_by_word: dict[str, set[Rule]] = defaultdict(set)
        """The rules that move a file, by a word that a reference to its old or new path contains."""
        self._context_paths_by_rule: dict[Rule, set[str]] = defaultdict(set)
        for plan in plans:
            self._index_occurrences(plan)
            self._index_shim_context(plan)
        changes = [change for plan in plans for change in plan.changes]
        self._index_symlinks(changes, project)
        self.all_paths = {path for change in changes for path in (change.path, change.new_path) if path}
        self.all_paths.update(self._rules_by_path)
        self.is_complete = all(change.primary_path in self._rules_by_path for change in changes)
        """False if the rule of a change is unknown, as for a file that a moved definition creates."""
        if self._moving_rules_by_word:
            self._index_references(project)

    def compute_scope(self, added_rules: Sequence[Rule], applied_rules: Container[Rule]) -> PlanningScope:
        """Return what `added_rules`, a subset of `applied_rules`, may affect. The index must be complete."""
        related_rules = self._find_related_rules(added_rules)
        paths = {path for rule in related_rules for path in self._paths_by_rule[rule]}
        if paths & self._coupled_paths:
            paths |= self._coupled_paths
        candidate_rules = related_rules.union(*(self._rules_by_path[path] for path in paths))
        rules = {rule for rule in candidate_rules if rule in applied_rules}
        context_paths = {path for rule in rules for path in self._context_paths_by_rule[rule]}
        return PlanningScope(paths, rules, context_paths)

    def _index_occurrences(self, plan: Plan) -> None:
        new_paths = {change.path: change.new_path for change in plan.changes}
        for source, occurrences in plan.all_occurrences:
            for rule, key in {(occurrence.rule, get_rename_key(occurrence)) for occurrence in occurrences}:
                for path in (source.path, *plan.shim_paths_by_key.get(key, ())):
                    self._add_dependency(rule, path)
                if source.is_path:
                    self._index_move(rule, source.path, new_paths.get(source.path, source.path))

    def _index_shim_context(self, plan: Plan) -> None:
        """A Python file without a shim matters only to a moved module, and to a shim in a file without the name."""
        paths_by_rename: dict[tuple[Rule, str], set[str]] = defaultdict(set)
        moving_rules = set()
        for source, occurrences in plan.all_occurrences:
            for occurrence in occurrences:
                if occurrence.rule.alias:
                    paths_by_rename[occurrence.rule, get_rename_key(occurrence)].add(source.path)
                if source.is_path:
                    moving_rules.add(occurrence.rule)
        for (rule, key), paths in paths_by_rename.items():
            shim_paths = plan.shim_paths_by_key.get(key, frozenset())
            needs_importers = rule in moving_rules or not shim_paths <= paths
            self._context_paths_by_rule[rule].update(
                path for path in paths if needs_importers or path in shim_paths or not path.endswith(".py")
            )

    def _index_move(self, rule: Rule, path: str, new_path: str) -> None:
        for word in (_get_reference_word(path), _get_reference_word(new_path)):
            self._moving_rules_by_word[word].add(rule)
        for prefix in (path, *iter_parent_directories(path)):
            self._moving_rules_by_prefix[prefix].add(rule)

    def _index_symlinks(self, changes: Sequence[Change], project: Project) -> None:
        """A symbolic link is retargeted without an occurrence, by the rules that move its target."""
        for change in changes:
            if change.is_link:
                target_path = resolve_link_target(change.path, decode(change.before), project)
                for rule in self._moving_rules_by_prefix[find_listed_prefix(target_path, project)]:
                    self._add_dependency(rule, change.path)

    def _index_references(self, project: Project) -> None:
        """A reference to a moved file may need an edit only in an intermediate state, so it may have no occurrence."""
        for path, rules in list(self._rules_by_path.items()):
            texts = [path, *(f"{rule.old} {rule.new}" for rule in rules)]
            if source := project.get_file(path):
                texts.append(decode(source.content))
            for word in self._moving_rules_by_word.keys() & set(_split_words(" ".join(texts))):
                for rule in self._moving_rules_by_word[word]:
                    self._add_dependency(rule, path)

    def _add_dependency(self, rule: Rule, path: str) -> None:
        self._paths_by_rule[rule].add(path)
        self._rules_by_path[path].add(rule)

    def _find_related_rules(self, rules: Sequence[Rule]) -> set[Rule]:
        """Return `rules`, and the rules whose names may overlap, collide or be pasted together with theirs."""
        names = [_normalize_name(name, rule) for rule in rules for name in (rule.old, rule.new or rule.old)]
        return {
            rule
            for rule, old_name in self._normalized_names.items()
            if any(name in old_name or old_name in name for name in names)
        }


def _split_words(text: str) -> list[str]:
    return re.findall(r"\w+", text.lower())


def _get_reference_word(path: str) -> str:
    """Return the first word of the basename of `path`, or of the directory for a package initializer."""
    words = _split_words(posixpath.basename(path.removesuffix("/__init__.py")))
    return words[0] if words else ""


def _normalize_name(name: str, rule: Rule) -> str:
    """Return the path or the unqualified `name` of `rule` in lower case, with an underscore around each subword."""
    if not rule.spec.is_explicit_move:
        name = get_unqualified_name(name)
    subwords = re.findall(r"[A-Z]+(?![a-z])|[A-Z]?[a-z]+|\d+", name)
    return f"_{'_'.join(subwords).lower()}_"
