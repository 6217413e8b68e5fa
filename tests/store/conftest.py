import pytest
from passline.store.store import Store


@pytest.fixture(params=["folder", "moto", "minio"])
def store(request, tmp_path):
    if request.param == "folder":
        return Store(tmp_path / "it's a [store] é")
    return Store(request.getfixturevalue(f"{request.param}_bucket") + "/a prefix/")
