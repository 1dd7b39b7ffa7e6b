"""Import, export and backup."""

from statwright.web.forms import fields
from statwright.web.pages.routes import Context, Pages
from statwright.web.visit import GM

pages = Pages()


@pages("/files", "files.html")
def files(visit: GM, bestiary: bool = False) -> Context:
    return {"games": fields.game_names(visit.campaign), "bestiary": bestiary}
