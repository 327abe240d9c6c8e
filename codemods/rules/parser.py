"""Convert a TOML document to validated rules. Each error names the file, the rule and a fix."""

from collections.abc import Mapping
from enum import StrEnum
from typing import Any

from codemods.base.enums import Language
from codemods.base.errors import CodemodsError, format_suggestion
from codemods.rules.kinds import RULE_KIND_SPECS, RuleKind
from codemods.rules.model import COMMAND_LINE_SOURCE, Rule
from codemods.rules.options import OPTIONS, SETTINGS, SUFFICIENT_OPTION_NAMES, Option, OptionType
from codemods.rules.serializer import format_toml_value
from codemods.rules.validators import RETIRED_VALUES, RuleValidationError, validate_any_rule, validate_single_language

RuleFields = Mapping[str, Any]
"""Keyword arguments of `Rule`."""


def parse_document(document: Mapping[str, Any], source_name: str) -> list[Rule]:
    """Return the rules of `document`, in order of precedence. `source_name` names it in error messages."""
    try:
        file_fields = {"source_name": source_name} | _parse_settings(document)
    except RuleValidationError as error:
        raise CodemodsError(f"{source_name}: {error}") from None
    return [
        _parse_entry(kind, old, value, file_fields)
        for kind in RuleKind
        for old, value in document.get(kind, {}).items()
    ]


def parse_rule(kind: str, old: str, options: Mapping[str, object]) -> Rule:
    """Return the rule that `old = options` defines in the table `kind`, outside any rule file."""
    if kind not in RULE_KIND_SPECS:
        raise CodemodsError(f"`{kind}` is not a kind of rule. {format_suggestion(kind, RuleKind)}")
    return _parse_entry(RuleKind(kind), old, options, {"source_name": COMMAND_LINE_SOURCE})


def _parse_settings(document: Mapping[str, Any]) -> dict[str, Any]:
    """Return the fields that the top-level settings define. Raise if another key is not a table of rules."""
    fields = {}
    for key, value in document.items():
        if setting := SETTINGS.get(key):
            fields[setting.field] = _parse_option_value(setting, value, {})
        elif key in RULE_KIND_SPECS:
            if not isinstance(value, dict):
                raise RuleValidationError(
                    f'`{key}` must be a table: write [{key}] on a line, then old = "new" below it.'
                )
        elif isinstance(value, str):
            raise RuleValidationError(f"`{key}` is outside any table. Put it under a header such as [names].")
        else:
            suggestion = format_suggestion(key, (*RuleKind, *SETTINGS))
            raise RuleValidationError(f"`{key}` is not a table or a setting. {suggestion}")
    return fields


def _parse_entry(kind: RuleKind, key: str, value: object, file_fields: RuleFields) -> Rule:
    """Return the rule `key = value` of the table `kind`, in a file whose settings are `file_fields`."""
    spec = RULE_KIND_SPECS[kind]
    old, fields = key, file_fields
    new: str | None
    if spec.accepts_boolean:
        value = _convert_boolean_to_text(value)
    try:
        if isinstance(value, str):
            new = value
        else:
            fields = _parse_options(kind, key, value, file_fields)
            new = fields.pop("new", None)
        if spec.normalize:
            old, new = spec.normalize(old, new)
        validate_any_rule(old, new)
        if spec.validate:
            spec.validate(old, new)
        if spec.accepts_boolean and new in RETIRED_VALUES and fields.get("alias"):
            raise RuleValidationError("a retired flag has no new name for `alias` to refer to. Remove `alias`.")
        if spec.has_single_language:
            validate_single_language(fields.get("languages", ()))
    except RuleValidationError as error:
        raise CodemodsError(f"{file_fields['source_name']}: [{kind}] {key}: {error}") from None
    return Rule(kind, old, new, **fields)


def _convert_boolean_to_text(value: object) -> object:
    """Return `value`, the value of a rule, with "true" or "false" for a boolean that is the value or its `to`."""
    if isinstance(value, dict) and isinstance(value.get("to"), bool):
        return value | {"to": format_toml_value(value["to"])}
    return format_toml_value(value) if isinstance(value, bool) else value


