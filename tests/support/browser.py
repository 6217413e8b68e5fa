"""A real browser, and text that would run in one if it were not escaped."""

from contextlib import contextmanager

from playwright.sync_api import sync_playwright

from .services import require

_OFFLINE = "--disable-gpu --disable-quic --no-first-run --disable-background-networking --disable-component-update --disable-sync"

HOSTILE = (
    "</pre></script><script>window.ran=1</script><img src=x onerror='window.ran=1'> \" onmouseover=\"window.ran=1 "
    "@octocat #12 **bold** [link](http://127.0.0.1:9/) www.example.com | `` ` \\| :tada: $x$ {{ 7*7 }} ]]> &amp; "
    "\x1b[31m\x00\x0b\uffff\u202e\n# heading\n- item"
)


@contextmanager
def chromium():
    """Playwright holds this thread's event loop meanwhile, and a run needs that. So make the runs first."""
    program = require("chromium")
    with sync_playwright() as playwright:
        started = playwright.chromium.launch(executable_path=program, args=_OFFLINE.split())
        yield started
        started.close()
