"""The workbench's addresses. People paste them, so they do not change."""

import os
from urllib.parse import quote, urlencode


def address(*parts: str, **query: object) -> str:
    """A path from the workbench's root, with those of the query's values that are set."""
    if parts and parts[-1] in (".", ".."):  # a browser resolves these, however they are escaped
        parts, query = (*parts[:-1], ""), {"id": parts[-1], **query}
    given = {name: value for name, value in query.items() if value not in (None, "", False)}
    return "/" + "/".join(quote(part, safe="") for part in parts) + (f"?{urlencode(given)}" if given else "")


def workbench_link(*parts: str, **query: object) -> str | None:
    """The address for a colleague, if `PASSLINE_VIEW_URL` says where the workbench is."""
    root = os.environ.get("PASSLINE_VIEW_URL", "").strip().rstrip("/")
    return root + address(*parts, **query) if root else None
