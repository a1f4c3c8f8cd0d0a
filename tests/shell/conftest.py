import pytest


@pytest.fixture
def shell(cli):
    return lambda kb, *lines: cli(*([kb] if kb else []), input="\n".join(lines) + "\n")
