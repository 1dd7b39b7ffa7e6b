"""What a game offers, and what taking it would do to a character."""

from msgspec import Struct

from statwright.character.entries import find_entry, find_list, with_entry
from statwright.character.state import State
from statwright.errors import StatwrightError
from statwright.language.scalar.compiler import NO_FRAME
from statwright.language.values import show_signed
from statwright.rules.compile.catalogue import CatalogueItem
from statwright.rules.compile.lists import EntryList
from statwright.rules.model.program import CHECKS
from statwright.rules.rules import Rules
from statwright.views.report import compare
from statwright.views.sheet import field_text


class Offer(Struct, kw_only=True):
    list_name: str
    key: str
    name: str
    about: str
    # By label, as they are shown.
    fields: dict[str, str]
    cost: int | None
    requires: list[str]
    effects: list[str]
    actions: list[str]
    grants: list[str]
    # The keys of the fields that the player must still give.
    asks: list[str]
    # For a character: whether they have it, what taking it would change, and why they cannot.
    has: bool = False
    changes: list[str] = []
    refusal: str = ""
    # The entry of theirs that would become this item, where taking it adds no new one.
    links: str = ""


class Offers(Struct):
    rows: list[Offer]
    # How many match, of which `rows` may be the first.
    total: int
    # How many match in each list that has a catalogue.
    lists: dict[str, int]


def offers(
    rules: Rules,
    list_name: str | None = None,
    text: str = "",
    state: State | None = None,
    limit: int | None = None,
    *,
    offset: int = 0,
    link: str = "",
) -> Offers:
    """Those that match the text, in one list or in all. Only the rows returned are compiled.

    With `link`, each is tried as what the character's entry of that name would become.
    """
    owners = [find_list(rules, list_name)] if list_name else rules.lists.values()
    found = {each.key: each.catalogue.search(text) for each in owners if each.catalogue}
    matches = [(rules.lists[owner], key) for owner, keys in found.items() for key in keys]
    rows = [
        _describe_item(rules, owner, owner.catalogue[key])
        for owner, key in matches[offset:][:limit]
    ]
    if state:
        for offer in rows:
            _preview_for_character(offer, state, link or offer.name)
    return Offers(rows, len(matches), {owner: len(keys) for owner, keys in found.items()})


def _describe_item(rules: Rules, owner: EntryList, item: CatalogueItem) -> Offer:
    fields = {**owner.defaults, **item.fields, "name": item.label}
    priced = owner.cost and owner.cost.locals_read <= fields.keys()
    return Offer(
        list_name=owner.key,
        key=item.key,
        name=item.label,
        about=item.about,
        fields={
            owner.fields[k].label: field_text(owner.fields[k], v) for k, v in item.fields.items()
        },
        cost=owner.cost(NO_FRAME, fields) if owner.cost and priced else None,
        requires=[each.that.text for each in item.requirements],
        effects=[
            _effect_text(rules, key, amount)
            for key, amount in item.changes.items()
            # A description says in words what a formula would.
            if not (item.about and isinstance(amount, str))
        ],
        actions=[action.label for action in owner.catalogue.actions(item.key).values()],
        grants=[
            rules.lists[each.list].catalogue.label(each.key)
            + (f" (if {each.when.text})" if each.when else "")
            for each in item.grants
        ],
        asks=[key for key, field in owner.fields.items() if field.required and key not in fields],
    )


def _preview_for_character(offer: Offer, state: State, name: str) -> None:
    offer.has = any(
        (e.list, e.source) == (offer.list_name, offer.key) for e in state.record.entries
    )
    if offer.has:
        return
    if (own := find_entry(state, name)) and own.list == offer.list_name:
        offer.links = own.name
        offer.asks = [key for key in offer.asks if key not in own.fields]
    if offer.asks:
        return
    try:
        offer.changes = describe_changes(
            state, with_entry(state, offer.list_name, name, {}, offer.key)
        )
    except StatwrightError as error:
        offer.refusal = str(error)


def describe_changes(before: State, after: State) -> list[str]:
    """What taking an entry does to the sheet."""
    report = compare(before, after)
    gained = (f"Now {each.label}" for each in report.conditions_gained)
    return [*(change.text for change in report.changes), *gained]


def _effect_text(rules: Rules, key: str, amount: int | str) -> str:
    if key not in rules.definitions:
        return f"{rules.checks[key.removeprefix(CHECKS)].label} {show_signed(amount)}"
    target = rules.definitions[key]
    return target.label if target.switchable else f"{target.short} {show_signed(amount)}"
