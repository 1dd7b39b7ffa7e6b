"""Answer a refused request: as JSON to a tool, and as words to a browser."""

from typing import Any

from fastapi import Request, Response
from fastapi.exceptions import RequestValidationError
from pydantic import BaseModel
from starlette.exceptions import HTTPException

from statwright import errors
from statwright.errors import Problem
from statwright.service.request import QuestionError
from statwright.web.forms.refusals import word_refusal
from statwright.web.responses import json_response, render, render_block, render_result
from statwright.web.web_user import WebUser

_STATUSES: dict[type[Exception], int] = {
    errors.ForbiddenError: 403,
    errors.UnknownNameError: 404,
    errors.ConflictError: 409,
    errors.CampaignError: 503,
}
_REFUSED = 422


class ErrorBody(BaseModel):
    """The request was refused, and nothing was changed."""

    error: str
    kind: str
    problems: list[dict[str, Any]]


async def error_response(request: Request, error: Exception) -> Response:
    user: WebUser = request.scope["user"]
    if isinstance(error, QuestionError):
        shown = {"about": error.found, "token": error.token}
        return render_block(
            "questions.html", error.topic, user, _STATUSES[errors.ConflictError], **shown
        )
    status, kind = _STATUSES.get(type(error), _REFUSED), type(error).__name__
    message, problems = str(error), list[Problem]()
    if isinstance(error, errors.ProblemsError):
        message, problems = error.heading, list(error.problems)
    elif isinstance(error, RequestValidationError):
        message, kind = "The request is not what this route takes:", "InputError"
        places = ((".".join(map(str, each["loc"])), each["msg"]) for each in error.errors())
        problems = [Problem(f"{place}: {reason}.", place) for place, reason in places]
    elif isinstance(error, HTTPException):
        status, kind = error.status_code, "RequestError"
        message = "There is nothing at this address." if status == 404 else f"{error.detail}."
    elif isinstance(error, errors.CampaignError) and not user.is_gm:
        # The cause names a path on the GM's machine, or another character.
        message = "The campaign cannot be read or saved. Tell the GM."
    if not user.wants_html:
        return json_response({"error": message, "kind": kind, "problems": problems}, status)
    fault = word_refusal(error, message)
    if request.url.path.startswith(("/api/", "/dialogs/")) and not user.navigating:
        return render_result("fault", user, fault, status)
    restore = user.is_gm and isinstance(error, errors.CampaignError)
    return render("fault.html", user, status, fault=fault, version="", offer_restore=restore)
