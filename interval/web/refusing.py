"""Refusing a large body before it arrives. By itself, waitress would first write it all to disk."""

from typing import Any

from flask import Flask
from waitress.channel import HTTPChannel
from waitress.parser import HTTPRequestParser

from interval.web import access, transfers

_ANYONES_BYTES = 500_000  # waitress keeps about so much in memory


def _limit(app: Flask, parser: Any) -> int:
    """What the application would take from this sender on this route."""
    environ = {f"HTTP_{name}": value for name, value in parser.headers.items()}
    environ |= {"REQUEST_METHOD": parser.command, "PATH_INFO": parser.path, "SERVER_PORT": "80"}
    environ["wsgi.url_scheme"] = parser.headers.get("X_FORWARDED_PROTO", "http")
    try:
        with app.request_context(environ | {"SERVER_NAME": "", "SERVER_PROTOCOL": "HTTP/1.1"}):
            access.guard()
            return transfers.limit() if access.is_known() else _ANYONES_BYTES
    except Exception:  # whatever it is, the application will say so itself
        return _ANYONES_BYTES


def channel_for(app: Flask) -> type:
    """A request past its limit goes to the application at once, without its body. The rest is read
    and dropped, since a client that is cut off while sending never sees the reply."""

    class Parser(HTTPRequestParser):
        content_length: int
        expect_continue: bool
        body_rcv: Any

        def __init__(self, channel: Any, settings: Any) -> None:
            super().__init__(settings)
            self.channel, self.limit = channel, 0

        def _too_large(self, size: int) -> bool:
            self.limit = self.limit or (size > _ANYONES_BYTES and _limit(app, self))
            return size > max(self.limit, _ANYONES_BYTES)

        def parse_header(self, header_plus: bytes) -> None:
            super().parse_header(header_plus)
            if self._too_large(size := self.content_length):
                self.channel.unread, self.content_length, self.body_rcv = size, 0, None
                if self.expect_continue:  # then the body will never come
                    self.expect_continue, self.headers["CONNECTION"] = False, "close"

        def received(self, data: bytes) -> int:
            if dropped := min(self.channel.unread, len(data)):
                self.channel.unread -= dropped
                self.completed = self.empty = True  # so the connection counts as idle
                return dropped
            taken = super().received(data)
            if self.chunked and not self.completed and self._too_large(size := len(self.body_rcv)):
                self.headers["CONTENT_LENGTH"], self.completed = str(size), True
                self.channel.unread = 2**63  # its end is unknown, so all that follows is dropped
            return taken

    class Channel(HTTPChannel):
        unread = 0  # bytes

        def parser_class(self, settings: Any) -> Parser:
            return Parser(self, settings)

    return Channel
