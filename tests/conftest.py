import os

import pytest
from click.testing import CliRunner

from evshell.cli.main import main

# The tests already use every core, and BLAS's own threads would only wait for one another.
os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")


@pytest.fixture(autouse=True, scope="session")
def own_state_folder(tmp_path_factory):
    """What evshell remembers between runs stays out of the user's own folder."""
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("EVSHELL_STATE", str(tmp_path_factory.mktemp("state")))
        yield


@pytest.fixture
def cli(tmp_path, monkeypatch):
    """Runs `evshell ARGS` in this process, in an empty folder of its own and in 80 columns."""
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("COLUMNS", "80")

    def run(*args, **options):
        return CliRunner().invoke(main, list(map(str, args)), catch_exceptions=False, **options)

    return run
