"""The JSON Schema of rule files, for editors. It derives from the tables that the parser reads."""

import json

from codemods.rules.kinds import RULE_KIND_SPECS, RuleKind
from codemods.rules.options import OPTIONS, SETTINGS, SUFFICIENT_OPTION_NAMES, Option, OptionType

Schema = dict[str, object]


def build_schema() -> str:
    """Return the schema as JSON text."""
    settings = {name: _build_option_schema(option) for name, option in SETTINGS.items()}
    tables = {kind.value: _build_table_schema(kind) for kind in RuleKind}
    document = {
        "$schema": "http://json-schema.org/draft-07/schema#",
        "title": "codemods rule file",
        "type": "object",
        "additionalProperties": False,
        "properties": settings | tables,
    }
    return json.dumps(document, indent=2) + "\n"


def _build_table_schema(kind: RuleKind) -> Schema:
    value_type = ["string", "boolean"] if RULE_KIND_SPECS[kind].accepts_boolean else "string"
    properties = {name: _build_option_schema(option) for name, option in OPTIONS.items() if kind in option.kinds}
    properties["to"]["type"] = value_type
    options_schema = {
        "type": "object",
        "additionalProperties": False,
        "properties": properties,
        "anyOf": [{"required": [name]} for name in SUFFICIENT_OPTION_NAMES],
    }
    return {
        "description": RULE_KIND_SPECS[kind].description,
        "type": "object",
        "additionalProperties": {"anyOf": [{"type": value_type}, options_schema]},
    }


def _build_option_schema(option: Option) -> Schema:
    schema: Schema = {"description": option.description}
    match option.type:
        case OptionType.STRING:
            return schema | {"type": "string"}
        case OptionType.BOOLEAN:
            return schema | {"type": "boolean"}
        case OptionType.CHOICE:
            return schema | {"enum": sorted(option.choices)}
        case OptionType.STRING_LIST:
            return schema | {"type": "array", "items": {"type": "string", "minLength": 1}}
        case OptionType.STRING_TABLE:
            return schema | {"type": "object", "additionalProperties": {"type": "string", "minLength": 1}}
        case OptionType.PATTERN_LIST:
            pattern_schema = {"description": "A gitignore pattern.", "type": "string", "minLength": 1}
            return schema | {"type": "array", "items": pattern_schema}
        case OptionType.CHOICE_LIST:
            return schema | {"type": "array", "items": {"enum": sorted(option.choices)}, "minItems": 1}
