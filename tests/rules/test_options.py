"""The parser, the JSON Schema and the manual agree with the tables of options and kinds."""

import json

import jsonschema
import pytest

import codemods
from codemods.base.enums import Language, LexicalContext
from codemods.rules.kinds import RULE_KIND_SPECS, RuleKind
from codemods.rules.model import Rule
from codemods.rules.options import OPTIONS, OptionType
from codemods.rules.parser import parse_document
from codemods.rules.schema import build_schema
from tests.support.harness import PROJECT

TYPE_NAMES = {
    OptionType.STRING: "string",
    OptionType.BOOLEAN: "boolean",
    OptionType.STRING_LIST: "list of strings",
    OptionType.STRING_TABLE: "table of strings",
    OptionType.PATTERN_LIST: "list of gitignore patterns",
    OptionType.CHOICE: "one of",
    OptionType.CHOICE_LIST: "list of",
}
SAMPLE_VALUES = ["fresh", "skip", True, 1, [], ["code"], ["cpp"], [""]]


def format_table(header, rows):
    return "".join(f"| {' | '.join(cells)} |\n" for cells in (header, ["---"] * len(header), *rows))


def format_option_row(option):
    value = " ".join([TYPE_NAMES[option.type], ", ".join(f"`{choice}`" for choice in option.choices)]).strip()
    tables = "all" if option.kinds == tuple(RuleKind) else ", ".join(f"`[{kind}]`" for kind in option.kinds)
    if option.is_setting:
        tables += "; top level"
    return f"`{option.name}`", value, tables, option.description


REFERENCE_TABLES = {
    "kinds": format_table(("table", "key"), [(f"`[{kind}]`", RULE_KIND_SPECS[kind].description) for kind in RuleKind]),
    "options": format_table(("option", "value", "tables", "meaning"), map(format_option_row, OPTIONS.values())),
}


@pytest.mark.parametrize("expected_table", REFERENCE_TABLES.values(), ids=REFERENCE_TABLES)
def test_manual_contains_the_reference_table(expected_table):
    if f"\n\n{expected_table}\n" not in (PROJECT / "docs/rules.md").read_text(encoding="utf-8"):
        pytest.fail(f"docs/rules.md must contain this table:\n\n{expected_table}", pytrace=False)


def test_each_option_has_one_rule_field():
    fields_without_option = ["kind", "old", "source_name", "script", "build_directory", "own_settings"]
    assert sorted([*fields_without_option, *(option.field for option in OPTIONS.values())]) == sorted(Rule._fields)


def test_choices_are_stored_as_enums():
    rule = codemods.rule("names", "a", "b", in_=["code"], languages=["cpp"])
    [context], [language] = rule.contexts, rule.languages
    assert context is LexicalContext.CODE
    assert language is Language.CPP


def test_rule_options_extend_the_settings_of_their_file():
    table = {"a": {"to": "b", "keep": ["own"], "include": ["/src/"], "exclude": []}, "c": "d"}
    extended, plain = parse_document({"keep": ["shared"], "include": ["*.py"], "names": table}, "codemods.toml")
    assert (extended.keep, extended.includes, extended.excludes) == (("shared", "own"), (("*.py",), ("/src/",)), ())
    assert (plain.keep, plain.includes) == (("shared",), (("*.py",),))


@pytest.mark.parametrize("kind", ["names", "words", "text", "regex", "unknown"])
def test_schema_and_parser_accept_the_same_documents(kind):
    validator = jsonschema.Draft7Validator(json.loads(build_schema()))
    assignments = [{key: value} for key in (*OPTIONS, "unknown") for value in SAMPLE_VALUES]
    rule_values = [*SAMPLE_VALUES, {}, *({"to": "fresh"} | assignment for assignment in assignments)]
    for document in [*({kind: {"old": value}} for value in rule_values), *assignments]:
        try:
            parse_document(document, "codemods.toml")
        except codemods.CodemodsError:
            assert not validator.is_valid(document), document
        else:
            assert validator.is_valid(document), document
