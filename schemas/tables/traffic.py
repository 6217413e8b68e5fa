"""The tables of production traffic. An ingest's files are named by its id, and count once its marker exists."""

import pyarrow as pa

from ..values import Status
from .table import FLAG, INTEGER, NUMBER, ONE_ROW, TEXT, TEXTS, TIME, Column, Table

PRIVATE_PREFIX = "private/"
"""Kept text and all that is derived from it. Each table under it has `EVENT_ID` and `PRIVATE_PARTITIONS`."""

PRIVATE_PARTITIONS = ("day", "expires_on")
"""The event's day and the first day on which its text is no longer kept, both in UTC, as 2026-12-01."""

EVENT_ID = Column("id", TEXT, "The event's id; a hash of it where it looked personal.")
INGEST_ID = Column("ingest_id", TEXT, "The ingest that stored it.")

EVENTS = Table(
    "traffic/events",
    ("day",),
    (
        EVENT_ID,
        Column("timestamp", TIME, "When it happened."),
        Column("app_version", TEXT, "The application's version."),
        Column("prompt_version", TEXT, "The prompt's version.", nullable=True),
        Column("model", TEXT, "The model.", nullable=True),
        Column("index_version", TEXT, "The retrieval index's version.", nullable=True),
        Column("category", TEXT, "The kind of question.", nullable=True),
        Column("status", TEXT, "How the call ended; ok does not mean correct.", nullable=True, one_of=Status),
        Column("completed", FLAG, "Whether the application says that the task was completed.", nullable=True),
        Column("latency_ms", NUMBER, "The time to the answer.", nullable=True, at_least=0),
        Column("input_tokens", INTEGER, "Input tokens.", nullable=True, at_least=0),
        Column("output_tokens", INTEGER, "Output tokens.", nullable=True, at_least=0),
        Column("cost", NUMBER, "The cost. NULL when unknown.", nullable=True, at_least=0),
        Column("retries", INTEGER, "Attempts after the first.", nullable=True, at_least=0),
        Column("feedback", TEXT, "The user's rating as sent, or 'comment' for free text.", nullable=True),
        Column("user_hash", TEXT, "A keyed hash of the user's id. NULL where no key was set.", nullable=True),
        Column("consent", FLAG, "Whether the user agreed to their text being kept.", nullable=True),
        INGEST_ID,
    ),
    key=("id",),
)

INGESTS = Table(
    "traffic/ingests",
    (),
    (
        INGEST_ID,
        Column("ingested_at", TIME, "When its events became visible."),
        Column(
            "events",
            INTEGER,
            "New events. An erasure has a row too, as has an ingest that only rejected rows.",
            at_least=0,
        ),
        Column("repeats", INTEGER, "Rows that repeated an event.", at_least=0),
        Column("rejected", INTEGER, "Rows that were rejected.", at_least=0),
        Column("key_id", TEXT, "Tells which key hashed its user ids.", nullable=True),
        Column("days", TEXTS, "The days of its new events.", nullable=True),
        Column("recovered", INTEGER, "New events from traces that had been rejected as incomplete.", nullable=True),
    ),
    key=ONE_ROW,
)

EVENT_IDS = Table(
    "traffic/ids",
    (),
    (
        Column("id_key", INTEGER, "A hash of an event's id."),
        Column("number", INTEGER, "The number of its ingest's marker."),
        Column("day", TEXT, "The event's day."),
    ),
)

LEFT_OUT = Table(
    "traffic/left_out",
    ("day",),
    (
        Column("id_hash", TEXT, "A hash of the id of a trace that failed, and that nothing tied to a model."),
        Column("timestamp", TIME, "When it failed."),
        Column("app_version", TEXT, "The application's version."),
        Column("routes", TEXTS, "Hashes of the routes at which it failed."),
    ),
    key=("id_hash",),
)

EXPIRIES = Table(
    "traffic/expiries",
    (),
    (Column("through", TEXT, "The last day whose events retention has removed. They are not taken again."),),
    key=ONE_ROW,
)

ERASURES = Table(
    "traffic/erasures",
    (),
    (
        Column("erased_at", TIME, "When. The person's events until then are not taken again."),
        Column("person", TEXT, "A hash of the person's keyed hash."),
        Column("events", TEXTS, "Hashes of the ids of the events that were removed."),
    ),
    key=ONE_ROW,
)

TRAFFIC_TEXT = Table(
    f"{PRIVATE_PREFIX}text",
    PRIVATE_PARTITIONS,
    (
        EVENT_ID,
        Column("question", TEXT, "The question, redacted.", nullable=True),
        Column("context", pa.list_(pa.struct([("id", TEXT), ("text", TEXT)])), "The passages, redacted."),
        Column("answer", TEXT, "The answer, redacted.", nullable=True),
        INGEST_ID,
    ),
    key=("id",),
)

DRAFTS = Table(
    f"{PRIVATE_PREFIX}drafts",
    PRIVATE_PARTITIONS,
    (
        EVENT_ID,
        Column("reason", TEXT, "What went wrong, redacted."),
        Column("confirmed_by", TEXT, "Who confirmed the failure."),
        Column("confirmed_at", TIME, "When."),
    ),
    key=ONE_ROW,
)
