"""Judges' replies and review items. They quote a run's answers, but are filed apart from it so that they can be reused."""

from collections.abc import Collection
from typing import NamedTuple

from ...schemas.tables.judges import (
    JUDGE_INPUTS,
    JUDGE_REPLIES,
    OF_REVIEWS,
    PREFERENCES,
    REVIEW_ITEMS,
    UNFINISHED_REPLIES,
)
from ...store.store import Store, partition_values
from ...store.traffic import attach_keys
from ...store.workspace import Workspace
from .lineage import Lineage
from .removing import remove_rows

_UNUSED = """
    SELECT origin, list(input_hash) FROM replies
    ANTI JOIN (
        SELECT input_hash FROM inputs UNION SELECT unnest(input_hashes) FROM preferences
        UNION SELECT input_hash FROM items SEMI JOIN staying USING (run_id)
    ) USING (input_hash)
    WHERE asked_for NOT IN (FROM staying)
        -- A calibration on a file of labels quotes no run.
        AND if(starts_with(asked_for, $of_reviews), $has_losses, NOT starts_with(asked_for, 'calibration-'))
    GROUP BY origin
"""


class Leftovers(NamedTuple):
    replies: dict[str, list[str]]
    """The input hashes to take out of each file."""
    journals: list[str]
    items: dict[str, int]
    """The files of review items, with the number in each."""


def find_leftovers(store: Store, runs: Collection[str], keys: Collection[str]) -> Leftovers:
    """What nothing needs once these runs and files have gone. That includes what runs left that went earlier."""
    # Listed before the runs, so that a run which starts meanwhile is not taken for one that has gone.
    reply_keys, item_keys = store.keys(JUDGE_REPLIES), store.keys(REVIEW_ITEMS)
    if not (reply_keys or item_keys):
        return Leftovers({}, [], {})
    lineage, going = Lineage.of(store), set(keys)
    staying = lineage.runs.keys() - set(runs)
    staying |= {plan.run_id for plan in lineage.extras_of(staying)}
    with Workspace(store) as space:
        space.run("CREATE TEMP TABLE staying AS SELECT unnest($ids::TEXT[]) AS run_id", ids=sorted(staying))
        for view, table in (("inputs", JUDGE_INPUTS), ("preferences", PREFERENCES)):
            attach_keys(space, view, table, [key for key in store.keys(table) if key not in going])
        attach_keys(space, "items", REVIEW_ITEMS, item_keys)
        orphans = dict(space.run("SELECT review_id, count(*) FROM items ANTI JOIN staying USING (run_id) GROUP BY ALL"))
        # A calibration on reviews also asks about altered answers, which do not tell which run they are from.
        has_losses, replies = bool(runs or orphans), {}
        if paths := space.local_paths(reply_keys):
            space.attach_files("replies", paths, origin=True, table=JUDGE_REPLIES)
            key_of = {str(path): key for path, key in zip(paths, reply_keys, strict=True)}
            unused = space.run(_UNUSED, of_reviews=OF_REVIEWS, has_losses=has_losses)
            replies = {key_of[origin]: hashes for origin, hashes in unused}
    journals = store.keys(UNFINISHED_REPLIES) if has_losses else []
    return Leftovers(
        replies,
        [key for key in journals if partition_values(key)["asked_for"].startswith(OF_REVIEWS)],
        {key: number for key in item_keys if (number := orphans.get(partition_values(key)["review_id"]))},
    )


def remove_replies(store: Store, leftovers: Leftovers) -> None:
    store.backend.delete(leftovers.journals)
    for key, hashes in leftovers.replies.items():
        remove_rows(store, [key], "input_hash", hashes)
