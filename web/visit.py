"""One request: its workbench, who made it, and the page or the redirect that answers it."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Annotated, Any
from urllib.parse import quote, unquote

from fastapi import Depends, Request, Response
from fastapi.responses import HTMLResponse, RedirectResponse
from starlette.convertors import PathConvertor, StringConvertor, register_url_convertor

from ..lib.monitoring import page as monitoring
from ..lib.ranking import page as ranking
from ..lib.reports.rendering import assets, templates_in
from ..lib.trends import page as trends
from ..schemas.errors import InputError
from ..store.holdout import acting_as, current_user
from .workbench import Workbench

_TEMPLATES = Path(__file__).with_name("templates")
_ASSETS = ranking.STYLE, _TEMPLATES / "workbench.css", _TEMPLATES / "workbench.js"
_NAME_COOKIE = "passline_name"
_MAX_NAME = 100


class _AnyText(PathConvertor):
    regex = "(?s:.*)"


class _Name(StringConvertor):
    """A suite's or a plan's name, or an id. It becomes part of a key in the store."""

    regex = "[A-Za-z0-9][A-Za-z0-9_.-]*"


register_url_convertor("text", _AnyText())
register_url_convertor("name", _Name())


def content_policy() -> str:
    return f"{assets(*_ASSETS)['policy']}; img-src data:; form-action 'self'; frame-ancestors 'none'"


class Visit:
    def __init__(self, request: Request) -> None:
        self.request = request
        self.bench: Workbench = request.app.state.workbench
        # On a shared workbench, the user who started it is not the one at the keyboard.
        self.name = unquote(request.cookies.get(_NAME_COOKIE, "")) or (
            "" if request.app.state.guard.token else current_user()
        )

    def page(self, template: str, status: int = 200, /, **values: Any) -> Response:
        templates = templates_in(_TEMPLATES, ranking.TEMPLATES, trends.TEMPLATES, monitoring.TEMPLATES)
        own = {
            "served": True,
            "may_write": not self.bench.read_only,
            "visitor": self.name,
            "path": self.request.url.path,
            "done": self.request.query_params.get("done"),
        }
        html = templates.get_template(f"{template}.html.j2").render(values | own | assets(*_ASSETS))
        return HTMLResponse(html.encode(errors="replace"), status)

    @contextmanager
    def signed(self, name: str) -> Iterator[None]:
        """What is stored meanwhile bears this name."""
        name = " ".join(name.split())
        if not 0 < len(name) <= _MAX_NAME or not name.isprintable():
            raise InputError(f"Give your name, in up to {_MAX_NAME} characters; it is recorded with what you store")
        self.name = name
        with acting_as(name):
            yield

    def go(self, address: str) -> Response:
        """After a write, so that reloading and Back repeat nothing."""
        response = RedirectResponse(address, 303)
        response.set_cookie(_NAME_COOKIE, quote(self.name), max_age=365 * 86400, httponly=True, samesite="lax")
        return response


Visiting = Annotated[Visit, Depends()]
