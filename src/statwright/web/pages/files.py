"""Import, export and backup."""

from statwright.web.forms import fields
from statwright.web.pages.routes import PageRoutes, TemplateContext
from statwright.web.web_user import GM

pages = PageRoutes()


@pages("/files", "files.html")
def files(user: GM, bestiary: bool = False) -> TemplateContext:
    return {"games": fields.game_names(user.campaign), "bestiary": bestiary}
