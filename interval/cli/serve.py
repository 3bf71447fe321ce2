"""`interval serve`."""

import threading
import webbrowser
from collections.abc import Callable
from pathlib import Path
from typing import Annotated

from typer import Argument, Option

from interval.cli.common import say

PORT = 8765
_TEXT_BROWSERS = ("www-browser", "links", "elinks", "lynx", "w3m")
Port = Annotated[int, Option(min=0, max=65535, help="The port to listen on; 0 takes a free one.")]


def serve(
    project: Annotated[
        Path, Argument(metavar="PROJECT", help="A project, a new folder or an exported model.")
    ],
    port: Port = PORT,
    host: Annotated[str, Option(help="The address to listen on.")] = "127.0.0.1",
    allow_host: Annotated[
        list[str] | None, Option(help="A name that others reach this machine by. Repeatable.")
    ] = None,
    browser: Annotated[bool, Option(help="Whether to open the web form.")] = False,
) -> None:
    """Run the web form and the HTTP API. INTERVAL_TOKEN sets the owner's token."""
    from interval.web import listening

    with listening.bind(host, port) as listener:
        listening.run(project, listener, [host, *(allow_host or ())], announcer(browser))


def announcer(browser: bool) -> Callable[[str], None]:
    def announce(address: str) -> None:
        say(f"Open {address}", "Keep that link to yourself. Press Ctrl+C to stop.")
        if browser:
            threading.Thread(target=_open, args=[address], daemon=True).start()

    return announce


def _open(address: str) -> None:
    """Without a display, Python would start a text browser over the address just printed."""
    try:
        chosen = webbrowser.get()
    except webbrowser.Error:
        return
    if Path(getattr(chosen, "name", "")).name not in _TEXT_BROWSERS:
        chosen.open(address)
