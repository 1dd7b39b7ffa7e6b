"""What fighters have that could matter in a fight, and that a forecast does not play."""

from collections.abc import Iterator, Sequence

from statwright.analysis.forecast.fighter import Fighter, Lineup
from statwright.analysis.forecast.formulas import checks_rolled, mentions_entry
from statwright.analysis.forecast.model import NotPlayed
from statwright.analysis.forecast.notes import unplayed_notes
from statwright.analysis.forecast.rehearsal.transitions import Option, unfilled
from statwright.analysis.forecast.tactics import Tactics
from statwright.analysis.forecast.tally import Tally
from statwright.analysis.forecast.words import listing
from statwright.character.record import Entry
from statwright.character.state import State
from statwright.errors import StatwrightError
from statwright.play.moves import Move, every_move, refusal_reason
from statwright.play.scene import is_dead, is_out, points, prompts

_WORDS = "It is only words, which the rules do not read."


def not_played(lineup: Lineup, tactics: Tactics, tally: Tally) -> list[NotPlayed]:
    found: list[NotPlayed] = []
    # Those who begin alike are looked at once.
    seen: dict[object, list[_Gap]] = {}
    for column, fighter in enumerate(lineup.fighters):
        if is_dead(fighter.state):
            continue
        if (key := (fighter.side, tactics.rehearsal.atlas.of(fighter.state))) not in seen:
            seen[key] = list(_Inspection(fighter, lineup, tactics).gaps())
        ends = (known.state for each, known, _ in tally.ends if each == column)
        gaps: dict[str, _Gap] = {}
        for gap in (*seen[key], *_checks_called_for([fighter.state, *ends])):
            gaps.setdefault(gap[0], gap)
        found += [NotPlayed(fighter.name, *gap) for gap in gaps.values()]
    return found


# A name, the reason, and whether some of it is played.
_Gap = tuple[str, str, bool]


def _checks_called_for(states: Sequence[State]) -> Iterator[_Gap]:
    checks, actions = states[0].rules.checks, states[0].rules.actions
    if not states[0].rules.fight.prompts.keys() <= actions.keys():
        for key in (key for state in states for key in prompts(state) if key not in actions):
            yield checks[key].label, "A check that a turn calls for is not rolled.", False