def _parse_options(kind: RuleKind, old: str, table: object, file_fields: RuleFields) -> dict[str, Any]:
    """Return `file_fields`, updated with the options in `table`, the value of the rule for `old`."""
    if not isinstance(table, dict):
        if old in SETTINGS and isinstance(table, list):
            raise RuleValidationError(f"`{old}` is a top-level setting. Move it above the first table.")
        raise RuleValidationError('the value must be the new name in quotes, or a table such as { to = "new" }.')
    fields = dict(file_fields)
    for name, value in table.items():
        option = OPTIONS.get(name)
        if option is None:
            message = f"`{name}` is not an option. {format_suggestion(name, OPTIONS)}"
            if len(table) == 1:
                # TOML reads an unquoted `a.b = "c"` as `a = { b = "c" }`.
                message += f' If `{old}.{name}` begins a dotted name, put the whole name in "quotes".'
            raise RuleValidationError(message)
        if kind not in option.kinds:
            raise RuleValidationError(f"`{name}` is only for [{'], ['.join(option.kinds)}]. Remove it.")
        if option.field == "languages" and RULE_KIND_SPECS[kind].has_single_language:
            option = option._replace(choices=tuple(choice for choice in option.choices if choice is not Language.OTHER))
        fields[option.field] = _parse_option_value(option, value, file_fields)
    if table.keys().isdisjoint(SUFFICIENT_OPTION_NAMES):
        raise RuleValidationError('give `to = "new"` to rename it, or `why = "reason"` to ban it.')
    fields["own_settings"] = tuple((name, tuple(table[name])) for name in SETTINGS if table.get(name))
    return fields


def _parse_option_value(option: Option, value: Any, file_fields: RuleFields) -> object:
    """Return the value of the option's field. A list extends the same setting in `file_fields`."""
    _validate_type(option, value)
    if option.validate:
        option.validate(value)
    file_value = file_fields.get(option.field, ())
    match option.type:
        case OptionType.STRING | OptionType.BOOLEAN:
            return value
        case OptionType.CHOICE:
            return _parse_choice(option, value)
        case OptionType.STRING_LIST:
            return (*file_value, *value)
        case OptionType.STRING_TABLE:
            return tuple(value.items())
        case OptionType.PATTERN_LIST:
            return (*file_value, tuple(value)) if value else file_value
        case OptionType.CHOICE_LIST:
            return _parse_choices(option, value)


def _validate_type(option: Option, value: object) -> None:
    if option.type is OptionType.STRING:
        if not isinstance(value, str):
            raise RuleValidationError(f'`{option.name}` must be a string, such as "a".')
    elif option.type is OptionType.CHOICE:
        if not isinstance(value, str):
            raise RuleValidationError(f'`{option.name}` must be a string, such as "{option.choices[0]}".')
    elif option.type is OptionType.BOOLEAN:
        if not isinstance(value, bool):
            raise RuleValidationError(f"`{option.name}` must be true or false.")
    elif option.type is OptionType.STRING_TABLE:
        _validate_string_table(option, value)
    elif not isinstance(value, list):
        raise RuleValidationError(f'`{option.name}` must be a list of strings, such as ["a", "b"].')
    elif not all(isinstance(item, str) and item for item in value):
        raise RuleValidationError(f"each item of `{option.name}` must be a string that is not empty.")


def _validate_string_table(option: Option, value: object) -> None:
    if not (isinstance(value, dict) and all(isinstance(item, str) and item for item in value.values())):
        raise RuleValidationError(f'`{option.name}` must be a table of strings, such as {{ NAME = "a" }}.')


def _parse_choice(option: Option, value: str) -> StrEnum:
    if value not in option.choices:
        raise RuleValidationError(f"`{option.name}` cannot be `{value}`. {format_suggestion(value, option.choices)}")
    return next(choice for choice in option.choices if choice == value)


def _parse_choices(option: Option, items: list[str]) -> frozenset[StrEnum]:
    if not items:
        raise RuleValidationError(f"`{option.name}` is empty, so the rule would match nothing. Remove it, or fill it.")
    for item in items:
        if item not in option.choices:
            suggestion = format_suggestion(item, option.choices)
            raise RuleValidationError(f"`{option.name}` cannot contain `{item}`. {suggestion}")
    return frozenset(choice for choice in option.choices if choice in items)
