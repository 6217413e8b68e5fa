"""Where requests for a model come in. One that fails there before it reaches the model is an event too."""

import json
from collections.abc import Iterable
from typing import Any

from pydantic import RootModel

from ...schemas.values import digest
from ...store.store import Store
from .outcomes import http_code

_KEY = "traffic/routes.json"
_MOST = 1000
_NO_SUCH_ROUTE = ("404", "405")


def routes_of(span: dict[str, Any], attributes: dict[str, Any]) -> list[str]:
    """Hashes of where a request came in, the most exact first. One that is refused before routing has only its method."""
    name = str(span.get("name") or "")
    route = attributes.get("http.route") or attributes.get("rpc.method") or name.partition("/")[2]
    method = attributes.get("http.request.method") or attributes.get("http.method")
    if not route and http_code(attributes) in _NO_SUCH_ROUTE:
        return []
    places = [str(route).lstrip("/"), None] if route else [None]
    return [digest([attributes.get("service.name"), method, place]) for place in places]


def known_routes(store: Store) -> list[str]:
    return routes.root if (routes := store.read_model(_KEY, RootModel[list[str]])) else []


def learn_routes(store: Store, seen: Iterable[str]) -> set[str]:
    """These and those of earlier ingests, since in an outage a whole delivery may have no request that got through."""
    known = known_routes(store)
    if new := sorted(set(seen).difference(known)):
        store.publish(_KEY, json.dumps([*known, *new][-_MOST:]))
    return {*known, *new}
