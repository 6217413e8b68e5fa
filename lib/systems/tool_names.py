"""Which tools a model is offered, and which of those that the cases name are not among them."""

from fnmatch import filter as matching

from ...schemas.systems import ModelSystem
from ...store.workspace import Workspace
from .chat import objects_in
from .replies import pick

_NAMED = """
    SELECT DISTINCT unnest(concat(
        forbidden_tools, json_keys(tool_results), json_extract_string(turn_labels, '$[*].forbidden_tools[*]')
    )) FROM {cases} ORDER BY ALL
"""


def offered_in_params(settings: ModelSystem) -> list[str]:
    """Such as a provider's own, which Passline does not answer."""
    tools = objects_in(settings.params.get("tools"))
    return [str(tool.get("name") or pick(tool, "$.function.name") or tool.get("type")) for tool in tools]


def unknown_tools(space: Workspace, cases: str, settings: ModelSystem) -> list[str]:
    """A mistyped name would forbid nothing, or end a conversation early."""
    if not (offered := [*(tool.name for tool in settings.tools), *offered_in_params(settings)]):
        return []
    return [name for (name,) in space.run(_NAMED.format(cases=cases)) if not matching(offered, name)]
