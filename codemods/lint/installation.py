"""The pip requirement with which CI can install this copy of codemods."""

import json
from importlib.metadata import PackageNotFoundError, distribution
from urllib.parse import urlsplit
from urllib.request import url2pathname

from codemods.base.errors import CodemodsError
from codemods.git.process import GitProcess


def find_installed_source() -> str | None:
    """Return a `git+https` requirement for the installed distribution, or None if its repository is unknown."""
    try:
        direct_url = distribution("codemods").read_text("direct_url.json")
    except PackageNotFoundError:
        return None
    return parse_direct_url(direct_url) if direct_url else None


def parse_direct_url(direct_url: str) -> str | None:
    """Return the requirement for the content of a `direct_url.json` (PEP 610), without credentials or local paths."""
    origin = json.loads(direct_url)
    url = urlsplit(origin["url"])
    if origin.get("vcs_info", {}).get("vcs") == "git":
        return _format_requirement(origin["url"], origin["vcs_info"]["commit_id"], origin.get("subdirectory", ""))
    if url.scheme == "file" and "dir_info" in origin:
        return _find_clone_source(url2pathname(url.path))
    return None


def _find_clone_source(directory: str) -> str | None:
    """Return the requirement for the newest commit of the clone at `directory` that its remote also has."""

    def run_git(*arguments: str) -> str:
        return GitProcess(directory, *arguments).read_text()

    try:
        # An untracked directory inside another project's work tree is not available from that project's remote.
        run_git("ls-files", "--error-unmatch", "pyproject.toml")
        commit_id = run_git("merge-base", "HEAD", "@{upstream}")
        return _format_requirement(run_git("ls-remote", "--get-url"), commit_id, run_git("rev-parse", "--show-prefix"))
    except (OSError, CodemodsError):
        return None


def _format_requirement(repository_url: str, commit_id: str, subdirectory: str) -> str | None:
    url = urlsplit(repository_url)
    if url.scheme != "https":
        return None
    requirement = f"git+https://{url.netloc.rpartition('@')[2]}{url.path}@{commit_id}"
    return f"{requirement}#subdirectory={subdirectory.rstrip('/')}" if subdirectory else requirement
