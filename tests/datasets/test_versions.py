import gzip
import random

import boto3
import pytest
from aiohttp import web
from passline.lib.datasets.canonical import stored_case
from passline.lib.datasets.versions import store_dataset

from support.formats import WRITERS, as_csv, grid, workbook

CASES = [
    {
        "id": "007",
        "question": 'Wie lange, "genau"?\n退款 {{name}}',
        "context": [{"id": "p1", "text": "14 days; {# note"}],
        "expected": {"days": 14, "abstain": False},
        "answers": ["14 days", "two weeks, roughly"],
        "relevant_ids": {"p1": 2, "p2": 0},
        "required_facts": [["14 days", "two weeks"]],
        "forbidden_claims": [["30 days"]],
        "allowed_ids": ["p1", "p2"],
        "policy_version": "1.10",
        "language": "no",
        "critical": True,
    },
    {"id": "b", "messages": [{"role": "user", "content": "Hi"}], "relevant_ids": {"p3": 1}, "vars": {"tier": "gold"}},
    {"id": "c", "question": "N/A", "behavior": "abstain", "split": "dev", "tags": ["x", "y"], "allowed_ids": []},
]


@pytest.fixture
def clean(read):
    return read.version("clean.jsonl", CASES)


def test_a_version_never_changes_between_releases(clean):
    assert clean == "93ea3ad81c57cc9d"


@pytest.mark.parametrize("ending", WRITERS)
def test_every_format_and_order_gives_the_same_version(read, clean, ending):
    assert read.version(f"cases.{ending}", WRITERS[ending](CASES[::-1])) == clean


@pytest.mark.parametrize("ending", ["jsonl", "json", "yaml", "csv"])
def test_a_byte_order_mark_crlf_and_gzip_change_nothing(read, clean, ending):
    saved = b"\xef\xbb\xbf" + WRITERS[ending](CASES).replace(b"\r\n", b"\n").replace(b"\n", b"\r\n")
    assert read.version(f"cases.{ending}", saved) == clean
    assert read.version(f"CASES.{ending.upper()}.gz", gzip.compress(saved)) == clean


def test_a_title_other_headers_empty_rows_and_semicolons_change_nothing(read, clean):
    titled = [{name.replace("_", " ").title() + " ": value for name, value in case.items()} for case in CASES]
    assert read.version("cases.csv", b"Refund cases;;\n\n" + as_csv(titled, delimiter=";") + b";;;\n") == clean
    assert read.version("cases.xlsx", workbook([["Refund cases"], [], *grid(titled), [None, " "]])) == clean


def test_files_that_were_joined_give_the_same_version(read):
    halves = [{"id": "a", "question": "A?"}], [{"id": "b", "question": "B?"}]
    whole = read.version("whole.jsonl", halves[0] + halves[1])
    for ending in ("jsonl", "csv"):
        assert (
            read.version(f"joined.{ending}", b"".join(b"\xef\xbb\xbf" + WRITERS[ending](half) for half in halves))
            == whole
        )


def test_s3_and_http_give_the_same_version(read, clean, minio_bucket, endpoint):
    boto3.Session().client("s3").put_object(
        Bucket=minio_bucket[5:], Key="in/cases.parquet", Body=WRITERS["parquet"](CASES)
    )
    endpoint.reply = lambda request: web.Response(body=gzip.compress(as_csv(CASES)))

    assert read.version(f"{minio_bucket}/in/cases.parquet") == clean
    assert store_dataset(read.store, read.source(f"{endpoint.url}/cases.csv.gz?signature=hush")) == clean
    assert "hush" not in read.project.stored_text()
    assert "absent.csv cannot be fetched" in read.refusal(f"{minio_bucket}/absent.csv")


def test_a_failed_or_cut_download_is_refused(read, endpoint):
    async def cut(request):
        reply = web.StreamResponse(headers={"content-length": "1000"})
        await reply.prepare(request.raw)
        await reply.write(b'{"id": "a", "question": "?"}\n')
        request.raw.transport.close()
        return reply

    endpoint.reply = cut
    assert "cannot be fetched" in read.refusal(f"{endpoint.url}/cases.jsonl")
    endpoint.reply = lambda request: web.Response(status=404)
    assert "404" in read.refusal(f"{endpoint.url}/cases.jsonl")


def test_a_label_changes_the_version_and_only_a_sent_field_changes_the_input_hash():
    changes = {
        "question": "other", "context": [{"id": "a", "text": "b"}], "vars": {"a": 1}, "scope": "eu",
        "messages": [{"role": "user", "content": "a"}], "expected": None, "answers": [], "relevant_ids": {"a": 0},
        "required_facts": ["a"], "forbidden_claims": ["a"], "behavior": "clarify", "allowed_ids": [], "tags": ["a"],
        "policy_version": "a", "category": "a", "language": "a", "group": "a", "split": "dev", "critical": True,
        "labelled_by": "a", "reviewed_by": "a",
    }  # fmt: skip
    plain = {"id": "a", "question": "?"}
    cases = {field: stored_case(plain | {field: value}) for field, value in changes.items()}
    assert len({case["content_hash"] for case in (*cases.values(), stored_case(plain))}) == len(changes) + 1
    asked_anew = {field for field, case in cases.items() if case["input_hash"] != stored_case(plain)["input_hash"]}
    assert asked_anew == {"question", "context", "vars", "scope", "messages"}


def test_a_version_is_stored_once_and_an_edited_file_is_read_again(read, project):
    versions = [
        store_dataset(read.store, read.source(name, content))
        for name, content in [("a.jsonl", CASES), ("b.csv", as_csv(CASES)), ("a.jsonl", CASES), ("a.jsonl", CASES[:2])]
    ]
    assert versions[0] == versions[1] == versions[2] != versions[3]
    assert project.sql("SELECT count(*) FROM cases GROUP BY dataset_version ORDER BY 1") == [(2,), (3,)]


@pytest.mark.parametrize("seed", range(4))
def test_awkward_text_survives_every_format(read, seed):
    chance = random.Random(seed)
    pieces = [*",;|\t\n\"'\\#:-[]{}é退😀\u2028\xa0 ", "007", "1.10", "null", "no", "NaN", "id", "{{x}}", "1e3"]

    def text():
        return "".join(chance.choices(pieces, k=chance.randint(0, 6))) + chance.choice(["7", "None", "ß", "\n."])

    cases = [
        {
            "id": f"{n:03}",
            "question": text(),
            "answers": [text()],
            "context": [{"id": "p", "text": text()}],
            "forbidden_claims": [[text()]],
        }
        for n in range(60)
    ]
    versions = set()
    for ending, write in WRITERS.items():
        name = f"cases.{ending}"
        found = read.cases(name, write(chance.sample(cases, len(cases))))
        assert [{field: case["case_id" if field == "id" else field] for field in cases[0]} for case in found] == cases
        versions.add(read.version(name))
    assert len(versions) == 1
