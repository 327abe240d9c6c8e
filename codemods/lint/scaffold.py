"""The files that `init` writes. Existing content is preserved."""

import json
import re
from collections.abc import Callable
from importlib.resources import files

from codemods.base.errors import CodemodsError
from codemods.rules.loader import RULE_FILE
from codemods.rules.schema import build_schema
from codemods.rules.toml_reader import PYPROJECT

PRE_COMMIT_CONFIG_PATH = ".pre-commit-config.yaml"
WORKFLOW_PATH = ".github/workflows/codemods.yml"
SCHEMA_PATH = ".codemods.schema.json"
_REPOS_BLOCK = re.compile(
    rb"(?m)^(?:\xef\xbb\xbf)?repos:(?P<empty_list> *\[ *\])?[ \t]*(?:#.*)?\r?\n(?P<items>(?:[ \t#-].*\n|\r?\n)*)"
)
_HOOK = b"""\
- repo: local
  hooks:
    - id: codemods-check
      name: codemods check
      entry: codemods check
      language: system
      require_serial: true
      stages: [pre-commit, pre-merge-commit, pre-push, manual]
"""


def render_scaffold_files(
    read_file: Callable[[str], bytes | None], *, pre_commit: bool, github: bool, with_schema: bool, source: str | None
) -> dict[str, bytes]:
    """Return the content of each requested file that is missing or must change, by path."""
    contents = {SCHEMA_PATH: build_schema().encode()} if with_schema else {}
    if read_file(RULE_FILE) is None and b"[tool.codemods" not in (read_file(PYPROJECT) or b""):
        schema_directive = f"#:schema ./{SCHEMA_PATH}\n".encode() if with_schema else b""
        contents[RULE_FILE] = schema_directive + _read_template("template.toml")
    if pre_commit:
        contents[PRE_COMMIT_CONFIG_PATH] = _add_hook(read_file(PRE_COMMIT_CONFIG_PATH) or b"")
    if github and read_file(WORKFLOW_PATH) is None:
        contents[WORKFLOW_PATH] = _render_workflow(source or "")
    return {path: content for path, content in contents.items() if content != read_file(path)}


def _render_workflow(source: str) -> bytes:
    if "${{" in source:
        raise CodemodsError("--source: GitHub would evaluate the ${{ }} in it. Give a plain requirement for pip.")
    if re.search(r"https?://[^/@]+@", source):
        raise CodemodsError("--source: the URL contains credentials, which would be committed. Remove them.")
    return _read_template("workflow.yml").replace(
        b'DEFAULT_SOURCE: ""', f"DEFAULT_SOURCE: {json.dumps(source)}".encode()
    )


def _read_template(name: str) -> bytes:
    return files("codemods.lint").joinpath(name).read_bytes()


def _add_hook(config: bytes) -> bytes:
    """Return `config` with the hook appended to `repos`. It is edited as text, to preserve comments and layout."""
    if re.search(rb"(?m)^[^#\n]*\bid:\s*[\"']?codemods-check", config):
        return config
    newline = b"\r\n" if b"\r\n" in config else b"\n"
    if config and not config.endswith(b"\n"):
        config += newline
    if not re.search(rb"\brepos[\"']?\s*:", config):
        config += b"repos:" + newline
    repos = _REPOS_BLOCK.search(config)
    first_item = re.search(rb"(?m)^(?P<indentation> *)(?P<marker>[^\s#])", repos["items"]) if repos else None
    if repos is None or (first_item and first_item["marker"] != b"-"):
        raise CodemodsError(
            f"{PRE_COMMIT_CONFIG_PATH}: `repos` is not a plain list. Add this entry manually:\n{_HOOK.decode()}"
        )
    indentation = first_item["indentation"] if first_item else b"  "
    hook = b"".join(indentation + line + newline for line in _HOOK.rstrip().split(b"\n"))
    # Comments at the end of the list belong to the key that follows.
    insertion_offset = repos.start("items") + len(re.sub(rb"(?m)(?:^(?:#.*|\r?)\n)+\Z", b"", repos["items"]))
    prefix = config[:insertion_offset]
    if repos["empty_list"]:
        prefix = prefix[: repos.start("empty_list")] + prefix[repos.end("empty_list") :]
    return prefix + hook + config[insertion_offset:]
