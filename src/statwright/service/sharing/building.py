"""Invite players, and build a character or try entries on one as far as a link allows."""

from typing import NamedTuple

from msgspec import structs

from statwright.character.entries import find_entry, without_entry
from statwright.errors import RefusedError
from statwright.facade.character import Character
from statwright.rules.model.inputs import Input
from statwright.service.campaign import Campaign
from statwright.service.parameters import One, Typed
from statwright.service.play import replacing
from statwright.service.request import ask
from statwright.service.roster import recipes
from statwright.service.roster.draft import Draft
from statwright.service.roster.recipes import PickedEntry, Recipe, build_keeping_rolls
from statwright.service.session import Session
from statwright.service.sharing import links, permissions
from statwright.service.sharing.user import User
from statwright.service.transaction import Saved
from statwright.storage.links import Link
from statwright.views.catalogue import Offers, describe_changes, offers


def preview_character(user: User, recipe: Recipe) -> Draft:
    return user.campaign.preview_recipe(_permitted(user, recipe), user.invitation)


def create_character(user: User, recipe: Recipe) -> tuple[Saved, Link | None]:
    """The link is the new player's, if an invitation made the character."""
    with user.campaign.locked():
        saved = user.campaign.build(_permitted(user, recipe), user.invitation)
        return saved, links.player_link(user.campaign, saved.id) if user.invitation else None


def _permitted(user: User, recipe: Recipe) -> Recipe:
    if not user.invitation:
        user.require_gm("do that")
    return structs.replace(
        recipe, ruleset=user.game(recipe.ruleset).id, seed=user.seed(recipe.seed)
    )


class EntryHolder(NamedTuple):
    """Whose lists an entry is picked for: a saved character's, or the builder's."""

    character: Character
    # Both None for a character who is still in the builder.
    id: int | None = None
    revision: int | None = None
    # Whether an entry may be given effects that the catalogue does not give it.
    own_effects: bool = True

    @classmethod
    def saved(cls, user: User, one: One) -> "EntryHolder":
        found = user.campaign.lookup(user.one(one))
        return cls(found.character, found.id, found.revision)

    @classmethod
    def drafted(cls, user: User, recipe: Recipe) -> "EntryHolder":
        draft = preview_character(user, recipe)
        if draft.character is None:
            raise RefusedError("The character cannot be worked out yet. Fix that first.")
        return cls(draft.character, own_effects=draft.own_effects)

    @property
    def is_draft(self) -> bool:
        return self.id is None

    def offers(self, list_key: str | None, search: str, limit: int, link: str) -> Offers:
        state = self.character.state
        if link and not find_entry(state, link):
            raise replacing.no_longer_has(self.character, link)
        return offers(state.rules, list_key, search, state, limit, link=link)

    def changes_from(self, pick: PickedEntry) -> list[str]:
        """A saved character's new entry takes the place of any of its name."""
        before = self.character.state
        old = None if self.is_draft else find_entry(before, pick.name)
        cleared = without_entry(before, old.name) if old and old.list == pick.list else before
        after = recipes.with_pick(cleared, pick, own_effects=self.own_effects)
        return describe_changes(before, after)


def invite(campaign: Campaign, ruleset: str, label: str, single: bool, settings: Typed) -> Link:
    """Under the table's settings, asking for a budget if it has none."""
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
