"""Tell open pages when to look again. An event carries a version, and no other data."""

from statwright.errors import StatwrightError
from statwright.service.request import fingerprint
from statwright.service.sharing import links
from statwright.web.visit import Visit


def version(visit: Visit) -> str:
    """Moves when what this visitor can see does, and so tells them of nothing else."""
    campaign = visit.campaign
    if visit.is_gm:
        return str(campaign.sequence())
    if visit.role == "screen":
        return str(fingerprint(campaign.seen_fight()))
    ruleset = visit.own_ruleset()
    seen: list[object] = [campaign.game(ruleset).ruleset.text, campaign.settings(ruleset)]
    if own := visit.character:
        rolled = [each.step for each in visit.log(own, 1)]
        seen += [campaign.lookup(own).revision, rolled, campaign.seen_fight(own)]
    return str(fingerprint(seen))


class Watch:
    """Follows one visitor's version, and works it out again only after a commit."""

    def __init__(self, visit: Visit) -> None:
        self._visit, self._sequence, self._version = visit, -1, ""

    def look(self) -> str | None:
        """None once the link is revoked or the file cannot be read. The page then asks why."""
        visit = self._visit
        try:
            with visit.campaign.reading():
                if (sequence := visit.campaign.sequence()) != self._sequence:
                    if visit.link:
                        # An invitation that is used becomes a player's link.
                        if not (link := links.resolve(visit.campaign, visit.link.token)):
                            return None
                        visit.link = link
                    self._sequence, self._version = sequence, version(visit)
        except StatwrightError:
            return None
        return self._version
