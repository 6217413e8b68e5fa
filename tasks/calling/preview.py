"""What a run would send and cost, without a call."""

from pydantic_core import to_json

from ...lib.datasets.selection import attach_planned, attach_selected
from ...lib.suites.placeholders import map_texts
from ...lib.suites.resolving import ResolvedSystem
from ...lib.systems.clients import sent_fields
from ...lib.systems.conversations import Conversations
from ...lib.systems.estimates import ASSUMED_OUTPUT_TOKENS, BYTES_PER_TOKEN
from ...lib.systems.secrets import Secrets
from ...schemas.plans import RunPlan
from ...schemas.results import PlannedCalls
from ...schemas.systems import ModelSystem, RecordedSystem
from ...store.holdout import may_show_sql
from ...store.store import Store
from ...store.workspace import Workspace

_TOKEN_LIMITS = "max_completion_tokens", "max_output_tokens", "max_tokens"
_SAMPLE = 200


def preview_calls(store: Store, plan: RunPlan, system: ResolvedSystem) -> PlannedCalls:
    settings = system.settings
    preview = PlannedCalls(system=plan.system, cases=plan.cases, trials=plan.trials, calls=0, reused=plan.reuses)
    if isinstance(settings, RecordedSystem):
        return preview
    secrets = Secrets(settings, system.place)
    conversations = Conversations(settings, secrets, system.place, system.layout)
    with Workspace(store) as space:
        planned = attach_planned(space, plan)
        cases = attach_selected(space, plan.suite, plan.dataset_version, plan.selection).selected
        first = space.rows(f"FROM {cases} WHERE {may_show_sql()} ORDER BY case_id LIMIT 1")
        sample = space.rows(f"FROM {planned} WHERE trial = 1 ORDER BY input_hash LIMIT {_SAMPLE}")
    # A reply is sent again with each later turn. How many steps a tool will take cannot be known.
    stand_in = "." * ASSUMED_OUTPUT_TOKENS * BYTES_PER_TOKEN
    sizes = [len(to_json(body)) for row in sample for body in conversations.rehearse(sent_fields(row), stand_in)]
    params = settings.params if isinstance(settings, ModelSystem) else {}
    token_limit = next((params[key] for key in _TOKEN_LIMITS if key in params), None)

    preview.calls = plan.cases * plan.trials - plan.reuses
    for row in first:
        preview.first_request = map_texts(
            conversations.rehearse(sent_fields(row))[0], lambda text, _: secrets.blank_in_error(text)
        )
    preview.estimated_input_tokens = round(preview.calls * sum(sizes) / len(sample) / BYTES_PER_TOKEN)
    preview.estimated_output_tokens = round(preview.calls * len(sizes) / len(sample)) * (
        token_limit if type(token_limit) is int else ASSUMED_OUTPUT_TOKENS
    )
    if settings.price:
        preview.estimated_cost = settings.price.of(preview.estimated_input_tokens, preview.estimated_output_tokens)
    return preview
