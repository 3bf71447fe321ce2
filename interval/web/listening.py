"""Running the application on waitress, for `interval serve` and `interval demo`."""

import logging
import os
import secrets
import socket
import sys
from collections.abc import Callable, Sequence
from contextlib import closing
from pathlib import Path
from urllib.parse import quote as escaped

from waitress import create_server

from interval.errors import IntervalError, quote
from interval.web.app import create_app, hosts_from
from interval.web.refusing import channel_for

_THREADS = 32  # requests wait on the first index or on a download, and must not hold up answers
_EVERYWHERE = {"0.0.0.0": "127.0.0.1", "::": "::1"}


def bind(host: str, port: int) -> socket.socket:
    try:
        family = socket.AF_INET6 if ":" in host else socket.AF_INET
        return socket.create_server((host, port), family=family)
    except OSError as error:
        number = error.errno or 0  # negative if the name could not be looked up
        reason = os.strerror(number) if number > 0 else "unknown host"
        raise IntervalError(
            f"Cannot listen on port {port} of {quote(host)}: {reason}. Choose another with --port "
            "or --host."
        ) from None


def run(
    folder: Path, listener: socket.socket, hosts: Sequence[str], announce: Callable[[str], None]
) -> None:
    """Serve until interrupted. `announce` gets the owner's address once it can be opened."""
    token = os.environ.get("INTERVAL_TOKEN", "").strip() or secrets.token_urlsafe(24)
    host, port = listener.getsockname()[:2]
    own_names = [socket.gethostname().lower()] if host in _EVERYWHERE else []
    host = _EVERYWHERE.get(host, host)
    host = f"[{host}]" if ":" in host else host
    app = create_app(folder, token, [host, *own_names, *hosts, *hosts_from()])
    # A request gives up the interpreter at each SQL call, and by default would then wait 5 ms to
    # get it back from a refit.
    sys.setswitchinterval(0.0005)
    logging.getLogger("waitress.queue").setLevel(logging.ERROR)
    with closing(app.extensions["interval"]) as workspace:
        workspace.start()
        server = create_server(
            app,
            sockets=[listener],
            threads=_THREADS,
            connection_limit=400,  # a browser keeps six open
            ident="interval",
            clear_untrusted_proxy_headers=False,
        )
        server.channel_class = channel_for(app)
        announce(f"http://{host}:{port}/?token={escaped(token, safe='')}")
        server.run()
