import pytest

from pykit.core.options import naming_flags


@pytest.fixture(autouse=True)
def _messages_name_flags():
    with naming_flags():
        yield
