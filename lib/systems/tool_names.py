"""Which tools a model is offered, and which of those that the cases name are not among them."""

from ...schemas.systems import ModelSystem
from ...store.workspace import Workspace
from ..matching.macros import define_matching
from .chat import objects_in
from .replies import pick

_NAMED = "SELECT DISTINCT unnest({names}) FROM {cases}"
_BANS = "concat(forbidden_tools, json_extract_string(turn_labels, '$[*].forbidden_tools[*]'))"
_IDLE_BANS = """
    FROM unnest($bans::VARCHAR[]) AS bans(ban) ANTI JOIN unnest($offered::VARCHAR[]) AS tools(name) ON is_named(name, [ban])
"""


def offered_in_params(settings: ModelSystem) -> list[str]:
    """Such as a provider's own, which Passline does not answer."""
    tools = objects_in(settings.params.get("tools"))
    return [str(tool.get("name") or pick(tool, "$.function.name") or tool.get("type")) for tool in tools]


def unknown_tools(space: Workspace, cases: str, settings: ModelSystem) -> list[str]:
    """A mistyped name would forbid nothing, or end a conversation early."""
    if not (offered := [*(tool.name for tool in settings.tools), *offered_in_params(settings)]):
        return []
    answered = space.run(_NAMED.format(names="json_keys(tool_results)", cases=cases))
    unknown = {name for (name,) in answered if name not in offered}
    if bans := [ban for (ban,) in space.run(_NAMED.format(names=_BANS, cases=cases))]:
        with Workspace(space.store) as own:  # macros are defined once, and both sides are planned in `space`
            define_matching(own, _IDLE_BANS)
            unknown.update(ban for (ban,) in own.run(_IDLE_BANS, bans=bans, offered=offered))
    return sorted(unknown)
