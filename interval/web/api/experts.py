"""Inviting experts."""

from urllib.parse import urlencode

from flask import request

from interval.engine.classes import loose
from interval.engine.state import OWNER
from interval.errors import IntervalError, quote
from interval.review.questions import SessionState, describe_session
from interval.review.views import Page, View, paged
from interval.store import invitations
from interval.web.api.common import ById, Paging, Routes
from interval.web.api.sessions import Budget
from interval.web.workspace import project

routes = Routes("experts")


class NewInvitation(Budget):
    expert: str


class Invitation(View):
    id: int
    created: float
    revoked: bool
    session: SessionState


class IssuedInvitation(Invitation):
    token: str
    link: str


def _view(invitation: invitations.Invitation) -> Invitation:
    return Invitation(
        id=invitation.id,
        created=invitation.created,
        revoked=invitation.revoked is not None,
        session=describe_session(project(), project().resume(invitation.session)),
    )


@routes.on("post", "/invitations")
def invite_expert(body: NewInvitation) -> IssuedInvitation:
    """Give an expert a session and a link to it. The token is shown this once."""
    if loose(body.expert) in (OWNER, "imported"):  # their votes would replace those
        raise IntervalError(f"The name {quote(body.expert)} is taken. Give the expert another.")
    session = project().session(**body.model_dump(exclude_none=True))
    invitation, token = invitations.invite(project().engine.store, session.id)
    link = f"{request.url_root}?{urlencode({'token': token})}"
    return IssuedInvitation(**dict(_view(invitation)), token=token, link=link)


@routes.on("get", "/invitations")
def list_invitations(query: Paging) -> Page[Invitation]:
    """The invitations, newest first, with what each expert has spent."""
    found = invitations.newest_first(project().engine.store)
    return Page[Invitation](**paged(found, query.offset, query.limit, _view))


@routes.on("delete", "/invitations/<int:id>")
def revoke_invitation(path: ById) -> None:
    """Stop a link from working. The answers given with it stay."""
    invitations.revoke(project().engine.store, path.id)
