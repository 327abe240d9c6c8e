"""The keys and values of the TOML and INI files that configure Python tools, with their offsets."""

import posixpath
import re
from bisect import bisect_right
from collections.abc import Iterator
from enum import Enum, auto
from typing import NamedTuple

from codemods.base.encoding import decode
from codemods.syntax.source_file import SourceFile, cache_per_file

_TOML_FILES = ("pyproject.toml", "ruff.toml", ".ruff.toml", "tox.toml", "hatch.toml", "pytest.toml", "ty.toml")
_INI_FILES = (
    *("setup.cfg", "tox.ini", "mypy.ini", ".mypy.ini", "pytest.ini", ".coveragerc", ".flake8", ".isort.cfg"),
    *(".importlinter", ".pylintrc", "pylintrc"),
)
_TOML_TOKEN = rb'''#[^\n]*|"""(?s:\\.|.)*?"""|\'\'\'(?s:.)*?\'\'\'|"(?:\\.|[^"\\\n])*"|'[^'\n]*'|[\w-]+|[][{}=,\n]'''
_INI_ENTRY = rb"(?m)^\[([^]\n]+)\]|^([^\s#;=:][^=:\n]*?)[ \t]*[=:]([^\n]*(?:\n(?:[ \t#][^\n]*|\r?(?=\n)))*)"

# These patterns match the end of a dotted key, in lower case and with `-` for `_`.
_PATH_KEY = r"""(?x)(?:^|\.)(?:
    hatch\..*(?:packages|include|exclude|artifacts|sources) | wheel\.packages(?:\.\w+)? | package-dir(?:\.[^.]*)?
    | files | testpaths | norecursedirs | pythonpath | mypy-path | src | src-paths | where | path | paths | omit
    | only-include | source-includes? | includes | extend-(?:include|exclude) | (?:run|report)\.(?:source|include)
    | (?:ruff|mypy|flake8|black|pyright|sdist|poetry|lint|src)\.(?:include|exclude) | ^(?:include|exclude)
    | paths\.source | package-dir | module-root | python-source
)$"""
_MODULE_KEY = r"""(?x)(?:^|\.)(?:
    flit\.module\.name | flit\.metadata\.module | module-name | modules? | packages? | py-modules | namespace-packages
    | find\.(?:include|exclude) | known-(?:first-party|local-folder) | source-pkgs | root-packages? | import-names
    | application-import-names | (?:source|forbidden)-modules | layers | containers | plugins | attr | version
    | (?:scripts|gui-scripts|entry-points|plugins)\..+
)$"""
_DISTRIBUTION_KEY = r"(?:deps|dependencies|requires)$"
_PACKAGE_DATA_TABLE = r"(?:^|\.)(?:exclude-)?package-data$"
_PATH_KEYED_TABLE = r"(?:per-file-ignores|force-include|hatch\..*\.sources)$"
_MODULE_KEYED_TABLE = r"(?:package-data|package-dir|wheel\.packages)$"

_COMMAND_FILES = (".sh", ".yml", ".yaml", ".toml", ".ini", ".cfg", ".mk", "Makefile", "justfile")
_TOOL_COMMAND = (
    rb"(?<![\w-])(?:mypy|ruff|flake8|black|isort|pylint|pyright|pytest|py\.test|bandit|pyflakes|pycodestyle|pydocstyle)"
    rb"(?: +[-\w./={}$:,]+)* +\Z"
)
_MODULE_OPTION = rb"(?:\s-[pm]|--(?:package|module|pyargs|verifytypes|cov|source))[ =]+\Z"
_MANIFEST_DIRECTORY = rb"\s*(?:graft|prune|recursive-include|recursive-exclude)\s+\Z"
_MAX_COMMAND_BYTES = 300


class SettingRole(Enum):
    """What a word in a setting denotes."""

    MODULE = auto()
    PATH = auto()
    DISTRIBUTION = auto()
    PACKAGE_DATA = auto()
    """A path from the package that the key names."""


class Setting(NamedTuple):
    """One key or string value. A TOML array has one for each element; an INI value is a single one."""

    key: tuple[str, ...]
    """With the table or section."""
    start: int
    end: int
    """The range of the text, without quotes."""
    is_key: bool = False

    @property
    def dotted_key(self) -> str:
        """`key` in lower case, with `-` for `_`."""
        return ".".join(self.key).lower().replace("_", "-")


