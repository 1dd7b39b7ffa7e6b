"""Bring a character who was saved at format 1 or 2 to format 3.

What changed is data: the `upgrade.toml` beside a bundled game is a patch under which the game reads
such a character as it used to. The upgrade happens in memory, and is saved with the next change.
"""

from msgspec import structs

from statwright.character.build.printed import keep_printed_numbers
from statwright.character.dice_source import DiceSource
from statwright.character.entry_changes import fields_of
from statwright.character.moved_trackers import with_trackers_moved
from statwright.character.record import FORMAT, Entry, Record, to_stored
from statwright.character.restore import renamed_key, restore, with_renamed_keys
from statwright.character.state import State
from statwright.play.engine import perform
from statwright.play.scene import Scene
from statwright.rules.rules import Rules
from statwright.rules.ruleset import Ruleset
from statwright.rules.upgrade.names import STANDARD, settings

# The action of the patch that sets the inputs which the game has gained.
_ACTION = "from_format_2"
_OLD_PREFIX = "built_in_"


def upgraded(ruleset: Ruleset, record: Record) -> State:
    record = structs.replace(
        _with_settings(ruleset, _without_old_prefix(ruleset, record)), format=FORMAT
    )
    renames = ruleset.base.spec.renamed
    options = tuple(renamed_key(each, renames) for each in record.options)
    if (patched := ruleset.upgrade_rules(options)) is None:
        return restore(ruleset, record)
    before = restore(ruleset, record, patched)
    rules, inputs = ruleset.rules(options), before.record.inputs
    if action := before.rules.actions.get(_ACTION):
        # No formula can read how a character was made, so the action may ask.
        given = {"method": before.record.method} if "method" in action.params else {}
        played = perform(Scene({0: before}), 0, action, given, DiceSource(0))
        inputs = played.scene.states[0].record.inputs
    withdrawn = before.rules.inputs.keys() - rules.inputs.keys()
    record = structs.replace(
        before.record,
        inputs={key: value for key, value in inputs.items() if key not in withdrawn},
        entries=tuple(_fill_new_fields(entry, before, rules) for entry in before.record.entries),
    )
    return keep_printed_numbers(restore(ruleset, record), before)


def _without_old_prefix(ruleset: Ruleset, record: Record) -> Record:
    """Format 2 had its own prefix for a game's name that an overlay or a tracker had taken."""
    keys = [*record.inputs, *record.printed]
    keys += [key for effect in record.effects for key in effect.changes]
    keys += [key for entry in record.entries for key in entry.changes]
    renames = {}
    for head in (key.partition(".")[0] for key in keys if key.startswith(_OLD_PREFIX)):
        word, known = head.removeprefix(_OLD_PREFIX), ruleset.rules(record.options).definitions
        if head not in known:
            renames[head] = STANDARD + word if STANDARD + word in known else word
    return with_renamed_keys(with_trackers_moved(ruleset, record), renames) if renames else record


def _with_settings(ruleset: Ruleset, record: Record) -> Record:
    """A tracker that the game has been reading as one of its inputs becomes that input."""
    for key, tracker in record.trackers.items():
        if tracker.max is None and any(key in settings(each) for each in ruleset.lineage):
            wanted = ruleset.rules(record.options).inputs.get(key)
            if wanted and wanted.type.numeric and key in ruleset.bundled_names:
                rest = {other: each for other, each in record.trackers.items() if other != key}
                inputs = record.inputs | {key: tracker.value}
                record = structs.replace(record, inputs=inputs, trackers=rest)
    return record


def _fill_new_fields(entry: Entry, before: State, rules: Rules) -> Entry:
    """A value of the patch that is named like a field fills that field, unless it was typed."""
    if entry.granted or (owner := before.rules.lists.get(entry.list)) is None:
        return entry
    filled = {
        key: to_stored(value.formula(before.frame, fields_of(entry, owner)))
        for key, value in owner.values.items()
        if key in owner.fields and key not in (*entry.fields, *rules.lists[entry.list].values)
    }
    return structs.replace(entry, fields=entry.fields | filled)
