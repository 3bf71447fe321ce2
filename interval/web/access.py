"""Who is asking, and whether they may. A route is the owner's alone unless it says otherwise."""

import hmac
import re
from collections.abc import Callable
from dataclasses import dataclass
from enum import Enum
from typing import Any, TypeVar
from urllib.parse import urlsplit

from flask import current_app, g, redirect, request
from werkzeug import Response
from werkzeug.exceptions import Forbidden, SecurityError, Unauthorized

from interval.project import OWNER
from interval.web.workspace import project, workspace

F = TypeVar("F", bound=Callable[..., Any])
_COOKIE_SECONDS = 30 * 24 * 3600
_HEADERS = {
    "Content-Security-Policy": (
        "default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self'; "
        "connect-src 'self'; form-action 'self'; base-uri 'none'; frame-ancestors 'none'; "
        "require-trusted-types-for 'script'"
    ),
    "Referrer-Policy": "no-referrer",
    "X-Content-Type-Options": "nosniff",
    "X-Frame-Options": "DENY",
    "Cross-Origin-Opener-Policy": "same-origin",
    "Cross-Origin-Resource-Policy": "same-origin",
}


class Who(Enum):
    ANYONE = "anyone"
    EXPERTS = "the owner and invited experts"
    OWNER = "the owner"


@dataclass(frozen=True)
class Caller:
    name: str
    session: int | None = None  # the only one that an invited expert may use

    @property
    def is_owner(self) -> bool:
        return self.session is None


def open_to(who: Who) -> Callable[[F], F]:
    def mark(view: F) -> F:
        view.who = who  # type: ignore[attr-defined]
        return view

    return mark


def caller() -> Caller:
    return g.caller


def is_known() -> bool:
    return "caller" in g


def _identify(token: str) -> Caller | None:
    both = (
        each.encode(errors="surrogatepass") for each in (token, current_app.config["OWNER_TOKEN"])
    )
    if hmac.compare_digest(*both):
        return Caller(OWNER)
    if token and workspace().has_project and (invitation := project().invitations.holding(token)):
        return Caller(project().resume(invitation.session).expert, invitation.session)
    return None


def _cookie() -> str:
    """Browsers share cookies between ports, so two servers on one machine need two names."""
    name = f"interval-{urlsplit(request.host_url).port or 'token'}"
    return f"__Secure-{name}" if request.is_secure else name


def host_name(host: str) -> str:
    """A host without its port, in lower case."""
    return re.sub(r"(?<=[^:]):\d+$", "", host).lower()


def is_api() -> bool:
    return request.path.startswith("/api/")


def _exchange(token: str) -> Response:
    """Move a link's token into a cookie, and so out of the address bar and the history."""
    if (holder := _identify(token)) is None:
        raise Unauthorized("That token is wrong or was revoked. Ask for a new link.")
    before = _identify(request.cookies.get(_cookie(), ""))
    if before and before.is_owner and not holder.is_owner:
        g.caller = before
        raise Forbidden(
            f"This link is for {holder.name}, and it works. You stay signed in as the owner. To "
            "see what they will see, open it in a private window."
        )
    response = redirect(request.script_root + request.path, 303)
    # Lax, not Strict: an invitation is opened from e-mail, and the redirect must carry the cookie.
    response.set_cookie(
        _cookie(),
        token,
        _COOKIE_SECONDS,
        path=request.script_root or "/",
        secure=request.is_secure,
        httponly=True,
        samesite="Lax",
    )
    return response


def _from_own_page() -> bool:
    """Browsers send cookies on other sites' behalf, but never let them forge these headers."""
    site, origin = request.headers.get("Sec-Fetch-Site"), request.headers.get("Origin")
    reading = request.method in ("GET", "HEAD")
    if site is not None:
        return site == "same-origin" or (reading and site == "none")
    return reading if origin is None else origin.partition("://")[2] == request.host


def guard() -> Response | None:
    """Runs before every request, and before its body is read."""
    # Flask's own TRUSTED_HOSTS cannot match an IPv6 address.
    if host_name(request.host) not in current_app.config["HOSTS"]:
        raise SecurityError("This host is not trusted. Add it with --allow-host or INTERVAL_HOSTS.")
    view = current_app.view_functions.get(request.endpoint or "")
    # A path that does not exist is a 404 for anyone who is let in at all.
    who = getattr(view, "who", Who.OWNER) if view else Who.EXPERTS
    if who is Who.ANYONE or request.endpoint == "static":
        return None
    if view and not is_api() and "token" in request.args:
        return _exchange(request.args["token"].strip())
    scheme, _, bearer = request.headers.get("Authorization", "").partition(" ")
    by_header = scheme.lower() == "bearer"
    known = _identify(bearer.strip() if by_header else request.cookies.get(_cookie(), ""))
    if known is None:
        raise Unauthorized(
            "A valid token is needed. Open the link that you were given, or send the header "
            "'Authorization: Bearer TOKEN'."
        )
    g.caller = known
    if is_api() and not by_header and not _from_own_page():
        raise Forbidden("This request did not come from INTERVAL's own page. Use a Bearer token.")
    if who is Who.OWNER and not known.is_owner:
        raise Forbidden("Only the project's owner can do this. Ask them.")
    return None


def protect(response: Response) -> Response:
    response.headers.update(_HEADERS)
    if request.endpoint != "static":
        response.headers["Cache-Control"] = "no-store"
    return response