@cache_per_file
def list_settings(source: SourceFile) -> list[Setting]:
    """Return the settings of `source` in order, or none if it does not configure Python tools."""
    basename = posixpath.basename(source.path)
    if basename in _TOML_FILES:
        return list(_TomlScanner().iter_settings(source.content))
    return list(_iter_ini_settings(source.content)) if basename in _INI_FILES else []


def find_setting(source: SourceFile, offset: int) -> Setting | None:
    """Return the setting whose text contains `offset`."""
    settings = list_settings(source)
    index = bisect_right(settings, offset, key=lambda setting: setting.start) - 1
    return settings[index] if index >= 0 and offset < settings[index].end else None


def find_setting_role(source: SourceFile, offset: int) -> SettingRole | None:
    """Return the role of the word that starts at `offset` in a setting, a manifest or the arguments of a tool."""
    is_manifest = source.path.endswith("MANIFEST.in")
    setting = find_setting(source, offset)
    if not (setting or is_manifest or source.path.endswith(_COMMAND_FILES)):
        return None
    line = source.content[max(source.get_line_range(offset)[0], offset - _MAX_COMMAND_BYTES) : offset]
    if is_manifest:
        return SettingRole.PATH if re.match(_MANIFEST_DIRECTORY, line) else None
    if re.search(rb"#|\binstall\b|\bdeps\b|\bname:", line):
        return None
    if re.search(_TOOL_COMMAND, line):
        return SettingRole.MODULE if re.search(_MODULE_OPTION, line) else SettingRole.PATH
    if setting and re.search(_MODULE_OPTION, line):
        return SettingRole.MODULE
    return _classify_setting(setting) if setting else None


def _classify_setting(setting: Setting) -> SettingRole | None:
    key, table = setting.dotted_key, setting._replace(key=setting.key[:-1]).dotted_key
    if setting.is_key:
        if re.search(_PATH_KEYED_TABLE, table):
            return SettingRole.PATH
        return SettingRole.MODULE if re.search(_MODULE_KEYED_TABLE, table) or key == "mypy-" else None
    if re.search(_PACKAGE_DATA_TABLE, table):
        return SettingRole.PACKAGE_DATA
    if re.search(_DISTRIBUTION_KEY, key):
        return SettingRole.DISTRIBUTION
    if key == "tool.poetry.packages.include":
        return SettingRole.MODULE
    if re.search(_PATH_KEY, key):
        return SettingRole.PATH
    return SettingRole.MODULE if re.search(_MODULE_KEY, key) else None


def _iter_ini_settings(content: bytes) -> Iterator[Setting]:
    section: tuple[str, ...] = ()
    for entry in re.finditer(_INI_ENTRY, content):
        if entry[1] is None:
            key = (*section, decode(entry[2]))
            yield Setting(key, *entry.span(2), is_key=True)
            yield Setting(key, *entry.span(3))
            continue
        section = tuple(re.split(r"[.:]", decode(entry[1])))
        if entry[1].startswith(b"mypy-"):
            yield Setting(("mypy-",), entry.start(1) + len(b"mypy-"), entry.end(1), is_key=True)


class _TomlScanner:
    """`tomllib` reports no offsets."""

    def __init__(self) -> None:
        self._table: tuple[str, ...] = ()
        self._key: tuple[str, ...] = ()
        self._containers: list[tuple[bytes, tuple[str, ...]]] = []
        """The opening bracket and the key of each enclosing array and inline table."""
        self._expects_key = True

    def iter_settings(self, content: bytes) -> Iterator[Setting]:
        for token in re.finditer(_TOML_TOKEN, content):
            text = token[0]
            if text in b"[]{}=,\n":
                self._consume_punctuation(text)
            elif not text.startswith(b"#"):
                quote_length = (len(text) - len(text.strip(text[:1]))) // 2 if text[:1] in b"\"'" else 0
                start, end = token.start() + quote_length, token.end() - quote_length
                if self._expects_key:
                    self._key += (decode(content[start:end]),)
                yield Setting(self._key, start, end, self._expects_key)

    def _consume_punctuation(self, text: bytes) -> None:
        is_header = self._expects_key and not self._containers
        if text == b"=":
            self._expects_key = False
        elif text == b"\n":
            if not self._containers:
                self._key, self._expects_key = self._table, True
        elif is_header:
            self._table = self._key = () if text == b"[" else self._key
        elif text in b"[{":
            self._containers.append((text, self._key))
            self._expects_key = text == b"{"
        elif self._containers:
            bracket, self._key = self._containers[-1] if text == b"," else self._containers.pop()
            self._expects_key = text == b"," and bracket == b"{"
