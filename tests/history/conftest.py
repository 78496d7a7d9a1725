import pytest
from click.testing import CliRunner

from rsalab.cli import main


@pytest.fixture(scope="session")
def call():
    return lambda *words: CliRunner().invoke(main, list(map(str, words)), catch_exceptions=False)