class _Inspection:
    def __init__(self, fighter: Fighter, lineup: Lineup, tactics: Tactics) -> None:
        # What holds them back for only a while does not keep a move from being played.
        staying = tuple(e for e in fighter.state.record.effects if not (e.rounds or e.until))
        fighter = fighter._replace(state=fighter.state.replace(effects=staying))
        self._fighter, self._tactics = fighter, tactics
        self._standing = sum(not is_out(each.state) for each in lineup.side(1 - fighter.side))
        self._foes = list({f.state: f for f in lineup.side(1 - fighter.side)}.values())
        self._state = tactics.at_best(fighter).state
        self._moves = list(every_move(self._state))
        self._attacks = {
            option.key: option for foe in self._foes for option in tactics.attacks(fighter, foe)
        }

    def gaps(self) -> Iterator[_Gap]:
        state = self._fighter.state
        for name, rest in unplayed_notes(state):
            reason = f"Only its numbers are played, and it says: {rest}" if rest else _WORDS
            yield name or "notes", reason, bool(rest)
        for move in self._moves:
            yield from self._of_move(move)
        yield from self._of_entries()
        for effect in state.effects:
            if not (effect.changes or effect.each_turn or effect.source):
                yield effect.name, _WORDS, False
        for option in self._attacks.values():
            for check in (state.rules.checks[key] for key in checks_rolled(option.action)):
                for follow_up in check.follow_ups.values():
                    yield follow_up.label, "No roll is followed up.", False

    def _of_move(self, move: Move) -> Iterator[_Gap]:
        """A move that the game gives to everyone counts only if it does something to a foe."""
        state, target, label = self._state, move.action.target, move.label
        is_own = move.action is not state.rules.actions.get(move.action.key)
        if not (target or is_own) or (
            move.entry_used and not move.entry_used.fields.get("quantity", 1)
        ):
            return
        if why := refusal_reason(state, move):
            if move.entry_used:
                yield label, why, False
        elif not target:
            yield label, "Nothing is done to oneself.", False
        elif keys := unfilled(move):
            yield label, f"Someone must choose its {listing(keys)}.", False
        elif (option := Option.of(move, state)).key in self._attacks:
            if target.several and self._standing > 1:
                yield label, "It can catch several, and catches only one.", True
        else:
            fighter, tactics = self._fighter, self._tactics
            twin = fighter._replace(id=self._foes[0].id)
            worth = tactics.trial(option, fighter, twin)
            if worth.loss > 0:
                # It is an attack, and these foes are proof against it.
                return
            if worth.change or any(tactics.trial(option, fighter, f).change for f in self._foes):
                yield label, "Only attacks that take points, and cures, are played.", False
            elif move.entry_used:
                reason = "A cure is used only to raise a fallen ally, and only if it is limited."
                yield label, reason, label in tactics.used[fighter.id]

    def _of_entries(self) -> Iterator[_Gap]:
        state = self._state
        tools = {m.entry_used.name for m in self._moves if m.entry_used and m.action.target} | {
            entry.name
            for entry, owner, _ in state.entries()
            if entry.source in owner.catalogue and owner.catalogue.actions(entry.source)
        }
        arms = {key for m in self._moves if m.action.tool for key in m.action.tool.lists}
        affecting = {each.name for each in state.contributions}
        affecting.update(each.name for each in state.check_changes)
        for entry, owner, fields in state.entries():
            if not (fields["active"] and fields.get("quantity", 1)):
                continue
            item = owner.item_of(entry.source)
            is_played = entry.name in tools | affecting or bool(item and item.grants)
            if fields["notes"]:
                yield entry.name, "Its notes are only words.", is_played
            # Plain possessions are not for fighting, nor are skills, unless some are weapons.
            elif not (is_played or "quantity" in fields or (owner.check and owner.key not in arms)):
                yield from self._of_trait(entry)

    def _of_trait(self, entry: Entry) -> Iterator[_Gap]:
        """An entry with nothing of its own may still be read by a formula, so try going without."""
        state, foe, tactics = self._state, self._foes[0], self._tactics
        without = state.replace(entries=tuple(e for e in state.record.entries if e is not entry))
        whole, bare = (self._fighter._replace(state=each) for each in (state, without))

        def helps(option: Option, target: Fighter) -> bool:
            return self._blow(option, whole, target) != self._blow(option, bare, target)

        def guards(option: Option) -> bool:
            return self._blow(option, foe, whole) != self._blow(option, foe, bare)

        attacks = self._attacks.values()
        if (
            points(without) != points(state)
            or any(helps(each, foe) for each in attacks)
            or any(map(guards, tactics.attacks(foe, self._fighter)))
        ):
            return
        if not mentions_entry(state, entry.list, entry.name):
            yield entry.name, "It makes no difference to any attack that is played.", False
            return
        for option in attacks:
            for key, param in option.action.params.items():
                if param.type.kind == "flag" and param.default is not True:
                    named = (option.key[0], f"{option.label} {key}")
                    asked = option._replace(key=named, typed={**option.typed, key: True})
                    if helps(asked, foe) or helps(asked, whole._replace(id=foe.id)):
                        yield entry.name, f"It needs '{key}', which keeps its default.", False
                        return

    def _blow(self, option: Option, actor: Fighter, target: Fighter) -> tuple[float, float] | None:
        """What it takes on average, and the chance that it puts them out. None if it fails."""
        try:
            worth = self._tactics.trial(option, actor, target)
        except StatwrightError:
            return None
        return worth.loss, worth.out
