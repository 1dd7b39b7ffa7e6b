"""The campaigns of the data folder. These are no steps of a campaign, so none is remembered."""

from msgspec import Struct

from statwright.service.files.campaign_folder import ListedCampaign
from statwright.web.api.routes import TAKES_A_FILE, ApiRoutes, RequestBody, Upload, file_name_only
from statwright.web.web_user import GM

api = ApiRoutes("Campaigns")


class CampaignName(RequestBody):
    name: str


class CampaignList(Struct):
    folder: str
    # The id of the one that is being served.
    open: str
    campaigns: list[ListedCampaign]


@api("GET /campaigns")
def list_campaigns(user: GM) -> CampaignList:
    """Those in the data folder, and the one that the server was started on."""
    folder = user.site.folder
    return CampaignList(str(folder.path), user.campaign_id, folder.campaigns())


@api("POST /campaigns", remembered=False)
def make_campaign(user: GM, body: CampaignName) -> ListedCampaign:
    """Make an empty campaign. The one that is open stays open."""
    return user.site.folder.make(body.name)


@api("POST /campaigns/restore", remembered=False, openapi_extra=TAKES_A_FILE)
def restore_campaign(user: GM, data: Upload, name: str = "Backup") -> ListedCampaign:
    """Add a backup as a campaign of its own, named after the file."""
    return user.site.folder.add_backup(data, file_name_only(name))


@api("POST /campaigns/{campaign}/rename", remembered=False)
def rename_campaign(user: GM, campaign: str, body: CampaignName) -> ListedCampaign:
    """Its file keeps its name, and its links go on working."""
    return user.site.folder.rename(campaign, body.name)


@api("DELETE /campaigns/{campaign}", remembered=False)
def delete_campaign(user: GM, campaign: str) -> ListedCampaign:
    """Delete the file of one that is not open. This cannot be undone."""
    return user.site.delete(campaign)


@api("POST /campaigns/{campaign}/open", remembered=False)
def open_campaign(user: GM, campaign: str) -> ListedCampaign:
    """Serve this one. Players' links to the former work again once that is opened again."""
    user.new_cookie_link = user.site.switch(campaign, user.link)
    return user.site.folder.find(campaign)
