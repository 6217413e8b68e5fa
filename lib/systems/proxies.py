"""The proxy for an address, from the variables that curl reads."""

from contextlib import suppress
from ipaddress import ip_address, ip_network
from urllib.parse import unquote
from urllib.request import getproxies, proxy_bypass

from yarl import URL

from ...schemas.errors import InputError

_PORT_OF_A_BARE_HOST = 1080


def proxy_for(url: URL) -> URL | None:
    """Looked up once. aiohttp's own `trust_env` does it for every request, and knows fewer forms."""
    proxies = getproxies()
    kind = url.scheme if url.scheme in proxies else "all"
    if kind not in proxies or _is_exempt(url, proxies.get("no", "")):
        return None
    # By hand, because a password may hold any character, and no message may quote it.
    login, _, address = proxies[kind].strip().rpartition("@")
    scheme, has_scheme, rest = (login or address).partition("://")
    if has_scheme:
        login, address = (rest, address) if login else ("", rest)
    try:
        proxy = URL(f"{scheme if has_scheme else 'http'}://{address}").origin()
    except ValueError:
        proxy = URL()
    if proxy.scheme not in ("http", "https") or not proxy.host:
        raise InputError(
            f"{kind.upper()}_PROXY is not an HTTP or HTTPS proxy such as http://user:password@host:3128; "
            f"correct it, or list {url.host} in NO_PROXY"
        )
    if not has_scheme and proxy.explicit_port is None:
        proxy = proxy.with_port(_PORT_OF_A_BARE_HOST)
    user, _, password = login.partition(":")
    return proxy.with_user(unquote(user)).with_password(unquote(password)) if user else proxy


def proxy_logins() -> list[tuple[str, str]]:
    """The user and password of each proxy that is set."""
    logins = (value.strip().rpartition("@")[0].split("://", 1)[-1].partition(":") for value in getproxies().values())
    return [(unquote(user), unquote(password)) for user, _, password in logins if password]


def _is_exempt(url: URL, exempt: str) -> bool:
    for entry in exempt.split(","):
        with suppress(ValueError):
            if ip_address(url.host or "") in ip_network(entry.strip().strip("[]"), strict=False):
                return True
    return any(proxy_bypass(host or "") for host in (url.host, f"{url.host_subcomponent}:{url.port}"))
