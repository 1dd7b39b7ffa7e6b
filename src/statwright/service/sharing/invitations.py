"""Invite players under the table's settings, asking for a budget if it has none."""

from statwright.rules.model.inputs import Input
from statwright.service.campaign import Campaign
from statwright.service.parameters import Typed
from statwright.service.request import ask
from statwright.service.roster.recipes import Recipe, build_keeping_rolls
from statwright.service.session import Session
from statwright.service.sharing import links, permissions
from statwright.storage.links import Link


def invite(campaign: Campaign, ruleset: str, label: str, single: bool, settings: Typed) -> Link:
    with campaign.locked():
        if settings:
            campaign.configure(campaign.game(ruleset).id, settings)
        if unset := _missing_budget_inputs(campaign, ruleset):
            ask("budget", unset)
        return links.invite(campaign, ruleset, label, single=single)


def _missing_budget_inputs(session: Session, ruleset: str) -> list[Input]:
    """The inputs that the table has yet to set, if its method has a budget that needs them."""
    with session.reading() as tx:
        build = build_keeping_rolls(tx, Recipe(ruleset=ruleset, name="Anyone"))
    state, budget = build.state, build.review.budget
    if state is None or budget is None or budget.total is not None:
        return []
    rules = state.rules
    needed = permissions.values_read_by(rules, [rules.methods[state.record.method].budget])
    return [each for key, each in rules.inputs.items() if key in needed - state.values.keys()]
