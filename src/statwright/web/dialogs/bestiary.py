"""Keep a character as a creature."""

from fastapi import Response

from statwright.web.dialogs.chosen import Chosen, Ids
from statwright.web.router import Router
from statwright.web.web_user import GM

router = Router(prefix="/dialogs", include_in_schema=False)


@router.get("/keep")
def keep(user: GM, who: Ids = None) -> Response:
    return Chosen(user, who).render("keep")
