"""What is being served, where, and by which link a request comes."""

import threading
from pathlib import Path
from typing import NamedTuple

from statwright.errors import CampaignError
from statwright.service.campaign import Campaign
from statwright.service.files.campaign_folder import CampaignFolder, ListedCampaign
from statwright.service.folder_index import campaign_id, data_folder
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


class OpenCampaign(NamedTuple):
    """A request takes this once, so a switch cannot fall between its link and its change."""

    campaign: Campaign
    id: str
    # None unless it is shared.
    authenticator: Authenticator | None


class Site:
    # Whether it runs in the browser itself, as `statwright.browser.published_site` does.
    is_published = False
    chart_format = "png"

    def __init__(
        self, campaign: Campaign, shared: bool, address: str, folder: Path | None = None
    ) -> None:
        """`address` is where other devices reach it, such as `http://192.168.1.20:8420`."""
        self.shared, self.address = shared, address
        self.folder = CampaignFolder(folder or data_folder(), campaign.path)
        self.open = self._prepare(campaign, None)
        self.stopping = threading.Event()
        self._switching = threading.Lock()

    @property
    def campaign(self) -> Campaign:
        return self.open.campaign

    @property
    def is_proxied(self) -> bool:
        """Statwright itself speaks no TLS."""
        return self.shared and self.address.startswith("https:")

    def welcome(self) -> object:
        """For `welcome.html`, if it was published with a game or with characters."""
        return None

    def url(self, link: Link) -> str:
        return f"{self.address}/join/{link.token}"

    def switch(self, campaign: str, gm: Link | None) -> Link | None:
        """Only the GM's link is carried over. Gives it as the other campaign has it."""
        with self._switching:
            if campaign == self.open.id:
                return gm
            with self.folder.switching(former := self.campaign, campaign) as opened:
                prepared = self._prepare(opened, gm)
            self.open = prepared
            former.close()
            return prepared.authenticator.gm if prepared.authenticator else None

    def delete(self, campaign: str) -> ListedCampaign:
        with self._switching:
            return self.folder.delete(campaign, keeping=self.campaign.path)

    def _prepare(self, campaign: Campaign, gm: Link | None) -> OpenCampaign:
        self.folder.end_revoked_links(campaign)
        authenticator = Authenticator(campaign, gm) if self.shared else None
        return OpenCampaign(campaign, campaign_id(campaign.path), authenticator)
