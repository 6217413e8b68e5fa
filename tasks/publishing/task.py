"""The Prefect tasks of this step."""

from pathlib import Path

from ...lib.redaction.redactor import Redactor
from ...lib.reports.redacting import redacted_comparison
from ...lib.reports.reports import render_reports
from ...schemas.errors import InputError, PasslineError
from ...schemas.privacy import Redaction
from ...schemas.results import Comparison
from ...store.comparisons import mark_compared, report_key, stored_time
from ...store.store import Store
from ..step import step

_REPORTS = "comparison.json", "report.md", "report.html", "junit.xml"


def prepare_out(out: str | Path | None, files: tuple[str, ...] = _REPORTS) -> str | None:
    """Make the folder for `--out` now, so that a bad one is refused before any call."""
    if out is None:
        return None
    try:
        Path(out).mkdir(parents=True, exist_ok=True)
        # A run that then stops must not leave an earlier verdict there for CI to pick up.
        for name in files:
            Path(out, name).unlink(missing_ok=True)
    except OSError as error:
        raise InputError(f"--out {out} cannot be used as a folder: {error.strerror}") from error
    return str(Path(out).absolute())


@step
def publish(store: Store, comparison: Comparison, out: str | None, redact: Redaction | None = None) -> Comparison:
    """Write the reports, then the marker that makes the comparison exist."""
    if redactor := redact and Redactor(redact):
        comparison = redacted_comparison(comparison, redactor)
    comparison.created_at = stored_time(store, comparison) or comparison.created_at
    comparison.report = store.url(report_key(comparison, "report.html"))
    reports = render_reports(store, comparison, redactor)
    for name, text in reports.items():
        store.publish(report_key(comparison, name), text)
    mark_compared(store, comparison)
    copy_out(reports, out)
    return comparison


def copy_out(reports: dict[str, str], out: str | None) -> None:
    if out:
        try:
            for name, text in reports.items():
                Path(out, name).write_text(text, "utf-8")
        except OSError as error:
            raise PasslineError(f"The reports are in the store, but not in {out}: {error.strerror}") from error
