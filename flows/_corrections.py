"""Taking reviewers' corrected labels into a suite's dataset."""

from pathlib import Path

from ..lib.datasets.deriving import replace_cases
from ..lib.datasets.editing import edit_file
from ..lib.datasets.names import list_versions, record_push
from ..lib.datasets.relabelling import agreed_corrections, apply
from ..lib.datasets.versions import store_dataset
from ..lib.readers.documents import parse_json
from ..lib.suites.loading import load_suite
from ..schemas.reviews import Corrections
from ..schemas.tables.datasets import CASES
from ..store.reviews import read_reviews
from ..store.store import Store
from ..store.workspace import Workspace

NOT_FOLLOWED = (
    "Its dataset is a fixed version, or a file that could not be edited exactly: one that is not JSONL, YAML or CSV, "
    "is read-only, or has mapped columns, a title row or labels that cases share."
)


def apply_corrections(suite: str | Path, *, store: str | Path | None = None) -> Corrections:
    """Those that reviewers agree on, of cases that are still as the reviewers saw them."""
    settings, opened = load_suite(suite).suite, Store(store)
    source = settings.dataset
    base = store_dataset(opened, source)
    with Workspace(opened) as space:
        reviews = read_reviews(space, suite=settings.name)
        agreed = agreed_corrections(reviews.values())
        space.attach("cases", CASES, dataset_version=base)
        hashes = [content_hash for _, content_hash in agreed]
        cases = space.rows("FROM cases WHERE content_hash IN (SELECT unnest($hashes::TEXT[]))", hashes=hashes)
    standing = [(case, text) for case in cases if (text := agreed[case["case_id"], case["content_hash"]])]
    result = Corrections(
        suite=settings.name, corrected=len(standing), disputed=len(cases) - len(standing), dataset_version=base
    )
    if not standing:
        return result
    corrected = [apply(case, text) for case, text in standing]
    version = result.dataset_version = replace_cases(opened, base, corrected, f"{base} with corrected labels")
    changes = {case["case_id"]: parse_json(text, "a correction") for case, text in standing}
    reviewed = (
        run_id for (run_id, id), own in reviews.items() if id in changes and any(each.correction for each in own)
    )
    result.run_ids = sorted(set(reviewed), reverse=True)
    if not source.stored and edit_file(opened, source, changes, version):
        result.file = source.path
        return result
    name, _, tag = (source.stored or f"{settings.name}@").rpartition("@")
    follows = any(tag in row["tags"] for row in list_versions(opened, name))
    record_push(opened, name, version, [tag] if follows else [])
    result.use = None if follows else f"{name}@{version}"
    return result
