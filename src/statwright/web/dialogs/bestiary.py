"""Keep a character as a creature."""

from fastapi import APIRouter, Response

from statwright.web.dialogs.chosen import Chosen, Ids
from statwright.web.visit import GM

router = APIRouter(prefix="/dialogs", include_in_schema=False)


@router.get("/keep")
def keep(visit: GM, who: Ids = None) -> Response:
    return Chosen(visit, who).render("keep")
