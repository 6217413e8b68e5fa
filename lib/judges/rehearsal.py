"""Refusing a judge that could not be asked, before the answers that it is to judge are paid for."""

from tempfile import TemporaryDirectory

from ...schemas.systems import RecordedSystem
from ...store.store import Store
from ...store.workspace import Workspace
from ..systems.conversations import Conversations
from ..systems.recorded import attach_recording
from ..systems.secrets import Secrets
from .judge import Judge

_CASE = {
    "id": "example",
    "question": "The prompt.",
    "context": [{"id": "source", "text": "A source."}],
}


def rehearse(judge: Judge) -> None:
    settings, place = judge.system.settings, judge.system.place
    if isinstance(settings, RecordedSystem):
        with TemporaryDirectory() as nowhere, Workspace(Store(nowhere)) as space:
            attach_recording(space, settings)
    else:
        answers = dict.fromkeys(("answer_a", "answer_b") if judge.form.pairwise else ("answer",), "An answer.")
        case = _CASE | {"vars": {"question": "A question?", "instructions": "The rubric.", **answers}}
        Conversations(settings, Secrets(settings, place), place, judge.system.layout).rehearse(case)
