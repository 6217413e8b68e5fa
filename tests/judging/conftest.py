import pytest

from support.court import Court


@pytest.fixture
def court(project, endpoint):
    return Court(project, endpoint)
