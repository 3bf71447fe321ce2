"""Inviting experts."""

from typing import Any
from urllib.parse import urlencode

from flask import request

from interval.review import Page
from interval.web.api.questions import SessionState, describe_session
from interval.web.api.routes import Routes
from interval.web.api.sessions import Budget
from interval.web.schemas import ById, Paging, Reply
from interval.web.workspace import project

routes = Routes("experts")


class NewInvitation(Budget):
    expert: str


class Invitation(Reply):
    id: int
    created: float
    revoked: bool
    session: SessionState


class IssuedInvitation(Invitation):
    token: str
    link: str


def _view(invitation: Any) -> Invitation:
    return Invitation(
        id=invitation.id,
        created=invitation.created,
        revoked=invitation.revoked is not None,
        session=describe_session(project(), project().resume(invitation.session)),
    )


def _issued(invitation: Any, token: str) -> IssuedInvitation:
    link = f"{request.url_root}?{urlencode({'token': token})}"
    return IssuedInvitation(**dict(_view(invitation)), token=token, link=link)


@routes.on("post", "/invitations")
def invite_expert(body: NewInvitation) -> IssuedInvitation:
    """Give an expert a session and a link to it. The token is shown this once."""
    return _issued(*project().invite(**body.model_dump(exclude_none=True)))


@routes.on("post", "/invitations/<int:id>/link")
def reissue_invitation(path: ById) -> IssuedInvitation:
    """A new link to the same session and budget. The old one stops working."""
    return _issued(*project().invitations.reissue(path.id))


@routes.on("get", "/invitations")
def list_invitations(query: Paging) -> Page[Invitation]:
    """The invitations, newest first, with what each expert has spent."""
    return Page.of(project().invitations.newest_first(), query.offset, query.limit, _view)


@routes.on("delete", "/invitations/<int:id>")
def revoke_invitation(path: ById) -> None:
    """Stop a link from working. The answers given with it stay."""
    project().invitations.revoke(path.id)
