"""Keep a character as a creature."""

from fastapi import Response

from statwright.web.dialogs.chosen import Chosen, Ids
from statwright.web.router import Router
from statwright.web.visit import GM

router = Router(prefix="/dialogs", include_in_schema=False)


@router.get("/keep")
def keep(visit: GM, who: Ids = None) -> Response:
    return Chosen(visit, who).render("keep")
