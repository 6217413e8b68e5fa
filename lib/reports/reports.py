"""The files that a comparison is published as."""

from ...schemas.results import Comparison
from ...store.store import Store
from ...store.workspace import Workspace
from ..redaction.redactor import Redactor
from .junit import render_junit
from .markdown import render_markdown
from .outline import Diagnosis, diagnosis_of, outline_of
from .page import render_page
from .records import Records


def render_reports(store: Store, comparison: Comparison, redactor: Redactor | None = None) -> dict[str, str]:
    """The text of each report, by its file name. The same comparison always gives the same text."""
    with Workspace(store) as space:
        records = Records(space, comparison, redactor)
        outline = outline_of(records)
        return {
            "comparison.json": comparison.model_dump_json(indent=2) + "\n",
            "report.md": render_markdown(outline),
            "junit.xml": render_junit(records, outline),
            "report.html": render_page(records, outline),
        }


def diagnose(store: Store, comparison: Comparison) -> Diagnosis | None:
    """Where the candidate's broken cases first went wrong, as the reports tell it."""
    with Workspace(store) as space:
        return diagnosis_of(Records(space, comparison))
