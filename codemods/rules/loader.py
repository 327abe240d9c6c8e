"""Load rules from files, from packs, or from the root of the repository."""

import os
from collections.abc import Callable, Iterable

from codemods.base.errors import CodemodsError, format_suggestion
from codemods.base.limits import MAX_RULES
from codemods.rules.kinds import RuleKind
from codemods.rules.model import Rule, RuleSet
from codemods.rules.parser import parse_document, parse_rule
from codemods.rules.toml_reader import PYPROJECT, parse_rule_toml

RULE_FILE = "codemods.toml"
BASELINE_FILE = ".codemods-baseline"
_PACK_DIRECTORY = os.path.join(os.path.dirname(os.path.dirname(__file__)), "packs")

RuleSource = str | os.PathLike[str] | Rule


class MissingRuleFileError(CodemodsError):
    """No rules were given, and the repository root has none."""


def rule(kind: str, old: str, to: str | bool | None = None, **options: object) -> Rule:
    """Return a rule that is validated like an entry of a rule file. The option `in` is the keyword `in_`."""
    table = {name.rstrip("_"): value for name, value in options.items()}
    if to is not None:
        table["to"] = to
    return parse_rule(kind, old, table)


def load_rules(
    sources: Iterable[RuleSource],
    root: str,
    start: str,
    read_at_root: Callable[[str], bytes | None],
    *,
    allow_scripts: bool,
    allow_template: bool = False,
) -> RuleSet:
    """Return the rules of `sources`, whose paths are relative to `start`, or those at `root` if there is no source.

    With `allow_template`, the repository's rule file may have only empty tables, as `init` writes it.
    """
    rules: list[Rule] = []
    config_paths = {os.path.join(root, name) for name in (RULE_FILE, BASELINE_FILE)}
    config_paths |= {os.path.realpath(path) for path in config_paths if os.path.islink(path)}
    for source in sources:
        if isinstance(source, Rule):
            rules += _resolve_script_paths([source], start)
        else:
            source_name = os.fspath(source)
            path = _find_rule_file(source_name, start)
            rules += _resolve_script_paths(_load_rule_file(path, source_name), os.path.dirname(path))
            config_paths.add(os.path.realpath(path))
    if not rules:
        rules = _resolve_script_paths(_load_root_rules(read_at_root, allow_template=allow_template), root)
    rules = list(dict.fromkeys(rules))
    _validate_rule_set(rules)
    for script_rule in (rule for rule in rules if rule.script):
        _validate_script(script_rule, allow_scripts=allow_scripts)
        config_paths.add(script_rule.script)
    prefix = os.path.join(root, "")
    return RuleSet(tuple(rules), frozenset(path.removeprefix(prefix).replace(os.sep, "/") for path in config_paths))


def list_packs() -> dict[str, str]:
    """Return the path of each rule file that ships with codemods, by pack name."""
    return {
        file_name.removesuffix(".toml"): os.path.join(_PACK_DIRECTORY, file_name)
        for file_name in sorted(os.listdir(_PACK_DIRECTORY))
        if file_name.endswith(".toml")
    }


def read_pack_description(path: str) -> str:
    """Return the comment on the first line of the pack at `path`."""
    with open(path, encoding="utf-8") as file:
        return file.readline().removeprefix("#").strip()


def _find_rule_file(source_name: str, start: str) -> str:
    """Return the path of the file `source_name`, relative to `start`, or else of the pack with that name."""
    path = os.path.join(start, source_name)
    if os.path.exists(path) and not os.path.isdir(path):
        return path
    packs = list_packs()
    if source_name in packs:
        return packs[source_name]
    if os.path.isdir(path):
        raise CodemodsError(f"{source_name}: cannot read the rule file: it is a directory.")
    raise CodemodsError(
        f"{source_name}: no such rule file or pack. For a pack: {format_suggestion(source_name, packs)}"
    )


def _load_rule_file(path: str, source_name: str) -> list[Rule]:
    try:
        with open(path, "rb") as file:
            content = file.read()
    except OSError as error:
        raise CodemodsError(f"{source_name}: cannot read the rule file: {error.strerror}.") from None
    rules = parse_document(parse_rule_toml(content, source_name), source_name)
    if not rules:
        raise _build_empty_file_error(source_name)
    return rules


def _load_root_rules(read_at_root: Callable[[str], bytes | None], *, allow_template: bool) -> list[Rule]:
    for file_name in (RULE_FILE, PYPROJECT):
        content = read_at_root(file_name)
        if content is None:
            continue
        document = parse_rule_toml(content, file_name)
        if file_name == PYPROJECT and not document:
            continue
        rules = parse_document(document, file_name)
        has_rule_table = any(kind in document for kind in RuleKind)
        if rules or (allow_template and has_rule_table):
            return rules
        raise _build_empty_file_error(file_name)
    raise MissingRuleFileError(
        f"no rules: the root has no {RULE_FILE}, and no [tool.codemods] in {PYPROJECT}. "
        "Run `codemods init`, or pass -r FILE or --name OLD NEW."
    )


def _build_empty_file_error(source_name: str) -> CodemodsError:
    return CodemodsError(f'{source_name}: no rules. Add a table such as [names], with old = "new" below it.')


def _resolve_script_paths(rules: list[Rule], directory: str) -> list[Rule]:
    """Return `rules`, in which each script has its absolute path. Rules give it relative to `directory`."""
    script_kind = RuleKind.SCRIPTS
    return [
        rule._replace(script=os.path.realpath(os.path.join(directory, rule.new or "")))
        if rule.kind is script_kind
        else rule
        for rule in rules
    ]


def _validate_script(script_rule: Rule, *, allow_scripts: bool) -> None:
    """Raise if the rule's script may not run or does not exist."""
    location = f"{script_rule.source_name}: {script_rule.label}"
    if not allow_scripts:
        raise CodemodsError(f"{location}: this would run {script_rule.new}. If you trust it, pass --allow-scripts.")
    if not os.path.isfile(script_rule.script):
        raise CodemodsError(f"{location}: {script_rule.new}: no such file. Give its path from the rule file.")


def _validate_rule_set(rules: list[Rule]) -> None:
    """Raise if there are too many rules, or two rules give the same occurrences different new names."""
    if len(rules) > MAX_RULES:
        raise CodemodsError(f"the rule count, {len(rules):,}, exceeds the limit of {MAX_RULES:,}. Apply them in parts.")
    first_rule_by_target: dict[object, Rule] = {}
    for rule in rules:
        target = (rule.kind, rule.old, rule.includes, rule.excludes, rule.contexts, rule.languages)
        first_rule = first_rule_by_target.setdefault(target, rule)
        if first_rule.new != rule.new:
            raise CodemodsError(
                f"{rule.source_name}: {rule.label}: it becomes `{rule.new}` here, "
                f"but `{first_rule.new}` in {first_rule.source_name}. Remove one of the two rules."
            )
