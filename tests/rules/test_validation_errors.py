"""A validation error names the file, the rule and a fix."""

import pytest

import codemods

INVALID_RULE_FILES = {
    "integer value": ("[names]\na = 1", ["[names] a", "quotes"]),
    "unquoted new name": ("[names]\na = b", ["line 2", "quotes"]),
    "misspelt table": ('[name]\na = "b"', ["`names`"]),
    "rule outside a table": ('a = "b"', ["outside any table"]),
    "array of tables": ('[[names]]\na = "b"', ["must be a table"]),
    "unquoted dotted name": ('[names]\na.b = "c"', ["[names] a", "quotes"]),
    "space in a name": ('[names]\n"a b" = "c"', ["[text]"]),
    "empty new name": ('[names]\na = ""', ["not one identifier"]),
    "new name equals old name": ('[names]\na = "a"', ["keep"]),
    "empty option table": ("[names]\na = {}", ["to =", "why ="]),
    "option of another kind": ('[names]\na = { to = "b", camel = "B" }', ["only for [words]"]),
    "string instead of a list": ('[names]\na = { to = "b", in = "code" }', ["list of strings"]),
    "unknown language": ('[names]\na = { to = "b", languages = ["c++"] }', ["cpp"]),
    "pattern with a dot prefix": ('exclude = ["./gen"]\n[names]\na = "b"', ["gitignore"]),
    "reversed character range": ('exclude = ["[z-a]"]\n[names]\na = "b"', ["[z-a]", "not a valid gitignore"]),
    "unclosed bracket": ('include = ["a["]\n[names]\na = "b"', ["not a valid gitignore"]),
    "regex matches empty text": ("[regex]\n'a*' = 'b'", ["empty text"]),
    "unknown group": ("[regex]\n'(a)' = '\\2'", ["replacement"]),
    "backspace in a regex": ('[regex]\n"\\bab" = "c"', ["single quotes"]),
    "empty old name": ('[text]\n"" = "b"', ["empty"]),
    "CR line endings": ('[names]\ra = "b"', ["CR alone"]),
    "no-break space": ('[names]\na =\xa0"b"', ["line 2", "\\xa0"]),
    "no rules": ("# nothing", ["no rules"]),
    "name exceeds the limit in bytes": (f'[text]\n"{"é" * 501}" = "b"', ["1,000 bytes"]),
    "kept text exceeds the limit": (f'keep = ["{"a" * 1001}"]\n[names]\na = "b"', ["1,000 bytes"]),
    "parameter on one side": ('[symbols]\n"m.f(a)" = "m.g"', ["`m.g` names no parameter"]),
    "parameters of two functions": ('[symbols]\n"m.f(a)" = "m.g(b)"', ["different functions", "m.f(b)"]),
    "C++ parameter": ('[symbols]\n"n::f(a)" = "n::f(b)"', ["Python function"]),
    "function without a module": ('[symbols]\n"f(a)" = "f(b)"', ["`f`", "module"]),
    "two parameters": ('[symbols]\n"m.f(a, b)" = "m.f(c, d)"', ["`(a, b)`", "one identifier"]),
    "keyword as a parameter": ('[symbols]\n"m.f(a)" = "m.f(lambda)"', ["`lambda_`"]),
    "misspelt policy": ('[symbols]\n"m.a" = { to = "m.b", unresolved = "renam" }', ["`rename`"]),
    "boolean policy": ('[symbols]\n"m.a" = { to = "m.b", unresolved = true }', ['"hold"']),
    "punctuation in camel": ('[words]\na = { to = "b", camel = "B!" }', ["`B!`"]),
}


@pytest.mark.parametrize(("text", "expected_fragments"), INVALID_RULE_FILES.values(), ids=INVALID_RULE_FILES)
def test_invalid_rule_file(text, expected_fragments, tmp_path):
    (tmp_path / "codemods.toml").write_text(text)
    with pytest.raises(codemods.CodemodsError) as raised:
        codemods.check(tmp_path)
    assert [part for part in ["codemods.toml", *expected_fragments] if part not in str(raised.value)] == []


def test_name_at_the_limit_is_accepted():
    assert codemods.rule("text", "é" * 500, "b").old == "é" * 500


def test_unknown_pack_suggests_a_similar_name(tmp_path):
    with pytest.raises(codemods.CodemodsError, match="mkldnn-to-onednn"):
        codemods.check(tmp_path, "mkldnn-onednn")


def test_contradictory_rules_name_both_files(tmp_path):
    (tmp_path / "one.toml").write_text('[names]\na = "b"')
    (tmp_path / "two.toml").write_text('[names]\na = "c"')
    with pytest.raises(codemods.CodemodsError, match=r"two\.toml.*one\.toml"):
        codemods.check(tmp_path, ["one.toml", "two.toml"])
