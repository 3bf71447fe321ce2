"""Invitations. Each lets whoever holds its token use one session. Only a token's hash is kept."""

import hashlib
import secrets
import time
from typing import NamedTuple

from interval.errors import NotFound, quote
from interval.store import sessions
from interval.store.database import Store


class Invitation(NamedTuple):
    id: int
    session: int
    created: float
    revoked: float | None


_SELECT = f"SELECT {', '.join(Invitation._fields)} FROM invitations"


def _hash(token: str) -> str:
    """A fast hash will do, since a random token of this length cannot be guessed."""
    return hashlib.sha256(token.encode(errors="replace")).hexdigest()


class Invitations:
    def __init__(self, store: Store) -> None:
        self._store = store

    def add(self, session: int) -> tuple[Invitation, str]:
        """A new invitation and its token, which cannot be looked up later."""
        token, now = secrets.token_urlsafe(24), time.time()
        sql = "INSERT INTO invitations (session, token_hash, created) VALUES (?, ?, ?)"
        return Invitation(
            self._store.write(sql, session, _hash(token), now), session, now, None
        ), token

    def holding(self, token: str) -> Invitation | None:
        """The invitation with this token, unless it was revoked."""
        found = self._store.read(
            f"{_SELECT} WHERE token_hash = ? AND revoked IS NULL", _hash(token)
        )
        return Invitation(*found[0]) if found else None

    def newest_first(self) -> list[Invitation]:
        return [Invitation(*row) for row in self._store.read(f"{_SELECT} ORDER BY id DESC")]

    def _find(self, invitation_id: int) -> Invitation:
        found = next((each for each in self.newest_first() if each.id == invitation_id), None)
        if found is None:
            raise NotFound(f"There is no invitation {quote(invitation_id)}. List them to see ids.")
        return found

    def reissue(self, invitation_id: int) -> tuple[Invitation, str]:
        """A new token for the same session, even if it was revoked. The old one stops working."""
        found, token = self._find(invitation_id), secrets.token_urlsafe(24)
        sql = "UPDATE invitations SET token_hash = ?, revoked = NULL WHERE id = ?"
        self._store.write(sql, _hash(token), found.id)
        return found._replace(revoked=None), token

    def revoke(self, invitation_id: int) -> None:
        """Shut the token out and return its open query to the queue. The answers stay."""
        found = self._find(invitation_id)
        with self._store.writing():
            sql = "UPDATE invitations SET revoked = coalesce(revoked, ?) WHERE id = ?"
            self._store.write(sql, time.time(), found.id)
            sessions.show(self._store, found.session, None)
