import compileall
import os
import signal
from unittest.mock import patch

import pytest
from hypothesis import HealthCheck, settings

from tests.support.harness import ENV, PROJECT, make_repo

settings.register_profile(
    "seeded", derandomize=True, deadline=None, database=None, suppress_health_check=list(HealthCheck)
)
settings.load_profile("seeded")

# A shell's background job ignores SIGINT, and the commands that the tests interrupt would inherit that.
signal.signal(signal.SIGINT, signal.default_int_handler)


@pytest.fixture(scope="session", autouse=True)
def isolated_environment(tmp_path_factory):
    """No test reads the user's git configuration, or writes to the user's state directory."""
    compileall.compile_dir(PROJECT / "codemods", quiet=1)
    with (
        patch.dict(ENV, XDG_STATE_HOME=str(tmp_path_factory.mktemp("state"))),
        patch.dict(os.environ, ENV, clear=True),
    ):
        yield


@pytest.fixture
def repo(tmp_path):
    """A function that commits the given files to a new repository, and returns its root."""
    return lambda files: make_repo(tmp_path / "repo", files)
