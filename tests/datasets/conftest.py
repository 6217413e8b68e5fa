import pytest
from passline.lib.datasets.versions import attach_dataset
from passline.lib.systems.recorded import attach_recording
from passline.schemas.errors import InputError
from passline.schemas.sources import DatasetSource
from passline.schemas.systems import RecordedSystem
from passline.store.store import Store
from passline.store.workspace import Workspace


class Reader:
    """Reads a project's files as a run would, without the rest of the run."""

    def __init__(self, project):
        self.project = project
        self.store = Store(project.store)

    def source(self, name, content=None, **settings):
        if content is not None:
            self.project.write(name, content)
        return DatasetSource(path=name if "://" in name else str(self.project.folder / name), **settings)

    def version(self, name, content=None, **settings):
        with Workspace(self.store) as space:
            return attach_dataset(space, "cases", self.source(name, content, **settings))

    def cases(self, name, content=None, **settings):
        with Workspace(self.store) as space:
            attach_dataset(space, "cases", self.source(name, content, **settings))
            return space.rows("FROM cases ORDER BY case_id")

    def outputs(self, name, content=None, **settings):
        with Workspace(self.store) as space:
            attach_recording(space, RecordedSystem(type="recorded", path=self.source(name, content).path, **settings))
            return space.rows("FROM recorded ORDER BY case_id, trial")

    def refusal(self, name, content=None, reading="cases", **settings):
        with pytest.raises(InputError) as refused:
            getattr(self, reading)(name, content, **settings)
        return str(refused.value).replace(f"{self.project.folder}/", "")


@pytest.fixture
def read(project):
    return Reader(project)
