"""Find the link that a request to a shared campaign comes by."""

from statwright.errors import CampaignError
from statwright.service.campaign import Campaign
from statwright.service.sharing import links
from statwright.storage.links import Link


class Authenticator:
    """It remembers the GM's link, since a backup that is moved over the campaign has none."""

    def __init__(self, campaign: Campaign, gm: Link | None) -> None:
        """`gm` is the link that the GM holds, if they come from another campaign."""
        self._campaign = campaign
        self.gm: Link | None = links.restore_gm_link(campaign, gm) or links.gm_link(campaign)

    def link_for_bearer_token(self, token: str) -> Link | None:
        try:
            self.gm = links.restore_gm_link(self._campaign, self.gm)
            return links.resolve(self._campaign, token)
        except CampaignError:
            # The GM is told the cause, and can restore a backup.
            if self.gm and links.has_token(self.gm, token):
                return self.gm
            raise

    def link_for_browser(self, token: str, cookie: str) -> Link | None:
        """An invitation gives each browser a link of its own, and the same one each time."""
        link = self.link_for_bearer_token(token)
        if link and link.is_open_invitation:
            return links.accept(self._campaign, link, held=cookie)
        return link
