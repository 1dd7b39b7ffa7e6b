"""Tell open pages when to look again. An event carries a version, and no other data."""

from statwright.errors import StatwrightError
from statwright.service.folder_index import campaign_id
from statwright.service.request import fingerprint
from statwright.service.sharing import links
from statwright.service.sharing.user import User
from statwright.storage.author import acting_as


def visible_version(user: User) -> str:
    """Moves when what this user can see does, and so tells them of nothing else."""
    campaign = user.campaign
    if user.is_gm:
        return f"{campaign_id(campaign.path)}.{campaign.sequence()}"
    if user.role == "screen":
        return str(fingerprint(campaign.seen_fight()))
    ruleset = user.own_ruleset()
    seen: list[object] = [campaign.game(ruleset).ruleset.text, campaign.settings(ruleset)]
    if own := user.character:
        rolled = [each.step for each in user.log(own, 1)]
        seen += [campaign.lookup(own).revision, rolled, campaign.seen_fight(own)]
        with acting_as(user.author):
            seen += [campaign.reactions(own), campaign.table_values()]
    return str(fingerprint(seen))


class VersionWatcher:
    """Follows one user's version, and works it out again only after a commit."""

    def __init__(self, user: User) -> None:
        self._user, self._sequence, self._version = user, -1, ""

    def poll(self) -> str | None:
        """None once the link is revoked or the file cannot be read. The page then asks why."""
        user = self._user
        try:
            with user.campaign.reading():
                if (sequence := user.campaign.sequence()) != self._sequence:
                    if user.link:
                        # An invitation that is used becomes a player's link.
                        if not (link := links.resolve(user.campaign, user.link.token)):
                            return None
                        user.link = link
                    self._sequence, self._version = sequence, visible_version(user)
        except StatwrightError:
            return None
        return self._version
