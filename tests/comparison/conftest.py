import pytest

from support.scripted import Scripted


@pytest.fixture
def scripted(tmp_path, endpoint):
    return Scripted(tmp_path, endpoint)
