"""Keep a character as a creature."""

from fastapi import Response

from statwright.web.dialogs.selection import Ids, Selection
from statwright.web.router import ThreadedRouter
from statwright.web.web_user import GM

router = ThreadedRouter(prefix="/dialogs", include_in_schema=False)


@router.get("/keep")
def keep(user: GM, who: Ids = None) -> Response:
    return Selection(user, who).render("keep")
